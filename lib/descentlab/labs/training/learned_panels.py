"""The panels of the `Learned` lab, each drawn from one snapshot of a network."""

from functools import cached_property

import numpy as np

from ...common.palette import CLASS_COLORS, INK, MUTED
from ...core.activations import softmax
from ...core.arrays import Array
from ...core.datasets import Dataset
from ...live import Panel, Pen, fit
from ...live.picture.colormaps import BLUE_TO_RED, BLUES, GREYS, colorize
from ..parts.curves import LiveRun

SIDE = 5  # the mosaic shows SIDE² hidden units
LEAST_SURE = 4
MOST_NAMED = 12  # with more classes than this, their names and counts do not fit
MOST_DOTS = 1000


class Snapshot:
    """The network of a `run` after an `epoch`, and its answers on the validation part."""

    def __init__(self, run: LiveRun, epoch: int) -> None:
        self.run, self.data = run, run.training.data
        self.epoch, self.weights = run.snapshot(epoch)
        with np.errstate(all="ignore"):
            self.outputs = run.training.network.outputs(self.weights, self.data.validation.x)

    @cached_property
    def probabilities(self) -> Array:
        return np.nan_to_num(softmax(self.outputs))

    @cached_property
    def predictions(self) -> Array:
        return self.data.loss.predict(self.outputs)

    @cached_property
    def confusion(self) -> Array:
        """How many examples of each class (a row) got each answer (a column)."""
        counts = np.zeros((len(self.data.classes),) * 2, int)
        np.add.at(counts, (self.data.validation.y, self.predictions), 1)
        return counts

    def first_layer(self, subtract_start: bool) -> Array | None:
        """The first layer's W, if θ begins with one. With `subtract_start`, how it has changed."""
        shape: tuple[int, ...] = next(iter(getattr(self.run.training.network, "shapes", ())), ())
        if len(shape) != 2 or shape[0] != self.data.train.x.shape[1]:
            return None
        theta = self.weights - self.run.snapshots[0] if subtract_start else self.weights
        return np.nan_to_num(theta[: shape[0] * shape[1]].reshape(shape))


def class_mark(classes: tuple[str, ...], label: int) -> str:
    """The name of class `label` if all `classes` are short. Otherwise its number."""
    return classes[label] if max(map(len, classes)) <= 2 else str(label)


def draw_weights(panel: Panel, shot: Snapshot, subtract_start: bool) -> None:
    """The weights into the first hidden units: as pictures, or as a row for each feature."""
    key = "red is positive, blue negative"
    panel.frame((0, 1), (0, 1), "Weights into hidden units", key, xticks={}, yticks={})
    panel.backdrop(_paint_weights, shot, subtract_start)


def draw_confusion(panel: Panel, shot: Snapshot) -> None:
    """Each true class against the answer given."""
    classes = shot.data.classes
    names = {i: class_mark(classes, i) for i in range(len(classes)) if len(classes) <= MOST_NAMED}
    span = (-0.5, len(classes) - 0.5)
    panel.frame(
        span, span[::-1], "Confusion", "answer", "truth", grid=False, xticks=names, yticks=names
    )
    panel.backdrop(_paint_confusion, shot)


def draw_least_sure(panel: Panel, shot: Snapshot, threshold: float) -> None:
    """The examples with the lowest top probability, with their softmax bars and the `threshold`."""
    panel.frame((0, 1), (0, LEAST_SURE), "Least sure", bare=True)
    panel.backdrop(_paint_least_sure, shot)
    for row in range(LEAST_SURE):
        panel.line((0.36, 1), row + 0.24 + 0.7 * threshold, INK, lw=0.8, ls="--")


