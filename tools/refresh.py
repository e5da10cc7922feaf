"""Run the lessons and store their outputs: python tools/refresh.py [NOTEBOOK ...]

Pictures and text are kept. Widgets are not: without a kernel they would only show an error.
"""

import base64
import io
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

from descentlab.classroom.lessons import lessons
from descentlab.live.outputs import WIDGET_VIEW


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    client = NotebookClient(
        notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
    )
    client.execute(cwd=path.parent)
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info.pop("version", None)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [out for out in cell.outputs if WIDGET_VIEW not in out.get("data", {})]
            for data in (out.get("data", {}) for out in cell.outputs):
                if "image/png" in data:
                    data["image/png"] = smaller(data["image/png"])
    nbformat.write(notebook, path)


def smaller(png: str) -> str:
    """A third of the size, with 256 colours."""
    file = io.BytesIO()
    image = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(file, "png")
    return base64.b64encode(file.getvalue()).decode()


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or lessons():
        print(path.name)
        refresh(path)
