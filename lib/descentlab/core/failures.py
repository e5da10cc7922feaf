"""Tell when training has gone wrong, and whether the data or the step size is the likely cause."""

import numpy as np

from .arrays import Array
from .datasets import Dataset
from .history import History

LARGEST_LOSS = 1e4  # guessing among ten classes has a loss of 2.3
LARGE_FEATURE = 100
SPIKE = 10  # a loss this many times the first one shows that a step overshot


def blow_up(history: History, data: Dataset) -> str:
    """Why the run must stop, if its latest batch's loss is huge or NaN. Otherwise ""."""
    first, last, steps = history.batch_loss[0], history.batch_loss[-1], len(history.batch_loss) - 1
    if last / history.loss.unit < LARGEST_LOSS:
        return ""
    if steps == 0:
        cause = _scaling_advice(data) or "Look at the network's first weights and forward pass."
        return f"Stopped before the first step: the loss starts at {first:.2g}. {cause}"
    advice = _scaling_advice(data) or "Steps this large overshoot. Try η ten times smaller."
    if np.isnan(last) and history.batch_loss[-2] < SPIKE * first:
        advice = _scaling_advice(data) or "A step was huge, or it holds a 0/0 or a negative's root."
    return f"Diverged at step {steps}: the loss went from {first:.2g} to {last:.2g}. {advice}"


def collapse(history: History, data: Dataset, outputs: Array) -> str:
    """Why the run is no better than a guess, if large steps did that. A slow run gives "".

    `outputs` are those for the validation part, which has just been scored.
    """
    y = data.validation.y
    if history.classifies:
        guessing = history.validation_accuracy[-1] <= np.bincount(y).max() / len(y) + 0.02
    else:
        guessing = history.validation_loss[-1] >= 0.98 * y.var()
    if not guessing:
        return ""
    first, peak = history.batch_loss[0], max(history.batch_loss)
    if peak > SPIKE * max(first, history.loss.unit):
        sign = f"on the way its loss rose from {first:.2g} to {peak:.2g}"
    elif (
        peak > first
        and len(y) > 1
        and np.mean((outputs == np.median(outputs, axis=0)).all(1)) > 0.9
    ):
        sign = "nearly every example gets the same outputs, as its units have died"
    else:
        return ""
    return f"Collapsed to guessing: {sign}. {_scaling_advice(data) or 'Try η ten times smaller.'}"


def _scaling_advice(data: Dataset) -> str:
    largest = max(data.train.x.max(), -data.train.x.min())
    advice = f"The features reach {largest:.3g}: scale each to mean 0 and standard deviation 1."
    return advice if largest > LARGE_FEATURE else ""
