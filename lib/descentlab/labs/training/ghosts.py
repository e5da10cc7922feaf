"""A trainer's earlier runs, and labels that tell them apart."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ...common.formatting import SYMBOLS, exact
from ...common.palette import look
from ...live import Changes
from ..parts.curves import Curve

MOST_GHOSTS = 4


class Turn(NamedTuple):
    """A change of one setting in mid-run."""

    epoch: float
    key: str
    words: str


@dataclass(eq=False)
class Record:
    """One run's curve, and what made it."""

    curve: Curve
    first_settings: Changes
    settings: Changes
    begun_in_drag: bool = False
    finished: bool = False
    turns: list[Turn] = field(default_factory=list)

    def add_turn(self, turn: Turn, merge_within: float) -> None:
        """Note `turn`, in place of any of the same setting in the last `merge_within` epochs."""
        since = turn.epoch - merge_within
        self.turns = [
            *(old for old in self.turns if old.key != turn.key or old.epoch < since),
            turn,
        ]

    def repeats(self, other: "Record") -> bool:
        """Whether this is the same run as `other`, but perhaps for its length."""
        return self.settings == other.settings and not (self.turns or other.turns)


class Ghosts:
    """The last few runs. An unfinished one never pushes out a finished one."""

    def __init__(self) -> None:
        self.records: list[Record] = []

    def add(self, record: Record) -> None:
        """Keep `record`, unless it is only a stub."""
        if not record.curve.history.epochs or (record.begun_in_drag and not record.finished):
            return
        # A copy, as the user may hold the history: a ghost needs only the curves, not the weights.
        record.curve.history = replace(record.curve.history, weights=np.empty(0))
        if not record.finished and any(
            old.finished and old.repeats(record) for old in self.records
        ):
            return
        kept = [old for old in self.records if old.finished and not old.repeats(record)]
        if record.finished or len(kept) < MOST_GHOSTS:
            self.records = [*kept, record][-MOST_GHOSTS:]

    def clear(self) -> None:
        """Drop them all."""
        self.records = []

    def keep_only(self, data: str) -> None:
        """Drop the runs on any set but `data`."""
        self.records = [record for record in self.records if record.settings["data"] == data]

    def labelled_beside(self, newest: Record) -> list[Record]:
        """The ghosts to show and then `newest`, labelled with the settings that differ."""
        records = [*(old for old in self.records if not old.repeats(newest)), newest]
        several_rules = len({record.first_settings["optimizer"] for record in records}) > 1
        for record in records:
            first = record.first_settings
            rivals = [r.first_settings for r in records]
            rivals = [rival for rival in rivals if rival["optimizer"] == first["optimizer"]]
            keys = [key for key in first if any(rival[key] != first[key] for rival in rivals)]
            words = [setting_text(k, first) for k in keys or [k for k in first if k.endswith("lr")]]
            taken = [turn for turn in record.turns if turn.epoch < record.curve.epoch]
            words += [f"→ {turn.words}" for turn in taken[-1:]]
            name = look(first["optimizer"]).label
            record.curve.label = " ".join([name] * (several_rules or len(words) < 2) + words)
        return records


def setting_text(key: str, settings: Changes) -> str:
    """The setting `key` of `settings` in short: "η 0.01" or "batch 32"."""
    value = settings[key]
    symbol = SYMBOLS.get(key.rpartition("_")[2], key.removesuffix("_size"))
    return f"{SYMBOLS.get(key, symbol)} {exact(value) if isinstance(value, float) else value}"
