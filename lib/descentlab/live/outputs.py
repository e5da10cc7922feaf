"""Put a lab into a notebook, so that it also reads well with no kernel behind it."""

from base64 import b64encode
from typing import TYPE_CHECKING, Any, Protocol

from IPython.core.getipython import get_ipython
from IPython.display import display

from . import export
from .board import web

if TYPE_CHECKING:
    from .lab import Lab

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Closable(Protocol):
    def close(self) -> None: ...


_shown: dict[str, tuple[str, list[Closable]]] = {}  # cell → its latest run, and what that showed


def show(lab: "Lab") -> None:
    """Three outputs: a picture, the live lab, and a style that shows only one of the two.

    In a single output, a saved and reopened notebook would say "model not found".
    """
    keep_with_cell(lab)
    show_picture(lab)
    show_widget(lab.open().root)


def show_picture(lab: "Lab") -> None:
    picture = b64encode(export.picture(lab.scene, "png", dpi=108)).decode()
    display(
        {"image/png": picture, "text/plain": repr(lab)},
        metadata={"image/png": {"width": lab.scene.size[0], "alt": repr(lab)}},
        raw=True,
    )


def show_widget(widget: Any) -> None:
    display({WIDGET_VIEW: widget.get_view_spec()}, raw=True)
    display({"text/html": f'<style class="dl-switch">{web("outputs.css")}</style>'}, raw=True)


def keep_with_cell(thing: Closable) -> None:
    """Note that the running cell shows `thing`, and close what its last run left behind."""
    request = getattr(get_ipython(), "parent_header", None)
    if not request or "code" not in request["content"]:
        return
    cell = request["metadata"].get("cellId") or request["content"]["code"]
    run = request["header"]["msg_id"]
    gone = [cell] if cell in _shown and _shown[cell][0] != run else []
    gone += [other for other in request["metadata"].get("deletedCells", ()) if other in _shown]
    left_behind = [old for other in gone for old in _shown.pop(other)[1]]
    _shown.setdefault(cell, (run, []))[1].append(thing)
    for old in left_behind:
        if not any(old in things for _, things in _shown.values()):
            old.close()
