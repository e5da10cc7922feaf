"""The loss on each character, from the commonest to the rarest."""

import numpy as np

from ...common.palette import LOOKS, MUTED
from ...core.arrays import Array
from ...live import Control, Lab, Panel, Settings, Slider
from ..parts.language_model import STEPS, book
from .next_character import space_marked
from .runs import TUNED

GROUPS = ("commonest", "middle", "rarest")  # a third of the alphabet each
STAGES = TUNED["Adam"].stages()


def by_rarity(optimizer: str, step: int) -> tuple[Array, Array, Array]:
    """The characters' codes, commonest first; their counts; and their losses, by seed.

    The losses are those of the tuned `optimizer` at the last recorded stage up to `step`.
    """
    runs = list(TUNED[optimizer].recorded().values())
    stage = np.searchsorted(STAGES, step, "right") - 1
    order = np.argsort(-runs[0]["counts"], kind="stable")
    return order, runs[0]["counts"][order], np.array([run["losses"][stage][order] for run in runs])


def gaps_by_group(step: int) -> tuple[Array, Array]:
    """Each group's share of the text, and heavy ball's loss there less Adam's, by seed."""
    _, counts, adam = by_rarity("Adam", step)
    gaps = by_rarity("HeavyBall", step)[2] - adam
    counts = counts.reshape(len(GROUPS), -1)
    totals = (gaps.reshape(-1, *counts.shape) * counts).sum(axis=-1)
    return counts.sum(axis=1) / counts.sum(), totals / counts.sum(axis=1)


class RareCharacters(Lab):
    """The tuned runs of heavy ball and Adam, three seeds of each."""

    title = "The loss by how rare the character is (recorded)"
    layout = (5, 2)
    height = 310
    note_lines = 4
    presets = {"Untrained": {"after": 0}, "Early": {"after": 50}, "Trained": {"after": STEPS}}

    def controls(self) -> dict[str, Control]:
        return {"after": Slider("step", STEPS, STAGES)}

    def draw(self, s: Settings, each: Panel, groups: Panel) -> None:
        step = max(stage for stage in STAGES if stage <= s.after)
        order = by_rarity("Adam", step)[0]
        letters = {place: space_marked(book().classes[code]) for place, code in enumerate(order)}
        title = f"Loss where this character comes next, after step {step}"
        each.frame((-0.6, len(order) - 0.4), (0, 8), title, "common to rare", xticks=letters)
        for row, optimizer in enumerate(TUNED):
            look, losses = LOOKS[optimizer], by_rarity(optimizer, step)[2].mean(axis=0)
            beside = np.arange(len(order)) + 0.3 * row - 0.15  # so that neither hides the other
            each.dots(beside, losses, look.color, 9, marker=look.marker, name=optimizer)
            each.label(0.02, 0.94 - 0.08 * row, look.tag, look.color, space="panel")

        shares, gaps = gaps_by_group(step)
        span = (min(gaps.min(), 0) - 0.02, max(gaps.max(), 0.2) + 0.02)
        names = dict(enumerate(GROUPS))
        groups.frame((-0.6, 2.6), span, "Heavy ball’s extra loss", "third", xticks=names)
        groups.bars(list(names), gaps.mean(axis=0), color=MUTED, alpha=0.35, name="gap")
        groups.dots(np.tile(list(names), len(gaps)), gaps.ravel(), MUTED, 7)
        for name, share, gap in zip(GROUPS, shares, gaps.mean(axis=0), strict=True):
            words = f"{share:.1%} of the text × a gap of {gap:.3f} = {share * gap:.3f}"
            self.note(f"The {name} third", words.replace("-", "−"))
        self.note("Means of three seeds. On the right, a dot for each seed.", color=MUTED)
