"""A lab's settings: what each may be, and the stock ipywidgets control that changes it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

import ipywidgets as W

from ..common.formatting import exact
from .widgets import WidgetFactory

OnChange = Callable[[Any], None]


class Control:
    """One setting, with its `label` and opening `value`. It has no widget until a lab is shown."""

    kept = False  # whether presets and Reset leave it as the user entered it
    wide = False  # whether it needs a long row

    def __init__(self, label: str, value: Any) -> None:
        self.label, self.value = label, value
        self.widget: Any = None
        self.outdated = False  # its range has changed since the widget last showed it

    def check(self, name: str, value: Any) -> Any:
        """The value in its usual form, or a ValueError that says what is allowed."""
        return value

    def make(self, widgets: WidgetFactory) -> Any:
        """The widget, or None for a setting that has none."""
        return None

    def build(self, widgets: WidgetFactory, on_change: OnChange) -> None:
        """Make the widget, and have it call `on_change` with each new value."""
        self.widget = self.make(widgets)
        if self.widget:
            self.widget.observe(lambda change: on_change(self.read(change.new)), "value")

    def read(self, shown: Any) -> Any:
        """The setting that the widget's value stands for."""
        return shown

    def at_position(self, position: int) -> Any:
        """The setting for a slider's position, which the canvas reports during a drag."""
        return self.read(position)

    def show(self, value: Any) -> None:
        """Move the widget to `value`."""
        self.widget.value = value


class Hidden(Control):
    """A setting that only Python, a preset or the pointer changes."""

    def __init__(self, value: Any) -> None:
        super().__init__("", value)


class Point(Hidden):
    """A pair (x, y), usually moved through `panel.drag`."""

    def check(self, name: str, value: Any) -> tuple[float, float]:
        pair = tuple(value) if isinstance(value, Iterable) else ()
        if len(pair) != 2 or not all(isinstance(v, Real) and math.isfinite(v) for v in pair):
            raise ValueError(f"{name} must be two finite numbers (x, y), not {value!r}.")
        return float(pair[0]), float(pair[1])


class Slider(Control):
    """A slider over the numbers `stops`, shown with a `unit`.

    Typing or Python may also set any number between its ends, or within wider `limits`.
    """

    def __init__(
        self,
        label: str,
        value: float,
        stops: Iterable[float],
        unit: str = "",
        limits: Iterable[float] = (),
    ) -> None:
        super().__init__(label, value)
        self.stops, self.unit = sorted({*stops, value}), unit
        self.limits = min([*self.stops, *limits]), max([*self.stops, *limits])
        self.whole = all(isinstance(stop, int) for stop in self.stops)

    def check(self, name: str, value: Any) -> float:
        low, high = self.limits
        if not (isinstance(value, Real) and low <= float(value) <= high) or (
            self.whole and float(value) % 1
        ):
            kind = "a whole number" if self.whole else "a number"
            raise ValueError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}.")
        return int(float(value)) if self.whole else float(value)

    def typed(self, text: str) -> Any:
        """The value that `text` stands for. A complaint calls the slider by its label."""
        plain = text.strip().removesuffix(self.unit).replace("−", "-")
        try:
            value = float(re.sub(r"(?<=^0),|,(?!\d{3})", ".", plain))  # 1,000 could mean two things
        except ValueError:
            raise ValueError(f"Type a number such as 0.002 or 2e-3, not {text[:40]!r}.") from None
        return self.check(self.label.split("  ")[0], int(value) if value.is_integer() else value)

    def nearest(self, value: float) -> float:
        """The stop that is nearest to `value`."""
        return min(self.stops, key=lambda stop: abs(stop - value))

    def make(self, widgets: WidgetFactory) -> Any:
        return widgets.make(
            W.SelectionSlider,
            description=self.label,
            options=self._options(),
            continuous_update=False,
        )

    def at_position(self, position: int) -> float:
        return self.widget.options[min(position, len(self.widget.options) - 1)][1]

    def show(self, value: float) -> None:
        if all(value != stop for _, stop in self.widget.options):
            with self.widget.hold_sync():  # new options would send the handle to the far left
                index = min(self.widget.index, len(self.stops))
                self.widget.options, self.widget.index = self._options(value), index
        self.widget.value = value

    def _options(self, *extra: float) -> list[tuple[str, float]]:
        return [(exact(stop) + self.unit, stop) for stop in sorted({*self.stops, *extra})]


