"""A control for a file: upload it, or type its path."""

from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

import ipywidgets as W

from .controls import Control, OnChange
from .widgets import WidgetFactory

MOST_MEGABYTES = 10  # Jupyter's server refuses any message over 10 MiB, a little more than this


class File(NamedTuple):
    """A file that was uploaded or named."""

    name: str
    content: bytes | None = None  # None: read it from the path `name`
    modified: float = 0  # so that a path differs from itself once its file has changed

    def __repr__(self) -> str:
        return repr(self.name)


class Upload(Control):
    """A file. Its setting is a `File`."""

    kept = wide = True

    def __init__(self, label: str) -> None:
        super().__init__(label, File(""))

    def check(self, name: str, value: Any) -> File:
        if isinstance(value, str | PathLike):
            path = fspath(value).strip().strip('"')  # Windows copies a path in quotes
            try:
                return File(path, None, Path(path).expanduser().stat().st_mtime if path else 0)
            except OSError:  # reading it will say why
                return File(path)
        if not isinstance(value, File):
            raise ValueError(f"{name} must be the path of a file, not {value!r}.")
        return value

    def build(self, widgets: WidgetFactory, on_change: OnChange) -> None:
        self._path = widgets.make(W.Text, description="or a path", continuous_update=False)
        self._upload = widgets.make(W.FileUpload, description=self.label)
        self.widget = widgets.box("dl-upload", self._upload, self._path)

        def uploaded(change: Any) -> None:
            for file in change.new:
                self.outdated = True  # so that its name appears in the box
                self._upload.value = ()  # or choosing the same file again would be no change
                on_change(File(file.name, bytes(file.content)))

        self._upload.observe(uploaded, "value")
        self._path.observe(lambda change: on_change(change.new), "value")

    def show(self, value: File) -> None:
        self._path.value = value.name

    def size_limit(self) -> tuple[str, int, str]:
        """For the browser, which must refuse a large file before it is sent."""
        return (
            self._upload.model_id,
            MOST_MEGABYTES * 10**6,
            f"An upload may be at most {MOST_MEGABYTES} MB. For a larger file, type its path in "
            "the box, or drag the file into JupyterLab's file browser and type its name.",
        )
