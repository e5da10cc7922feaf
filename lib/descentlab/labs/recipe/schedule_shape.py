"""Drag the shape of a schedule, and see the transformer train with it."""

from ...common.formatting import exact
from ...common.palette import INK, LOOKS, MUTED
from ...live import Changes, Choice, Control, Hidden, Panel, Settings, Slider, evenly
from ..parts.curve_plot import draw_key
from ..parts.language_model import STEPS
from ..parts.step_plot import draw_step_curves
from .recorded_or_live import RecordedOrLive, outcome, recorded_curves
from .runs import SCHEDULES, SHAPES, ScheduledAdam

ADAM = LOOKS["Adam"]
HIGHEST = 0.04
RATES = evenly(0.001, HIGHEST, 0.001)
LENGTHS = range(0, STEPS + 1, 10)


class ScheduleShape(RecordedOrLive):
    """Adam's η over the steps, beside the loss, and a recorded run to compare with."""

    title = "The shape of the schedule"
    layout = (2, 3)
    height = 320
    note_lines = 2
    presets = {
        name: plan._asdict() | {"against": "Warm-up" if plan.decay else "Constant"}
        for name, plan in SCHEDULES.items()
    }
    view_settings = ("against", "holding_decay")

    def controls(self) -> dict[str, Control]:
        return {
            "lr": Slider("η  at the peak", ScheduledAdam().lr, RATES),
            "warm_up": Slider("steps of warm-up", 0, LENGTHS),
            "decay": Slider("steps of decay", 0, LENGTHS),
            "shape": Choice("shape of the decay", "linear", list(SHAPES)),
            "against": Choice("compare with", "Constant", list(SCHEDULES)),
            "holding_decay": Hidden(False),  # which corner of the schedule was dragged last
        }

    def unused(self, s: Settings) -> list[str]:
        return [] if s.decay else ["shape"]

    def plan(self, s: Settings) -> ScheduledAdam:
        return ScheduledAdam(s.lr, s.warm_up, s.decay, s.shape if s.decay else "linear")

    def dragged(self, step: float, lr: float) -> Changes:
        """Move the nearer corner of the schedule to `step`, at the height `lr`."""
        s = self.settings
        step = min(LENGTHS, key=lambda length: abs(length - step))
        holding_decay = step > (s.warm_up + STEPS - s.decay) / 2
        corner = {"decay": STEPS - step} if holding_decay else {"warm_up": step}
        lr = min(RATES, key=lambda rate: abs(rate - lr))
        return {"lr": lr, "holding_decay": holding_decay, **corner}

    def draw(self, s: Settings, shape: Panel, loss: Panel) -> None:
        plan, other = self.plan(s), SCHEDULES[s.against]
        shape.frame((-15, STEPS + 15), (0, 1.05 * HIGHEST), "η", "step")
        loss.frame((0, STEPS), (1.85, 2.7), "Loss", "step")
        if other != plan:
            shape.line(*rates_of(other), MUTED, ls="--")
            draw_step_curves(loss, recorded_curves(other), MUTED, ls="--", name=s.against)
        shape.line(*rates_of(plan), ADAM.color, lw=2.5, name="η")
        corners = [(s.warm_up, s.lr), (STEPS - s.decay, s.lr)]
        shape.points(corners, "white", 13, mec=INK, mew=2, clip_on=False)
        at = corners[s.holding_decay]
        shape.drag("a corner of the schedule", at, self.dragged, prompt="drag either ring")
        draw_step_curves(loss, self.curves, ADAM.color, marker=ADAM.marker)
        draw_key(loss, ADAM.color, ADAM.marker)

        self.note(f"{ADAM.tag}, η up to {exact(s.lr)}", outcome(self.curves), color=ADAM.color)
        if other != plan:
            self.note(f"Grey: {s.against}", outcome(recorded_curves(other)), color=MUTED)


def rates_of(plan: ScheduledAdam) -> tuple[list[int], list[float]]:
    """Each step of `plan`, and its η."""
    steps, schedule = list(range(1, STEPS + 1)), plan.schedule()
    return steps, [plan.lr * schedule(t) for t in steps]
