"""Train the transformer, and read what it writes on the way."""

import textwrap
from collections.abc import Collection, Set
from contextlib import suppress
from itertools import islice

from ...common.formatting import exact
from ...common.palette import CONTOUR, INK, LOOKS, MUTED
from ...core.arrays import Array
from ...live import Changes, Choice, Control, Job, Lab, Panel, Settings, Slider, Switch, in_browser
from ..parts.curve_plot import draw_key
from ..parts.language_model import STEPS, frame_language_loss, live_notice
from ..parts.sliders import slider
from ..parts.step_plot import draw_step_curves
from ..parts.step_run import StepCurve
from .runs import LINE, PROMPT, TEMPERATURES, TUNED, USUAL_ADVICE, Plan

ROWS = 9  # of text in the panel of samples


class LanguageModel(Lab):
    """The loss of one run, beside samples of its text. A new temperature does not train again."""

    title = "A transformer learns to write"
    layout = (2, 3)
    height = 310
    note_lines = 2
    hidden = ("steps",)
    presets = {
        "Cold": {"temperature": 0.1},
        "Hot": {"temperature": 2.0},
        "Heavy ball, tuned": {"optimizer": "HeavyBall", "lr": TUNED["HeavyBall"].lr},
        "Adam, η = 0.001": {"optimizer": "Adam", "lr": USUAL_ADVICE["Adam"].lr},
        "Heavy ball, η = 0.001": {"optimizer": "HeavyBall", "lr": USUAL_ADVICE["HeavyBall"].lr},
    }
    plan: Plan | None = None  # of the live run

    def controls(self) -> dict[str, Control]:
        return {
            "optimizer": Choice("optimizer", "Adam", {name: LOOKS[name].label for name in TUNED}),
            "lr": slider("lr", TUNED["Adam"].lr, 1e-4, 3),
            "temperature": Slider("T  temperature", 0.7, TEMPERATURES),
            "recorded": Switch("Use the recording, if there is one", in_browser()),
            "steps": Slider("steps", STEPS, [10, 50, 100, 250, 1000, 2000, 5000]),
        }

    def suggest(self, s: Settings, changed: Collection[str], given: Set[str]) -> Changes:
        return {"lr": TUNED[s.optimizer].lr} if "optimizer" in changed else {}

    def work_is_short(self) -> bool:
        return False

    def work(self, s: Settings) -> Job | None:
        plan = Plan(s.optimizer, s.lr, s.steps)
        found = plan.recorded().get("0", {}) if s.recorded else {}
        samples = found.get("samples", {}).get(str(s.temperature))
        self.is_recorded = samples is not None
        if samples is not None:
            self.curve = StepCurve(**found["curve"])
            self.samples = dict(zip(plan.stages(), map(str, samples), strict=True))
            return None
        if plan != self.plan:
            self.plan, self.run = plan, plan.start()
            self.weights: dict[int, Array] = {}  # at each stage
        self.curve, self.samples = self.run.curve, {}
        return self._train_and_write(plan, s.temperature)

    def _train_and_write(self, plan: Plan, temperature: float) -> Job:
        for stage in plan.stages():
            if stage not in self.weights:
                yield from islice(self.run.grow(), stage - len(self.curve.batch_loss))
                if self.curve.stopped:
                    return
                self.weights[stage] = self.run.history.weights.copy()
            self.samples[stage] = ""
            with suppress(ValueError):  # weights that have just blown up cannot write
                for character in plan.write(self.weights[stage], stage, temperature):
                    self.samples[stage] += character
                    yield None

    def draw(self, s: Settings, loss: Panel, page: Panel) -> None:
        look = LOOKS[s.optimizer]
        frame_language_loss(loss, s.steps, "Loss" + " (recorded)" * self.is_recorded)
        compared = s.steps == STEPS and Plan(s.optimizer, s.lr) != TUNED["Adam"]
        if compared:
            tuned = StepCurve(**TUNED["Adam"].recorded()["0"]["curve"])
            loss.line(tuned.steps, tuned.validation_loss, CONTOUR, ls="--")
        draw_step_curves(loss, [self.curve], look.color, marker=look.marker)
        draw_key(loss, look.color, look.marker)

        page.frame((0, 1), (ROWS, 0), f"What it writes after “{PROMPT}”", bare=True)
        row = 0.6
        for stage, sample in self.samples.items():
            page.text(-0.02, row, f"step {stage}", MUTED, ha="right", size=12)
            for line in textwrap.wrap(PROMPT + sample, LINE + 10):  # with room for whole words
                page.text(0, row, line, INK, size=14, room=page.box.width)
                row += 0.75
            row += 0.5

        self.note(look.tag, f"η = {exact(s.lr)}", self.curve.status(), color=look.color)
        about = "A recorded run." if self.is_recorded else live_notice()
        self.note(
            about + " Dashed: tuned Adam’s validation loss, recorded." * compared, color=MUTED
        )

    def summary(self) -> list[str]:
        s = self.settings
        run = f"{s.optimizer}, η = {exact(s.lr)}, {s.steps} steps"
        return [f"{run}, recorded: {self.curve.status()}" if self.is_recorded else f"{run}, live."]
