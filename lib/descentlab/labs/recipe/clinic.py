"""Runs that went wrong, with their settings hidden: tell why from the curves, and mend them."""

from collections.abc import Callable, Collection, Set
from typing import NamedTuple

from ...common.palette import CLASS_COLORS, CONTOUR, INK, MUTED
from ...core.base_optimizer import Optimizer
from ...core.datasets import Dataset
from ...core.networks import MLP
from ...core.optimizers import Adam, GradientDescent, HeavyBall
from ...core.schedules import hold, linear_decay, warm_up
from ...core.wrappers import Clipped
from ...live import Changes, Choice, Control, Job, Lab, Panel, Settings, Slider, in_browser
from ..parts.curve_plot import draw_key
from ..parts.step_plot import draw_step_curves
from ..parts.step_run import StepRun
from .digits import digits_with_outliers, few_noisy_digits, small_digits
from .penalties import Decayed

STEPS = 600
NETWORK = MLP(196, 32, 32, 10)
REMEDIES = ("none", "η × 10", "η ÷ 10", "warm-up", "decay of η", "clipping", "weight decay")
BLUE = CLASS_COLORS[0]


class Case(NamedTuple):
    """A run with one fault, and the validation loss that it reaches once that is mended."""

    rule: Optimizer
    data: Callable[[], Dataset]
    batch_size: int
    target: float

    def start(self, remedy: str, seed: int = 0) -> StepRun:
        """The run with the `remedy` applied, before its first step."""
        rule = self.rule
        rules = {
            "η × 10": rule.but(lr=rule.lr * 10),
            "η ÷ 10": rule.but(lr=rule.lr / 10),
            "clipping": Clipped(rule, 1),
            "weight decay": Decayed(rule, 1),
        }
        schedules = {"warm-up": warm_up(100), "decay of η": hold(300, linear_decay(STEPS - 300))}
        rule, schedule = rules.get(remedy, rule), schedules.get(remedy)
        return StepRun(NETWORK, rule, self.data(), STEPS, self.batch_size, seed, schedule)


CASES = {
    "A": Case(Adam(0.01), few_noisy_digits, 100, 1.2),
    "B": Case(Adam(1e-4), small_digits, 16, 0.5),
    "C": Case(HeavyBall(0.02), digits_with_outliers, 16, 0.5),
    "D": Case(Adam(0.2), small_digits, 16, 0.5),
    "E": Case(GradientDescent(0.3), small_digits, 4, 0.53),
}


class Clinic(Lab):
    """One of five faulty runs, trained live, and the same run with a remedy."""

    title = "The clinic"
    layout = (3, 2)
    height = 310
    note_lines = 2
    presets = {f"Run {name}": {"case": name, "remedy": "none"} for name in CASES}
    untreated: tuple[str, int] | None = None  # the case and the seed of `self.faulty`

    def controls(self) -> dict[str, Control]:
        return {
            "case": Choice("run", "A", list(CASES)),
            "remedy": Choice("remedy", "none", REMEDIES),
            "seed": Slider("seed", 0, range(3)),
        }

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        return {"remedy": "none"} if "case" in changed else {}  # a new run is first seen untreated

    def work_is_short(self) -> bool:
        return not in_browser()

    def work(self, s: Settings) -> Job:
        if self.untreated != (s.case, s.seed):
            self.untreated, self.faulty = (s.case, s.seed), CASES[s.case].start("none", s.seed)
        self.run = self.faulty if s.remedy == "none" else CASES[s.case].start(s.remedy, s.seed)
        yield from self.faulty.grow()
        yield from self.run.grow()

    def verdict(self) -> str:
        """Whether the run on show has met its target, once it has ended."""
        curve, target = self.run.curve, CASES[self.settings.case].target
        if len(curve.batch_loss) < STEPS and not curve.stopped:
            return f"The target is {target}."
        return f"Mended: it ends under {target}." if curve.result < target else "Not mended."

    def draw(self, s: Settings, loss: Panel, length: Panel) -> None:
        loss.frame((0, STEPS), (0.1, 10), f"Loss of run {s.case}", "step", log="y")
        length.frame((0, STEPS), (0.01, 1000), "Length of the gradient", "step", log="y")
        shown = {"untreated": (self.faulty.curve, CONTOUR)} if s.remedy != "none" else {}
        for name, (curve, color) in (shown | {s.remedy: (self.run.curve, BLUE)}).items():
            draw_step_curves(loss, [curve], color, name=name)
            steps = range(1, len(curve.gradient_norm) + 1)
            length.line(steps, curve.gradient_norm, color, lw=1, name=f"{name} gradient")
        loss.line((0, STEPS), CASES[s.case].target, INK, lw=1, ls="--")
        draw_key(loss, BLUE)
        self.note(f"Remedy: {s.remedy}", f"{self.run.curve.status()} {self.verdict()}", color=BLUE)
        about = "Dashed: the target for the last validation loss." + " Grey: no remedy." * len(
            shown
        )
        self.note(about, color=MUTED)

    def summary(self) -> list[str]:
        return [f"Run {self.settings.case}, with the remedy: {self.settings.remedy}."]
