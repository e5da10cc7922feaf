"""The lessons dressed for the projector, and served by Voilà, which hides their code."""

import re
import tempfile
import webbrowser
from html import escape
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import quote

import nbformat
from tornado.web import RedirectHandler
from voila.app import Voila

# Everything is sized from the screen, so that a larger projector shows the same page, larger.
STYLE = """
body {
  --dl-unit: max(min(1vw, 1.78vh), 10px);
  --jp-content-font-size1: calc(1.7 * var(--dl-unit));
  --jp-code-font-size: calc(1.4 * var(--dl-unit));
}
.jp-Notebook { max-width: calc(100 * var(--dl-unit)); margin: auto !important; }
.jp-RenderedHTMLCommon table { font-size: 0.85em; }
.jp-RenderedImage img { width: 100%; height: auto; }
.dl-lab.widget-box.jupyter-widgets {
  --dl-text: calc(1.22 * var(--dl-unit));
  --dl-frame: 16px;
  max-width: none;
}
.jupyter-button.dl-live { height: 2em; font-size: calc(1.35 * var(--dl-unit)); }
"""
PAGES = "voila/render/"
# Each page has a kernel. Close one that has been idle for so long and has no page any more.
CULL = [f"--MappingKernelManager.cull_{name}=30" for name in ("idle_timeout", "interval")]


def present(first: Path, others: list[Path], options: list[str]) -> None:
    """Open `first`, and serve the others too, so that the links between lessons work."""
    with tempfile.TemporaryDirectory() as stage:
        for lesson in (*others, first):
            dress(lesson, Path(stage))
        # Without a token, Voilà would let any other user of this computer in.
        Stage.launch_instance([stage, "--token", *CULL, *options], first=first.name)


class Stage(Voila):
    def __init__(self, first: str, **config: Any) -> None:
        super().__init__(**config)
        self.first = first

    def init_handlers(self) -> list[Any]:
        to_first = {"url": f"{PAGES}{quote(self.first)}", "permanent": False}
        return [(self.server_url, RedirectHandler, to_first), *super().init_handlers()]

    def launch_browser(self) -> None:
        """Voilà's own way leaves out the token. It goes in a file: a command line is public."""
        page = Path(self.root_dir, "open.html")
        refresh = f'<meta http-equiv="refresh" content="0;url={escape(self.display_url)}">'
        page.write_text(refresh, encoding="utf-8")
        Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()


def dress(lesson: Path, folder: Path) -> None:
    """Write the copy to present into `folder`. The lesson itself is left as it is."""
    notebook = nbformat.read(lesson, as_version=4)
    opening = (
        f"import os\nfrom IPython.display import HTML\nos.chdir({str(lesson.resolve().parent)!r})\n"
        f"HTML({f'<style>{STYLE}</style>'!r})"
    )
    cells = [nbformat.v4.new_code_cell(opening)]
    for cell in notebook.cells:
        tags = set(cell.metadata.get("tags", ()))
        if "notebook-only" in tags or ("not-projected" in tags and cell.cell_type != "code"):
            continue
        if "not-projected" in tags:  # later cells may need what it defines
            cell.source = f"%%capture\n{cell.source}"
        elif "show-code" in tags:  # the prose talks about this code
            cells.append(nbformat.v4.new_markdown_cell(f"```python\n{cell.source}\n```"))
        elif cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\((\d\d-[\w-]+\.ipynb)\)", rf"](/{PAGES}\1)", cell.source)
        cells.append(cell)
    notebook.cells = cells
    nbformat.write(notebook, folder / lesson.name)
