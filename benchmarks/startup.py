"""From `python start.py` to lesson 00's first live lab, beside plain JupyterLab and `interact`.

Both clocks start with the server's process, in a browser that is already open, and include Run All.
"""

import time
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser

from slider_probe import IDLE, VIEWPORT, jupyterlab

START = Path(__file__).parents[1] / "start.py"


def seconds(browser: Browser, folder: Path, program: list[str], path: str, live: str) -> float:
    with browser.new_page(viewport=VIEWPORT) as page:
        others, start = set(psutil.Process().children(recursive=True)), time.perf_counter()
        with jupyterlab(folder, program) as url:
            page.goto(url.format(path))
            page.wait_for_function(IDLE, polling=20)
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
            page.wait_for_function(f"document.querySelector('{live}') !== null", polling=20)
            taken = time.perf_counter() - start
            started = set(psutil.Process().children(recursive=True)) - others
            servers = [each for each in started if "jupyterlab" in " ".join(each.cmdline())]
            for server in servers:  # ending start.py would leave its child
                server.terminate()
            psutil.wait_procs(servers)
    return taken


def report(browser: Browser, folder: Path, repeats: int) -> None:
    ways: tuple[tuple[list[str], str, str], ...] = (
        ([str(START)], "notebooks/00-start-here.ipynb", ".dl-lab [data-working]"),
        ([], "interact.ipynb", ".widget-interact img"),
    )
    rounds = [[seconds(browser, folder, *way) for way in ways] for _ in range(repeats)]
    ours, theirs = map(median, zip(*rounds, strict=True))
    print("| `start.py` to a live lab, s | JupyterLab to `interact`, s | Ours over its |")
    print(f"| --- | --- | --- |\n| {ours:.1f} | {theirs:.1f} | {ours / theirs:.2f}× |", flush=True)
