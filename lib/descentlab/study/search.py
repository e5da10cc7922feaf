"""Try each learning rate, choose one on validation data, and only then look at the test data."""

from collections.abc import Callable

import numpy as np

from ..common.threads import one_thread
from ..core.datasets import Dataset
from ..core.history import History
from ..core.training import Training
from ..data.networks import default_network
from .plan import Plan
from .results import Search, Settings, Trial

Progress = Callable[[int], object]


@one_thread()
def run_search(plan: Plan, data: Dataset, progress: Progress = lambda epochs: None) -> Search:
    """Run `plan` on `data`, which must have classes. `progress` is called with 1 after each epoch.

    The best rate has the highest mean validation accuracy of those at which no run failed.

    >>> import descentlab as dl
    >>> plan = Plan("moons", False, dl.Clipped(dl.Adam()), rates=(0.0001, 0.03), epochs=5)
    >>> run_search(plan, dl.load("moons")).best_rate
    0.03
    """
    if not data.classes:
        raise ValueError(
            f"A search compares accuracies, but {data.name} has a number to predict, not classes. "
            "Run dl.train at each rate, and compare the validation losses."
        )
    settings = settings_of(plan, data)
    runs = {
        rate: [_train(plan, data, rate, seed, progress) for seed in plan.seeds]
        for rate in settings["rates"]
    }
    trials = {rate: Trial.of(histories, plan.epochs) for rate, histories in runs.items()}
    usable = [rate for rate, trial in trials.items() if not any(trial.diverged)]
    if not usable:
        reason = next(filter(None, trials[min(trials)].diverged))
        raise ValueError(
            f"{plan.optimizer.name} failed at every rate. At {min(trials):g}: {reason}"
        )
    best = max(usable, key=lambda rate: trials[rate].final_accuracy.mean())
    return Search(settings, trials, best, np.array([run.score(data.test)[1] for run in runs[best]]))


def settings_of(plan: Plan, data: Dataset) -> Settings:
    """What decides the result of `plan` on `data`. A saved search is reused only if it agrees."""
    return Settings(
        data=data.name,
        source=data.source,
        examples=[len(part.y) for part in (data.train, data.validation, data.test)],
        network=list(default_network(data).sizes),
        optimizer=plan.optimizer.name,
        optimizer_settings={k: v for k, v in plan.optimizer.settings.items() if k != "lr"},
        rates=sorted(set(map(float, plan.rates))),
        seeds=list(map(int, plan.seeds)),
        epochs=int(plan.epochs),
        batch_size=int(plan.batch_size),
        short_batch="weighted",
    )


def _train(plan: Plan, data: Dataset, rate: float, seed: int, progress: Progress) -> History:
    optimizer = plan.optimizer.but(lr=rate)
    training = Training(default_network(data), optimizer, data, plan.batch_size, seed)
    for _ in range(plan.epochs):
        for _ in training.steps(epochs=1):  # a run that has stopped takes none
            pass
        progress(1)
    return training.history
