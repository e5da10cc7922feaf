"""The other ways in: an install, Notebook 7, and a presentation."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from browser.driver import LiveLab
from slider_probe import free_port

ROOT = Path(__file__).parents[2]
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
AS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
COMMAND = [sys.executable, "-c", "from descentlab.classroom.command import main; main()"]


@contextmanager
def serving(command, folder):
    """Start a server as a user would, and yield the address with a token that it prints."""
    environment = {**os.environ, "JUPYTERLAB_WORKSPACES_DIR": str(folder / "workspaces")}
    environment["BROWSER"] = "echo opening %s"
    log = folder / "server.log"
    with log.open("w") as output:
        server = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=output
        )
    try:
        while not (found := re.search(r"http://\S+token=\w+\s", log.read_text(errors="replace"))):
            with pytest.raises(subprocess.TimeoutExpired):
                server.wait(0.2)
                print(log.read_text(errors="replace"))
        yield found[0].strip()
    finally:
        server.terminate()
        server.wait()


def opened_in_browser(folder):
    for _ in range(100):
        if found := re.search(r"opening (\S+)\n", (folder / "server.log").read_text("utf-8")):
            return found[1]
        time.sleep(0.1)
    raise AssertionError("No browser was opened.")


def run_all_and_race(page):
    """Through the menus alone: a user's Jupyter does not expose itself to scripts."""
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_attached()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    expect(page.locator("[data-working=false]").first).to_be_attached()
    lab = LiveLab(page, page.locator(".dl-lab").first)
    lab.handle("η").press("End")
    expect(lab.notes).to_contain_text("Diverged")


def text_size(element):
    return element.evaluate("element => parseFloat(getComputedStyle(element).fontSize)")


def test_notebook_7(tab):
    tab.page.goto(tab.url.replace("/doc/tree/", "/notebooks/").format(tab.write("labs.Race()")))
    expect(tab.page.locator(".jp-NotebookKernelLogo img")).to_be_attached()
    run_all_and_race(tab.page)


def test_present_hides_the_code_and_fits_a_projector(browser, tmp_path):
    command = [
        *COMMAND,
        "present",
        "momentum",
        "--folder",
        str(tmp_path),
        f"--port={free_port()}",
    ]
    with serving(command, tmp_path) as url:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        assert "login" in page.request.get(url.split("?")[0]).url
        page.goto(opened_in_browser(tmp_path), timeout=120_000)
        expect(page.locator("[data-working]")).to_have_count(6)
        assert "import descentlab" not in page.locator("body").inner_text()
        for lab in page.locator(".dl-lab").all():
            assert lab.bounding_box()["height"] <= 768
        lab = LiveLab(page, page.locator(".dl-lab").first)
        lab.handle("η").press("End")
        expect(lab.notes).to_contain_text("Diverged")
        assert "Write it yourself" not in page.locator("body").inner_text()

        assert text_size(lab.root) >= 16
        page.set_viewport_size({"width": 1920, "height": 1080})
        assert text_size(lab.root) >= 23

        page.get_by_role("link", name="04 · Batch").click()
        expect(page.get_by_text("Fitting a line, a batch at a time")).to_be_visible()
        page.close()


@pytest.mark.skipif(not os.environ.get("DESCENTLAB_INSTALLS"), reason="run by .ci/installs")
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_an_installed_command_opens_lesson_00(browser, tmp_path, way):
    command = shutil.which("descentlab", path=Path(os.environ["DESCENTLAB_INSTALLS"], way, SCRIPTS))
    options = ["--folder", str(tmp_path / "mine"), "--no-browser", *["--allow-root"] * AS_ROOT]
    with serving([command, *options], tmp_path) as url:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.goto(url.replace("/lab?", "/lab/tree/00-start-here.ipynb?"))
        run_all_and_race(page)
        page.close()
    assert len(list((tmp_path / "mine").glob("*.ipynb"))) == 13
