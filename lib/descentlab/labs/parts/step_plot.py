"""Draw the curves of runs that are counted in steps."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...live import Panel
from .step_run import StepCurve


def draw_step_curves(
    panel: Panel,
    curves: Sequence[StepCurve],
    color: str,
    marker: str = "o",
    ls: str = "-",
    name: str = "",
    per_step: float = 1,
) -> None:
    """One setting's `curves`, one for each seed, on a `panel` that is already framed.

    A thin line is the first curve's training loss, and markers show each curve's validation loss.
    A cross at the top shows where a run diverged.

    marker, ls: the validation line's marker and dashes
    name: what an export calls these curves
    per_step: how far along the axis one step goes, if that counts examples, say
    """
    steps, losses = curves[0].smoothed()
    steps = per_step * steps
    panel.line(steps, losses, color, lw=1.1, alpha=0.55, name=f"{name} training loss".strip())
    for count, curve in enumerate(curves, start=1):
        if len(curve.steps) and not curve.stopped:
            column = f"{name} validation loss {count}".strip()
            every = max(len(curve.steps) // 10, 1)
            marked: dict[str, Any] = {"marker": marker, "ms": 7, "mew": 0, "markevery": every}
            across = per_step * np.array(curve.steps)
            panel.line(across, curve.validation_loss, color, lw=1.6, ls=ls, name=column, **marked)
        if curve.stopped:
            across = max(panel.axes.x.fraction(per_step * len(curve.batch_loss)), 0.02)
            panel.dots(across, 0.965, color, 12, marker="X", space="panel")
