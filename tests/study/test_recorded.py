"""The shipped results are fair, good enough, and still what the code gives."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import descentlab as dl
from descentlab.data.networks import default_network
from descentlab.study import CLASSIC, COMMON_RATE, PLANS, recorded, run_search
from descentlab.study.results import CURVES
from descentlab.study.search import settings_of

STUDY = recorded()
SEARCHES = [search for by_optimizer in STUDY.searches.values() for search in by_optimizer.values()]
PAIRS = list(zip(PLANS, SEARCHES, strict=True))


def label(value):
    return value.optimizer.name if hasattr(value, "optimizer") else value.settings["data"]


@pytest.mark.parametrize(("plan", "search"), [*PAIRS, (CLASSIC, STUDY.classic)], ids=label)
def test_the_recorded_settings_are_the_present_ones(plan, search):
    settings = search.settings
    if plan.data == "cifar-10":  # no sample of it is bundled, so stand in for its shape
        blank = dl.Part(np.zeros((1, 3072)), np.zeros(1))
        data = replace(dl.load("mnist"), train=blank, validation=blank, test=blank)
    else:
        data = dl.load(plan.data)
    expected = settings_of(plan, data)
    if plan.full:
        source = f'dl.load("{plan.data}", full=True)'
        expected.update(data=settings["data"], examples=settings["examples"], source=source)
    assert settings == expected
    for trial in search.trials.values():
        assert {getattr(trial, name).shape for name in CURVES} == {(len(plan.seeds), plan.epochs)}


@pytest.mark.parametrize("search", SEARCHES, ids=repr)
def test_the_search_is_equal_and_its_best_lies_inside(search):
    rates = list(search.trials)
    np.testing.assert_allclose(np.diff(np.log10(rates)), [0.5] * 8, atol=0.001)
    assert COMMON_RATE in rates and len(search.test_accuracy) == 3
    assert rates[0] < search.best_rate < rates[-1]
    best = np.nanmax([trial.final_accuracy.mean() for trial in search.trials.values()])
    assert search.best.final_accuracy.mean() == pytest.approx(best, abs=1e-6)


@pytest.mark.parametrize(("name", "target"), [("MNIST", 0.975), ("CIFAR-10", 0.48), ("IMDB", 0.86)])
def test_the_winner_on_validation_data_reaches_the_target(name, target):
    winner = max(STUDY.searches[name].values(), key=lambda s: s.best.final_accuracy.mean())
    assert winner.test_accuracy.mean() >= target


@pytest.mark.parametrize(("plan", "search"), [p for p in PAIRS if not p[0].full], ids=label)
def test_a_first_epoch_recomputed_matches_its_own_optimizer_and_no_other(plan, search):
    # Calm rates: at a large one, the rounding of another processor would grow.
    rate = {"GradientDescent": 0.1, "Momentum": 0.1, "Adagrad": 0.00316}.get(
        plan.optimizer.name, 0.000316
    )
    data = dl.load(plan.data)
    run = dl.train(default_network(data), plan.optimizer.but(lr=rate), data, 1, plan.batch_size, 1)
    fresh = pytest.approx([run.train_loss[0], run.validation_loss[0]], rel=2e-3)
    matches = [
        other
        for other in STUDY.searches[data.name].values()
        if (trial := other.trials.get(rate))
        and [trial.train_loss[1, 0], trial.validation_loss[1, 0]] == fresh
    ]
    assert matches == [search]


def test_a_test_accuracy_recomputed():
    plan, search = next(
        (plan, search)
        for plan, search in PAIRS
        if (plan.key, plan.optimizer.name) == ("imdb-sample", "Adam")
    )
    fresh = run_search(replace(plan, rates=(search.best_rate,), seeds=(0,)), dl.load("imdb"))
    assert fresh.test_accuracy[0] == pytest.approx(search.test_accuracy[0], abs=0.003)
    np.testing.assert_allclose(fresh.best.train_loss[0], search.best.train_loss[0], rtol=0.01)


def test_the_manual_shows_the_recorded_table_and_its_examples_run():
    manual = (Path(__file__).parents[2] / "docs" / "study.md").read_text("utf-8")
    assert repr(STUDY) in manual
    for example in re.findall(r"```python\n(.*?)```", manual, re.DOTALL):
        *statements, last = example.splitlines()
        exec("\n".join(statements), names := {})
        assert not getattr(eval(last, names), "error", "")
