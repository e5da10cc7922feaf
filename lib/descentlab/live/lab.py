"""A lab as its user meets it: named settings in, a picture out."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..common.browser import in_browser
from . import export, outputs
from .definition import LabDefinition
from .engine import Engine
from .picture.scene import Scene
from .settings import Changes, SettingsStore
from .view import View


class Lab(LabDefinition):
    """Subclass this, and fill in what `LabDefinition` lists.

    settings: where the lab opens
    show: the controls to offer, if not the usual ones
    presets: buttons in place of the usual ones: for each label, a dict of settings
    title: in place of the usual one

    >>> from descentlab.live import Slider
    >>> class Double(Lab):
    ...     def controls(self):
    ...         return {"x": Slider("x", 1, range(10))}
    ...     def draw(self, s, panel):
    ...         panel.bars([0, 1], [s.x, 2 * s.x])
    ...         self.note(f"Twice {s.x} is {2 * s.x}.")
    >>> Double(x=4).summary()
    ['Twice 4 is 8.']
    """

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
        self.store = SettingsStore(self.controls(), settings, self.follow, self.suggest)
        usual = [name for name in self.store.controls if name not in self.hidden]
        self.shown = list(dict.fromkeys(show or usual))
        self.store.require_known(self.shown)
        self.scene = Scene(self.layout, self.height, self.margin)
        self.engine = Engine(self)
        self.view: View | None = None
        self.engine.restart()

    @property
    def error(self) -> str:
        """What went wrong in the last drawing or work, or ""."""
        return self.engine.error

    @property
    def working(self) -> bool:
        """Whether some of its work, such as training, is still to be done."""
        return self.engine.worker.job is not None

    def set(self, **changes: Any) -> None:
        """Give the settings in `changes` new values. The controls follow."""
        self.engine.change(changes, given=True)

    def preset(self, which: str | Changes) -> None:
        """Go back to the opening settings, then apply `which`: a preset's name, or settings.

        A formula or a file that the user entered stays, unless the preset has its own.
        """
        if isinstance(which, str) and which not in self.presets:
            raise ValueError(f"No preset is called {which!r}. Choose from {list(self.presets)}.")
        with self.engine.lock:
            if self.view:
                self.view.player.stop()
            self.engine.preset(self.presets[which] if isinstance(which, str) else which)

    def reset(self) -> None:
        """Go back to the opening settings. A formula or a file stays, unless it was refused."""
        self.preset({})

    def finish(self) -> None:
        """Do all the remaining work now."""
        self.engine.finish()

    def save(self, path: str | Path) -> None:
        """Finish the work unless paused, and write `path`: a new PNG, SVG, PDF, GIF or CSV."""
        export.save(self.engine, Path(path).expanduser())

    def figure(self) -> Any:
        """The picture as a new Matplotlib figure. Add to its panels through its `axes`."""
        return export.figure(self.engine)

    def still(self, wait: bool = True) -> None:
        """Show the picture alone, with no controls.

        In the browser edition, `wait=False` shows a lab that has long work to do live instead, so
        that later cells need not wait for it.
        """
        if in_browser() and self.working and not (wait or self.work_is_short()):
            return self._ipython_display_()
        self.finish()
        if self.engine.lacking:
            print(self.error)
        else:
            outputs.show_picture(self.engine, repr(self))

    def widget(self, name: str) -> Any:
        """The ipywidgets control of the setting `name`, to link with widgets of your own."""
        self.store.require_known([name])
        self.open()
        return self.store.controls[name].widget

    def open(self) -> View:
        """Make the widgets, if they are not there yet."""
        self.view = self.engine.viewer = self.view or View(self.engine, self.shown, self.preset)
        return self.view

    def close(self) -> None:
        """Close the widgets. The lab can be shown again."""
        with self.engine.lock:
            if self.view:
                self.view.close()
                self.view = self.engine.viewer = self.engine.when_finished = None

    def __repr__(self) -> str:
        with self.engine.lock:
            if self.error or self.working:
                return f"{self.title}\n{self.error or 'Not finished: finish() does the rest.'}"
            return "\n".join([self.title, *self.summary()])

    def _ipython_display_(self) -> None:
        engine = self.engine
        if not (self.error or self.work_is_paused()) and self.work_is_short():
            self.finish()
        outputs.keep_with_cell(self)
        if engine.lacking:
            print(self.error)
            return
        picture = outputs.show_picture(engine, repr(self))
        if picture and self.working:  # or a saved notebook would show empty axes
            engine.when_finished = lambda: outputs.show_picture(engine, repr(self), picture)
        outputs.show_widget(self.open().root, otherwise=outputs.STILL_NOTICE)
