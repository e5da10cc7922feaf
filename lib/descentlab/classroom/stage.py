"""A lesson dressed for the projector. Voilà then hides its code."""

from pathlib import Path

import nbformat

STYLE = """
body { --jp-content-font-size1: 22px; --jp-code-font-size: 18px; }
.jp-Notebook { max-width: 1320px; margin: auto !important; }
.jp-RenderedHTMLCommon table { font-size: 0.85em; }
.dl-lab.widget-box.jupyter-widgets { --dl-text: 16px; --dl-frame: 16px; max-width: none; }
.jupyter-button.dl-live { height: 2em; font-size: 17px; }
"""


def dress(lesson: Path, folder: Path) -> Path:
    """Write the copy to present into `folder`. The lesson itself is left as it is."""
    notebook = nbformat.read(lesson, as_version=4)
    cells = []
    for cell in notebook.cells:
        tags = cell.metadata.get("tags", ())
        if "show-code" in tags:  # the prose talks about this code
            cells.append(nbformat.v4.new_markdown_cell(f"```python\n{cell.source}\n```"))
        if cell.cell_type == "code" and "dl.check(" in cell.source:
            cell.source += "\nNone"  # nobody can fill it in here
        if "notebook-only" not in tags:
            cells.append(cell)
    notebook.cells = cells
    opening = (
        f"import os\nfrom IPython.display import HTML\nos.chdir({str(lesson.resolve().parent)!r})\n"
        f"HTML({f'<style>{STYLE}</style>'!r})"
    )
    notebook.cells.insert(0, nbformat.v4.new_code_cell(opening))
    nbformat.write(notebook, folder / lesson.name)
    return folder / lesson.name
