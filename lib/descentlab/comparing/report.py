"""A comparison in words: each optimizer's result, which gaps count, and what to beware of."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..common.formatting import SYMBOLS, counted, exact, listed, number
from .grid import setting_text
from .trials import SIGNS, Entry, Setup


class Gap(NamedTuple):
    """The difference between two optimizers' mean test results."""

    ahead: str
    behind: str
    size: float
    spread: float  # the larger of the two optimizers' spreads; NaN with one seed

    @property
    def clear(self) -> bool:
        """Whether the gap is larger than the spread."""
        return self.size > self.spread


def ranked(setup: Setup, entries: Sequence[Entry]) -> list[Entry]:
    """Those `entries` that have a test result, with the best mean first."""
    tested = [entry for entry in entries if entry.best and np.isfinite(entry.test).all()]
    return sorted(tested, key=lambda entry: SIGNS[setup.measure] * entry.test.mean())


def gaps(setup: Setup, entries: Sequence[Entry]) -> list[Gap]:
    """The gap within each pair of `entries`."""
    return [
        Gap(a.label, b.label, float(abs(a.test.mean() - b.test.mean())), max(a.spread, b.spread))
        for a, b in combinations(ranked(setup, entries), 2)
    ]


def heading(setup: Setup) -> str:
    """What was run. It is the same on every machine."""
    length = f"{counted(setup.steps, 'step')} in batches of {setup.batch_size:,}"
    return f"{setup.network} on {setup.data}: {length}, {counted(len(setup.seeds), 'seed')}."


def row(setup: Setup, entry: Entry) -> tuple[str, ...]:
    """The cells that follow `entry`'s label: its best settings, its results and its time."""
    best, measure = entry.best, setup.measure
    if best is None:
        return ("no result",)
    low, high = (figure(value, measure) for value in (entry.test.min(), entry.test.max()))
    seeds = f" ({low} to {high})" * (len(entry.test) > 1)
    return (
        ", ".join(setting_text(*item) for item in best.settings.items()),
        f"validation {figure(best.validation.mean(), measure)}",
        f"test {measure} {figure(entry.test.mean(), measure)}{seeds}",
        f"{number(np.mean([run.seconds[-1] for run in best.runs]), 2)} s a run",
    )


def verdicts(setup: Setup, entries: Sequence[Entry]) -> Iterator[str]:
    """Which gaps are larger than the spread."""
    if len(setup.seeds) == 1:
        yield "One seed shows no spread, so any gap may be chance. Try seeds=3."
        return
    found = gaps(setup, entries)
    for entry in ranked(setup, entries):
        if beaten := [gap.behind for gap in found if gap.ahead == entry.label and gap.clear]:
            yield f"{entry.label} is ahead of {listed(beaten)} by more than the spread over seeds."
    if not all(gap.clear for gap in found):
        other = "other " * any(gap.clear for gap in found)
        yield f"No {other}gap is larger than the spread over seeds."


def budget(entries: Sequence[Entry]) -> str:
    """How much tuning each of `entries` had."""
    counts = {len(entry.trials) for entry in entries}
    if counts == {1}:
        return "Nothing was tuned: each optimizer had one trial."
    if len(counts) == 1:
        return f"Each had {counts.pop()} trials, judged on the validation part."
    each = listed([f"{len(entry.trials)} for {entry.label}" for entry in entries])
    return f"The numbers of trials were not equal, which favours those with more: {each}."


def warnings(entries: Sequence[Entry]) -> Iterator[str]:
    """Ranges that may have been too narrow, and runs that failed."""
    for entry in entries:
        for name, side in entry.edges.items():
            symbol = SYMBOLS.get(name, name)
            yield f"The best {symbol} of {entry.label} is the {side} tried: look beyond it."
        runs = [(trial, run) for trial in entry.trials for run in trial.runs]
        if raised := [(trial, run) for trial, run in runs if run.error]:
            trial, run = raised[0]
            yield (
                f"{entry.label} raised an exception in {len(raised)} of "
                f"{counted(len(runs), 'run')}. At η = {exact(trial.lr)}: {run.error}"
            )
        first = entry.trials[0]
        if not entry.best and not any(run.error for run in first.runs):
            yield (
                f"{entry.label} had a failed run in every trial. At the lowest η, "
                f"{exact(first.lr)}: {first.failure}"
            )
        if not np.isfinite(entry.test).all():
            yield f"The test result of {entry.label} is not finite, so it is left out of the gaps."


def figure(value: float, measure: str) -> str:
    """A result as it is written: 96.25% or 1.943."""
    return f"{value:.2%}" if measure == "accuracy" else number(value, 4)
