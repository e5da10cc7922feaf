"""The array type that the library passes around, and the checks on what comes in."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def floats(values: ArrayLike) -> Array:
    """`values` as an array of floats. Float32 stays float32; whole numbers become float64."""
    array = np.asarray(values)
    return array if array.dtype.kind == "f" else array.astype(float)


def require_count(name: str, value: object, least: int = 1, most: int = 10**9) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, not {value!r}.")


def require_positive(name: str, value: object) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number above 0, not {value!r}.")
