"""The same examples in larger batches, with η kept or scaled."""

from ...common.formatting import exact
from ...common.palette import CONTOUR, LOOKS, MUTED
from ...core.optimizers import GradientDescent
from ...live import Control, Job, Lab, Panel, Settings, Slider, Switch, in_browser
from ..parts.curve_plot import draw_key
from ..parts.step_plot import draw_step_curves
from ..parts.step_run import StepRun
from .digits import NETWORK, small_digits

EXAMPLES = 15_360  # a multiple of every batch size on the slider
SMALL, SMALL_RATE = 8, 0.08
DESCENT = LOOKS["GradientDescent"]


def rate(batch_size: int, scaled: bool) -> float:
    """η at this `batch_size`: the small batch's η, or that `scaled` in proportion."""
    return SMALL_RATE * (batch_size / SMALL if scaled else 1)


def batch_run(batch_size: int, scaled: bool, seed: int = 0) -> StepRun:
    """Descent through the same examples, whatever the `batch_size`."""
    rule = GradientDescent(rate(batch_size, scaled))
    return StepRun(NETWORK, rule, small_digits(), EXAMPLES // batch_size, batch_size, seed)


class BatchSize(Lab):
    """Live descent on small digits. The loss is drawn against the examples seen."""

    title = "Larger batches, the same examples"
    height = 300
    note_lines = 2
    presets = {
        "B = 64, same η": {"batch_size": 64, "scaled": False},
        "B = 64, scaled η": {"batch_size": 64, "scaled": True},
        "B = 512, scaled η": {"batch_size": 512, "scaled": True},
    }
    small_seed: int | None = None  # that of `self.small`, the run that the others are compared with

    def controls(self) -> dict[str, Control]:
        return {
            "batch_size": Slider("B  batch size", 64, [SMALL * 2**k for k in range(7)]),
            "scaled": Switch("Scale η with B", False),
            "seed": Slider("seed", 0, range(3)),
        }

    def work_is_short(self) -> bool:
        return not in_browser()

    def work(self, s: Settings) -> Job:
        if self.small_seed != s.seed:
            self.small_seed, self.small = s.seed, batch_run(SMALL, False, s.seed)
        run = batch_run(s.batch_size, s.scaled, s.seed)
        self.curve = run.curve
        yield from self.small.grow()
        yield from run.grow()

    def draw(self, s: Settings, loss: Panel) -> None:
        loss.frame((0, EXAMPLES), (0.2, 5), "Loss", "examples seen", log="y")
        small = self.small.curve
        draw_step_curves(loss, [small], CONTOUR, ls="--", name="small batch", per_step=SMALL)
        draw_step_curves(loss, [self.curve], DESCENT.color, per_step=s.batch_size)
        draw_key(loss, DESCENT.color)
        settings = f"B = {s.batch_size}, η = {exact(rate(s.batch_size, s.scaled))}"
        self.note(DESCENT.tag, settings, self.curve.status(), color=DESCENT.color)
        self.note("Grey", f"B = {SMALL}, η = {SMALL_RATE}", small.status(), color=MUTED)

    def summary(self) -> list[str]:
        s = self.settings
        return [f"B = {s.batch_size} at η = {rate(s.batch_size, s.scaled):g}, beside B = {SMALL}."]
