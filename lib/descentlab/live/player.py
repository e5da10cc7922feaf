"""The Play button of a timeline."""

from collections.abc import Callable
from typing import Any

from .engine import Engine
from .widgets import WidgetFactory
from .worker import Job, Worker

PLAY_SECONDS = 6
SHORTEST_FRAME, LONGEST_FRAME = 0.04, 1.5  # seconds


class Player:
    """Moves the timeline of an `engine`'s lab while `is_watched()`. `widgets` makes its button."""

    def __init__(
        self, engine: Engine, widgets: WidgetFactory, is_watched: Callable[[], bool]
    ) -> None:
        self.engine = engine
        self.worker = Worker(engine.guard, is_watched, self._ask_for_a_sign)
        self._is_watched = is_watched
        self.button: Any = widgets.button("▶ Play", self.toggle)

    @property
    def playing(self) -> bool:
        return bool(self.button.description == "Pause")

    def toggle(self) -> None:
        """Play, or pause and show the step in full."""
        if self.playing:
            self.stop()
            self.engine.redraw()
        else:
            self.button.description = "Pause"
            self.worker.start(self._steps())

    def stop(self) -> None:
        """Stop, if it is playing."""
        if self.playing:
            self.worker.start(None)
            self.button.description, self.engine.lab.moving = "▶ Play", False

    def _ask_for_a_sign(self) -> None:
        """Each step draws itself. Only a canvas that seems silent needs a frame to answer."""
        if not self._is_watched():
            self.engine.redraw()

    def _steps(self) -> Job:
        lab = self.engine.lab
        last = lab.length(lab.settings)
        step = lab.step if lab.step < last else 0
        seconds_a_step = min(PLAY_SECONDS / last, LONGEST_FRAME)
        stride = max(round(SHORTEST_FRAME / seconds_a_step), 1)
        while step < lab.length(lab.settings):
            lab.moving = True
            self.engine.change({"step": step}, given=True)
            yield seconds_a_step * stride
            step += stride
        self.stop()
        self.engine.change({"step": None}, given=True)
