"""A lab as a file: a picture, an animation or a table."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..common.browser import in_browser
from .controls import Timeline
from .definition import LabDefinition
from .engine import Engine
from .picture.browser_png import request_png
from .picture.scene import Scene

MOST_FRAMES = 50
EXPORT_DPI = 144


def formats(lab: LabDefinition) -> list[str]:
    """The kinds of file that `lab` can be saved as."""
    animated = lab.animate or isinstance(lab.store.controls.get("step"), Timeline)
    return ["png", "svg", "pdf", "csv", *(["gif"] if animated else [])]


def save(engine: Engine, path: Path) -> None:
    """Finish the `engine`'s work unless it is paused, and write the new file `path`."""
    kind = path.suffix.lower().removeprefix(".")
    write = writer(path)
    if kind in formats(engine.lab):
        _finish_unless_paused(engine)
    deliver(engine, kind, write)


def writer(path: Path) -> Callable[[bytes], object]:
    """A function that writes the new file `path`. It may be called later, so this checks now."""
    if path.exists():
        raise ValueError(f"{path} already exists. Choose another name, or delete it first.")
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent}.")
    return path.absolute().write_bytes


def deliver(engine: Engine, kind: str, then: Callable[[bytes], object]) -> None:
    """Call `then` with what the `engine`'s lab shows, as a file of this `kind`."""
    if kind != "png":
        then(render(engine, kind))
        return
    with engine.lock:
        _require_picture(engine)
        deliver_scene(engine.lab.scene, kind, then)


def deliver_scene(
    scene: Scene, kind: str, then: Callable[[bytes], object], dpi: int = EXPORT_DPI
) -> None:
    """Call `then` with `scene` as a "png", "svg" or "pdf". In the browser, after the cell."""
    if in_browser() and kind == "png":
        request_png(scene, dpi, then)
    else:
        from .picture import matplotlib_painter

        then(matplotlib_painter.render(scene, kind, dpi))


def figure(engine: Engine) -> Any:
    """Finish the `engine`'s work unless it is paused, and paint it as a Matplotlib figure."""
    from .picture.matplotlib_painter import paint

    _finish_unless_paused(engine)
    with engine.lock:
        _require_picture(engine)
        return paint(engine.lab.scene, with_axes=True)


def render(engine: Engine, kind: str) -> bytes:
    """What the `engine`'s lab shows, as a file of this `kind`."""
    lab = engine.lab
    if kind not in formats(lab):
        raise ValueError(f"This lab can be saved as {', '.join(formats(lab))}, not as {kind!r}.")
    with engine.lock:
        _require_picture(engine)
        if kind == "csv":
            return csv_file(lab.table())
        from .picture import matplotlib_painter

        if kind == "gif":
            return _gif(engine)
        return matplotlib_painter.render(lab.scene, kind, EXPORT_DPI)


def _finish_unless_paused(engine: Engine) -> None:
    if not engine.lab.work_is_paused():
        engine.finish()


def _require_picture(engine: Engine) -> None:
    lab = engine.lab
    if engine.worker.job and lab.is_draft() and not lab.work_is_short():
        # Finishing it here could hold up every lab and cell for minutes, with nothing to see.
        raise ValueError("This picture is still being worked out. Save it when it is finished.")
    if engine.worker.job and (engine.worker.status or lab.is_draft()):
        engine.finish()
    if engine.lacking:
        raise engine.lacking
    if engine.error:
        raise ValueError(f"There is nothing to save while the lab has an error: {engine.error}")


def _along_timeline(lab: LabDefinition) -> Iterator[None]:
    settings, last = lab.settings, lab.length(lab.settings)
    before = settings.step
    try:
        for step in np.unique(np.linspace(0, last, MOST_FRAMES).round()):
            settings.step = int(step)
            yield
    finally:
        settings.step = before


def _gif(engine: Engine) -> bytes:
    from .picture.matplotlib_painter import render

    lab, frames = engine.lab, []
    states: Any = lab.animate() if lab.animate else _along_timeline(lab)
    try:
        for _ in states:
            with lab.scene.drawing("hold") as panels:
                lab.draw(lab.settings, *panels)
            frames.append(render(lab.scene, "png", 72, lab.note_lines))
    finally:
        states.close()
        engine.redraw()
    first, *rest = _with_one_palette(frames)
    durations = [min(max(4000 // len(frames), 80), 1200)] * len(rest) + [2000]
    file = io.BytesIO()
    first.save(file, "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()


def _with_one_palette(pngs: list[bytes]) -> Iterator[Any]:
    """With one palette, what stands still is the same in every frame and is stored only once.

    Pillow matches colours to a given palette only roughly, which tints a pale ground. So each
    colour's nearest is found here, when it is first met.
    """
    from PIL import Image, ImageOps

    sizes = [Image.open(io.BytesIO(png)).size for png in pngs]  # longer notes make a frame taller

    def opened(png: bytes) -> Any:
        image = Image.open(io.BytesIO(png)).convert("RGB")
        return ImageOps.expand(image, (0, 0, 0, max(sizes)[1] - image.height), "white")

    sample = Image.fromarray(np.vstack([opened(pngs[len(pngs) // 2]), opened(pngs[-1])]))
    chosen = sample.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1).getpalette() or []
    palette = np.reshape([255, 255, 255, *chosen], (-1, 3))
    nearest = np.full(2**24, -1, np.int16)  # by a colour's three bytes
    for png in pngs:
        codes = np.asarray(opened(png)) @ np.array([65536, 256, 1], np.int32)
        new = np.unique(codes[nearest[codes] < 0])
        colors = (new[:, None] >> [16, 8, 0]) & 255
        nearest[new] = ((palette**2).sum(axis=1) - 2 * colors @ palette.T).argmin(axis=1)
        frame = Image.fromarray(nearest[codes].astype(np.uint8))
        frame.putpalette(palette.astype(np.uint8).tobytes())
        yield frame


def csv_file(table: Mapping[str, Iterable[Any]]) -> bytes:
    """`table`, which is by column, as the bytes of a CSV file."""
    file = io.StringIO()
    rows = [table.keys(), *zip_longest(*table.values(), fillvalue="")]
    csv.writer(file).writerows([_as_text(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")  # the mark lets Excel read η


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run a name such as =1+1 as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r")) else cell
