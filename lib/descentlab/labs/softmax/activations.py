"""Logsig and ReLU, with their slopes."""

import numpy as np

from ...common.formatting import number
from ...common.palette import INK, MUTED, ORANGE
from ...core.activations import logsig, logsig_slope, relu, relu_slope
from ...live import Control, Lab, Panel, Settings, Slider, evenly

UNITS = (("logsig", logsig, logsig_slope, 1.1), ("ReLU", relu, relu_slope, 6.6))


class Activations(Lab):
    """Move a unit's input along both functions, and read off the value and the slope."""

    title = "Two activations"
    layout = (1, 1)
    height = 280
    note_lines = 2
    presets = {"Steepest logsig": {"z": 0}, "Saturated": {"z": 6}, "Switched off": {"z": -2}}

    def controls(self) -> dict[str, Control]:
        return {"z": Slider("z  the unit’s input", 1, evenly(-6, 6, 0.1))}

    def draw(self, s: Settings, *panels: Panel) -> None:
        z = np.linspace(-6, 6, 241)
        for panel, (name, f, slope, top) in zip(panels, UNITS, strict=True):
            panel.frame((-6, 6), (-0.05 * top, top), name, "z")
            panel.line(z, f(z), INK, name=name)
            panel.line(z, slope(z), ORANGE, ls="--", name=f"{name} slope")
            panel.label(-5.7, 0.92 * top, "— value", INK)
            panel.label(-5.7, 0.82 * top, "╌ slope", ORANGE)
            near = np.array([s.z - 1.5, s.z + 1.5])
            panel.line(near, f(s.z) + slope(s.z) * (near - s.z), MUTED, lw=1)
            panel.dots(s.z, f(s.z), INK, 10, clip_on=False)
            panel.dots(s.z, slope(s.z), ORANGE, marker="s", clip_on=False)
            panel.drag("z", (s.z, top / 2), lambda x, _: {"z": min(max(round(x, 1), -6), 6)})
            self.note(name, f"value {number(float(f(s.z)))}", f"slope {number(float(slope(s.z)))}")
