"""Heavy ball at an η that blows the transformer up, with and without clipping."""

import numpy as np

from ...common.formatting import exact
from ...common.palette import CONTOUR, INK, LOOKS, MUTED
from ...live import Control, Panel, Settings, Slider, Switch, decades
from ..parts.curve_plot import draw_key
from ..parts.language_model import STEPS
from ..parts.sliders import MEDIUM, slider
from ..parts.step_plot import draw_step_curves
from .recorded_or_live import RecordedOrLive, outcome
from .runs import CLIPPINGS, ClippedBall

BALL = LOOKS["HeavyBall"]


class Clipping(RecordedOrLive):
    """The gradient's length at each step, beside the loss. The steps are on a log scale."""

    title = "Clipping the gradient"
    layout = (1, 1)
    height = 310
    note_lines = 2
    presets = {
        name: {"lr": plan.lr, "clip": plan.norm is not None, "norm": plan.norm or 0.5}
        for name, plan in CLIPPINGS.items()
    }

    def controls(self) -> dict[str, Control]:
        return {
            "lr": slider("lr", ClippedBall().lr, 0.03, 10),
            "clip": Switch("Clip the gradient", False),
            "norm": Slider("c  longest gradient", 0.5, decades(0.01, 100, MEDIUM)),
        }

    def unused(self, s: Settings) -> list[str]:
        return [] if s.clip else ["norm"]

    def plan(self, s: Settings) -> ClippedBall:
        return ClippedBall(s.lr, s.norm if s.clip else None)

    def draw(self, s: Settings, length: Panel, loss: Panel) -> None:
        norms = np.asarray(self.curves[0].gradient_norm, float)
        steps, span = np.arange(1, len(norms) + 1), (1, 1.1 * STEPS)
        length.frame(span, (0.03, 1e4), "Length of the gradient", "step", log="xy")
        length.line(steps, norms, CONTOUR if s.clip else BALL.color, lw=1.5, name="length")
        if s.clip:
            length.line(steps, np.minimum(norms, s.norm), BALL.color, lw=1.5, name="clipped")
            length.line(span, s.norm, INK, lw=1, ls="--")
            length.label(1.1, 0.65 * s.norm, "c", INK)
        loss.frame(span, (1.5, 20), "Loss", "step", log="xy")
        draw_step_curves(loss, self.curves, BALL.color, marker=BALL.marker)
        draw_key(loss, BALL.color, BALL.marker)

        self.note(f"{BALL.tag}, η = {exact(s.lr)}", outcome(self.curves), color=BALL.color)
        if s.clip and len(norms):
            clipped = np.count_nonzero(norms > s.norm)
            words = f"In the first seed, {clipped} of {len(norms)} gradients were shortened."
            self.note("Grey: before clipping", words, color=MUTED)
