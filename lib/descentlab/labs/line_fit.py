"""Fit a line with batches of any size."""

from functools import lru_cache
from math import ceil

import numpy as np

from ..common.palette import CONTOUR, INK, LOOKS
from ..core.arrays import Array
from ..core.optimizers import Momentum
from ..core.schedules import inverse_decay
from ..live import SQUARE, Control, Lab, Panel, Point, Settings, Slider, Switch, Timeline
from ..surfaces.line_fit import fit_line, line_loss, noisy_line
from .parts.sliders import slider
from .parts.terrain import draw_ground, draw_paths, draw_start, number

X, Y = noisy_line()
LOSS = line_loss(X, Y)
EPOCHS = 5
BATCH = "#d9700a"


@lru_cache(4)
def fitted(
    size: int,
    lr: float,
    beta: float,
    summed: bool,
    decay: bool,
    start: tuple[float, float],
    epochs: int = EPOCHS,
) -> tuple[Array, list[Array]]:
    schedule = inverse_decay(20) if decay else None
    return fit_line(X, Y, Momentum(lr, beta), size, epochs, start, summed, schedule)


class LineFit(Lab):
    title = "Fitting a line, a batch at a time"
    layout = (1, SQUARE)
    note_lines = 2
    presets = {
        "Batch": {"batch_size": 100},
        "Stochastic": {"batch_size": 1},
        "Mini-batch": {"batch_size": 20},
        "Decaying η": {"batch_size": 1, "decay": True},
        "Summed": {"batch_size": 32, "summed": True},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "batch_size": Slider("B  batch size", 16, range(1, len(X) + 1)),
            "lr": slider("lr", 0.1, 0.001, 1),
            "beta": slider("beta", 0),
            "step": Timeline(),
            "summed": Switch("Sum the gradients, not their mean", False),
            "decay": Switch("Let η decay", False),
            "start": Point(tuple(map(float, LOSS.start))),
        }

    def length(self, s: Settings) -> int:
        return EPOCHS * ceil(len(X) / s.batch_size)

    def _fit(self, s: Settings) -> tuple[Array, list[Array]]:
        return fitted(s.batch_size, s.lr, s.beta, s.summed, s.decay, s.start)

    def table(self) -> dict[str, Array]:
        path = self._fit(self.settings)[0]
        with np.errstate(all="ignore"):
            losses = LOSS.value(path)
        return {"step": np.arange(len(path)), "w": path[:, 0], "b": path[:, 1], "loss": losses}

    def draw(self, s: Settings, data: Panel, ground: Panel) -> None:
        path, looked_at = self._fit(s)
        path = path[: self.step + 1]
        path = path[np.minimum.accumulate(abs(path).max(axis=1) < 1e50)]
        (w, b), t = path[-1], len(path) - 1
        look = LOOKS["Momentum" if s.beta else "GradientDescent"]
        rows = looked_at[t - 1] if t else np.arange(0)

        data.frame((-1.1, 2.1), (-4, 8), "The data, this step’s batch, and the line", "x", "y")
        data.dots(X, Y, CONTOUR, 6)
        ends = np.array([-1.1, 2.1])
        data.line(ends, np.polyval(LOSS.minima[0], ends), INK, lw=1, ls="--")
        errors = np.array([Y[rows], w * X[rows] + b, np.full(len(rows), np.nan)])
        data.line(np.repeat(X[rows], 3), errors.T.ravel(), BATCH, lw=0.8)
        data.dots(X[rows], Y[rows], BATCH, 8, marker="D")
        data.line(ends, w * ends + b, look.color, lw=2.5)
        data.label(-1.05, 7.3, "◆ batch", BATCH, weight="normal")
        data.label(-0.6, 7.3, "╌ best line", INK, weight="normal")

        draw_ground(ground, LOSS, "Loss on all the points", "wb")
        draw_paths(ground, LOSS, [(path, look)])
        draw_start(ground, LOSS, s.start)

        per_epoch = self.length(s) // EPOCHS
        last = len(X) - (per_epoch - 1) * s.batch_size
        self.note(
            f"Step {t}",
            f"Epoch {max(ceil(t / per_epoch), 1)} of {EPOCHS}. Steps in an epoch: "
            f"⌈{len(X)}/{s.batch_size}⌉ = {per_epoch}. Points in its last batch: {last}.",
        )
        losses = LOSS.value(path)
        result = f"Loss {number(losses[-1])}; the best line has {number(LOSS.floor)}."
        if losses[-1] > 100 * losses[0]:
            cause = (
                f"the sum acts like η = {number(s.lr * s.batch_size)}" if s.summed else "lower η"
            )
            result = f"Diverged: each step overshoots more than the last; {cause}."
        self.note(f"w = {number(w)}, b = {number(b)}", result, color=look.color)
