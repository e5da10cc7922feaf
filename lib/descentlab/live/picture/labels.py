"""Place labels at the ends of lines, clear of each other."""

from typing import NamedTuple

import numpy as np

from .axes import Box

LINE_HEIGHT = 15
OFFSET = 10  # from the end of a line to its label


class EndLabel(NamedTuple):
    """Words for the end of a line, which is at (x, y)."""

    x: float
    y: float
    words: str
    color: str


def text_width(words: str, size: float = 13) -> float:
    """About how many pixels wide `words` are. Each painter has its own font, so this errs wide."""
    return 0.64 * size * len(words)


def label_heights(ends: list[EndLabel], box: Box) -> list[float]:
    """A height for each label, as near to its line's end as the others allow. All is in pixels."""
    heights = [0.0] * len(ends)
    for group in _overlapping_in_x(ends):
        group.sort(key=lambda i: ends[i].y)
        stairs = min(LINE_HEIGHT, (box.height - 16) / len(group)) * np.arange(len(group))
        wanted = np.array([ends[i].y for i in group]) - stairs
        # Push crowded labels upwards, and separately downwards. The mean moves each the least.
        spread = (np.maximum.accumulate(wanted) + np.minimum.accumulate(wanted[::-1])[::-1]) / 2
        placed = spread.clip(box.bottom + 8, box.top - 8 - stairs[-1]) + stairs
        for i, height in zip(group, placed.tolist(), strict=True):
            heights[i] = height
    return heights


def _overlapping_in_x(ends: list[EndLabel]) -> list[list[int]]:
    groups: list[list[int]] = []
    reach = -np.inf
    for i in sorted(range(len(ends)), key=lambda i: ends[i].x):
        if ends[i].x > reach:
            groups.append([])
        groups[-1].append(i)
        reach = max(reach, ends[i].x + text_width(ends[i].words))
    return groups
