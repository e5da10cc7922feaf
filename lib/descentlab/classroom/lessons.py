"""Copy the lessons to a student's folder, and never over their work."""

import hashlib
import json
from itertools import count
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries the lessons inside the package. A checkout has them beside lib/.
ORIGINALS = (
    PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parents[1] / "notebooks"
)
RECORD = ".descentlab.json"  # each file's SHA-256 as it was handed out


def lessons() -> list[Path]:
    return sorted(ORIGINALS.glob("[0-9][0-9]-*.ipynb"))


def find(name: str) -> Path:
    """A lesson by its number or by part of its name: 3, 03 or momentum."""
    wanted = f"{int(name):02}-" if name.isdecimal() else name.lower()
    found = [path for path in lessons() if wanted in path.name]
    if len(found) != 1:
        names = ", ".join(path.stem for path in found or lessons())
        raise ValueError(f"{name!r} does not name one lesson. Choose from {names}.")
    return found[0]


def hand_out(folder: Path) -> list[str]:
    """Add what is missing and update what is untouched. Return the changed files left outdated."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        given = dict(json.loads((folder / RECORD).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        given = {}  # with no record, whatever is there counts as the student's
    outdated = []
    for original in [*lessons(), *ORIGINALS.glob("*.csv")]:
        name, copy, new = original.name, folder / original.name, _digest(original)
        theirs = _digest(copy) if copy.exists() else None
        if theirs in (None, new, given.get(name)):
            if theirs != new:
                _write(copy, original.read_bytes())
            given[name] = new
        elif given.get(name) != new:
            outdated.append(name)
    _write(folder / RECORD, json.dumps(given, indent=1).encode())
    return outdated


def restore(name: str, folder: Path) -> Path:
    """Write a fresh copy of a lesson beside the student's own."""
    original = find(name)
    folder.mkdir(parents=True, exist_ok=True)
    names = (f"{original.stem}-fresh{f'-{n}' if n > 1 else ''}.ipynb" for n in count(1))
    fresh = next(folder / name for name in names if not (folder / name).exists())
    _write(fresh, original.read_bytes())
    return fresh


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write(path: Path, content: bytes) -> None:
    """All or nothing: half a notebook would later pass for the student's work."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    partial.replace(path)
