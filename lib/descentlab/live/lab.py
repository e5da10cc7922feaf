"""A lab: named settings in, a picture out. It works the same with or without a browser."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..common.errors import explain
from ..common.palette import INK
from . import export, outputs
from .board import Board
from .controls import Control, Timeline
from .scene import Layout, Note, Scene
from .worker import Job, Worker

Settings = SimpleNamespace
Changes = dict[str, Any]


class Lab:
    """Subclass it: give `controls`, and `draw(self, s, *panels)` for the settings `s`.

    Keywords set where the lab opens. `show` names the controls to offer, if not all of them.
    """

    title = ""
    layout: Layout = (1,)
    height = 350
    margin = 0  # room on the right, for labels at the ends of lines
    note_lines = 1  # room under the picture, so that the page does not jump
    presets: Mapping[str, Changes] = {}
    animated = False  # true if `frames` gives an animation although there is no timeline
    hidden: tuple[str, ...] = ()  # controls that are not offered unless `show` names them
    steering: tuple[str, ...] = ()  # settings that do not restart `work`
    arguments: tuple[str, ...] = ()  # the Python for whatever the lab was given besides settings
    draw: Callable[..., None]

    def __init__(
        self,
        *unexpected: object,
        show: Iterable[str] | None = None,
        presets: Mapping[str, Changes] | None = None,
        title: str | None = None,
        **settings: Any,
    ) -> None:
        if unexpected:
            name = type(self).__name__
            raise ValueError(f"{name} is built around one example, and takes only named settings.")
        self.title = title or self.title or type(self).__name__
        self.presets = self.presets if presets is None else presets
        self.control = self.controls()
        self.shown = list(show or (name for name in self.control if name not in self.hidden))
        self._require_known(self.shown)
        self._defaults = {name: control.value for name, control in self.control.items()}
        self._opening = self._resolve(self._defaults, settings)
        self.settings = Settings(**self._opening)
        self.scene = Scene(self.layout, self.height, self.margin)
        self.board: Board | None = None
        self._errors: dict[str, str] = {}  # from the work, and from drawing
        self.lock = threading.RLock()  # some front ends send input on a thread of its own
        self.worker = Worker(self.guard, self._watched, self.refresh)
        self.restart()

    # What a subclass may fill in.

    def controls(self) -> dict[str, Control]:
        return {}

    def follow(self, s: Settings, changed: Iterable[str]) -> Changes:
        """Settings that should move with those that changed."""
        return {}

    def unused(self, s: Settings) -> Iterable[str]:
        """The controls that make no difference just now."""
        return ()

    def length(self, s: Settings) -> int:
        """The last step of the timeline."""
        return s.steps

    def work(self, s: Settings) -> Job | None:
        """Long work, as a generator that yields often. The picture is redrawn as it goes."""
        return None

    def quick(self) -> bool:
        """Whether to finish the work before the lab first appears."""
        return True

    def drafting(self) -> bool:
        """Whether the picture is a rough stand-in, to be finished before it is saved."""
        return False

    def resting(self) -> bool:
        return False

    def actions(self) -> dict[str, Callable[[], object]]:
        """Buttons, by label."""
        return {}

    def frames(self) -> Iterator[None]:
        """Pass through the pictures of an animation, yielding at each."""
        return export.along_timeline(self)

    def table(self) -> Mapping[str, Iterable[Any]]:
        """The numbers behind the picture, by column."""
        return export.plotted_numbers(self.scene)

    def summary(self) -> list[str]:
        """The result in words, the same on every machine: nbval compares it."""
        return ["  ".join(note.cells) for note in self.scene.notes]

    def caveat(self) -> str:
        """What `code` alone cannot bring back."""
        return ""

    def note(self, *cells: str, color: str = INK) -> None:
        """Add a line of text under the picture."""
        self.scene.notes.append(Note(cells, color))

    # What users call.

    def set(self, **changes: Any) -> None:
        """Change settings, just as the controls would."""
        self.apply(changes)

    def preset(self, which: str | Changes) -> None:
        """Go back to the opening settings, then apply a preset or a dict of settings."""
        if isinstance(which, str) and which not in self.presets:
            raise ValueError(f"No preset is called {which!r}. Choose from {list(self.presets)}.")
        changes = self.presets[which] if isinstance(which, str) else which
        self.apply(self._resolve(self._opening, changes))

    def reset(self) -> None:
        self.preset({})

    def finish(self) -> None:
        """Do all the remaining work now."""
        if self.worker.job:
            self.worker.finish()
            self.refresh()

    def save(self, path: str | Path) -> None:
        """Write a new .png, .svg, .pdf, .gif or .csv file."""
        export.save(self, Path(path))

    def still(self) -> None:
        """Show the picture alone, with no controls."""
        self.finish()
        outputs.show_picture(self)

    def widget(self, name: str) -> Any:
        """The ipywidgets control of a setting, to link with widgets of your own."""
        self._require_known([name])
        self.open()
        return self.control[name].widget

    @property
    def code(self) -> str:
        """One line of Python that makes a lab with these settings."""
        now = vars(self.settings)
        moved = [name for name in now if now[name] != self._defaults[name]]
        implied = self._defaults | self.follow(self.settings, moved)
        named = (f"{name}={value!r}" for name, value in now.items() if value != implied[name])
        home = "labs." if type(self).__module__.startswith("descentlab.") else ""
        line = f"{home}{type(self).__name__}({', '.join([*self.arguments, *named])})"
        return f"{line}  # {self.caveat()}" if self.caveat() else line

    def __repr__(self) -> str:
        return "\n".join([self.title, *([self.error] if self.error else self.summary())])

    def _ipython_display_(self) -> None:
        if self.quick():
            self.finish()
        outputs.show(self)

    # The one way in.

    @property
    def step(self) -> int:
        """The step at which the timeline stands."""
        last = self.length(self.settings)
        return last if self.settings.step is None else min(self.settings.step, last)

    @property
    def timeline(self) -> Timeline | None:
        control = self.control.get("step")
        return control if isinstance(control, Timeline) else None

    def apply(self, changes: Changes, echo: bool = True) -> bool:
        """Apply if different. A value from a control is not echoed: the hand has moved on."""
        with self.lock:
            before = vars(self.settings)
            after = self._resolve(before, changes)
            changed = [name for name in after if after[name] != before[name]]
            if not changed:
                return False
            self.settings = Settings(**after)
            if any(name not in self.steering for name in changed):
                self.restart()
            else:
                self.worker.wake()
                self.refresh()
            if self.board:
                self.board.follow([name for name in changed if echo or name not in changes])
            return True

    def restart(self) -> None:
        """Begin the work afresh, and draw its first moment at once."""
        with self.lock:
            self._errors.clear()
            self.worker.job = None
            with self.guard():
                self.worker.start(self.work(self.settings))
            self.refresh()

    def refresh(self) -> None:
        with self.lock:
            self._errors.pop("draw", None)
            if not self._errors:
                self.scene.clear()
                with self.guard("draw"):
                    self.draw(self.settings, *self.scene.panels)
            if self.board:
                self.board.send()

    @property
    def error(self) -> str:
        return "\n".join(self._errors.values())

    @contextmanager
    def guard(self, during: str = "work") -> Iterator[None]:
        """Keep an exception for showing inside the lab. In a callback it would go unseen."""
        with self.lock:
            try:
                yield
            except Exception as error:
                self._errors[during] = explain(error)

    def open(self) -> Board:
        self.board = self.board or Board(self)
        return self.board

    def close(self) -> None:
        """Close the widgets. The lab can be shown again."""
        if self.board:
            self.board.close()
            self.board = None

    def _watched(self) -> bool:
        return self.board is not None and self.board.watched() and not self.resting()

    def _resolve(self, base: Changes, changes: Changes) -> Changes:
        self._require_known(changes)
        changes = {name: self.control[name].check(name, new) for name, new in changes.items()}
        moved = [name for name in changes if changes[name] != base[name]]
        return base | self.follow(Settings(**base | changes), moved) | changes

    def _require_known(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.control:
                raise ValueError(f"This lab has no setting {name!r}. It has {list(self.control)}.")
