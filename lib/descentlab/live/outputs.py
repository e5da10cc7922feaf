"""Put a lab into a notebook, so that it also reads well with no kernel behind it."""

from base64 import b64encode
from typing import Any, Protocol

from IPython.core.getipython import get_ipython
from IPython.display import display

from ..common.palette import WRONG
from .engine import Engine
from .widgets import web_text

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
STILL_NOTICE = '<p class="dl-still">This is a still picture. Run its cell to make it live.</p>'


class Closable(Protocol):
    """Something with widgets."""

    def close(self) -> None:
        """Close them."""


_shown: dict[str, tuple[str, list[Closable]]] = {}  # cell → its latest run, and what that showed


def show_picture(engine: Engine, description: str) -> None:
    """Store the `engine`'s picture in the notebook, with its `description` as plain text."""
    from .picture.matplotlib_painter import render

    scene = engine.lab.scene
    with engine.guard("draw"):  # Matplotlib finds some mistakes, such as a wrong colour, only here
        png = b"" if engine.error else render(scene, "png", dpi=108)
    if engine.error:
        scene.clear()
        engine.lab.note(engine.error, color=WRONG)
        png = render(scene, "png", dpi=108)
        scene.clear()
    picture = b64encode(png).decode()
    display(
        {"image/png": picture, "text/plain": description},
        metadata={"image/png": {"width": scene.size[0], "alt": description}},
        raw=True,
    )


def show_widget(widget: Any, otherwise: str = "") -> None:
    """Two outputs: the `widget`, and a style that hides it once its kernel is gone.

    The HTML `otherwise` is then shown. In a single output, a saved and reopened notebook would say
    "model not found".
    """
    display({WIDGET_VIEW: widget.get_view_spec()}, raw=True)
    style = f'<style class="dl-switch">{web_text("outputs.css")}</style>'
    display({"text/html": style + otherwise}, raw=True)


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
