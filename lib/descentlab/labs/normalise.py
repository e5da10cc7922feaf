"""The obvious way to turn outputs into probabilities, and where it fails."""

import numpy as np

from ..core.activations import normalize
from ..live import Control, Lab, Panel, Settings, Slider, evenly
from ..live.scene import Layout
from .parts.bars import WRONG, draw_bars
from .parts.terrain import pair

SPAN = (-0.5, 1.3)


class Normalise(Lab):
    title = "Divide by the sum"
    layout: Layout = (1, 1)
    height = 260
    presets = {"All positive": {"a": 3, "b": 1, "c": 5}, "Sum of zero": {"a": -3, "b": 1, "c": 2}}

    def controls(self) -> dict[str, Control]:
        outputs = zip("abc", (3, 1, 5), strict=True)
        return {k: Slider(f"output {k.upper()}", v, evenly(-6, 6, 0.1)) for k, v in outputs}

    def draw(self, s: Settings, *panels: Panel) -> None:
        raw, shares = panels
        outputs = np.array([s.a, s.b, s.c], float)
        draw_bars(raw, "Outputs", outputs, (-7, 7))

        summable = abs(outputs.sum()) > 1e-9
        divided = normalize(outputs) if summable else np.full(3, np.nan)
        draw_bars(shares, "Normalised", divided, SPAN, 3)
        if not summable:
            self.note("Normalised", "The outputs sum to 0, so they have no shares.", color=WRONG)
        elif (outputs < 0).any():
            fault = "a negative share is no probability" if divided.min() < 0 else "the order flips"
            self.note("Normalised", f"{pair(divided)}: {fault}.", color=WRONG)
        else:
            self.note("Normalised", f"{pair(divided)}: fine, while no output is negative.")
