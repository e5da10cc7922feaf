"""Try each learning rate, choose one on validation data, and only then look at the test data."""

from collections.abc import Callable

import numpy as np

from ..core.arrays import Array
from ..core.datasets import Dataset
from ..core.history import History
from ..core.training import Training
from ..data.networks import default_network
from .plan import Plan
from .results import CURVES, Search, Settings, Trial

Progress = Callable[[int], object]  # is told how many more epochs are done


def run_search(plan: Plan, data: Dataset, progress: Progress = lambda epochs: None) -> Search:
    histories = {
        rate: [_train(plan, data, rate, seed, progress) for seed in plan.seeds]
        for rate in plan.rates
    }
    trials = {rate: _trial(runs, plan.epochs) for rate, runs in histories.items()}
    finished = [rate for rate, trial in trials.items() if not any(trial.diverged)]
    if not finished:
        raise ValueError(f"{plan.optimizer.name} diverged at every rate. Try smaller ones.")
    best = max(finished, key=lambda rate: trials[rate].final_accuracy.mean())
    test_accuracy = np.array([run.score(data.test)[1] for run in histories[best]])
    return Search(settings_of(plan, data), trials, best, test_accuracy)


def settings_of(plan: Plan, data: Dataset) -> Settings:
    return Settings(
        data=data.name,
        source=data.source,
        examples=[len(part.y) for part in (data.train, data.validation, data.test)],
        network=list(default_network(data).sizes),
        optimizer=plan.optimizer.name,
        optimizer_settings={k: v for k, v in plan.optimizer.settings.items() if k != "lr"},
        rates=list(plan.rates),
        seeds=list(plan.seeds),
        epochs=plan.epochs,
        batch_size=plan.batch_size,
    )


def _train(plan: Plan, data: Dataset, rate: float, seed: int, progress: Progress) -> History:
    optimizer = plan.optimizer.but(lr=rate)
    training = Training(default_network(data), optimizer, data, plan.batch_size, seed)
    for _ in range(plan.epochs):
        if not training.history.stopped:
            for _ in training.steps(epochs=1):
                pass
        progress(1)
    return training.history


def _trial(runs: list[History], epochs: int) -> Trial:
    def curve(run: History, name: str) -> Array:
        values = getattr(run, name)
        whole = values[:-1] if run.stopped else values  # a diverged run's last epoch was cut short
        return np.array(whole + [np.nan] * (epochs - len(whole)))

    curves = {name: np.array([curve(run, name) for run in runs]) for name in CURVES}
    return Trial(**curves, diverged=tuple(run.diverged for run in runs))
