"""What the tests of the mathematics share."""

import numpy as np
from hypothesis import settings

quick = settings(derandomize=True, database=None, deadline=None, max_examples=30)


def finite_differences(f, point, h=1e-6):
    """The slope of the number f(point) along each entry of the array `point`."""
    point = np.asarray(point, float)
    nudges = h * np.eye(point.size).reshape(-1, *point.shape)
    return np.reshape([(f(point + d) - f(point - d)) / (2 * h) for d in nudges], point.shape)
