"""Show runs on a surface: their paths, their losses, their outcomes and their numbers."""

from math import ceil, floor, log10
from typing import Any

import numpy as np

from ...common.formatting import exact, number
from ...common.palette import Look
from ...core.arrays import Array
from ...live import SQUARE, Lab, Layout, Panel, Pen, Slider, Table
from ...live.picture.axes import Fitted
from ...surfaces.advice import Advice
from ...surfaces.descent import Run
from ...surfaces.surface import Surface
from .contour_plot import draw_contours, draw_start, highest_power

Runs = list[tuple[Run, Look]]

MAP_AND_LOSSES: Layout = (SQUARE, 1)
LABEL_ROOM = 86  # a lab's right margin, where loss curves are named
COVERED: dict[str, Any] = {"lw": 8, "ms": 0, "alpha": 0.35}
FEWEST_DECADES, MOST_DECADES = 4, 10  # the height of the loss axis


def draw_runs(lab: Lab, contours: Panel, losses: Panel, surface: Surface, runs: Runs) -> None:
    """The `runs` as far as the `lab`'s timeline: paths on `contours`, curves on `losses`."""
    draw_map(lab, contours, surface, so_far(lab, runs))
    draw_losses(lab, losses, surface, runs)


def so_far(lab: Lab, runs: Runs) -> Runs:
    """The `runs`, cut at the step where the `lab`'s timeline stands."""
    return [(run.until(lab.step), look) for run, look in runs]


def draw_map(lab: Lab, panel: Panel, surface: Surface, runs: Runs, title: str = "") -> None:
    """The contours of `surface`, the paths of `runs`, and a ring if the `lab` has a start."""
    draw_contours(panel, surface, title)
    for place, (run, look) in enumerate(runs):
        style = COVERED if _is_covered(runs, place) else {}
        draw_path(panel, visible(surface, run.path), look, **style)
    for run, look in runs:  # last, so that no line hides one
        panel.points(run.path[-1], look.color, 10, marker=look.marker)
    if hasattr(lab.settings, "start"):
        draw_start(panel, surface, lab.settings.start)
    else:
        panel.points(surface.start, size=7)


def draw_path(pen: Pen, path: Array, look: Look, **style: Any) -> None:
    """A `path` in its `look`, with a dot at each step while they can be told apart."""
    dots = {"marker": "o", "ms": 3.6, "mew": 0} if len(path) <= 301 else {}
    pen.path(path, look.color, **{"lw": 1.5, **dots, **style})


def visible(surface: Surface, path: Array) -> Array:
    """`path`, up to where it has left the `surface`'s view for good."""
    # In a view that is zoomed in, the start itself may be many widths away.
    centre = np.reshape(surface.view, (2, 2)).mean(axis=1)
    away = abs(path - path[0]).max(axis=1) / max(surface.width, abs(path[0] - centre).max())
    return path if away[-1] < 3 else path[: (~(away < 3)).argmax() + 1]


def draw_losses(lab: Lab, panel: Panel, surface: Surface, runs: Runs) -> None:
    """The losses of `runs` as far as the `lab`'s timeline, on axes that fit the whole runs."""
    title = "Loss f" if abs(surface.floor) < 1e-9 else "Loss f, above its lowest in view"
    panel.frame((0, lab.length(lab.settings)), _loss_range(surface, runs), title, "step", log="y")
    low, high = panel.axes.y[:2]
    labels, runs = [], so_far(lab, runs)
    for place, (run, look) in enumerate(runs):
        heights = np.maximum(run.losses - surface.floor, low / 1e6)
        style = COVERED if _is_covered(runs, place) else {}
        panel.line(np.arange(len(heights)), heights, look.color, **style)
        # A curve that leaves the axes for good is named where it leaves.
        inside = np.flatnonzero((heights >= low) & (heights <= high))
        end = min(int(inside[-1]) + 1, len(heights) - 1) if len(inside) else 0
        height = min(max(heights[end], low), high)
        panel.dots(end, height, look.color, 9, marker=look.marker, clip_on=False)
        labels.append((end, height, look.label, look.color))
    panel.end_labels(labels)


