"""Nelder and Mead's downhill simplex, from many starts at once. It needs no gradient."""

from collections.abc import Callable

import numpy as np

from ...core.arrays import Array

MOST_ROUNDS = 250
# How far past the middle of the other two the worst corner may be moved.
REFLECT, EXPAND, CONTRACT = 1.0, 2.0, -0.5


def minimize(height: Callable[[Array], Array], starts: Array, low: Array, high: Array) -> Array:
    """A local minimum of `height` for each of `starts`, within its corners `low` and `high`."""
    size = (high - low)[:, None]
    triangles = starts[:, None] + size * np.array([[0, 0], [0.01, 0.002], [-0.003, 0.01]])

    def measure(points: Array, rows: Array) -> Array:
        return height(np.clip(points, low[rows, None], high[rows, None]))

    rows = np.arange(len(starts))
    heights = measure(triangles, rows)
    for _ in range(MOST_ROUNDS):
        order = rows[:, None], heights[rows].argsort(axis=1, kind="stable")
        triangles[rows], heights[rows] = triangles[order], heights[order]
        rows = rows[(np.ptp(triangles[rows], axis=1) > 1e-12 * size[rows, 0]).any(axis=1)]
        if not len(rows):
            break
        middle, worst = triangles[rows, :2].mean(axis=1, keepdims=True), triangles[rows, 2:]
        trials = middle + np.array([[REFLECT], [EXPAND], [CONTRACT]]) * (middle - worst)
        tried = measure(trials, rows)
        expand = (tried[:, 0] < heights[rows, 0]) & (tried[:, 1] < tried[:, 0])
        move = np.arange(len(rows)), np.where(tried[:, 0] < heights[rows, 1], expand, 2)
        stuck = rows[tried[move] >= heights[rows, 2]]
        triangles[rows, 2], heights[rows, 2] = trials[move], tried[move]
        if len(stuck):  # no move helped: shrink towards the best corner
            triangles[stuck] = (triangles[stuck] + triangles[stuck, :1]) / 2
            heights[stuck] = measure(triangles[stuck], stuck)
    return np.clip(triangles[np.arange(len(starts)), heights.argmin(axis=1)], low, high)
