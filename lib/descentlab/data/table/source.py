"""From a path, bytes or an open file to text."""

import os
import re
from pathlib import Path
from typing import IO, Any, NamedTuple

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]

MOST_BYTES = 100_000_000
NOT_TEXT = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PAR1": "a Parquet file",
}


class Text(NamedTuple):
    path: str
    content: str
    encoding: str


def read_text(source: Source, name: str | None, encoding: str | None) -> Text:
    from bs4 import UnicodeDammit

    path, data = _read(source)
    path = name or path
    if len(data) > MOST_BYTES:
        raise ValueError(f"{path} is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows.")
    if isinstance(data, str):
        data, encoding = data.encode(), "utf-8"
    for signature, kind in NOT_TEXT.items():
        if data.startswith(signature):
            raise ValueError(f"{path} is {kind}, not text. Save or unpack the table as CSV.")
    if not data:
        content, encoding = "", ""
    elif encoding:
        try:
            content = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"Cannot read {path} with {encoding=}: {error}.") from None
    else:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        content, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    content = re.sub(r"\r\n?", "\n", content.replace("\0", "").removeprefix("\ufeff"))
    if not content.strip():
        raise ValueError(f"{path} is empty.")
    return Text(path, content, encoding)


def _read(source: Source) -> tuple[str, bytes | str]:
    if isinstance(source, bytes | bytearray | memoryview):
        return "table.csv", bytes(source)
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                return os.fspath(source), file.read(MOST_BYTES + 1)
        except OSError as error:
            raise ValueError(
                f"Cannot open {os.fspath(source)[:200]!r}: {error.strerror}. "
                f"Give the path of a CSV file; a relative one starts from {Path.cwd()}."
            ) from None
    if not hasattr(source, "read"):
        kind = type(source).__name__
        raise ValueError(f"A table comes as a path, bytes or an open file, not as a {kind}.")
    name = getattr(source, "name", None)
    return name if isinstance(name, str) else "table.csv", source.read(MOST_BYTES + 1)
