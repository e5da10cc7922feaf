"""One prediction of the trained transformer: where it looks, and what it expects next."""

import numpy as np

from ...common.palette import CLASS_COLORS, CONTOUR, INK, MUTED
from ...core.activations import softmax
from ...core.arrays import Array, unflatten
from ...core.attention import Attention
from ...core.layers import Residual
from ...live import Choice, Control, Lab, Panel, Settings, Slider
from ..parts.language_model import book, transformer
from .runs import TEMPERATURES, TUNED

SENTENCE = "the white whale, said queequeg."
HEADS = [f"block {block}, head {head}" for block in (1, 2) for head in (1, 2)]
BLUE = CLASS_COLORS[0]


def space_marked(character: str) -> str:
    """`character`, or a mark if it is a space."""
    return character.replace(" ", "_")


def read(theta: Array, text: str) -> tuple[Array, Array]:
    """The logits at each position of `text`, and attention's weights by head, query and key."""
    network = transformer()
    logits, visited = network.body.forward(
        unflatten(theta, network.shapes), book().encode(text)[None]
    )
    inner = [step for layer, _, saved in visited if isinstance(layer, Residual) for step in saved]
    weights = [saved[-1][0] for layer, _, saved in inner if isinstance(layer, Attention)]
    return logits[0], np.concatenate(weights)


class NextCharacter(Lab):
    """The network that tuned Adam trained reads a sentence, as far as a slider says."""

    title = "One prediction of the trained network (recorded weights)"
    layout = ((1, 1),)
    height = 330
    note_lines = 2
    presets = {"After “th”": {"read": 2}, "After “the ”": {"read": 4}, "After “q”": {"read": 23}}

    def controls(self) -> dict[str, Control]:
        theta = TUNED["Adam"].recorded()["0"]["weights"].astype(float)
        self.logits, self.attention = read(theta, SENTENCE)
        return {
            "read": Slider("characters read", 13, range(1, len(SENTENCE))),
            "temperature": Slider("T  temperature", 1.0, TEMPERATURES),
            "head": Choice("attention of", HEADS[0], HEADS),
        }

    def draw(self, s: Settings, looks: Panel, expects: Panel) -> None:
        last, alphabet = s.read - 1, book().classes
        weights = self.attention[HEADS.index(s.head), last, : s.read]
        letters = dict(enumerate(map(space_marked, SENTENCE[: s.read])))
        title = "Attention from the last character to each character so far"
        looks.frame((-0.6, len(SENTENCE) - 1.4), (0, 1), title, "character read", xticks=letters)
        looks.bars(np.arange(s.read), weights, color=MUTED, name="attention")

        p = softmax(self.logits[last], temperature=s.temperature)
        letters = dict(enumerate(map(space_marked, alphabet)))
        title = "Probability of each next character"
        expects.frame((-0.6, len(p) - 0.4), (0, 1), title, "next character", xticks=letters)
        right = alphabet.index(SENTENCE[s.read])
        expects.bars(np.arange(len(p)), p, color=CONTOUR, name="probability")
        expects.bars(right, p[right], color=BLUE)
        expects.dots(right, 0, BLUE, marker="^", clip_on=False)

        likeliest = space_marked(alphabet[p.argmax()])
        self.note(f"After “{SENTENCE[: s.read]}”", f"The likeliest is “{likeliest}”.", color=INK)
        chance = f"p = {p[right]:.2f}" if p[right] >= 0.01 else "p under 0.01"
        self.note(
            f"▲ The sentence has “{letters[right]}”",
            f"It gets {chance}, so its loss is −log p = {abs(np.log(p[right])):.2f}.",
            color=BLUE,
        )
