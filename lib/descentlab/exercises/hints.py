"""What `hint` returns: a hint, then the library's own source, each folded away."""

import html
import inspect
from dataclasses import dataclass
from typing import Any

from .feedback import BOX, as_html


@dataclass(frozen=True, repr=False)
class Hint:
    """The hint `text` for an `exercise`, and the source code of each object in `shown`."""

    exercise: str
    text: str
    shown: tuple[Any, ...]  # the solution, then what it calls

    @property
    def source(self) -> str:
        """The solution as text."""
        return "\n\n".join(map(inspect.getsource, self.shown))

    def __repr__(self) -> str:
        return f"A hint and a solution for {self.exercise}, folded away."

    def _repr_html_(self) -> str:
        code = f'<pre style="margin:0;overflow-x:auto">{html.escape(self.source)}</pre>'
        return _folded("Hint", as_html(self.text)) + _folded("The library's own source", code)


def _folded(title: str, body: str) -> str:
    return (
        f'<details style="{BOX}"><summary style="cursor:pointer">{title}</summary>'
        f'<div style="margin-top:8px">{body}</div></details>'
    )
