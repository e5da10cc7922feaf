"""Matplotlib's usual style keywords, read without Matplotlib.

Each reader gives what the painters need, or raises `NotPlain` where only Matplotlib can.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from ...core.arrays import Array

Style = dict[str, Any]
MOVE, LINE, CUBIC, CLOSE = 1, 2, 4, 79  # the codes of an outline, as in Matplotlib and contourpy

SHORT_NAMES = {
    "linewidth": "lw", "linestyle": "ls", "markersize": "ms", "markerfacecolor": "mfc",
    "markeredgecolor": "mec", "markeredgewidth": "mew", "facecolor": "fc", "edgecolor": "ec",
    "fontsize": "size", "fontweight": "weight", "horizontalalignment": "ha",
    "verticalalignment": "va", "c": "color",
}  # fmt: skip
_CYCLE = {
    "blue": "#1f77b4", "orange": "#ff7f0e", "green": "#2ca02c", "red": "#d62728",
    "purple": "#9467bd", "brown": "#8c564b", "pink": "#e377c2", "gray": "#7f7f7f",
    "olive": "#bcbd22", "cyan": "#17becf",
}  # fmt: skip
SHORT_COLORS = {"k": "black", "w": "white", "r": "red", "g": "green", "b": "blue"}
SHORT_COLORS |= {f"tab:{name}": color for name, color in _CYCLE.items()}
SHORT_COLORS |= {f"C{place}": color for place, color in enumerate(_CYCLE.values())}
DASHES = {"-": (), "--": (3.7, 1.6), ":": (1, 1.65), "-.": (6.4, 1.6, 1, 1.6)}  # in line widths
DASHES |= dict(zip(("solid", "dashed", "dotted", "dashdot"), DASHES.values(), strict=True))
BASELINE_DROPS = {"baseline": 0, "center": 0.3, "top": 0.78, "bottom": -0.22}  # in font sizes


class NotPlain(Exception):
    """This style needs a real Matplotlib Axes."""


def _polygon(corners: int, degrees: float, radii: Any = 0.5) -> Array:
    """Corners as complex numbers, evenly spaced round a circle from the angle `degrees`."""
    return radii * np.exp(1j * np.radians(degrees + 360 * np.arange(corners) / corners))


def _four_times(quarter: list[complex]) -> Array:
    return np.outer(1j ** np.arange(4), quarter).ravel()


_TRIANGLE = np.array([0.5j, -0.5 - 0.5j, 0.5 - 0.5j])
_PLUS = _four_times([0.5 - 0.17j, 0.5 + 0.17j, 0.17 + 0.17j])
_STROKES = _four_times([0, 0.5])
_CIRCLE = np.r_[0.5, _four_times([0.5 + 0.276j, 0.276 + 0.5j, 0.5j])]  # four Bézier curves
MARKERS = {
    "o": _CIRCLE, ".": _CIRCLE / 2, "s": _polygon(4, 45, 0.707), "D": _polygon(4, 0, 0.707),
    "d": _polygon(4, 0, np.tile([0.42, 0.707], 2)), "p": _polygon(5, 90), "h": _polygon(6, 90),
    "^": _TRIANGLE, "<": 1j * _TRIANGLE, "v": -_TRIANGLE, ">": -1j * _TRIANGLE,
    "*": _polygon(10, 90, np.tile([0.5, 0.19], 5)), "P": _PLUS, "X": 1.1 * 1j**0.5 * _PLUS,
    "+": _STROKES, "x": (1 + 1j) * _STROKES,
}  # fmt: skip


def color_of(color: Any) -> str | None:
    """`color` as both painters take it: "#rrggbb" or a CSS name. None means no paint."""
    if color is None or (isinstance(color, str) and color.lower() == "none"):
        return None
    if isinstance(color, str):
        if color.startswith("#") or (color.isalpha() and len(color) > 1):
            return color
        if color in SHORT_COLORS:
            return SHORT_COLORS[color]
        raise NotPlain
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in color)


def read(reader: Any, style: Style) -> Any:
    """`reader(**style)`, remembered, as every frame asks for the same few styles."""
    try:
        return _remembered(reader, tuple(style.items()))
    except (TypeError, KeyError):  # an unknown keyword or value, or one that is a list
        raise NotPlain from None


@lru_cache(1024)
def _remembered(reader: Any, items: tuple[tuple[str, Any], ...]) -> Any:
    return reader(**with_short_names(dict(items)))


def with_short_names(style: Style) -> Style:
    """`style` with one name for each keyword. The order of marks alone decides what is on top."""
    return {SHORT_NAMES.get(k, k): value for k, value in style.items() if k != "zorder"}


def line_style(
    color: Any,
    lw: float = 2,
    ls: Any = "-",
    alpha: float = 1,
    clip_on: bool = True,
    marker: str | None = None,
    ms: float = 6,
    mfc: Any = "same",
    mec: Any = "same",
    mew: float = 1,
    markevery: int = 1,
) -> Style:
    """The style of the line itself under "path", and of its markers under "stamps"."""
    shared = {"alpha": float(alpha), "clip": clip_on}
    style: Style = {"every": range(markevery).stop}
    if lw and ls not in ("none", "None", ""):
        dashes = [float(lw * length) for length in (ls[1] if isinstance(ls, tuple) else DASHES[ls])]
        style["path"] = {"stroke": color_of(color), "width": float(lw), "dash": dashes, **shared}
    if marker and ms:
        corners = ms * np.r_[MARKERS[marker], 0]
        codes = np.full(len(corners), CUBIC if marker in "o." else LINE, np.uint8)
        codes[[0, -1]] = MOVE, CLOSE
        style["stamps"] = {
            "xy": np.column_stack([corners.real, corners.imag]).astype(np.float32),
            "codes": codes,
            "fill": color_of(color if mfc == "same" else mfc),
            "stroke": color_of(color if mec == "same" else mec) if mew else None,
            "width": float(mew),
            **shared,
        }
    return style


def shape_style(
    color: Any = "#0072b2",
    fc: Any = None,
    ec: Any = None,
    lw: float = 0,
    alpha: float = 1,
    clip_on: bool = True,
) -> Style:
    """The style of a filled outline."""
    edge = {"stroke": color_of(ec or "black") if lw else None, "width": float(lw)}
    return {"fill": color_of(fc or color), "alpha": float(alpha), "clip": clip_on, **edge}


def text_style(
    color: Any,
    size: float = 13,
    ha: str = "left",
    va: str = "center",
    weight: str = "normal",
    rotation: float = 0,
    alpha: float = 1,
    halo: bool = False,
    room: float = 1e4,
) -> Style:
    """The style of one line of text. Text that is wider than `room` pixels is made to fit."""
    return {
        "fill": color_of(color),
        "size": size + 0.0,
        "align": {"left": "left", "center": "center", "right": "right"}[ha],
        "drop": size * BASELINE_DROPS[va],
        "bold": {"normal": False, "bold": True}[weight],
        "angle": rotation + 0.0,
        "alpha": float(alpha),
        "halo": halo,
        "room": float(room),
    }
