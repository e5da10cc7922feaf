"""A lab's widgets, and its conversation with the canvas in the browser."""

import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import anywidget
import ipywidgets as W
import traitlets

from ..common.errors import explain
from . import export
from .controls import Slider, Timeline
from .kit import Kit
from .upload import Upload
from .worker import Job, Worker

if TYPE_CHECKING:
    from .lab import Lab

WEB = Path(__file__).parent / "web"
PATIENCE = 4  # seconds without a word from any canvas before long work stops
PLAY_SECONDS = 6


def web(*names: str) -> str:
    return "\n".join((WEB / name).read_text(encoding="utf-8") for name in names)


class Canvas(anywidget.AnyWidget):
    _esm = web("paint.js", "input.js", "canvas.js")  # as text: given a path, anywidget leaks
    _css = web("lab.css")
    setup = traitlets.Dict().tag(sync=True)


class Board:
    def __init__(self, lab: "Lab") -> None:
        self.lab, self.kit = lab, Kit()
        self._heard_at: float | None = None
        self._setting = False  # true while Python moves the controls
        self._answering: int | None = None
        self._exporting = False  # an animation's frames are not for the browser
        self._player = Worker(lab.guard, self.watched, lambda: None)
        self._play: Any = None

        for name in lab.shown:
            lab.control[name].build(self.kit, partial(self._moved, name))
        self.controls = {n: lab.control[n] for n in lab.shown if lab.control[n].widget}
        for name, control in self.controls.items():
            if isinstance(control, Slider | Timeline):
                control.widget.add_class(f"dl-setting-{name}")  # for the canvas to find it by
        self.follow(list(self.controls))
        setup = {"size": lab.scene.size, "title": lab.title, "lines": lab.note_lines}
        uploads = [c.guard() for c in self.controls.values() if isinstance(c, Upload)]
        setup |= {"uploads": uploads, "formats": export.formats(lab)}
        self.canvas = self.kit.make(Canvas, setup=setup)
        self.canvas.on_msg(lambda _widget, request, _buffers: self._answer(request))
        self.root = self._arrange()

    def _arrange(self) -> Any:
        lab, kit = self.lab, self.kit
        head = [kit.make(W.Label, value=lab.title, _dom_classes=["dl-title"])]
        head += [kit.button(name, partial(lab.preset, name)) for name in lab.presets]
        head.append(kit.button("Reset", lab.reset, "dl-reset"))
        controls = [c.widget for c in self.controls.values() if c is not lab.timeline]
        if actions := [kit.button(label, action) for label, action in lab.actions().items()]:
            controls.append(kit.box("dl-actions", *actions))
        if lab.timeline and lab.timeline.widget:
            self._play = kit.button("▶ Play", self._toggle_play)
            controls.append(kit.box("dl-timeline", self._play, lab.timeline.widget))
        rows = kit.box("dl-head", *head), kit.box("dl-controls", *controls), self.canvas
        return kit.box("dl-lab", *rows)

    def follow(self, names: list[str]) -> None:
        """Make the controls show the lab's settings."""
        lab = self.lab
        if lab.timeline:
            lab.timeline.end_at(lab.length(lab.settings))
        unused = set(lab.unused(lab.settings))
        self._setting = True
        try:
            for name, control in self.controls.items():
                if name in names or control.outdated:
                    control.show(getattr(lab.settings, name))
                    control.outdated = False
                control.widget.disabled = name in unused
        finally:
            self._setting = False

    def watched(self) -> bool:
        return self._heard_at is not None and time.monotonic() - self._heard_at < PATIENCE

    def send(self, everything: bool = False) -> None:
        if self._heard_at is None or self._exporting:
            return  # with no canvas yet, the first one asks for everything
        frame: dict[str, Any] = {}
        buffer = bytearray()
        if everything or not self.lab.error:  # under an error, the last good picture stays
            with self.lab.guard("draw"):
                frame, buffer = self.lab.scene.record(everything)
        frame.update(error=self.lab.error, code=self.lab.code, answers=self._answering)
        frame["working"] = bool(self.lab.worker.job or self._player.job)
        self._answering = None
        self.canvas.send(frame, [buffer])

    def close(self) -> None:
        self._heard_at = None
        self.kit.close()
        for control in self.lab.control.values():
            control.widget = None

    def _moved(self, name: str, value: Any) -> None:
        if not self._setting:
            self._apply({name: value})

    def _apply(self, values: dict[str, Any]) -> None:
        if "step" in values:
            self._stop_play()
        self.lab.apply(values, echo=False)

    def _answer(self, request: dict[str, Any]) -> None:
        """Every request with an id is answered, or the canvas would wait for it."""
        with self.lab.lock:
            self._heard_at, self._answering = time.monotonic(), request.get("id")
            reply: dict[str, Any] = {}
            try:
                self._serve(request)
            except Exception as error:
                reply["error"] = explain(error)
            if reply or self._answering is not None:
                self.canvas.send({**reply, "answers": self._answering})
            self._answering = None
            self.lab.worker.wake()
            self._player.wake()

    def _serve(self, request: dict[str, Any]) -> None:
        if request.get("everything"):
            self.send(everything=True)
        if positions := request.get("sliders"):
            self._apply({n: self.controls[n].at_position(at) for n, at in positions.items()})
        for name, text in request.get("typed", {}).items():
            control: Any = self.controls[name]
            if not self.lab.apply({name: control.typed(text)}):
                self.send()  # to end any complaint about an earlier try
        if pointer := request.get("pointer"):
            self.lab.apply(self.lab.scene.dragged(*pointer))
        if kind := request.get("save"):
            name = f"{type(self.lab).__name__.lower()}.{kind}"
            self._exporting = True
            try:
                content = export.render(self.lab, kind)
            finally:
                self._exporting = False
            self.canvas.send({"file": name, "to": request["id"]}, [content])

    def _toggle_play(self) -> None:
        if self._player.job:
            self._stop_play()
        else:
            self._heard_at = time.monotonic()
            self._play.description = "Pause"
            self._player.start(self._playing())

    def _stop_play(self) -> None:
        if self._play:
            self._player.start(None)
            self._play.description = "▶ Play"

    def _playing(self) -> Job:
        lab = self.lab
        last = lab.length(lab.settings)
        step = lab.step if lab.step < last else 0
        pace = min(PLAY_SECONDS / last, 1.5)  # seconds a step
        stride = max(round(0.04 / pace), 1)
        while step < lab.length(lab.settings):
            lab.set(step=step)
            yield pace * stride
            step += stride
        lab.set(step=None)
        self._stop_play()
