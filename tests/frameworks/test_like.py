"""`dl.like` against paths from the real frameworks, and as an ordinary optimizer."""

import dataclasses
import json
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import descentlab as dl
from check_frameworks import START, THEIRS, gradient

CASES = json.loads((Path(__file__).parents[1] / "reference/frameworks.json").read_text())["cases"]
each = pytest.mark.parametrize("optimizer", [dl.like(f, n, **a) for f, n, a in THEIRS], ids=repr)


def path(optimizer, start=START, slopes=gradient, steps=6):
    stepper = dl.Stepper(optimizer, start)
    return np.array([stepper.advance(slopes(stepper.theta)) for _ in range(steps)])


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c['framework']}-{c['optimizer']}")
def test_the_reference_paths(case):
    optimizer = dl.like(case["framework"], case["optimizer"], **case["arguments"])
    ours = path(optimizer, slopes=lambda p: 200 * case["loss_scale"] * gradient(p), steps=25)
    tolerance = 2e-6 if case["framework"] == "keras" else 1e-12
    np.testing.assert_allclose(ours, case["path"][1:], rtol=tolerance, atol=tolerance)


@each
def test_repr_makes_it_again_after_any_change(optimizer):
    assert eval(repr(optimizer), {"dl": dl}) == optimizer
    for name, value in optimizer.settings.items():
        others = [value / 2] if name in ("lr", "eps") else [value / 2, 0]
        for other in [not value] if isinstance(value, bool) else others:
            changed = optimizer.but(**{name: other})
            again = eval(repr(changed), {"dl": dl})
            assert again.name.startswith(" ".join(optimizer.name.split()[:2]))
            np.testing.assert_allclose(path(again), path(changed), atol=1e-14, err_msg=name)


@each
def test_a_grid_of_settings_is_many_single_runs(optimizer):
    numbers = {k: v for k, v in optimizer.settings.items() if not isinstance(v, bool)}
    grid = optimizer.unchecked(**{k: np.array([[v], [v / 2]]) for k, v in numbers.items()})
    halved = optimizer.but(**{k: v / 2 for k, v in numbers.items()})
    expected = np.stack([path(optimizer), path(halved)], axis=1)
    np.testing.assert_allclose(path(grid, [START, START]), expected, atol=1e-14)


@each
def test_float32_stays_float32(optimizer):
    theta = np.ones(3, np.float32)
    assert optimizer.step(theta, theta, optimizer.start(theta), 1).dtype == np.float32


@each
def test_it_can_be_pickled_hashed_and_wrapped(optimizer):
    assert {pickle.loads(pickle.dumps(optimizer))} == {optimizer}
    assert all(isinstance(value, int | float) for value in optimizer.settings.values())
    np.testing.assert_array_equal(path(dl.Clipped(optimizer, 1e9)), path(optimizer))


@each
def test_but_checks_every_setting(optimizer):
    for name in optimizer.settings:
        with pytest.raises(ValueError, match=f"{name} must be"):
            optimizer.but(**{name: -1})


def test_it_trains_and_maps_as_the_courses_rule_does():
    ours, theirs = dl.HeavyBall(0.05), dl.like("torch", "SGD", lr=0.05, momentum=0.9)
    runs = [dl.train(dl.MLP(2, 8, 2), rule, dl.load("moons"), 2) for rule in (ours, theirs)]
    np.testing.assert_allclose(*(run.batch_loss for run in runs), rtol=1e-5)
    grid = {"lr": [0.01, 0.05], "beta": [0, 0.5, 0.9]}
    maps = [dl.convergence_map(dl.surface("bowl"), rule, **grid) for rule in (ours, theirs)]
    np.testing.assert_allclose(*maps, atol=1e-12)
    assert theirs.network_lr == ours.network_lr


def test_three_rmsprops_are_ours_under_three_names():
    three = [dl.like("PyTorch", "rmsprop"), dl.like("keras", "RMSProp")]
    three.append(dl.like("optax", "RMSprop", learning_rate=0.5))
    assert [o.name for o in three] == ["PyTorch RMSprop", "Keras RMSprop", "Optax rmsprop"]
    assert all(isinstance(optimizer.parts[-1], dl.RMSProp) for optimizer in three)
    assert three[1].settings == {"lr": 1e-3, "gamma": 0.9, "eps": 1e-7, "eps_inside": True}
    assert repr(three[1].but(lr=0.1)) == 'dl.like("keras", "RMSprop", learning_rate=0.1)'
    with pytest.raises(dataclasses.FrozenInstanceError):
        three[0].lr = 1


def test_arguments_that_change_nothing_are_let_through():
    assert dl.like("torch", "Adam", amsgrad=False, fused=True) == dl.like("torch", "Adam")
    assert dl.like("keras", "SGD", weight_decay=None, clipnorm=None) == dl.like("keras", "SGD")


@pytest.mark.parametrize(
    ("framework", "name", "arguments", "cause"),
    [
        ("mxnet", "SGD", {}, "torch, keras, optax"),
        ("torch", "Momentum", {}, "give SGD momentum=0.9"),
        ("torch", "Adam", {"amsgrad": True}, "amsgrad is not modelled"),
        ("keras", "Adam", {"clipnorm": 1.0}, "clipnorm is not modelled"),
        ("keras", "Adam", {"lr": 0.1}, "These are: learning_rate"),
        ("optax", "adam", {}, "needs a learning_rate"),
        ("optax", "adam", {"learning_rate": 1, "nesterov": True}, "nesterov is not modelled"),
        ("optax", "adam", {"learning_rate": 1, "eps_root": 1e-8}, "only with eps=0"),
        ("optax", "sgd", {"learning_rate": abs}, "learning_rate must be"),
        ("keras", "RMSprop", {"rho": 1}, "rho must be at least 0 and below 1"),
        ("keras", "SGD", {"momentum": np.nan}, "momentum must be"),
        ("keras", "SGD", {"nesterov": "yes"}, "nesterov must be True or False"),
        ("keras", "Adam", {"epsilon": 0}, "epsilon must be"),
        ("torch", "Adam", {"betas": 0.9}, "betas must be two"),
        ("torch", "Adam", {"betas": (0.9, 1)}, "betas[1] must be"),
        ("torch", "Adagrad", {"lr_decay": -1}, "lr_decay must be"),
        ("torch", "SGD", {"nesterov": True}, "nesterov needs a momentum"),
    ],
)
def test_refusals_use_the_frameworks_names(framework, name, arguments, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        dl.like(framework, name, **arguments)
