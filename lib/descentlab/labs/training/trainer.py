"""Train a network, and steer it as it runs."""

from collections.abc import Callable, Iterator
from typing import Any
from weakref import WeakSet

from ...common.formatting import counted, exact
from ...common.palette import MUTED
from ...core.history import History
from ...core.stepping import Stepper
from ...live import Changes, Control, Job, Lab, Panel, Settings, Switch, Table
from ..parts.curve_plot import draw_curve, draw_ghost, draw_key, frame_curves, name_curves
from ..parts.curves import LiveRun, Replay, curves_table, rough_result
from ..parts.open_lab import OpenLab
from ..parts.training_setup import TrainingSetup, network_name
from .ghosts import Ghosts, Record, Turn, setting_text

NEED_NEW_WEIGHTS = {"data", "units", "seed"}


class Trainer(OpenLab[TrainingSetup]):
    """Trainer(), or with things of your own: Trainer(Lion, my_table, dl.MLP(4, 16, 3)).

    It takes optimizers, data sets, one network and `schedule=`, besides the keywords of `Lab`.

    >>> lab = Trainer(data="moons", lr=0.01, epochs=10)
    >>> lab.finish()
    >>> lab.history.validation_accuracy[-1] > 0.95
    True
    """

    title = "Training"
    layout = (1, 1)
    margin = 175
    note_lines = 2
    view_settings = ("paused", "steer")
    presets = {
        "Too timid": {"optimizer": "GradientDescent", "lr": 0.001},
        "Bolder descent": {"optimizer": "GradientDescent", "lr": 0.3},
        "Too bold": {"optimizer": "GradientDescent", "lr": 10},
        "Large ε": {"optimizer": "Adam", "eps": 0.1},
    }

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> TrainingSetup:
        self.run: LiveRun | None = None
        self.record: Record | None = (
            None  # the run's settings and curve, which outlive it as a ghost
        )
        self.ghosts = Ghosts()
        self.followers: WeakSet[Lab] = WeakSet()  # other labs that show this run
        self.closed = False  # true once its cell has been run again
        self._restarted = ""  # why the weights could not be kept
        self._replay = Replay()
        self._drawn_paused = False
        return TrainingSetup(own, keywords)

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": self.setup.lineup.choose_one("Adam"),
            **self.setup.controls(),
            "paused": Switch("Pause", False),
            "steer": Switch("Keep the weights when a slider moves", False),
        }

    @property
    def history(self) -> History:
        """The run on show, as `dl.train` would return it."""
        if not self.run:
            raise ValueError(f"This lab has no run yet. {self.error or 'finish() makes it.'}")
        return self.run.history

    def clear_ghosts(self) -> None:
        """Remove the earlier runs from the picture."""
        self.ghosts.clear()
        self.engine.redraw()

    def close(self) -> None:
        super().close()
        self.closed = True
        self._tell_followers()

    def actions(self) -> dict[str, Callable[[], object]]:
        return {"Clear ghosts": self.clear_ghosts}

    def work_is_short(self) -> bool:
        return self.setup.is_quick(self.settings)

    def work_is_paused(self) -> bool:
        return self.settings.paused and not self.engine.worker.status

    def work(self, s: Settings) -> Job:
        keys = ["optimizer", *self.setup.lineup.sliders[s.optimizer].values(), "batch_size"]
        wanted = {
            key: getattr(s, key) for key in (*keys, "units", "seed", "data") if hasattr(s, key)
        }
        if not self._go_on(s, wanted):
            self._retire(s)
            yield from self.setup.load(s)
            training = self.setup.training(s, self.setup.lineup.build(s.optimizer, s))
            self.run = LiveRun(training, self.setup.lineup.looks[s.optimizer], snapshots=True)
            self.record = Record(self.run.curve, wanted, wanted, begun_in_drag=self.engine.dragging)
        assert self.run and self.record
        for lab in self.followers:
            lab.engine.restart()
        self.record.finished = False
        yield from self.run.grow(s.epochs)
        self.record.finished = True
        self._tell_followers()

    def _go_on(self, s: Settings, wanted: Changes) -> bool:
        """Give the present run the `wanted` settings, if it may and can take them."""
        run, record, self._restarted = self.run, self.record, ""
        if not (run and record):
            return False
        changed = [key for key in wanted if wanted[key] != record.settings.get(key)]
        if not s.steer:
            return not changed and run.training.epoch <= s.epochs
        if NEED_NEW_WEIGHTS.intersection(changed) or (changed and run.history.stopped):
            why = "had diverged" if run.history.stopped else "do not fit these settings"
            self._restarted = f" It began afresh, as the old weights {why}."
            return False
        training, optimizer = run.training, self.setup.lineup.build(s.optimizer, s)
        if "optimizer" in changed:  # the weights stay, but another rule has no use for the memory
            shapes = training.stepper.shapes
            schedule = self.setup.schedule
            done = len(run.history.batch_loss)
            rest = schedule and (lambda t: schedule(done + t))
            training.stepper = Stepper(optimizer, run.history.weights, rest, shapes)
            run.curve.look = self.setup.lineup.looks[s.optimizer]
        else:
            training.stepper.use(optimizer)
        training.batch_size, record.settings = s.batch_size, wanted
        for key in changed[:1] if "optimizer" in changed else changed:
            words = run.curve.look.label if key == "optimizer" else setting_text(key, wanted)
            record.add_turn(Turn(training.epoch, key, words), merge_within=s.epochs / 12)
        return True

    def _retire(self, s: Settings) -> None:
        """Keep the run's curves as a ghost, and let go of its weights and its data."""
        if self.record:
            self.ghosts.add(self.record)
        self.ghosts.keep_only(s.data)
        self.run = self.record = None
        self._tell_followers()

    def _tell_followers(self) -> None:
        for lab in self.followers:
            lab.engine.refresh()
            lab.engine.worker.wake()

    def _on_show(self) -> list[Record]:
        assert self.record
        return self.ghosts.labelled_beside(self.record)

    def draw(self, s: Settings, loss: Panel, score: Panel) -> None:
        assert self.run
        if s.paused != self._drawn_paused:  # the followers rest during a pause too
            self._drawn_paused = s.paused
            self._tell_followers()
        *ghosts, record = self._on_show()
        epochs = max(s.epochs, record.curve.epoch)
        curve, look = record.curve.until(self._replay.epoch), record.curve.look
        earlier = [ghost.curve.until(epochs) for ghost in ghosts]
        frame_curves(loss, score, [*earlier, curve], epochs)
        for ghost in earlier:
            draw_ghost(loss, score, ghost)
        for count, (epoch, _, words) in enumerate(record.turns):
            across = epoch / epochs
            loss.line([across, across], [0, 1], MUTED, lw=1, ls=":", space="panel")
            side = "right" if across > 0.3 else "left"
            loss.label(
                across, 0.95 - 0.06 * (count % 6), f" {words} ", MUTED, ha=side, space="panel"
            )
        draw_curve(loss, score, curve)
        draw_key(loss, look.color, look.marker)
        name_curves(score, [*earlier, curve])

        self.note(look.tag, curve.status(), color=look.color)
        training = self.run.training
        about = f"{network_name(training.network)} on {len(training.data.train.y):,} examples."
        about += " η follows your schedule." * bool(self.setup.schedule) + self._restarted
        about += self.setup.browser_note(s)
        if s.steer and record.finished:
            untried = record.turns and record.turns[-1].epoch == record.curve.epoch
            about += " No step has used the new settings yet." * bool(untried)
            about += " Raise epochs to go on from these weights."
        self.note(about + " Dashed: validation of earlier runs." * bool(ghosts), color=MUTED)

    def animate(self) -> Iterator[None]:
        assert self.run
        return self._replay.frames(self.run.curve.epoch)

    def describe_run(self) -> str:
        """The optimizer and its η, unless they were changed in mid-run."""
        s = self.settings
        if self.record and self.record.turns:
            return f"A steered run on {s.data}"
        return f"{s.optimizer} on {s.data}" + f", η = {exact(s.lr)}" * ("lr" not in self.unused(s))

    def summary(self) -> list[str]:
        epochs = max(self.settings.epochs, len(self.history.epochs))
        return [f"{self.describe_run()}, {counted(epochs, 'epoch')}: {rough_result(self.history)}."]

    def table(self) -> Table:
        epochs = max(self.settings.epochs, self._on_show()[-1].curve.epoch)
        return curves_table(record.curve.until(epochs) for record in self._on_show())

    def caveats(self) -> list[str]:
        steered = self.record and (
            self.record.turns or self.record.curve.epoch > self.settings.epochs
        )
        return super().caveats() + ["it trains from scratch, without the steering"] * bool(steered)
