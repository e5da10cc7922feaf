"""Three ways to turn a network's outputs into a class."""

import numpy as np

from ..activations import UNDECIDED, decide, normalize, one_hot, softmax
from ..live import Control, Lab, Panel, Settings, Slider, decades, evenly
from ..palette import MUTED
from .parts.bars import WRONG, draw_bars
from .parts.terrain import number, pair

SPAN = (-0.5, 1.3)


class Softmax(Lab):
    title = "From outputs to a class"
    layout = (1, 1, 1, 1)
    height = 290
    note_lines = 2
    presets = {
        "All positive": {"a": 3, "b": 1, "c": 5},
        "One negative": {"a": -1, "b": 1, "c": 3},
        "Undecided": {"a": 1, "b": 1.2, "c": 1.4},
        "Cold": {"temperature": 0.1},
        "Hot": {"temperature": 10},
    }

    def controls(self) -> dict[str, Control]:
        outputs = zip("abc", (3, 1, 5), strict=True)
        return {
            **{k: Slider(f"output {k.upper()}", v, evenly(-6, 6, 0.1)) for k, v in outputs},
            "threshold": Slider("threshold", 0.5, evenly(0, 1, 0.01)),
            "temperature": Slider("T  temperature", 1, decades(0.05, 20)),
        }

    def draw(self, s: Settings, raw: Panel, shares: Panel, soft: Panel, hard: Panel) -> None:
        outputs = np.array([s.a, s.b, s.c], float)
        draw_bars(raw, "Outputs", outputs, (-7, 7))

        summable = abs(outputs.sum()) > 1e-9
        divided = normalize(outputs) if summable else np.full(3, np.nan)
        draw_bars(shares, "Normalised", divided, SPAN, 3)
        if not summable:
            self.note("Normalised", "The outputs sum to 0, so they have no shares.", color=WRONG)
        elif (outputs < 0).any():
            fault = "a negative share is no probability" if divided.min() < 0 else "the order flips"
            self.note("Normalised", f"{pair(divided)}: {fault}.", color=WRONG)
        else:
            self.note("Normalised", f"{pair(divided)}: fine, while no output is negative.")

        p = softmax(outputs, temperature=s.temperature)
        soft.line((-0.6, 2.6), (s.threshold, s.threshold), MUTED, lw=1.2, ls="--")
        draw_bars(soft, "Softmax", p, SPAN, 3)
        soft.text(2.6, -0.35, "╌ threshold ", MUTED, ha="right", size=12)
        draw_bars(hard, "Argmax", one_hot(outputs.argmax(), 3), SPAN)
        choice = decide(p, s.threshold)
        verdict = f"class {'ABC'[choice]}"
        if choice == UNDECIDED:
            verdict = f"undecided, as no probability reaches {number(s.threshold)}"
        self.note("Softmax", f"{pair(p.round(4), 4)}: {verdict}.")

    def table(self) -> dict[str, np.ndarray]:
        s = self.settings
        outputs = np.array([s.a, s.b, s.c])
        return {"output": outputs, "softmax": softmax(outputs, temperature=s.temperature)}
