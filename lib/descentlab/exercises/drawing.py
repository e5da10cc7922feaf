"""The student's version against the reference: the frame, and the two common pictures."""

import base64
import html
import io
from typing import Any

import numpy as np

from ..common.palette import CONTOUR, FAINT, INK, LOOKS, MUTED
from ..core.arrays import Array
from ..surfaces.surface import Surface
from .exercise import Attempt, quietly

WIDTH, HEIGHT = 820, 260  # CSS pixels; the image has twice as many
REFERENCE: dict[str, Any] = {"color": CONTOUR, "linewidth": 5, "label": "reference"}
YOURS: dict[str, Any] = {
    "color": LOOKS["GradientDescent"].color,
    "marker": "o",
    "markersize": 4,
    "linewidth": 1.2,
    "label": "yours",
}


@quietly()
def picture(attempt: Attempt) -> str:
    """An <img> of the attempt, or nothing if its result is too far out of shape to draw."""
    from matplotlib.figure import Figure

    figure = Figure((WIDTH / 100, HEIGHT / 100), layout="constrained", facecolor="white")
    png = io.BytesIO()
    try:
        description = attempt.exercise.draw(figure, attempt)
        _dress(figure)
        figure.savefig(png, format="png", dpi=200)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        return ""
    return (
        f'<img alt="{html.escape(description)}" width="{WIDTH}" '
        'style="display:block;max-width:100%;height:auto;margin-top:8px" '
        f'src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">'
    )


def _dress(figure: Any) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(MUTED)
        axes.tick_params(which="both", colors=MUTED, labelcolor=INK, labelsize=9)
    entries = figure.axes[-1].get_legend_handles_labels()
    figure.legend(*entries, loc="outside right center", frameon=False, labelcolor=INK)


def draw_entries(figure: Any, attempt: Attempt) -> str:
    """Each array of the result: a bar for each right number, and a dot for the student's."""
    arrays = {name: part for name, part in attempt.reference.parts.items() if part.ndim}
    widths = [part.size + 6 for part in arrays.values()]
    row = figure.subplots(1, len(arrays), width_ratios=widths, squeeze=False)[0]
    for axes, (name, want) in zip(row, arrays.items(), strict=True):
        got = np.ravel(attempt.parts.get(name, []))
        places = np.arange(want.size)
        axes.use_sticky_edges = False  # or a dot at 0 is cut in half
        axes.axhline(0, color=FAINT, linewidth=1, zorder=0)
        axes.bar(places, want.ravel(), 0.7, color=CONTOUR, label="reference")
        axes.plot(got, **{**YOURS, "linewidth": 0, "markersize": 9 if len(arrays) == 1 else 5})
        for place in np.flatnonzero(~np.isfinite(got)):
            word = "NaN" if np.isnan(got[place]) else "∞"
            axes.text(place, 0, word, color=YOURS["color"], ha="center", va="bottom", weight="bold")
        axes.set(xticks=[], xlabel=name)
        if len(arrays) == 1:
            names = [str(list(index)) for index in np.ndindex(want.shape)]
            axes.set(xticks=places, xticklabels=names, xlabel=f"entry of {name}")
    return "Each number of the result: the reference as a bar, yours as a dot."


def draw_paths(figure: Any, surface: Surface, right: Array, yours: Array, **style: Any) -> None:
    """Two paths on the contours, beside their losses. The reference alone sets the view."""
    plan, curves = figure.subplots(1, 2, width_ratios=(2, 3))
    x, y, z = surface.grid(80)
    plan.contour(x, y, np.sqrt(z - surface.floor), 10, colors=FAINT, linewidths=1, zorder=0)
    plan.set(xlim=surface.view[:2], ylim=surface.view[2:], aspect="equal", xlabel="x", ylabel="y")
    losses = surface.value(right)
    lowest = np.clip(np.nanmin(surface.value(yours)), losses.min() / 1000, losses.min())
    curves.set(yscale="log", ylim=(lowest / 3, losses.max() * 20), xlim=(-0.5, len(right)))
    curves.locator_params("x", integer=True)
    curves.set(xlabel="step", ylabel="loss")
    for path, look in ((right, REFERENCE), (yours, {**YOURS, **style})):
        path = np.clip(path, -1e3, 1e3)  # far out of view, and still drawable
        plan.plot(*path.T, **look)
        curves.plot(surface.value(path), **look)
