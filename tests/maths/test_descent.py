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
    assert run.reason.startswith("Diverged at step 1:") and run.reason.endswith("Lower η.")


@pytest.mark.parametrize("lr", [0.09, 0.11, 1e20])
def test_until_is_the_shorter_run(lr):
    whole = dl.descend(BOWL, dl.GradientDescent(lr), steps=60)
    for step in (0, 1, 4, 5, 30, 60):
        short = dl.descend(BOWL, dl.GradientDescent(lr), steps=step)
        assert_array_equal(whole.until(step).path, short.path)
        assert whole.until(step).verdict == short.verdict
