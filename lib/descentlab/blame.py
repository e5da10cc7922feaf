"""When something raises, find the line of the student's own code that led there."""

import sysconfig
import traceback
from pathlib import Path

NOT_THEIRS = [str(Path(__file__).parent), *map(sysconfig.get_path, ("stdlib", "purelib"))]


def their_line(error: BaseException) -> traceback.FrameSummary | None:
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.line and not any(map(Path(frame.filename).is_relative_to, NOT_THEIRS)):
            return frame
    return None


def explain(error: Exception) -> str:
    """The message, and the student's line if there is one."""
    message = f"{type(error).__name__}: {error}"
    if frame := their_line(error):
        return f"{message}\nIn {frame.name}, line {frame.lineno}:  {frame.line}"
    return str(error) if isinstance(error, ValueError) else message
