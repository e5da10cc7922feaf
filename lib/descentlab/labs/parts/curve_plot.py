"""Draw training curves: the loss on one panel, and the accuracy or the RMS error on another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...common.palette import MUTED, look
from ...core.arrays import Array
from ...core.history import History
from ...live import Panel, fit
from ...live.picture.axes import Fitted
from ...live.picture.scene import Scene
from .curves import Curve

ACCURACY_TOPS = (0.7, 0.95, 0.995)
ACCURACY_TICKS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995)
MOST_DECADES = 6


def loss_range(losses: Any, first: float, ends: Any = ()) -> Fitted:
    """A range for `losses` that start at `first`. A spike may leave it, but none of `ends` does."""
    found = np.asarray(losses, float)
    low, high = fit([*found[found <= 10 * first], *ends], log=True, least_decades=1.5)
    return Fitted(max(low, min(high, 10 * first) / 10**MOST_DECADES), high)


def frame_accuracy(
    panel: Panel,
    x: Any,
    accuracies: Any,
    title: str = "Accuracy",
    xlabel: str = "epoch",
    **more: Any,
) -> None:
    """Axes for `accuracies`, drawn as their error on a log scale: that spreads out the top."""
    best = np.fmax.reduce(np.ravel(accuracies), initial=0)
    top = next((top for top in ACCURACY_TOPS if best < top), ACCURACY_TOPS[-1])
    options = {"log": "y", **more}
    panel.frame(x, Fitted(1, 1 - top), title, xlabel, **options)
    top = round(1 - panel.axes.y.end, 6)  # in a drag, it may have been held
    marks = ACCURACY_TICKS if top > 0.9 else np.arange(0, top + 0.01, 0.1)
    ticks = {1 - a: f"{100 * a:g}%{'+' * int(a > 0.99)}" for a in marks}
    panel.frame(x, (1, 1 - top), title, xlabel, yticks=ticks, **options)


def error_height(panel: Panel, accuracies: Any) -> Array:
    """Where `accuracies` go on a `panel` from `frame_accuracy`. 100% is held at a top near it."""
    top = panel.axes.y.end
    return np.maximum(1 - np.asarray(accuracies), top if top < 0.01 else 1e-6)


def frame_curves(loss: Panel, score: Panel | None, curves: Sequence[Curve], epochs: float) -> None:
    """Fit the panels `loss` and `score` to `curves`, over so many `epochs`."""
    rows = np.hstack(
        [np.empty((3, 0)), *(c.training() for c in curves), *(c.validation() for c in curves)]
    )
    _, losses, scores = rows[:, rows[0] <= epochs]
    histories = [curve.history for curve in curves if curve.history.batch_loss]
    first = max((history.batch_loss[0] for history in histories), default=1)
    ends = [h.validation_loss[-1] for h in histories if h.epochs and not h.stopped]
    span = loss_range(losses, first if np.isfinite(first) else 1, ends)
    regression = next((history for history in histories if not history.classifies), None)
    loss.frame((0, epochs), span, "Squared error" if regression else "Loss", "epoch", log="y")
    if score and regression:
        title = f"RMS error of {regression.label}" if regression.label else "RMS error"
        score.frame(
            (0, epochs), fit(np.sqrt(span), log=True, least_decades=0), title, "epoch", log="y"
        )
    elif score:
        frame_accuracy(score, (0, epochs), scores)


def draw_curve(loss: Panel, score: Panel | None, curve: Curve, alpha: float = 0.75) -> None:
    """A thin line for training, step by step, and a marker for validation after each epoch."""
    look, validation = curve.look, curve.validation()
    dot = {"marker": "o", "ms": 3} if len(curve.points) == 1 else {}
    _draw_rows(loss, score, curve, curve.training(), lw=1.2, alpha=alpha, **dot)
    markers = {
        "marker": look.marker,
        "ms": 8,
        "mew": 0,
        "markevery": max(len(validation.T) // 20, 1),
    }
    _draw_rows(loss, score, curve, validation, lw=2.2, **markers)
    if curve.history.stopped:
        across = max(loss.axes.x.fraction(curve.epoch), 0.025)
        loss.dots(across, 0.965, look.color, 12, marker="X", space="panel")


def draw_ghost(loss: Panel, score: Panel, curve: Curve) -> None:
    """An earlier run: its validation alone, dashed."""
    rows = curve.validation()
    _draw_rows(loss, score, curve, rows, alpha=0.45, ls="--")
    end = "X" if curve.history.stopped else "o"  # the label stands beside this
    _draw_rows(loss, score, curve, rows[:, -1:], alpha=0.6, marker=end, ms=7, mew=0)


def draw_key(panel: Panel, color: str = MUTED, marker: str = "o") -> None:
    """Say which line is training and which is validation, at the right of the `panel`'s title."""
    y = 1 + 11 / panel.box.height
    for words, from_right, width in (("training", 178, 1.2), ("validation", 90, 2.2)):
        start, middle, end, text = 1 - (from_right - np.array([0, 11, 22, 27])) / panel.box.width
        panel.line([start, end], y, color, lw=width, space="panel", clip_on=False)
        panel.text(text, y, words, MUTED, size=12, space="panel")
    panel.dots(middle, y, color, 7, marker=marker, space="panel", clip_on=False)


def name_curves(score: Panel, curves: Sequence[Curve]) -> None:
    """Label each of `curves` where its validation line ends on the panel `score`."""
    for curve in curves:
        if curve.history.epochs:
            epoch, _, value = curve.validation()[:, -1]
            label = curve.label + ", diverged" * curve.history.stopped
            score.end_labels(
                [(epoch, float(_heights(score, curve, value)), label, curve.look.color)]
            )


def history_scene(history: History) -> Scene:
    """The picture that a `history` shows of itself."""
    curve, steps = Curve(history, look("GradientDescent")), len(history.batch_loss)
    epochs = history.epochs[-1] if history.epochs else 1
    for step in range(1, steps + 1):
        curve.add_step(step, epochs * step / steps, steps)
    scene = Scene((1, 1), height=280, margin=10)
    with scene.drawing() as (loss, score):
        frame_curves(loss, score, [curve], epochs)
        draw_curve(loss, score, curve)
        draw_key(loss, curve.look.color)
    return scene


def _draw_rows(loss: Panel, score: Panel | None, curve: Curve, rows: Array, **style: Any) -> None:
    epochs, losses, scores = rows
    loss.line(epochs, np.nan_to_num(losses, nan=1e300), curve.look.color, **style)
    if score:
        score.line(epochs, _heights(score, curve, scores), curve.look.color, **style)


def _heights(panel: Panel, curve: Curve, scores: Any) -> Array:
    return (
        error_height(panel, scores)
        if curve.history.classifies
        else np.nan_to_num(scores, nan=1e300)
    )
