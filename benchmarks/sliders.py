"""Every slider of every lesson, beside the other ways to put a slider on a plot."""

import re
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from descentlab import labs
from descentlab.classroom.lessons import hand_out
from peer_notebooks import PEERS, write_notebook, write_peers
from slider_probe import opened, probe

# These paint until their training ends, so `live.py` times them by other means.
TRAINING = {
    lab.title
    for lab in (labs.Trainer, labs.Comparison, labs.Boundary, labs.LossPlane, labs.Learned)
}
CHANGES_SURFACE = re.compile("κ|turn|tilt|cutting plane|zoom")
FEWEST_STOPS = 30  # a drag across fewer has too few values to show its speed
EXTRA = {"race": "labs.Race()", "relief": "labs.Contours(show=['turn'])",
         "map": "labs.ConvergenceMap(optimizer='Adam', show=['steps'])"}  # fmt: skip


def write_notebooks(folder: Path) -> None:
    hand_out(folder)
    write_peers(folder)
    for name, code in EXTRA.items():
        write_notebook(folder / f"{name}.ipynb", "from descentlab import labs", code)


def measurer(browser: Any, url: str) -> Callable[..., dict[str, Any]]:
    def measure(name: str, most: int | None = 1, scale: float = 1) -> dict[str, Any]:
        with opened(browser, url.format(f"{name}.ipynb"), scale) as page:
            found = probe(page, most, TRAINING)
        if found["errors"]:
            raise RuntimeError(f"{name}: {found['errors']}")
        return found

    return measure


def report_scene(browser: Any, url: str, repeats: int) -> dict[str, dict[str, float]]:
    measure, names = measurer(browser, url), [*PEERS, *EXTRA]
    rounds = [[measure(name) for name in names] for _ in range(repeats)]
    figures = {}
    print("| Way | Key press, ms | Drag, frames a second | Run All, s |\n| --- | --- | --- | --- |")
    for name, runs in zip(names, zip(*rounds, strict=True), strict=True):
        rows = [run["sliders"][0] | run for run in runs]
        figures[name] = {
            k: median(row[k] for row in rows) for k in ("press_ms", "drag_fps", "run_all_s")
        }
        print("| {} | {:.0f} | {:.1f} | {:.1f} |".format(name, *figures[name].values()), flush=True)
    return figures


def moving_paths(found: dict[str, Any]) -> list[dict[str, Any]]:
    rows = (row for row in found["sliders"] if row["stops"] >= FEWEST_STOPS)
    return [row for row in rows if not CHANGES_SURFACE.search(row["slider"])]


def report_lessons(
    browser: Any, url: str, lessons: list[Path], scene: dict[str, dict[str, float]]
) -> None:
    measure, interact, everything = measurer(browser, url), scene["interact"], []
    best = max(scene[peer]["drag_fps"] for peer in PEERS if peer != "floor")
    print(
        "| Lesson | Run All ÷ `interact`'s | Sliders | Slowest drag ÷ best peer's | "
        "Slowest key press, ms | `interact`'s key press ÷ slowest new surface |\n"
        + "| --- " * 6
        + "|"
    )
    for lesson in lessons:
        found = measure(lesson.stem, None)
        seconds = median(
            [found["run_all_s"], *(measure(lesson.stem, 0)["run_all_s"] for _ in "ab")]
        )
        surfaces = [row for row in found["sliders"] if CHANGES_SURFACE.search(row["slider"])]
        paths: list[Any] = [row | {"lesson": lesson.stem} for row in moving_paths(found)]
        everything += paths
        drag = press = "–"
        if paths:
            row = min(paths, key=lambda row: row["drag_fps"])
            drag = f"{row['drag_fps'] / best:.1f}× ({row['lab']}: {row['slider']})"
        if surfaces:
            press = f"{interact['press_ms'] / max(row['press_ms'] for row in surfaces):.1f}×"
        delays = [row["press_ms"] for row in found["sliders"] if row["press_ms"]]
        delay, ratio = f"{max(delays):.0f}" if delays else "–", seconds / interact["run_all_s"]
        cells = lesson.stem, f"{ratio:.1f}×", len(found["sliders"]), drag, delay, press
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    slowest = min(everything, key=lambda row: row["drag_fps"])["lesson"]
    peer = measure("bqplot", 1, 2)["sliders"][0]["drag_fps"]
    for name in ("race", slowest):
        fps = min(row["drag_fps"] for row in moving_paths(measure(name, None, 2)))
        print(f"\nAt pixel ratio 2, the slowest drag in {name} is {fps / peer:.1f}× bqplot's.")
