"""The size of each layer's sums and gradients before training, measured and predicted."""

from functools import lru_cache

import numpy as np

from ...common.formatting import exact, number
from ...common.palette import INK, MUTED
from ...core.arrays import Array
from ...core.layers import ACTIVATIONS
from ...core.networks import MLP
from ...live import Choice, Control, Lab, Panel, Settings, Slider, Table, evenly
from .deep_network import (
    BATCH_SIZE,
    DEPTH,
    DESIGNS,
    Sizes,
    deep_network,
    design_choice,
    digits,
    measure,
)

WIDTH = 100
RANGE = (1e-12, 1e12)
TICKS = {1e-12: "10⁻¹²", 1e-8: "10⁻⁸", 1e-4: "10⁻⁴", 1: "1", 1e4: "10⁴", 1e8: "10⁸", 1e12: "10¹²"}

# A standard normal variable, as values and their probabilities. None is 0, where ReLU has a kink.
NORMAL = np.linspace(-6, 6, 600)
CHANCES = np.exp(-(NORMAL**2) / 2) / np.exp(-(NORMAL**2) / 2).sum()


@lru_cache(1)
def _he_network(depth: int, design: str, activation: str, seed: int) -> tuple[MLP, Array]:
    network = deep_network("he", design, depth, WIDTH, activation)
    return network, network.initial_weights(seed)


def predicted_sizes(s: Settings, measured: Sizes) -> tuple[Array, Array]:
    """Each layer's mean squares of s and δ, if every weight has the variance `s.scale`/inputs.

    It takes from what was `measured` only the first layer's s and the last layer's δ.
    """
    (f, slope), (norm, residual, _) = ACTIVATIONS[s.activation], DESIGNS[s.design]
    sums, factors_back = [measured.sums[0]], []
    for _ in range(s.depth - 1):
        q = sums[-1]
        a = f(NORMAL if norm else np.sqrt(q) * NORMAL)
        sums.append(residual * q + s.scale * CHANCES @ a**2)
        factors_back.append(residual + s.scale * CHANCES @ slope(a) ** 2 / (q if norm else 1))
    return np.array(sums), np.cumprod([measured.deltas[-1], *factors_back[::-1]])[::-1]


class LayerSizes(Lab):
    """One batch of digits goes forward and backward through an untrained deep network."""

    title = "The size of each layer’s numbers"
    layout = (1, 1, 1)
    height = 310
    note_lines = 2
    hidden = ("seed",)
    presets = {
        "Glorot": {"scale": 1},
        "He": {"scale": 2},
        "Exploding": {"scale": 4},
        "tanh": {"scale": 1, "activation": "tanh"},
        "logsig": {"scale": 1, "activation": "logsig"},
    }

    def controls(self) -> dict[str, Control]:
        return {
            "scale": Slider("c  variance of a weight × inputs", 1, evenly(0.2, 6, 0.1)),
            "depth": Slider("hidden layers", DEPTH, range(2, 31)),
            "activation": Choice(
                "activation", "relu", {"relu": "ReLU", "tanh": "tanh", "logsig": "logsig"}
            ),
            "design": design_choice(),
            "seed": Slider("seed", 0, range(10)),
        }

    def sizes(self, s: Settings) -> Sizes:
        """What is measured at the settings `s`."""
        network, he = _he_network(s.depth, s.design, s.activation, s.seed)
        theta = he.copy()
        for w, _ in network.layers(theta):
            w *= (s.scale / 2) ** 0.5
        x, y = digits().train
        return measure(network, theta, x[:BATCH_SIZE], y[:BATCH_SIZE])

    def table(self) -> Table:
        return {"layer": range(1, self.settings.depth + 1), **self.scene.table()}

    def summary(self) -> list[str]:
        s = self.settings
        return [f"{s.depth} layers, {s.activation}, {s.design}, c = {exact(s.scale)}."]

    def draw(self, s: Settings, *panels: Panel) -> None:
        measured, layers = self.sizes(s), np.arange(1, s.depth + 1)
        titles = "Forward: the sums s", "Backward: δ = ∂L/∂s", "The gradient of W"
        for panel, title in zip(panels, titles, strict=True):
            ylabel = "mean square" * (panel is panels[0])
            ticks = {n: str(n) for n in layers if n == 1 or n % 5 == 0 or s.depth < 8}
            panel.frame(
                (0.3, s.depth + 0.7),
                RANGE,
                title,
                "layer",
                ylabel,
                log="y",
                xticks=ticks,
                yticks=TICKS,
            )

        for panel, line, name in zip(panels[:2], predicted_sizes(s, measured), "sδ", strict=True):
            panel.line(layers, line, INK, lw=1.5, name=f"{name} predicted")
        look = DESIGNS[s.design].look
        for panel, values, name in zip(panels, measured[:3], ("s", "δ", "gradient"), strict=True):
            panel.dots(layers, values, look.color, 7, marker=look.marker, name=f"{name} measured")
        if measured.gradients.max() < RANGE[0] or measured.gradients.min() > RANGE[1]:
            panels[2].label(0.5, 0.5, "Off the scale", MUTED, ha="center", space="panel")

        forward, backward = (
            measured.sums[-1] / measured.sums[0],
            measured.deltas[0] / measured.deltas[-1],
        )
        self.note(
            f"From layer 1 to layer {s.depth}, the mean square of s is multiplied by "
            f"{number(forward)}. Going back, δ’s is multiplied by {number(backward)}."
        )
        self.note(f"Markers: measured. Black: predicted for c = {exact(s.scale)}.", color=MUTED)