class Timeline(Control):
    """The step on show, with a play button. None is the last step, however many there are."""

    def __init__(self, label: str = "step", value: int | None = None) -> None:
        super().__init__(label, value)
        self.last = 1

    def check(self, name: str, value: Any) -> int | None:
        if value is not None and not (isinstance(value, Integral) and int(value) >= 0):
            raise ValueError(f"{name} must be a whole number from 0, or None, not {value!r}.")
        return value if value is None else int(value)

    def make(self, widgets: WidgetFactory) -> Any:
        return widgets.make(
            W.IntSlider, description=self.label, max=self.last, continuous_update=False
        )

    def typed(self, text: str) -> int | None:
        """The step that `text` stands for."""
        if not text.strip().isdecimal() or int(text) > self.last:
            raise ValueError(f"Type a whole number up to {self.last}, not {text[:40]!r}.")
        return self.read(int(text))

    def end_at(self, last: int) -> None:
        """Make `last` the last step."""
        self.outdated, self.last = self.outdated or last != self.last, last

    def read(self, shown: int) -> int | None:
        return None if shown >= self.last else shown

    def show(self, value: int | None) -> None:
        # In this order the browser never holds a value past its end, which it would send back.
        self.widget.max = max(self.widget.max, self.last)
        self.widget.value = self.last if value is None else min(value, self.last)
        self.widget.max = self.last


class Choice(Control):
    """One of several values. `options` may map each value to its label."""

    def __init__(self, label: str, value: Any, options: Iterable[Any]) -> None:
        super().__init__(label, value)
        self.options = dict(options) if isinstance(options, Mapping) else {o: o for o in options}

    def check(self, name: str, value: Any) -> Any:
        for option in self.options:
            if str(option).casefold() == str(value).casefold():
                return option
        raise ValueError(f"{name} must be one of {list(self.options)}, not {value!r}.")

    def make(self, widgets: WidgetFactory) -> Any:
        return widgets.make(W.Dropdown, description=self.label, options=self._pairs())

    def show(self, value: Any) -> None:
        with self.widget.hold_sync():
            if self.outdated:
                self.widget.options = self._pairs()
            self.widget.value = value if value in self.options else next(iter(self.options))

    def _pairs(self) -> list[tuple[str, Any]]:
        return [(str(label), value) for value, label in self.options.items()]


class Chips(Choice):
    """Any number of several values, each with a button. `options` maps to (label, colour)."""

    def __init__(self, value: Iterable[str], options: Mapping[str, tuple[str, str]]) -> None:
        super().__init__("", tuple(value), options)

    def check(self, name: str, value: Any) -> tuple[str, ...]:
        values = value if isinstance(value, list | tuple | set) else [value]
        chosen = {Choice.check(self, name, one) for one in values}
        return tuple(option for option in self.options if option in chosen)

    def build(self, widgets: WidgetFactory, on_change: OnChange) -> None:
        self.buttons = {
            option: widgets.make(W.ToggleButton, description=label, color=color)
            for option, (label, color) in self.options.items()
        }
        for button in self.buttons.values():
            button.observe(
                lambda _: on_change(tuple(o for o, b in self.buttons.items() if b.value)), "value"
            )
        self.widget = widgets.box("dl-chips", *self.buttons.values())

    def show(self, value: tuple[str, ...]) -> None:
        for option, button in self.buttons.items():
            button.value = option in value


class Switch(Control):
    """True or False, with a checkbox."""

    def check(self, name: str, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{name} must be True or False, not {value!r}.")
        return bool(value)

    def make(self, widgets: WidgetFactory) -> Any:
        return widgets.make(W.Checkbox, description=self.label, indent=False)


class Text(Control):
    """A line of text, taken when Enter is pressed or the box is left."""

    kept = wide = True

    def check(self, name: str, value: Any) -> str:
        if not isinstance(value, str):
            raise ValueError(f"{name} must be text, not {value!r}.")
        return value

    def make(self, widgets: WidgetFactory) -> Any:
        return widgets.make(W.Text, description=self.label, continuous_update=False)
