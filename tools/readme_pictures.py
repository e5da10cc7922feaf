"""Take the README's screenshot in a real JupyterLab, and export its GIF. Needs Chromium."""

import shutil
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from descentlab import labs
from descentlab.classroom.lessons import hand_out, lessons
from descentlab.live import export

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "benchmarks"))

from slider_probe import jupyterlab, opened, run_all  # noqa: E402


def main() -> None:
    pictures = ROOT / "docs" / "pictures"
    pictures.mkdir(exist_ok=True)
    (pictures / "momentum.gif").write_bytes(export.render(labs.MomentumRace().engine, "gif"))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        hand_out(Path(folder))
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with (
            jupyterlab(Path(folder)) as url,
            opened(browser, url.format(lessons()[0].name), 1.5) as page,
        ):
            run_all(page)
            page.locator(".dl-lab").first.screenshot(path=pictures / "race.png")


if __name__ == "__main__":
    main()
