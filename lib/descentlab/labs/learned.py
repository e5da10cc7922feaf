"""What a network has learned: its weights, its confusions, and its doubts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps

from ..common.palette import INK, MUTED
from ..core.activations import UNDECIDED, decide, softmax
from ..core.arrays import Array
from ..core.datasets import Dataset
from ..live import SQUARE, Control, Panel, Pen, Settings, Slider, Switch, Timeline, evenly
from .parts.learning import LearningLab, floor_of

SIDE = 5  # the mosaic shows SIDE² hidden units
DOUBTS = 4
MOST_NAMED = 12  # with more classes than this, their names and counts do not fit


class Learned(LearningLab):
    title = "What it learned"
    layout = (SQUARE, SQUARE, 1)
    height = 320
    note_lines = 2
    steering = ("step", "threshold", "change")
    hidden = (*LearningLab.hidden, "beta", "gamma", "beta2", "eps")
    presets = {
        "Before training": {"step": 0, "change": False},
        "Only when sure": {"threshold": 0.9},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": self.lineup.choose_one("Adam"),
            **self.learning_controls(),
            "threshold": Slider("threshold", 0.5, evenly(0, 1, 0.01)),
            "change": Switch("Subtract the random start", True),
            "step": Timeline("epoch"),
        }

    def length(self, s: Settings) -> int:
        return s.epochs

    def work(self, s: Settings) -> Iterator[None]:
        training, data = self.training(s, self.lineup.build(s.optimizer, s)), self.data(s)
        self.history = history = training.history
        self.epochs: list[tuple[Array, Array]] = []  # some first-layer weights; probabilities

        def remember() -> None:
            first = training.network.layers(history.weights)[0][0][:, : SIDE**2].copy()
            with np.errstate(all="ignore"):
                p = softmax(training.network.outputs(history.weights, data.validation.x))
            self.epochs.append((np.nan_to_num(first), np.nan_to_num(p)))

        remember()
        self._run = object()
        for _ in training.steps(s.epochs):
            if len(history.train_loss) == len(self.epochs):
                remember()
            yield

    def _shown(self) -> int:
        return min(self.step, len(self.epochs) - 1)

    def _confusion(self) -> Array:
        data, p = self.data(self.settings), self.epochs[self._shown()][1]
        counts = np.zeros((len(data.classes),) * 2, int)
        np.add.at(counts, (data.validation.y, p.argmax(axis=1)), 1)
        return counts

    def draw(self, s: Settings, mosaic: Panel, matrix: Panel, doubts: Panel) -> None:
        data, epoch = self.data(s), self._shown()
        p, count = self.epochs[epoch][1], len(data.classes)
        names = {i: _mark(data, i) for i in range(count) if count <= MOST_NAMED}
        mosaic.frame(
            (0, 1),
            (0, 1),
            "Weights into hidden units",
            "red is positive, blue negative",
            xticks={},
            yticks={},
        )
        span = (-0.5, count - 0.5)
        matrix.frame(
            span, span[::-1], "Confusion", "answer", "truth", grid=False, xticks=names, yticks=names
        )
        doubts.frame((0, 1), (0, DOUBTS), "Least sure", bare=True)
        for panel, paint in (
            (mosaic, self._mosaic),
            (matrix, self._matrix),
            (doubts, self._doubts),
        ):
            panel.backdrop(paint, self._run, epoch, s.change)
        for row in range(DOUBTS):
            doubts.line((0.36, 1), [row + 0.24 + 0.7 * s.threshold] * 2, INK, lw=0.8, ls="--")

        choices = decide(p, s.threshold)
        right, decided = choices == data.validation.y, choices != UNDECIDED
        accuracy = self._confusion().trace() / len(p)
        self.note(
            f"Epoch {epoch}",
            self.history.diverged or f"{accuracy:.1%} of {len(p):,} validation examples are right.",
        )
        rest = f"; of the rest, {right[decided].mean():.1%} are right" if decided.any() else ""
        self.note(f"Threshold {s.threshold:g}", f"{(~decided).sum():,} are undecided{rest}.")
        if _mark(data, 0) != data.classes[0]:
            self.note("Classes", ", ".join(f"{i} {name}" for i, name in enumerate(data.classes)))

    def summary(self) -> list[str]:
        counts = self._confusion()
        return [f"Epoch {self._shown()}: {floor_of(counts.trace() / counts.sum())}."]

    def table(self) -> dict[str, Any]:
        classes = self.data(self.settings).classes
        answers = zip(classes, self._confusion().T, strict=True)
        return {"truth": classes, **{f"answer {name}": column for name, column in answers}}

    def _mosaic(self, pen: Pen, _run: object, epoch: int, change: bool) -> None:
        weights, shape = self.epochs[epoch][0], self.data(self.settings).image_shape
        weights = weights - self.epochs[0][0] if change else weights
        if shape is None:  # no picture to fold them into: a row for each of the weightiest features
            rows = np.argsort(-np.linalg.norm(weights, axis=1))[:14]
            picture = weights[rows] / max(abs(weights).max(), 1e-30)
            features = self.data(self.settings).features
            for place, row in enumerate(rows):
                name = features[row][:14] if features else f"input {row}"
                pen.text(0.38, 1 - (place + 0.5) / len(rows), name, ha="right", size=11)
        else:
            units = weights.T.reshape(len(weights.T), *shape[:2], -1).mean(axis=-1)  # in grey
            units = units / np.maximum(abs(units).max(axis=(1, 2), keepdims=True), 1e-30)
            units = np.pad(units, ((0, SIDE**2 - len(units)), (1, 1), (1, 1)))
            picture = np.block([list(units[row::SIDE]) for row in range(SIDE)])
        pen.image(
            colormaps["RdBu_r"](0.5 + picture[::-1] / 2, bytes=True), (0 if shape else 0.4, 1, 0, 1)
        )

    def _matrix(self, pen: Pen, *_: object) -> None:
        counts = self._confusion()
        shade = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        pen.image(colormaps["Blues"](0.55 * shade, bytes=True), (-0.5, len(counts) - 0.5) * 2)
        for truth, answer in np.argwhere(counts).tolist() if len(counts) <= MOST_NAMED else ():
            pen.text(answer, truth, str(counts[truth, answer]), ha="center", size=11)

    def _doubts(self, pen: Pen, _run: object, epoch: int, _change: bool) -> None:
        data, p = self.data(self.settings), self.epochs[epoch][1]
        places = 0.36 + 0.64 * (np.arange(p.shape[1]) + 0.5) / p.shape[1]
        width = 0.9 * pen.ax.bbox.height / DOUBTS / pen.ax.bbox.width  # of a square picture
        for row, example in enumerate(np.argsort(p.max(axis=1))[:DOUBTS][::-1]):
            if data.image_shape:
                pen.image(_picture(data, example), (0, width, row + 0.05, row + 0.95))
            else:
                pen.text(0, row + 0.5, f"no. {example}", MUTED, size=12)
            truth = data.validation.y[example]
            pen.bars(places, 0.7 * p[example], 0.5 / p.shape[1], row + 0.24, fc="#0072b2")
            for label in {truth, *np.argsort(p[example])[-2:]}:
                words = _mark(data, label) + "✓" * int(label == truth)
                pen.text(places[label], row + 0.1, words, ha="center", size=11)


def _mark(data: Dataset, label: int) -> str:
    """A class's name if all are short. Otherwise its number, with a key under the picture."""
    return data.classes[label] if max(map(len, data.classes)) <= 2 else str(label)


def _picture(data: Dataset, example: int) -> Array:
    pixels = data.validation.x[example].reshape(data.image_shape or ())[::-1]
    pixels = (pixels - pixels.min()) / max(np.ptp(pixels), 1e-30)
    if pixels.ndim == 2:
        return colormaps["Greys"](0.08 + pixels, bytes=True)
    return (255 * np.dstack([pixels, np.ones(pixels.shape[:2])])).astype(np.uint8)
