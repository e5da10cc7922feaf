import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import descentlab as dl
from descentlab.core.losses import SquaredError, cross_entropy_gradient
from maths.numerics import finite_differences

OUTPUTS, LABELS = np.random.default_rng(0).normal(0, 3, (5, 4)), np.array([0, 3, 3, 1, 2])


def test_cross_entropy_is_scipys_divergence_from_the_target():
    each = stats.entropy(np.eye(4)[LABELS], special.softmax(OUTPUTS, axis=1), axis=1)
    assert dl.cross_entropy(OUTPUTS, LABELS) == pytest.approx(each.mean(), rel=1e-12)


def test_a_guess_among_ten_costs_log_ten():
    assert dl.cross_entropy(np.zeros(10), 3) == pytest.approx(np.log(10))


def test_a_sure_mistake_is_neither_infinite_nor_clipped():
    assert dl.cross_entropy([1000, 0], 1) == 1000


def test_the_gradient_matches_finite_differences():
    slopes = finite_differences(lambda z: dl.cross_entropy(z, LABELS), OUTPUTS)
    assert_allclose(cross_entropy_gradient(OUTPUTS, LABELS), slopes, atol=1e-8)


def test_squared_errors_gradient_matches_finite_differences():
    loss, outputs = SquaredError(mean=2, spread=5), OUTPUTS[:, :1]
    assert loss.value(np.array([[1], [0]]), np.array([4, 3])) == (3**2 + 1**2) / 2
    slopes = finite_differences(lambda z: loss.value(z, LABELS) / 25, outputs)
    assert_allclose(loss.gradient(outputs, LABELS), slopes, atol=1e-8)


@pytest.mark.parametrize("labels", [[0], [0, 2], [0, -1], [0.0, 1.0]])
def test_labels_that_do_not_fit_are_refused(labels):
    with pytest.raises(ValueError, match="labels"):
        dl.cross_entropy(np.zeros((2, 2)), labels)
