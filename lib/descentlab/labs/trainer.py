"""Train a network, and steer it as it runs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from ..common.palette import MUTED
from ..core.history import History
from ..live import Control, Panel, Settings, Switch
from .parts.curves import Curve, draw_curve, draw_key, draw_run, frame_curves, name_curves
from .parts.learning import LearningLab, curve_table, floor_of, replay
from .parts.lineup import SYMBOLS, tag
from .parts.terrain import number

MOST_GHOSTS = 4


class Trainer(LearningLab):
    """Trainer(), or with things of your own: Trainer(Lion, my_table, dl.MLP(4, 16, 3))."""

    title = "Training"
    layout = (1, 1)
    margin = 175
    note_lines = 2
    animated = True
    hidden = ("weight_decay", "correct_bias")
    steering = ("paused", "steer")
    presets = {
        "Too timid": {"optimizer": "GradientDescent", "lr": 0.001},
        "Bolder descent": {"optimizer": "GradientDescent", "lr": 0.3},
        "Too bold": {"optimizer": "GradientDescent", "lr": 10},
        "Large ε": {"optimizer": "Adam", "eps": 0.1},
    }

    def controls(self) -> dict[str, Control]:
        self.curve: Curve | None = None
        self.ghosts: list[Curve] = []
        self._trained_with: dict[str, Any] = {}
        return {
            "optimizer": self.lineup.choose_one("Adam"),
            **self.learning_controls(),
            "paused": Switch("Pause", False),
            "steer": Switch("Keep the weights when a slider moves", False),
        }

    @property
    def history(self) -> History:
        """The run on show, as `dl.train` would return it."""
        if not self.curve:
            raise ValueError(f"This lab has no run: {self.error}")
        return self.curve.history

    def caveat(self) -> str:
        return "from scratch, without the steering" if self.curve and self.curve.turns else ""

    def resting(self) -> bool:
        return self.settings.paused

    def actions(self) -> dict[str, Callable[[], object]]:
        return {"Clear ghosts": self.clear_ghosts}

    def clear_ghosts(self) -> None:
        self.ghosts = []
        self.refresh()

    def work(self, s: Settings) -> Iterator[None]:
        optimizer, look = self.lineup.build(s.optimizer, s), self.lineup.looks[s.optimizer]
        before, self._trained_with = self._trained_with, vars(s).copy()
        changed = {k for k in before if before[k] != getattr(s, k)} - {*self.steering, "epochs"}
        tunable = list(self.lineup.feeds[s.optimizer].values())
        tuned = [key for key in tunable if key in changed]
        curve = self.curve
        same_run = changed <= set(tuned) and (s.steer or not changed)
        if curve and same_run and not curve.history.diverged and curve.epoch <= s.epochs:
            curve.training.stepper.optimizer = optimizer
            if tuned:
                earlier = [turn for turn in curve.turns if turn[0] < curve.epoch - s.epochs / 12]
                curve.turns = [*earlier, (curve.epoch, _said(tuned[0], getattr(s, tuned[0])))]
        else:
            if curve and (curve.history.train_loss or curve.history.diverged):
                self.ghosts = [*self.ghosts, curve.retire()][-MOST_GHOSTS:]
            if "data" in changed:
                self.ghosts = []
            curve = self.curve = None  # it holds its data, and the next set may be large
            curve = self.curve = Curve(self.training(s, optimizer), look, s.epochs)
        curve.settings = {key: getattr(s, key) for key in (*tunable, "batch_size")}
        return curve.grow(s.epochs)

    def draw(self, s: Settings, loss: Panel, accuracy: Panel) -> None:
        assert self.curve
        curve, look = self.curve, self.curve.look
        frame_curves(loss, accuracy, s.epochs, s.data)
        for ghost in self.ghosts:
            draw_curve(loss, accuracy, ghost.validation(), ghost.look.color, alpha=0.45, ls="--")
        for epoch, words in curve.turns:
            loss.line([epoch, epoch], loss.ax.get_ylim(), MUTED, lw=1, ls=":")
            loss.label(epoch, 6, f"{words} ", MUTED, ha="right")
        draw_run(loss, accuracy, curve)
        draw_key(loss, look.color, look.marker)
        _tell_apart([*self.ghosts, curve])
        name_curves(accuracy, [*self.ghosts, curve], s.epochs)
        self.note(tag(look), curve.status(), color=look.color)
        sizes = "-".join(map(str, curve.history.network.sizes))
        about = f"A {sizes} network on {len(self.data(s).train.y):,} examples."
        if s.steer and curve.epoch >= s.epochs:
            about += " Raise epochs to go on from these weights."
        self.note(about + " Dashed: validation of earlier runs." * bool(self.ghosts), color=MUTED)

    def summary(self) -> list[str]:
        history, s = self.history, self.settings
        run = f"{s.optimizer} on {s.data}, η = {number(s.lr)}"
        if history.diverged or len(history.train_loss) < s.epochs:
            return [f"{run}: {'diverged' if history.diverged else 'not finished'}."]
        return [f"{run}, {s.epochs} epochs: {floor_of(history.validation_accuracy[-1])}."]

    def table(self) -> Mapping[str, Iterable[Any]]:
        return curve_table([*self.ghosts, *filter(None, [self.curve])])

    def frames(self) -> Iterator[None]:
        return replay(self, [self.curve] if self.curve else [])


def _tell_apart(curves: list[Curve]) -> None:
    """Label each curve with the settings in which it differs from the newest."""
    newest = curves[-1].settings
    varied = [k for k in newest if any(c.settings.get(k, newest[k]) != newest[k] for c in curves)]
    for curve in curves:
        keys = [key for key in varied if key in curve.settings] or list(curve.settings)[:1]
        if curve.turns:
            curve.label = f"{curve.look.label}, steered"
            continue
        curve.label = " ".join([curve.look.label, *(_said(k, curve.settings[k]) for k in keys[:2])])


def _said(key: str, value: Any) -> str:
    shown = number(value, 4) if isinstance(value, float) else value
    return f"{SYMBOLS.get(key, key.removesuffix('_size'))} {shown}"
