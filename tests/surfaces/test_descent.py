from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descentlab as dl
from descentlab.core.optimizers import OPTIMIZERS

BOWL = dl.surface("bowl")


def test_each_step_multiplies_the_error_by_one_minus_rate_times_curvature():
    run = dl.descend(BOWL, dl.GradientDescent(0.03), steps=20)
    expected = [-3, 3] * (1 - 0.03 * np.array([2, 20])) ** np.arange(21)[:, None]
    assert_allclose(run.path, expected)
    assert_allclose(run.losses, expected**2 @ [1, 10])


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_one_optimizer_gives_two_identical_runs(kind):
    optimizer = kind()
    assert_array_equal(dl.descend(BOWL, optimizer).path, dl.descend(BOWL, optimizer).path)


@pytest.mark.parametrize("dtype", [int, float])
def test_the_start_takes_float_steps_and_is_left_as_it_was(dtype):
    start = np.array([-3, 3], dtype)
    assert_allclose(dl.descend(BOWL, dl.GradientDescent(0.01), start, 1).path[1], [-2.94, 2.4])
    assert start.tolist() == [-3, 3]


@pytest.mark.parametrize(
    "bad",
    [{"start": (1, 2, 3)}, {"start": (np.nan, 0)}, {"steps": -1}, {"steps": 2.5}, {"noise": -1}],
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        dl.descend(BOWL, dl.Adam(), **bad)


def test_noise_is_seeded_and_has_the_given_spread():
    level = dl.Surface("level", lambda x, y: 0, lambda x, y: (0, 0))
    first, again, other = (
        dl.descend(level, dl.GradientDescent(1), steps=2000, noise=0.5, seed=seed).path
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert (first[1:] != other[1:]).all()
    assert np.diff(first, axis=0).std() == pytest.approx(0.5, rel=0.05)


def test_a_decaying_rate_ends_rmsprops_cycle():
    run = dl.descend(BOWL, dl.RMSProp(), steps=500, schedule=dl.schedules.cosine_decay(500))
    assert run.outcome == "converged"


@pytest.mark.parametrize("kind", OPTIMIZERS)
@pytest.mark.parametrize("name", ["bowl", "beale"])
def test_a_rate_far_too_large_gives_a_finite_path_and_advice(kind, name):
    run = dl.descend(dl.surface(name), kind(lr=1e200))
    assert np.isfinite(run.path).all() and np.isfinite(run.losses).all()
    assert run.reason.startswith("Diverged at step 1:") and "Lower η" in run.reason


@pytest.mark.parametrize("lr", [0.09, 0.11, 1e20])
def test_until_is_the_shorter_run(lr):
    whole = dl.descend(BOWL, dl.GradientDescent(lr), steps=60)
    for step in (0, 1, 4, 5, 30, 60):
        short = dl.descend(BOWL, dl.GradientDescent(lr), steps=step)
        assert_array_equal(whole.until(step).path, short.path)
        assert whole.until(step).verdict == short.verdict
        assert whole.until(step).advice == short.advice


@dataclass(frozen=True)
class ExactLineSearch(dl.Optimizer):
    def step(self, theta, g, state, t):
        return theta - g * (g @ g) / (g @ state.objective.hessian_vector(theta, g))


def test_a_rule_may_ask_for_the_objective():
    steps = np.diff(dl.descend(BOWL, ExactLineSearch(), steps=4).path, axis=0)
    assert_allclose((steps[1:] * steps[:-1]).sum(axis=1), 0, atol=1e-7)  # each turns a right angle


def test_within_a_step_the_objective_has_that_steps_noise():
    class Again(dl.GradientDescent):
        def step(self, theta, g, state, t):
            return super().step(theta, state.objective.gradient(theta), state, t)

    paths = [dl.descend(BOWL, kind(0.05), noise=1).path for kind in (Again, dl.GradientDescent)]
    assert_array_equal(*paths)


def test_the_path_is_of_the_weights_that_the_rule_scores():
    class Averaged(dl.GradientDescent):
        memory = ("mean",)

        def step(self, theta, g, state, t):
            theta = super().step(theta, g, state, t)
            state.mean = state.mean + (theta - state.mean) / t
            return theta

        def scored_weights(self, theta, state):
            return state.mean

    plain = dl.descend(BOWL, dl.GradientDescent(0.05)).path[1:]
    means = plain.cumsum(axis=0) / np.arange(1, 101)[:, None]
    assert_allclose(dl.descend(BOWL, Averaged(0.05)).path, [BOWL.start, *means], atol=1e-12)


def test_clipping_limits_each_step():
    path = dl.descend(BOWL, dl.Clipped(dl.GradientDescent(0.1), norm=1), steps=10).path
    assert_allclose(np.hypot(*np.diff(path, axis=0).T), 0.1)
