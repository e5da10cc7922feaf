"""The other ways in: an install, Notebook 7, and a presentation."""

import os
import re
import shutil
import subprocess
import sys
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


def run_all_and_race(page):
    """Through the menus alone: a user's Jupyter does not expose itself to scripts."""
    expect(page.locator(".jp-Notebook-ExecutionIndicator[data-status=idle]")).to_be_attached()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator(".lm-Menu").get_by_text("Run All Cells", exact=True).click()
    expect(page.locator("[data-working=false]").first).to_be_attached()
    lab = LiveLab(page, page.locator(".dl-lab").first)
    lab.handle("η").press("End")
    expect(lab.notes).to_contain_text("Diverged")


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
        "--no-browser",
        f"--port={free_port()}",
    ]
    with serving(command, tmp_path) as url:
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        assert "login" in page.request.get(url.split("?")[0]).url
        page.goto(url, timeout=120_000)
        expect(page.locator("[data-working]")).to_have_count(6)
        assert "import descentlab" not in page.locator("body").inner_text()
        for lab in page.locator(".dl-lab").all():
            assert lab.bounding_box()["height"] <= 768
            assert lab.evaluate("lab => getComputedStyle(lab).fontSize") == "16px"
        lab = LiveLab(page, page.locator(".dl-lab").first)
        lab.handle("η").press("End")
        expect(lab.notes).to_contain_text("Diverged")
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
