"""The surfaces that the course names, each with its gradient worked out by hand."""

import difflib
import inspect
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.arrays import Array, require_positive
from .formulas.framing import frame
from .formulas.functions import read_function
from .surface import Point, Surface

Slopes = tuple[Array, Array]


def turned(point: tuple[Any, Any], degrees: float) -> Point:
    """A `point` turned anticlockwise about the origin by so many `degrees`."""
    (x, y), c, s = point, math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return c * x - s * y, s * x + c * y


def bowl(steepness: float = 10, rotation: float = 0, scale: float = 1) -> Surface:
    """scale·(x² + steepness·y²), turned anticlockwise by `rotation` degrees."""
    require_positive("steepness", steepness)
    require_positive("scale", scale)
    if not math.isfinite(rotation):
        raise ValueError(f"rotation must be a finite number of degrees, not {rotation!r}.")
    steepness, rotation, scale = (np.asarray(n).item() for n in (steepness, rotation, scale))
    # Turning the bowl mixes x and y: it becomes ax² + 2bxy + dy².
    c, s = turned((1, 0), rotation)
    a = scale * (c * c + steepness * s * s)
    b = scale * (1 - steepness) * c * s
    d = scale * (s * s + steepness * c * c)
    return Surface(
        "bowl",
        lambda x, y: a * x * x + 2 * b * x * y + d * y * y,
        lambda x, y: (2 * (a * x + b * y), 2 * (b * x + d * y)),
        minima=((0, 0),),
        lr=0.9 / (scale * max(steepness, 1)),
        even_contours=True,
    ).made_by(f'dl.surface("bowl", {steepness=}, {rotation=}, {scale=})')


def rosenbrock() -> Surface:
    """A narrow, curved valley: easy to find and slow to follow."""
    return Surface(
        "rosenbrock",
        lambda x, y: (1 - x) ** 2 + 100 * (y - x**2) ** 2,
        lambda x, y: (-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)),
        view=(-2, 2, -1, 3),
        start=(-1.2, 1),
        minima=((1, 1),),
        lr=0.0015,
        adaptive_lr=0.1,
    )


def beale() -> Surface:
    """A nearly flat valley between very steep corners."""
    terms = ((1, 1.5), (2, 2.25), (3, 2.625))

    def f(x: Array, y: Array) -> Any:
        return sum((c - x + x * y**k) ** 2 for k, c in terms)

    def df(x: Array, y: Array) -> Slopes:
        dx = dy = 0 * x
        for k, c in terms:
            twice = 2 * (c - x + x * y**k)
            dx, dy = dx + twice * (y**k - 1), dy + twice * k * x * y ** (k - 1)
        return dx, dy

    return Surface("beale", f, df, (-1.5, 4.5, -3, 3), (1, 1.5), minima=((3, 0.5),), lr=0.02)


def himmelblau() -> Surface:
    """Four minima of equal depth: the start decides which one is found."""

    def df(x: Array, y: Array) -> Slopes:
        p, q = x**2 + y - 11, x + y**2 - 7
        return 4 * x * p + 2 * q, 2 * p + 4 * y * q

    return Surface(
        "himmelblau",
        lambda x, y: (x**2 + y - 11) ** 2 + (x + y**2 - 7) ** 2,
        df,
        view=(-5, 5, -5, 5),
        start=(-0.5, -4),
        minima=((3, 2), (-2.805118, 3.131313), (-3.779310, -3.283186), (3.584428, -1.848127)),
        lr=0.01,
    )


def saddle() -> Surface:
    """A saddle point at the origin, between two minima. The start leads almost straight to it."""
    return Surface(
        "saddle",
        lambda x, y: x**2 + (y**2 - 4) ** 2 / 8,
        lambda x, y: (2 * x, y * (y**2 - 4) / 2),
        start=(-3, 1e-7),
        minima=((0, 2), (0, -2)),
    )


def plateau() -> Surface:
    """One minimum, surrounded by flat ground where the gradient is almost zero."""

    def depth(x: Array, y: Array) -> Array:
        return np.exp(-(x**2 + 2 * y**2) / 2)

    return Surface(
        "plateau",
        lambda x, y: 1 - depth(x, y),
        lambda x, y: (x * depth(x, y), 2 * y * depth(x, y)),
        start=(-3, 2.5),
        minima=((0, 0),),
        lr=0.3,
        even_contours=True,
    )


def bumpy() -> Surface:
    """A wide bowl with many local minima. The one in the middle is the lowest."""
    return Surface(
        "bumpy",
        lambda x, y: (x**2 + y**2) / 2 + 2 - np.cos(3 * x) - np.cos(3 * y),
        lambda x, y: (x + 3 * np.sin(3 * x), y + 3 * np.sin(3 * y)),
        start=(-3.5, 2.8),
        minima=((0, 0),),
        adaptive_lr=0.3,
        even_contours=True,
    )


NAMED_SURFACES: dict[str, Callable[..., Surface]] = {
    make.__name__: make for make in (bowl, rosenbrock, beale, himmelblau, saddle, plateau, bumpy)
}


def surface(
    what: str | Surface | Callable[..., Any],
    view: ArrayLike | None = None,
    start: ArrayLike | None = None,
    *,
    gradient: Callable[..., Any] | None = None,
    **shape: Any,
) -> Surface:
    """A surface from a name, a formula such as "x^2 + 2xy", or a function f(x, y) or f(point).

    what: one of those, or a surface that is to get a new view or start
    view: (left, right, bottom, top). It and `start` are chosen to suit unless given
    gradient: for a function, another that returns its two slopes
    shape: for the bowl, its steepness, rotation and scale

    >>> line = surface("(w - 1)^2 + b^2")
    >>> line.axes, line.minima
    (('w', 'b'), ((1.0, 0.0),))
    """
    name = what.strip().lower() if isinstance(what, str) else ""
    for setting in shape:
        if name != "bowl" or setting not in inspect.signature(bowl).parameters:
            raise ValueError(f"No setting {setting}: only the bowl has steepness, rotation, scale.")
    if gradient is not None and not callable(what):
        raise ValueError("gradient goes with a Python function. Other surfaces know their own.")
    if name in NAMED_SURFACES:
        named = NAMED_SURFACES[name](**shape)
        what = named.made_by(named.source or f'dl.surface("{name}")')
    if isinstance(what, Surface):
        return what if view is None and start is None else frame(what, view, start, new=False)
    if callable(what):
        return frame(read_function(what, gradient), view, start, new=True)
    if not isinstance(what, str):
        raise ValueError(f"A surface is a name, a formula in quotes or a function, not {what!r}.")
    from .formulas.calculus import read_formula  # SymPy takes a while to load

    try:
        typed = read_formula(what)
    except ValueError as error:
        if not re.fullmatch(r"[a-z]{3}[a-z' _-]{,30}", name):
            raise
        close = difflib.get_close_matches(name.split()[0], NAMED_SURFACES, 1)
        hint = f'Did you mean "{close[0]}"?' if close else f"As a formula: {error}"
        names = ", ".join(NAMED_SURFACES)
        raise ValueError(f"No surface is called {what!r}. The names are {names}. {hint}") from None
    return frame(typed, view, start, new=True)
