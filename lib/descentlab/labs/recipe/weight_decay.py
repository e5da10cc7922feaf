"""Weight decay beside an L2 penalty of the same strength, on a set that is easy to overfit."""

from itertools import zip_longest

from ...common.palette import CLASS_COLORS, LOOKS, MUTED, Look
from ...core.optimizers import Adam, GradientDescent
from ...live import Choice, Control, Job, Lab, Panel, Settings, Slider, decades, in_browser
from ..parts.curve_plot import draw_key
from ..parts.sliders import COARSE
from ..parts.step_plot import draw_step_curves
from ..parts.step_run import StepRun
from .digits import NETWORK, few_noisy_digits
from .penalties import Decayed, L2Penalty

STEPS, BATCH_SIZE = 600, 100
RULES = {"Adam": Adam(0.01), "GradientDescent": GradientDescent(0.5)}
KINDS = {
    "Weight decay": (Decayed, LOOKS["AdamW"].color, "X", "-"),
    "L2 penalty": (L2Penalty, CLASS_COLORS[1], "o", "--"),
}


def penalised_run(kind: str, optimizer: str, strength: float, seed: int = 0) -> StepRun:
    """A run of the `optimizer` with this `kind` of pull towards 0."""
    rule = KINDS[kind][0](RULES[optimizer], strength)
    return StepRun(NETWORK, rule, few_noisy_digits(), STEPS, BATCH_SIZE, seed)


class WeightDecay(Lab):
    """Two live runs with one λ: their losses, and the length of θ."""

    title = "Weight decay and the L2 penalty"
    layout = (1, 1)
    height = 310
    note_lines = 3
    presets = {
        "Best for weight decay": {"optimizer": "Adam", "strength": 1.0},
        "Best for L2": {"optimizer": "Adam", "strength": 0.01},
        "Descent": {"optimizer": "GradientDescent", "strength": 0.01},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "strength": Slider("λ  strength", 0.0, decades(1e-3, 5, COARSE)),
            "optimizer": Choice("optimizer", "Adam", {name: LOOKS[name].label for name in RULES}),
            "seed": Slider("seed", 0, range(3)),
        }

    def work_is_short(self) -> bool:
        return not in_browser()

    def work(self, s: Settings) -> Job:
        runs = {kind: penalised_run(kind, s.optimizer, s.strength, s.seed) for kind in KINDS}
        self.curves = {kind: run.curve for kind, run in runs.items()}
        for _ in zip_longest(*(run.grow() for run in runs.values())):
            yield None

    def draw(self, s: Settings, loss: Panel, norm: Panel) -> None:
        loss.frame((0, STEPS), (0, 2.5), "Loss", "step")
        norm.frame((0, STEPS), (0, 40), "Length of θ", "step")
        for kind, curve in self.curves.items():
            _, color, marker, ls = KINDS[kind]
            draw_step_curves(loss, [curve], color, marker=marker, ls=ls, name=kind)
            norm.line(curve.steps, curve.weight_norm, color, lw=2.5, ls=ls, name=f"{kind} |θ|")
            length = f" θ has length {curve.weight_norm[-1]:.1f}." if curve.weight_norm else ""
            self.note(Look(kind, color, marker).tag, curve.status() + length, color=color)
        draw_key(loss)
        rule = RULES[s.optimizer]
        self.note(f"{LOOKS[s.optimizer].label} at η = {rule.lr}, trained live.", color=MUTED)

    def summary(self) -> list[str]:
        s = self.settings
        return [f"{s.optimizer} with weight decay and with an L2 penalty, λ = {s.strength:g}."]
