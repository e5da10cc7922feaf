"""A control for a file: upload it, or type its path."""

from os import PathLike, fspath
from typing import Any, NamedTuple

import ipywidgets as W

from .controls import Control, Report
from .kit import Kit

MOST_MEGABYTES = 10  # Jupyter's server refuses any message over 10 MiB, a little more than this


class File(NamedTuple):
    name: str
    content: bytes | None = None  # None: read it from the path `name`

    def __repr__(self) -> str:
        return repr(self.name)


class Upload(Control):
    def __init__(self, label: str, path: str = "") -> None:
        super().__init__(label, File(path))

    def check(self, name: str, value: Any) -> File:
        if isinstance(value, str | PathLike):
            return File(fspath(value).strip().strip('"'))  # Windows copies a path in quotes
        if not isinstance(value, File):
            raise ValueError(f"{name} must be the path of a file, not {value!r}.")
        return value

    def build(self, kit: Kit, report: Report) -> None:
        self._path = kit.make(W.Text, description="or a path", continuous_update=False)
        self._upload = kit.make(W.FileUpload, description=self.label)
        self.widget = kit.box("dl-upload", self._upload, self._path)

        def uploaded(change: Any) -> None:
            for file in change.new:
                self.outdated = True  # so that its name appears in the box
                report(File(file.name, bytes(file.content)))

        self._upload.observe(uploaded, "value")
        self._path.observe(lambda change: report(change.new), "value")

    def show(self, value: File) -> None:
        self._path.value = value.name

    def guard(self) -> tuple[str, int, str]:
        """For the browser, which must refuse a large file before it is sent."""
        return (
            self._upload.model_id,
            MOST_MEGABYTES * 10**6,
            f"An upload may be at most {MOST_MEGABYTES} MB. For a larger file, type its path in "
            "the box, or drag the file into JupyterLab's file browser and type its name.",
        )
