import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descentlab as dl
from descentlab.core.backpropagation import forward
from maths.numerics import finite_differences


def test_a_forward_pass_by_hand():
    layers = [(np.array([[1, -1], [2, 0]]), np.array([0, -1])), (np.array([[-1], [5]]), np.ones(1))]
    _, hidden, outputs = forward(layers, np.array([[1, 2]]))
    assert (hidden.tolist(), outputs.tolist()) == ([[5, 0]], [[-4]])


@pytest.mark.parametrize("sizes", [(4, 3), (2, 3, 2), (3, 3, 3), (5, 4, 6, 3, 2)])
@pytest.mark.parametrize("examples", [1, 7])
def test_the_gradient_matches_finite_differences(sizes, examples):
    rng, network = np.random.default_rng(0), dl.MLP(*sizes)
    theta = rng.normal(0, 0.7, network.weight_count)
    x, y = rng.normal(size=(examples, sizes[0])), rng.integers(sizes[-1], size=examples)
    slopes = finite_differences(lambda w: dl.cross_entropy(network.outputs(w, x), y), theta)
    assert_allclose(network.gradient(theta, x, y)[0], slopes, atol=1e-8)


def test_the_layers_are_views_that_cover_theta_once():
    network = dl.MLP(3, 4, 2)
    theta = np.zeros(network.weight_count)
    for w, b in network.layers(theta):
        w += 1
        b += 1
    assert theta.tolist() == [1] * (3 * 4 + 4 + 4 * 2 + 2)


def test_glorots_start():
    network = dl.MLP(784, 250, 10)
    theta = network.initial_weights(seed=1)
    for w, b in network.layers(theta):
        assert w.var() == pytest.approx(2 / sum(w.shape), rel=0.1) and not b.any()
    assert_array_equal(theta, network.initial_weights(seed=1))
    assert (theta != network.initial_weights(seed=2)).any()


@pytest.mark.parametrize("sizes", [(5,), (5, 0, 2), (5, 2.5), (10**5, 10**5)])
def test_a_bad_shape_is_refused(sizes):
    with pytest.raises(ValueError, match=r"size|weights"):
        dl.MLP(*sizes)


@pytest.mark.parametrize("sizes", [(6, 3), (6, 4, 5, 3)])
@pytest.mark.parametrize("dark", [[0, 3, 4], list(range(6))])
def test_inputs_that_are_zero_all_through_a_batch_change_nothing(sizes, dark):
    rng, network = np.random.default_rng(0), dl.MLP(*sizes)
    theta, x = rng.normal(0, 0.7, network.weight_count), rng.normal(size=(5, 6))
    x[:, dark], y = 0, rng.integers(3, size=5)
    slopes = finite_differences(lambda w: dl.cross_entropy(network.outputs(w, x), y), theta)
    g, outputs = network.gradient(theta, x, y)
    assert_allclose(g, slopes, atol=1e-8)
    assert_allclose(outputs, network.outputs(theta, x))


def test_another_backward_pass_is_given_every_input():
    class Penalised(dl.MLP):
        def backward(self, layers, activations, labels):
            return layers  # the gradient of ½|θ|²

    theta = np.arange(1.0, 9)
    g, _ = Penalised(3, 2).gradient(theta, np.array([[0.0, 0, 1]]), np.array([0]))
    assert_array_equal(g, theta)
