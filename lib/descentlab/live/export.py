"""A lab as a file: a picture, an animation or a table."""

import csv
import io
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox
from PIL import Image

from ..common.palette import INK
from .scene import Scene

if TYPE_CHECKING:
    from .lab import Lab

MOST_FRAMES = 50
LINE, LETTER = 19, 7.6  # the size of a character in the notes


def formats(lab: "Lab") -> list[str]:
    return ["png", "svg", "pdf", "csv", *(["gif"] if lab.timeline or lab.animated else [])]


def save(lab: "Lab", path: Path) -> None:
    if path.exists():
        raise ValueError(f"{path} already exists. Choose another name, or delete it first.")
    path.write_bytes(render(lab, path.suffix.lower().removeprefix(".")))


def render(lab: "Lab", kind: str) -> bytes:
    if kind not in formats(lab):
        raise ValueError(f"This lab can be saved as {', '.join(formats(lab))}, not as {kind!r}.")
    if lab.error:
        raise ValueError(f"There is nothing to save while the lab has an error: {lab.error}")
    with lab.lock:
        if lab.drafting():
            lab.finish()
        if kind == "csv":
            return _csv(lab.table())
        return _gif(lab) if kind == "gif" else picture(lab.scene, kind, dpi=144)


def picture(scene: Scene, kind: str, dpi: int, lines: int = 0) -> bytes:
    """The figure with its notes written under it, in room for at least so many lines."""
    (width, height), figure, file = scene.size, scene.figure, io.BytesIO()
    cells = list(_note_cells(scene))
    lines = max([lines, *(row + 1 for _, row, _, _ in cells)])
    texts = [
        figure.text(x / width, -LINE * (row + 0.8) / height, words, color=color, size=12)
        for x, row, words, color in cells
    ]
    for text in texts:
        text.set_parse_math(False)
    halos, prompts = (
        [artist for panel in scene.panels for _, artist in panel.marks if artist.get_gid() == gid]
        for gid in ("halo", "prompt")
    )
    for prompt in prompts:
        prompt.set_visible(False)
    for label in halos:
        label.set_path_effects([withStroke(linewidth=4.5, foreground="white")])
    try:
        with warnings.catch_warnings():
            # A class name may be in any script.
            warnings.filterwarnings("ignore", "Glyph .* missing")
            box = Bbox([[0, -(LINE * lines + 4) / 72], [width / 72, height / 72]])
            quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
            figure.savefig(file, format=kind, dpi=dpi, bbox_inches=box, facecolor="white", **quick)
    finally:
        for text in texts:
            text.remove()
        for label in halos:
            label.set_path_effects([])
        for prompt in prompts:
            prompt.set_visible(True)
    return file.getvalue()


def _note_cells(scene: Scene) -> Iterator[tuple[float, int, str, str]]:
    """(x, line, words, colour) for each piece of the notes, lined up in columns."""
    columns = zip_longest(*(note.cells[:-1] for note in scene.notes), fillvalue="")
    lefts = np.cumsum([14, *(LETTER * max(map(len, column)) + 16 for column in columns)])
    row = 0
    for cells, color in scene.notes:
        for left, words in zip(lefts, cells[:-1], strict=False):
            yield left, row, words, color if left == lefts[0] else INK
        left = lefts[len(cells) - 1]
        for words in textwrap.wrap(cells[-1], max(int((scene.size[0] - left) / 6.4), 20)) or [""]:
            yield left, row, words, color if len(cells) == 1 else INK
            row += 1


def along_timeline(lab: "Lab") -> Iterator[None]:
    settings, last = lab.settings, lab.length(lab.settings)
    before = settings.step
    try:
        for step in np.unique(np.linspace(0, last, MOST_FRAMES).round()):
            settings.step = int(step)
            lab.refresh()
            yield
    finally:
        settings.step = before
        lab.refresh()


def _gif(lab: "Lab") -> bytes:
    pngs = [picture(lab.scene, "png", 72, lab.note_lines) for _ in lab.frames()]
    images = [Image.open(io.BytesIO(png)).convert("RGB") for png in pngs]
    # With one palette, what stands still is the same in every frame and is stored only once.
    palette = images[-1].quantize(method=Image.Quantize.MAXCOVERAGE)
    images = [image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images]
    pace = min(max(4000 // len(images), 80), 1200)
    file = io.BytesIO()
    durations = [pace] * (len(images) - 1) + [2000]
    images[0].save(file, "gif", save_all=True, append_images=images[1:], duration=durations, loop=0)
    return file.getvalue()


def plotted_numbers(scene: Scene) -> dict[str, Iterable[Any]]:
    """For a lab with no table of its own: the points of every line in its picture."""
    table: dict[str, Iterable[Any]] = {}
    for number, panel in enumerate(scene.panels, start=1):
        lines = (artist for _, artist in panel.marks if isinstance(artist, Line2D))
        for count, line in enumerate(lines, start=1):
            for axis, values in zip("xy", np.asarray(line.get_xydata()).T, strict=True):
                table[f"panel {number} line {count} {axis}"] = values
    return table


def _csv(table: Mapping[str, Iterable[Any]]) -> bytes:
    file = io.StringIO()
    rows = [table.keys(), *zip_longest(*table.values(), fillvalue="")]
    csv.writer(file).writerows([_as_text(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # the mark lets Excel read η


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name such as =1+1 as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
