"""Turn an exception into something that a student can act on."""

import sysconfig
import traceback
from pathlib import Path

NOT_THEIRS = (
    str(Path(__file__).parents[1]),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
)


def explain(error: Exception) -> str:
    """The message, and the last line of the student's own code that led to it."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if frame.line and not frame.filename.startswith(NOT_THEIRS)]
    if not theirs and isinstance(error, ValueError):
        return str(error)
    message = f"{type(error).__name__}: {error}"
    if theirs:
        message += f"\nIn {theirs[-1].name}, line {theirs[-1].lineno}:  {theirs[-1].line}"
    return message
