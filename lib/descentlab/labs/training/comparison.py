"""Several optimizers train the same network, from the same weights, on the same batches."""

from collections.abc import Collection, Iterable, Iterator, Set
from functools import cache
from itertools import zip_longest
from typing import Any

from ...common.formatting import exact
from ...common.palette import MUTED
from ...core.base_optimizer import Optimizer
from ...data.networks import default_network
from ...live import Changes, Control, Job, Panel, Settings, Slider, Switch, Table, decades
from ...study import recorded
from ..parts.curve_plot import draw_curve, draw_key, frame_curves, name_curves
from ..parts.curves import LiveRun, Replay, curves_table, rough_result
from ..parts.lineup import MAIN_FIVE
from ..parts.open_lab import OpenLab
from ..parts.runs import LABEL_ROOM
from ..parts.sliders import MEDIUM
from ..parts.training_setup import RUN_SETTINGS, TrainingSetup


@cache
def best_rates() -> dict[tuple[str, str], float]:
    """The recorded study's best η, by data set and optimizer."""
    sets = recorded().searches.items()
    return {(data, name): found.best_rate for data, each in sets for name, found in each.items()}


class Comparison(OpenLab[TrainingSetup]):
    """Comparison(), or Comparison(Lion, my_table). It takes the same things as `Trainer`."""

    title = "Same network, same batches"
    layout = (1, 1)
    height = 320
    margin = LABEL_ROOM
    note_lines = 6
    many_optimizers = True
    hidden = (*OpenLab.hidden, *RUN_SETTINGS, "beta", "gamma", "beta2", "eps")
    presets = {
        "One η for all": {"tuned": False, "lr": 0.001},
        "Each at its best": {"tuned": True},
        "Ten times too bold": {"tuned": True, "factor": 10},
        "Reviews": {"data": "IMDB sample"},
    }

    def make_setup(self, own: tuple[Any, ...], keywords: Changes) -> TrainingSetup:
        self.runs: list[LiveRun] = []
        self._rates: list[str] = []
        self._replay = Replay()
        return TrainingSetup(own, keywords, runs=len(MAIN_FIVE))

    def controls(self) -> dict[str, Control]:
        return {
            "optimizers": self.setup.lineup.choose_many(MAIN_FIVE),
            **self.setup.controls(),
            "tuned": Switch("Each at its own η", bool(self.setup.things)),
            "factor": Slider("multiply every η by", 1, decades(0.01, 100, MEDIUM)),
        }

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        changes = super().suggest(s, changed, given)
        if "lr" in changed and "lr" in given and not self.setup.lineup.own:
            changes["tuned"] = False  # or that η would be used by none of them
        return changes

    def unused(self, s: Settings) -> Iterable[str]:
        uses_slider = not s.tuned or any(name in self.setup.lineup.own for name in s.optimizers)
        return {*super().unused(s), *([] if uses_slider else ["lr"])}

    def work_is_short(self) -> bool:
        return self.setup.is_quick(self.settings)

    def work(self, s: Settings) -> Job:
        self.runs = []
        yield from self.setup.load(s)
        rules = {name: self._optimizer(name, s) for name in s.optimizers}
        self._rates = [f"η = {exact(r.lr)}" if hasattr(r, "lr") else "" for r in rules.values()]
        looks = self.setup.lineup.looks
        self.runs = [LiveRun(self.setup.training(s, rule), looks[n]) for n, rule in rules.items()]
        for _ in zip_longest(*(run.grow(s.epochs) for run in self.runs)):
            yield None

    def _optimizer(self, name: str, s: Settings) -> Optimizer:
        rule = self.setup.lineup.build(name, s)
        if "lr" not in rule.settings:
            return rule
        rate = rule.lr
        if s.tuned and name not in self.setup.lineup.own:
            rate = best_rates().get((s.data, name)) or self.setup.usual_rate(name)
        return rule.but(lr=rate * s.factor)

    def draw(self, s: Settings, loss: Panel, score: Panel) -> None:
        curves = [run.curve.until(self._replay.epoch) for run in self.runs]
        frame_curves(loss, score, curves, s.epochs)
        for curve, rate in zip(curves, self._rates, strict=True):
            draw_curve(loss, score, curve, alpha=0.35)
            self.note(curve.look.tag, rate, curve.status(), color=curve.look.color)
        draw_key(loss)
        name_curves(score, curves)
        self.note(
            f"One seed.{self._whose_rates(s)}{self.setup.browser_note(s)}"
            if curves
            else "Choose an optimizer.",
            color=MUTED,
        )

    def _whose_rates(self, s: Settings) -> str:
        ours = [name for name in s.optimizers if name not in self.setup.lineup.own]
        times = f", times {exact(s.factor)}" * (s.factor != 1)
        if not (s.tuned and ours):
            return f" Each η is its slider’s{times}." * bool(times)
        network = self.runs[0].training.network
        studied = all((s.data, name) in best_rates() for name in ours)
        source = "its best η in the recorded study" if studied else "a usual η, not a tuned one"
        usual = repr(default_network(self.setup.data(s))), 128, None
        if studied and (repr(network), s.batch_size, self.setup.schedule) != usual:
            source += ", which had another network, batch size or schedule"
        yours = " The η slider is for yours." * (len(ours) < len(s.optimizers))
        return f" Each course optimizer has {source}{times}.{yours}"

    def animate(self) -> Iterator[None]:
        return self._replay.frames(max((run.curve.epoch for run in self.runs), default=0))

    def summary(self) -> list[str]:
        # Only the best is stated: a single seed at a bold η varies from processor to processor.
        names = (f"{r.curve.label} {rate}" for r, rate in zip(self.runs, self._rates, strict=True))
        ended = [run.history for run in self.runs if not run.history.stopped]
        ended.sort(
            key=lambda h: -h.validation_accuracy[-1] if h.classifies else h.validation_loss[-1]
        )
        best = f"Best {rough_result(ended[0])}." if ended else "No run reached its end."
        return [f"{self.settings.data}: {', '.join(names)}.", best]

    def table(self) -> Table:
        return curves_table(run.curve for run in self.runs)
