"""From a path, bytes or an open file to text."""

import os
import re
from pathlib import Path
from typing import IO, Any

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]

MOST_BYTES = 100_000_000
BINARY_SIGNATURES = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF document",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"PAR1": "a Parquet file",
}


def read_text(source: Source, name: str, encoding: str | None) -> tuple[str, str]:
    """The text of `source`, which errors call `name`, and its `encoding`, given or detected."""
    from bs4 import UnicodeDammit

    data = _read(source)
    if len(data) > MOST_BYTES:
        raise ValueError(f"{name} is over the limit of {MOST_BYTES // 10**6} MB. Use fewer rows.")
    if isinstance(data, str):
        data, encoding = data.encode(), "utf-8"
    for signature, kind in BINARY_SIGNATURES.items():
        if data.startswith(signature):
            raise ValueError(f"{name} is {kind}, not text. Save or unpack the table as CSV.")
    if not data:
        text, encoding = "", ""
    elif encoding:
        try:
            text = data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"Cannot read {name} with {encoding=}: {error}.") from None
    else:
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
        text, encoding = decoded.unicode_markup or "", decoded.original_encoding or "utf-8"
    text = re.sub(r"\r\n?", "\n", text.replace("\0", "").removeprefix("\ufeff"))
    if not text.strip():
        raise ValueError(f"{name} is empty.")
    return text, encoding


def _read(source: Source) -> bytes | str:
    if isinstance(source, bytes | bytearray | memoryview):
        return bytes(source)
    if isinstance(source, str | os.PathLike):
        try:
            with Path(source).expanduser().open("rb") as file:
                return file.read(MOST_BYTES + 1)
        except OSError as error:
            raise ValueError(
                f"Cannot open {os.fspath(source)[:200]!r}: {error.strerror}. "
                f"Give the path of a CSV file; a relative one starts from {Path.cwd()}."
            ) from None
    if not hasattr(source, "read"):
        raise ValueError(
            f"A table is a path, bytes, an open file or a DataFrame, not {type(source).__name__}. "
            "For arrays, use dl.dataset(x, y)."
        )
    return source.read(MOST_BYTES + 1)
