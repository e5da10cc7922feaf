"""A few numbers as labelled bars."""

import numpy as np

from ...common.palette import CLASS_COLORS, INK, WRONG
from ...core.arrays import Array
from ...live import Panel


def draw_bars(
    panel: Panel, title: str, values: Array, span: tuple[float, float], digits: int = 4
) -> None:
    """Three `values` as bars, each labelled to so many `digits`, on a `panel` over `span`."""
    panel.frame((-0.6, 2.6), span, title, xticks=dict(enumerate("ABC")))
    panel.line((-0.6, 2.6), (0, 0), INK, lw=0.8)
    gap = 0.045 * (span[1] - span[0])
    for place, (value, color) in enumerate(zip(values, CLASS_COLORS, strict=False)):
        if np.isnan(value):
            panel.label(place, gap, "NaN", WRONG, ha="center")
            continue
        panel.bars(place, value, fc=color)
        height = np.clip(value + (gap if value >= 0 else -gap), span[0] + gap, span[1] - gap)
        words = f"{round(value, digits) + 0.0:g}".replace("-", "−")
        panel.label(place, height, words, ha="center", size=12)
