"""Time everything, with the peers in the same run, and print the figures of docs/performance.md.

Needs `pip install -e .[bench]` and Chromium, on Linux. Close other programs first.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import browser_edition
import comparison
import functions
import grading
import maps
import one_step
import sliders
import startup
import training
import training_labs
import whole_jobs
from descentlab.classroom.lessons import find, hand_out, lessons
from peer_notebooks import write_notebook, write_peers
from slider_probe import jupyterlab
from static_host import hosting

IN_A_BROWSER = ("start", "scene", "lessons", "retina", "live", "edition")
OTHERS = ("steps", "profile", "curves", "compare", "maps", "functions", "jobs", "grading")
LAB_NOTEBOOKS = {
    name: f"from descentlab import labs\n{code}"
    for name, code in (sliders.LABS | training_labs.LABS).items()
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = (*IN_A_BROWSER, *OTHERS)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--lessons", nargs="+", type=find, default=lessons(), metavar="NUMBER")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0, help="draws the sizes")
    parser.add_argument(
        "--frameworks",
        default=sys.executable,
        metavar="PYTHON",
        help="a Python that has torch, jax, optax, keras and scikit-learn",
    )
    options = parser.parse_args()
    python, repeats, seed = options.frameworks, options.repeats, options.seed
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if set(IN_A_BROWSER) & set(options.only):
            in_a_browser(folder, options.only, options.lessons, repeats)
        reports: tuple[Callable[[], None], ...] = (
            partial(training.report_steps, python, folder, repeats, seed),
            one_step.report,
            partial(training.report_curves, python, folder, repeats, seed),
            partial(comparison.report, python, folder, repeats, seed),
            partial(maps.report, python, repeats, seed),
            partial(functions.report, seed),
            partial(whole_jobs.report, folder),
            partial(grading.report, folder, repeats),
        )
        for part, report in zip(OTHERS, reports, strict=True):
            if part in options.only:
                heading(part)
                report()


def heading(text: str) -> None:
    print(f"\n## {text}\n")


def in_a_browser(folder: Path, parts: list[str], chosen: list[Path], repeats: int) -> None:
    hand_out(folder)
    write_peers(folder)
    for name, code in LAB_NOTEBOOKS.items():
        write_notebook(folder / f"{name}.ipynb", code)
    with jupyterlab(folder) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        desktop = partial(sliders.running, browser, url)
        if "start" in parts:
            heading("start")
            startup.report(browser, folder, repeats)
        if "scene" in parts:
            heading("scene")
            sliders.report_scene(desktop, repeats)
        for part, scale in (("lessons", 1), ("retina", 2)):
            if part in parts:
                heading(f"{part}: pixel ratio {scale}")
                peer = sliders.report_scene(desktop, repeats, ["bqplot", "race"], scale)["bqplot"]
                sliders.report_lessons(desktop, chosen, training_labs.LABS, peer.drag_fps, scale)
        if "live" in parts:
            heading("live")
            floor = sliders.report_scene(desktop, repeats, ["floor"])["floor"]
            training_labs.report_first_frames(desktop, floor.press_ms)
            training_labs.report_throughput(desktop, repeats)
        if "edition" in parts:
            heading("edition, beside the desktop's floor and bqplot")
            peers = sliders.report_scene(desktop, repeats, ["floor", "bqplot"])
            browser_edition.build(folder / "hosted", LAB_NOTEBOOKS.items())
            with hosting(folder / "hosted") as host:
                host.compress_ahead()
                edition = partial(browser_edition.running, browser, host)
                browser_edition.report_first_visits(playwright, host, repeats)
                sliders.report_scene(edition, repeats, ["race"])
                sliders.report_lessons(
                    edition, chosen, training_labs.LABS, peers["bqplot"].drag_fps
                )
                training_labs.report_first_frames(edition, peers["floor"].press_ms)


if __name__ == "__main__":
    main()
