"""One neuron with a rare feature, under SGD and under Adagrad."""

from functools import lru_cache
from typing import Any

import numpy as np

from ...common.formatting import number
from ...common.palette import LOOKS, MUTED
from ...core.base_optimizer import Optimizer
from ...core.optimizers import Adagrad, GradientDescent
from ...live import Control, Lab, Panel, Settings, Slider, decades
from ...surfaces.tracing import Trace
from .neuron import TRUE_WEIGHTS, rare_feature_examples, train_neuron
from .rates import effective_rates

NAMES = ("w₁", "w₂", "w₃", "w₄")
RARE = 1


@lru_cache(4)  # each η slider concerns only one of the two runs
def trained(rule: Optimizer, percent: float) -> Trace:
    """The neuron's run under `rule`, when so many `percent` of the examples have x₂."""
    return train_neuron(rule, *rare_feature_examples(percent / 100))


class RareFeature(Lab):
    """Make one feature rare, and watch its weight and its rate."""

    title = "A feature that is seldom there"
    layout = (1, 1, 1)
    height = 320
    margin = 30
    note_lines = 3
    presets = {
        "Always there": {"share": 100},
        "Rare": {"share": 5},
        "Very rare": {"share": 1},
        "Just raise η": {"share": 5, "sgd_lr": 5},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "share": Slider("examples that have x₂", 100, decades(1, 100), "%"),
            "sgd_lr": Slider("η  of SGD", 1, decades(0.01, 20)),
            "lr": Slider("η  of Adagrad", 0.3, decades(0.01, 5)),
        }

    def draw(self, s: Settings, left: Panel, right: Panel, rates: Panel) -> None:
        x, y = rare_feature_examples(s.share / 100)
        steps = np.arange(len(y) + 1)
        rates.frame((0, len(y)), (0.3, 30), "Effective rate", "step", log="y")
        rate_labels: list[tuple[float, float, str, str]] = []
        for panel, title, rule in (
            (left, "SGD", GradientDescent(s.sgd_lr)),
            (right, "Adagrad", Adagrad(s.lr)),
        ):
            run, look = trained(rule, s.share), LOOKS[rule.name]
            rate = effective_rates(run)
            panel.frame((0, len(y)), (-2.4, 3), f"Weights under {title}", "step", grid=False)
            for i, goal in enumerate(TRUE_WEIGHTS):
                panel.line((0, len(y)), (goal, goal), MUTED, lw=0.7, ls=":")
                style: dict[str, Any] = {"lw": 3} if i == RARE else {"lw": 1.1, "alpha": 0.7}
                panel.line(
                    steps[2::2],
                    run.thetas[2::2, i],
                    look.color,
                    name=f"{title} {NAMES[i]}",
                    **style,
                )
                if title == "Adagrad" or i == 0:
                    rates.line(
                        steps[2::2],
                        rate[1::2, i],
                        look.color,
                        name=f"{title} rate of {NAMES[i]}",
                        **style,
                    )
            panel.end_labels(
                [(len(y), w, n, look.color) for w, n in zip(run.thetas[-1], NAMES, strict=True)]
            )
            names = NAMES if title == "Adagrad" else ["SGD"]
            rate_labels += [(len(y), rate[-1, i], name, look.color) for i, name in enumerate(names)]
            astray = np.delete(abs(run.thetas[-100:] - TRUE_WEIGHTS), RARE, axis=1).mean()
            self.note(
                look._replace(label=title).tag,
                f"w₂ = {number(run.thetas[-1, RARE])}",
                f"The others stray by {astray:.2f}.",
                f"Final rates: {number(rate[-1, RARE], 2)} for w₂, "
                f"{number(rate[-1, 0], 2)} for w₁.",
                color=look.color,
            )
        rates.end_labels(rate_labels)
        seen = np.count_nonzero(x[:, RARE])
        self.note(
            f"x₂ is non-zero in {seen} of {len(y)} examples. Dotted: the true weights.", color=MUTED
        )
