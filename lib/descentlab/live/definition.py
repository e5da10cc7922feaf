"""What the author of a lab fills in."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Set
from typing import Any

from ..common.palette import INK
from .controls import Control
from .picture.scene import Layout, Note, Scene
from .settings import Changes, Settings, SettingsStore
from .worker import Job


class LabDefinition:
    """Only `controls` and `draw(self, s, *panels)` are needed. `s` is always the settings."""

    title = ""
    layout: Layout = (1,)
    height = 350
    margin = 0  # room on the right, for labels at the ends of lines
    note_lines = 1  # room under the picture, so that the page does not jump
    controls_beside = False  # on a wide screen, put the controls beside the picture, not above it
    presets: Mapping[str, Changes] = {}
    hidden: tuple[str, ...] = ()  # controls that are not offered unless `show` names them
    view_settings: tuple[str, ...] = ()  # settings that only change the drawing, not the `work`
    draw: Callable[..., None]
    animate: Callable[[], Iterator[None]] | None = None  # for a GIF: yields at each frame's state

    store: SettingsStore
    scene: Scene
    moving = False  # true while a control is held or the timeline plays: skip what is slow

    def controls(self) -> dict[str, Control]:
        """The settings, by name."""
        return {}

    def follow(self, s: Settings, changed: Collection[str]) -> Changes:
        """Settings that must move with those that `changed`."""
        return {}

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        """Good values to go with the settings that `changed`. None replaces a `given` one."""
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

    def work_is_short(self) -> bool:
        """Whether to finish the work before the lab first appears."""
        return True

    def work_is_paused(self) -> bool:
        """Whether the work should wait."""
        return False

    def is_draft(self) -> bool:
        """Whether the picture only stands in for the real one, so that it must not be exported."""
        return False

    def actions(self) -> dict[str, Callable[[], object]]:
        """Buttons, by label."""
        return {}

    def table(self) -> Mapping[str, Iterable[Any]]:
        """The numbers behind the picture, by column. Unless replaced, those of the named marks."""
        return self.scene.table()

    def summary(self) -> list[str]:
        """The result in words, the same on every machine: nbval compares it."""
        return ["  ".join(note.cells) for note in self.scene.notes]

    def arguments(self) -> list[str]:
        """The Python for whatever the lab was given besides settings."""
        return []

    def caveats(self) -> list[str]:
        """What `code` alone cannot bring back."""
        return []

    # For use inside the methods above.

    @property
    def settings(self) -> Settings:
        """The present value of each setting, as an attribute."""
        return self.store.current

    @property
    def step(self) -> int:
        """The step at which the timeline stands. With no timeline, the last."""
        last, step = self.length(self.settings), getattr(self.settings, "step", None)
        return last if step is None else min(step, last)

    def note(self, *cells: str, color: str = INK) -> None:
        """Add a line of text under the picture. Its `cells` line up in columns."""
        self.scene.notes.append(Note(tuple(map(str, cells)), color))

    @property
    def call(self) -> str:
        """The Python expression that makes a lab with these settings."""
        keywords = (f"{name}={value!r}" for name, value in self.store.keywords().items())
        home = "labs." if type(self).__module__.startswith("descentlab.") else ""
        return f"{home}{type(self).__name__}({', '.join([*self.arguments(), *keywords])})"

    @property
    def code(self) -> str:
        """`call`, with a comment if that is not enough to bring back what is on show."""
        caveats = "; ".join(self.caveats())
        return self.call + f"  # This line alone cannot recreate it: {caveats}" * bool(caveats)
