"""Draw a surface in three dimensions, seen from a direction that the mouse can turn."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...common.palette import CONTOUR, MUTED
from ...core.arrays import Array
from ...live import Control, Panel, Pen, Settings, Slider, evenly
from ...live.picture.colormaps import BLUES, colorize
from ...surfaces.named import turned
from ...surfaces.surface import Surface

TILES = 26
REACH = 1.63  # the furthest that a corner of the box is from its centre
DEGREES = 70  # of turning, for a drag across one unit of the panel


def view_controls() -> dict[str, Control]:
    """The sliders for the direction of view."""
    return {
        "turn": Slider("turn", 70, evenly(-180, 180), "°"),
        "tilt": Slider("tilt", 35, evenly(0, 90), "°"),
    }


@lru_cache(8)
def _mesh(surface: Surface) -> tuple[Array, Array, Array]:
    return surface.grid(TILES + 1)


def scaled_height(surface: Surface, z: Any) -> Array:
    """The losses `z` as heights from 0 to 1. A very steep surface is drawn by its logarithm."""
    grid = _mesh(surface)[2]
    low = min(surface.floor, np.nanmin(grid))
    top = max(np.nanmax(grid) - low, 1e-300)
    share = np.clip((z - low) / top, 0, 50)
    return share if surface.even_contours else np.log1p(share * 1e3) / np.log1p(1e3)


def _in_camera_space(
    surface: Surface, view: tuple[float, float], x: Any, y: Any, height: Any
) -> Array:
    """Rightwards, upwards and away from the eye, for points of the surface's box."""
    left, right, bottom, top = surface.view
    box = (2 * (x - left) / (right - left) - 1, 2 * (y - bottom) / (top - bottom) - 1)
    across, away = turned(box, view[0])
    away, up = turned((away, 1.5 * height - 0.7), view[1])
    return np.array([across, up, away])


def project(surface: Surface, view: tuple[float, float], points: Any, height: Any) -> Array:
    """Where `points` of the `surface`, at this scaled `height`, appear in the panel from `view`."""
    x, y = np.transpose(points)
    return _in_camera_space(surface, view, x, y, height)[:2].T


def draw_surface(panel: Panel, surface: Surface, s: Settings) -> tuple[float, float]:
    """Draw `surface` behind `panel`, as seen at the settings `s`. Return that view."""
    wide = REACH * panel.box.width / panel.box.height
    title = "The surface" + ("" if surface.even_contours else ", by the log of its height")
    panel.frame((-wide, wide), (-REACH, REACH), title, bare=True)
    panel.backdrop(_paint, surface, (s.turn, s.tilt))
    at = s.turn / DEGREES, -s.tilt / DEGREES
    panel.drag("The view", at, _look_from, relative=True, prompt="drag to turn it")
    return s.turn, s.tilt


def _look_from(x: float, y: float) -> dict[str, Any]:
    turn, tilt = round(x * DEGREES), round(-y * DEGREES)
    return {"turn": (turn + 180) % 360 - 180, "tilt": min(max(tilt, 0), 90)}


def outline(surface: Surface) -> Array:
    """The corners of the `surface`'s view, as a closed loop."""
    left, right, bottom, top = surface.view
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])


def _paint(pen: Pen, surface: Surface, view: tuple[float, float]) -> None:
    floor = project(surface, view, outline(surface), 0)
    pen.path(floor, CONTOUR, lw=1, clip_on=False)
    for name, edge in zip(surface.axes, (floor[:2], floor[3:]), strict=True):
        across, up = 1.2 * edge.mean(axis=0) - 0.2 * floor[:4].mean(axis=0)  # just outside it
        pen.text(across, up, name, MUTED, ha="center")

    x, y, z = _mesh(surface)
    height = scaled_height(surface, z)
    points = np.array([*_in_camera_space(surface, view, x, y, height), height])
    corners = np.array(
        [points[:, :-1, :-1], points[:, :-1, 1:], points[:, 1:, 1:], points[:, 1:, :-1]]
    )
    tiles = corners.reshape(4, 4, -1).transpose(2, 0, 1)  # tile, corner, coordinate
    chequer = (np.add.outer(range(TILES), range(TILES)) % 2).ravel()
    colors = colorize(0.5 - 0.36 * tiles[:, :, 3].mean(axis=1) + 0.025 * chequer, BLUES)
    normals = np.cross(tiles[:, 2, :3] - tiles[:, 0, :3], tiles[:, 3, :3] - tiles[:, 1, :3])
    lit = normals @ [0.4, -0.6, 0.7] / np.linalg.norm(normals, axis=1)
    light = 0.93 + 0.07 * np.nan_to_num(lit).clip(-1, 1)  # undersides are the darkest
    colors[:, :3] = colors[:, :3] * light[:, None]
    far_first = np.argsort(-tiles[:, :, 2].mean(axis=1))
    far_first = far_first[np.isfinite(lit[far_first])]
    pen.tiles(tiles[far_first, :, :2], colors[far_first])