def note_outcomes(lab: Lab, runs: Runs, advise: bool = True) -> None:
    """A line on each of the `runs`. With `advise`, add advice for which the `lab` has a control."""
    for run, look in so_far(lab, runs):
        loss = "≈ 0" if 0 < abs(run.losses[-1]) < 1e-25 else f"= {number(run.losses[-1])}"
        rate = f"η = {exact(run.optimizer.lr)}" if hasattr(run.optimizer, "lr") else ""
        # Advice is tried out before it is given, which takes too long for every frame of a drag.
        whole = lab.step == lab.length(lab.settings)
        advice = run.advice if advise and whole and not lab.moving else ()
        usable = [_in_lab_terms(lab, run, each) for each in advice if _can_follow(lab, each)]
        usable[1:] = [f"Or {text[0].lower()}{text[1:]}" for text in usable[1:]]
        lab.note(look.tag, rate, f"f {loss}", " ".join([run.finding, *usable]), color=look.color)


def runs_table(lab: Lab, runs: Runs) -> Table:
    """Both coordinates and the loss of each of the `runs`, as far as the `lab`'s timeline."""
    table: Table = {"step": range(lab.step + 1)}
    for run, look in so_far(lab, runs):
        for name, column in zip((*run.surface.axes, "f"), (*run.path.T, run.losses), strict=True):
            table[f"{look.label} {name}"] = column
    return table


def distances(one: Array, other: Array) -> Array:
    """The distance between the paths `one` and `other` at each step that both have."""
    steps = min(len(one), len(other))
    return np.hypot(*(one[:steps] - other[:steps]).T)


def _can_follow(lab: Lab, advice: Advice) -> bool:
    """Whether the `lab` shows a control that can take each value that the `advice` names."""

    def can_set(field: str, value: Any) -> bool:
        endings = (f"_{field}", "_beta") if field == "beta1" else (f"_{field}",)
        shown = (lab.store.controls[name] for name in lab.shown if f"_{name}".endswith(endings))
        sliders = [control for control in shown if isinstance(control, Slider)]
        in_reach = any(slider.limits[0] <= value <= slider.limits[1] for slider in sliders)
        return in_reach or (field == "start" and hasattr(lab.settings, "start"))

    return all(can_set(field, value) for field, value in advice.settings.items())


def _in_lab_terms(lab: Lab, run: Run, advice: Advice) -> str:
    """In the race, an adaptive rule's η is a multiple of the slider's."""
    boost, lr = getattr(lab.settings, "boost", 1), advice.settings.get("lr")
    if lr and boost != 1 and run.optimizer.lr == lab.settings.lr * boost:
        return f"{advice.text[:-1]} (η’s slider at {number(lr / boost, 2)})."
    return advice.text


def _is_covered(runs: Runs, place: int) -> bool:
    """Whether a later path would hide this one. It is then drawn wide and pale."""
    path = runs[place][0].path
    later = (run.path for run, _ in runs[place + 1 :] if len(run.path) == len(path) > 2)
    return any(abs(path[-1] - other[-1]).max() < 1e-6 > abs(path - other).max() for other in later)


def _loss_range(surface: Surface, runs: Runs) -> Fitted:
    """Whole powers of ten. The surface limits them, so that a diverging run leaves the axes."""
    heights = [run.losses - surface.floor for run, _ in runs] or [np.ones(1)]
    start, peak = (max(max(pick(h) for h in heights), 1e-200) for pick in (lambda h: h[0], np.max))
    top = max(min(highest_power(surface), ceil(log10(peak) + 0.2)), ceil(log10(start) + 0.1))
    lowest = floor(log10(max(min(h.min() for h in heights), 1e-200)) - 0.5)
    bottom = max(min(lowest, top - FEWEST_DECADES), top - MOST_DECADES)
    return Fitted(10.0**bottom, 10.0 ** min(top, 308))