def draw_predictions(scatter: Panel, errors: Panel, shot: Snapshot) -> None:
    """For regression: each prediction against the truth, and a histogram of the errors."""
    truth, predictions = shot.data.validation.y, shot.predictions
    span = fit(truth)
    scatter.frame(span, span, shot.data.label or "Predictions", "truth", "prediction", grid=False)
    scatter.line(span, span, MUTED, lw=1, ls="--")
    scatter.dots(truth[:MOST_DOTS], predictions[:MOST_DOTS], CLASS_COLORS[0], 5, mew=0, alpha=0.7)
    counts, edges = np.histogram(np.nan_to_num(predictions - truth).clip(-1e30, 1e30), 15)
    errors.frame(fit(edges), fit([0, *counts]), "Errors", "prediction − truth")
    errors.bars((edges[1:] + edges[:-1]) / 2, counts, 0.9 * (edges[1] - edges[0]))


def _paint_weights(pen: Pen, shot: Snapshot, subtract_start: bool) -> None:
    weights, shape, features = (
        shot.first_layer(subtract_start),
        shot.data.image_shape,
        shot.data.features,
    )
    if weights is None:
        pen.text(0.5, 0.5, "No dense first layer was found.", MUTED, ha="center")
        return
    weights = weights[:, : SIDE**2]
    if shape is None:  # no picture to fold them into: show the features with the largest weights
        rows = np.argsort(-np.linalg.norm(weights, axis=1))[:14]
        picture = weights[rows] / max(abs(weights).max(), 1e-30)
        for place, row in enumerate(rows):
            name = features[row][:24] if features else f"input {row}"
            pen.text(0.38, 1 - (place + 0.5) / len(rows), name, ha="right", size=11)
    else:
        units = weights.T.reshape(len(weights.T), *shape[:2], -1).mean(axis=-1)  # in grey
        units = units / np.maximum(abs(units).max(axis=(1, 2), keepdims=True), 1e-30)
        units = np.pad(units, ((0, SIDE**2 - len(units)), (1, 1), (1, 1)))
        picture = np.block([list(units[row::SIDE]) for row in range(SIDE)])
    pen.image(colorize(0.5 + picture[::-1] / 2, BLUE_TO_RED), (0 if shape else 0.4, 1, 0, 1))


def _paint_confusion(pen: Pen, shot: Snapshot) -> None:
    counts = shot.confusion
    shade = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    pen.image(colorize(0.55 * shade, BLUES), (-0.5, len(counts) - 0.5) * 2)
    room = pen.box.width / len(counts) - 2
    for truth, answer in np.argwhere(counts).tolist() if len(counts) <= MOST_NAMED else ():
        pen.text(answer, truth, str(counts[truth, answer]), ha="center", size=11, room=room)


def _paint_least_sure(pen: Pen, shot: Snapshot) -> None:
    data, p = shot.data, shot.probabilities
    places = 0.36 + 0.64 * (np.arange(p.shape[1]) + 0.5) / p.shape[1]
    width = min(0.9 * pen.box.height / LEAST_SURE / pen.box.width, 0.34)  # of a square picture
    for row, example in enumerate(np.argsort(p.max(axis=1))[:LEAST_SURE][::-1]):
        if data.image_shape:
            pen.image(_picture(data, example), (0, width, row + 0.05, row + 0.95))
        else:
            pen.text(0, row + 0.5, f"no. {example}", MUTED, size=12)
        truth = data.validation.y[example]
        pen.bars(places, 0.7 * p[example], 0.5 / p.shape[1], row + 0.24)
        if p.shape[1] > MOST_NAMED:
            words = f"answer {p[example].argmax()}, truth {truth}"
            pen.text(0.36, row + 0.1, words, size=11)
            continue
        room = max(0.64 * pen.box.width / p.shape[1], 13)
        for label in {truth, *np.argsort(p[example])[-2:]}:
            words = class_mark(data.classes, label) + "✓" * int(label == truth)
            pen.text(places[label], row + 0.1, words, ha="center", size=11, room=room)


def _picture(data: Dataset, example: int) -> Array:
    pixels = data.validation.x[example].reshape(data.image_shape or ())[::-1]
    pixels = (pixels - pixels.min()) / max(np.ptp(pixels), 1e-30)
    if pixels.shape[2:] != (3,):
        return colorize(0.06 + np.atleast_3d(pixels).mean(axis=2), GREYS)
    return (255 * np.dstack([pixels, np.ones(pixels.shape[:2])])).astype(np.uint8)
