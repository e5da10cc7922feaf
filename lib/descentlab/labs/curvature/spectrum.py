"""Descent on a bowl of many dimensions: each eigenvector's error shrinks at its own rate."""

from functools import lru_cache

import numpy as np

from ...common.formatting import counted, exact, number
from ...common.palette import INK, LOOKS, ORANGE
from ...core.arrays import Array
from ...core.optimizers import GradientDescent
from ...core.stepping import Stepper
from ...live import Control, Lab, Panel, Settings, Slider, Table, Timeline, decades
from ..parts.sliders import MEDIUM, STANDARD

AXES, STEPS = 40, 200
BLUE = LOOKS["GradientDescent"].color


def curvatures(steepness: float, skew: float) -> Array:
    """From 1 to `steepness`. At a `skew` of 1 they are evenly spaced on a log scale."""
    return steepness ** (np.linspace(0, 1, AXES) ** skew)


@lru_cache(2)
def errors(steepness: float, skew: float) -> Array:
    """A row for each step of descent at η = 1/λ_max: the error along each eigenvector."""
    spectrum, run = (
        curvatures(steepness, skew),
        Stepper(GradientDescent(1 / steepness), np.ones(AXES)),
    )
    return np.array([run.theta, *(run.advance(spectrum * run.theta) for _ in range(STEPS))])


class Spectrum(Lab):
    """The eigenvalues of a bowl with 40 axes, and the error that is left along each."""

    title = "A bowl of many dimensions"
    layout = (1, 1, 1)
    height = 290
    margin = 70
    note_lines = 2
    presets = {
        "Evenly spread": {"skew": 1},
        "A few steep axes": {"skew": 10},
        "A few flat axes": {"skew": 0.1},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "skew": Slider("skew of the spectrum", 1, decades(0.1, 20)),
            "steepness": Slider(STANDARD["steepness"].label, 1000, decades(2, 10_000, MEDIUM)),
            "step": Timeline(),
        }

    def length(self, s: Settings) -> int:
        return STEPS

    def table(self) -> Table:
        drawn = {line.name: line.y for panel in self.scene.panels for line in panel.series}
        named = {name: y for name, y in drawn.items() if name}
        return {"axis": range(1, AXES + 1), "step": range(self.step + 1), **named}

    def draw(self, s: Settings, values: Panel, along: Panel, totals: Panel) -> None:
        spectrum, t = curvatures(s.steepness, s.skew), self.step
        error, axis = errors(s.steepness, s.skew)[: t + 1], np.arange(1, AXES + 1)
        span, xlabel = (0, AXES + 1), "axis, from flat to steep"
        values.frame(span, (0.5, 20_000), "Curvature λ", xlabel, log="y")
        values.dots(axis, spectrum, INK, 6, name="curvature")
        along.frame(span, (0, 1.05), "Error along each axis", xlabel)
        along.bars(axis, error[-1], fc=BLUE, name="error")
        predicted = (1 - spectrum / s.steepness) ** t
        along.line(axis, predicted, INK, lw=1.2, name="predicted error")

        loss, distance = error**2 @ spectrum / spectrum.sum(), np.sqrt(np.mean(error**2, axis=1))
        totals.frame((0, STEPS), (1e-5, 1.5), "As a share of the start", "step", log="y")
        for name, share, color in (("distance", distance, BLUE), ("loss", loss, ORANGE)):
            totals.line(range(t + 1), share, color, name=name)
            totals.end_labels([(t, max(share[-1], 1e-5), name, color)])
        self.note(
            f"After {counted(t, 'step')} at η = 1/{exact(s.steepness)}, the loss is "
            f"{number(loss[-1], 2)} of its first value, and the distance to the minimum "
            f"{number(distance[-1], 2)}."
        )
        self.note(
            f"Over half of the error is left along {(error[-1] > 0.5).sum()} of the {AXES} axes. "
            "Bars: the run. Black line: (1 − ηλ)ᵗ."
        )
