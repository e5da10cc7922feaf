import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import descentlab as dl
from descentlab.surfaces.line_fit import fit_line, line_gradient, line_loss, noisy_line
from maths.numerics import finite_differences

X, Y = noisy_line(50)
SURFACE = line_loss(X, Y)


def mean_squared_error(line):
    return np.mean((Y - line[0] * X - line[1]) ** 2)


@pytest.mark.parametrize("line", [(0, 0), (-1.5, 2), (3, 0.5)])
def test_the_surface_and_both_gradients_are_those_of_the_mean_squared_error(line):
    slopes = finite_differences(mean_squared_error, line)
    assert SURFACE.value(line) == pytest.approx(mean_squared_error(line))
    assert_allclose(SURFACE.gradient(line), slopes, atol=1e-7)
    assert_allclose(line_gradient(*line, X, Y), slopes, atol=1e-7)


def test_full_batches_descend_the_surface_to_scipys_line():
    path, _ = fit_line(X, Y, dl.GradientDescent(0.2), 50, 200)
    assert_allclose(path, dl.descend(SURFACE, dl.GradientDescent(0.2), steps=200).path, atol=1e-12)
    assert_allclose([path[-1], SURFACE.minima[0]], [stats.linregress(X, Y)[:2]] * 2)


@pytest.mark.parametrize(("batch_size", "steps"), [(50, 1), (1, 50), (16, 4)])
def test_steps_in_an_epoch(batch_size, steps):
    path, looked_at = fit_line(X, Y, dl.GradientDescent(0.01), batch_size, 3)
    assert len(path) - 1 == len(looked_at) == 3 * steps


def test_a_sum_is_a_mean_at_a_larger_rate():
    summed, _ = fit_line(X, Y, dl.GradientDescent(0.01), 10, 2, summed=True)
    assert_allclose(summed, fit_line(X, Y, dl.GradientDescent(0.1), 10, 2)[0], atol=1e-12)


def test_a_larger_batch_or_a_decaying_rate_shrinks_the_noise():
    def jitter(batch_size, schedule=None):
        path, _ = fit_line(X, Y, dl.GradientDescent(0.1), batch_size, 60, schedule=schedule)
        return np.mean(SURFACE.value(path[-30:]) - SURFACE.floor)

    assert jitter(1) > 5 * max(jitter(10), jitter(1, dl.schedules.inverse_decay(50)))


@pytest.mark.parametrize("batch_size", [7, 16, 49, 80])
def test_every_point_counts_the_same_in_an_epoch(batch_size):
    path, _ = fit_line(X, Y, dl.GradientDescent(1e-8), batch_size, 1, start=(0, 0))
    full_steps = len(X) / min(batch_size, len(X))
    assert_allclose(path[-1], -1e-8 * full_steps * SURFACE.gradient((0, 0)), rtol=1e-5)


def test_a_rule_sees_the_loss_of_its_batch():
    class Numerical(dl.GradientDescent):
        def step(self, theta, g, state, t):
            return theta - self.lr * finite_differences(state.objective.value, theta)

    paths = [fit_line(X, Y, kind(0.1), 16, 2)[0] for kind in (Numerical, dl.GradientDescent)]
    assert_allclose(*paths, atol=1e-7)


def test_the_axes_are_the_weight_and_the_bias():
    assert SURFACE.axes == ("w", "b")
