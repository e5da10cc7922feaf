import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import descentlab as dl
from core.examples import XOR
from descentlab.core import backpropagation
from descentlab.core.backpropagation import forward
from descentlab.core.losses import CROSS_ENTROPY, SquaredError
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


@pytest.mark.parametrize("activation", ["relu", "tanh", "logsig"])
@pytest.mark.parametrize("norm", [None, "rms"])
@pytest.mark.parametrize("residual", [False, True])
@pytest.mark.parametrize(("loss", "outputs"), [(CROSS_ENTROPY, 3), (SquaredError(1, 3), 1)])
def test_every_options_gradient_matches_finite_differences(
    activation, norm, residual, loss, outputs
):
    network = dl.MLP(2, 3, 3, 3, outputs, activation=activation, norm=norm, residual=residual)
    rng, y = np.random.default_rng(0), np.array([0, 2, 1, 1])
    theta, x = rng.normal(0, 0.7, network.weight_count), rng.normal(size=(4, 2))
    slopes = finite_differences(lambda w: loss.value(network.outputs(w, x), y) / loss.unit, theta)
    assert_allclose(network.gradient(theta, x, y, loss)[0], slopes, atol=1e-7)


@pytest.mark.parametrize(
    "option", [{"activation": "gelu"}, {"init": 1}, {"norm": True}, {"residual": True}]
)
def test_an_option_that_cannot_be_met_is_refused(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        dl.MLP(2, 3, 4, 2, **option)


def test_another_networks_weights_are_refused():
    with pytest.raises(ValueError, match="θ has 9 weights, but the network has 6"):
        dl.MLP(2, 2).outputs(np.zeros(9), np.ones((1, 2)))


@pytest.mark.parametrize("own", ["forward", "backward"])
def test_a_students_passes_train_as_the_layers_do(own):
    calls, network = [], dl.MLP(2, 8, 5, 2)
    expected = dl.train(network, dl.Adam(0.05), XOR, 2, 16)
    setattr(network, own, lambda *args: calls.append(1) or getattr(backpropagation, own)(*args))
    assert_allclose(dl.train(network, dl.Adam(0.05), XOR, 2, 16).weights, expected.weights)
    assert len(calls) >= 8


@pytest.mark.parametrize("mistake", [lambda w, b: (w.T, b), lambda w, b: (b, w)])
def test_gradients_of_the_wrong_shape_are_refused(mistake):
    network = dl.MLP(2, 8, 2)
    network.backward = lambda *args: [mistake(*pair) for pair in backpropagation.backward(*args)]
    with pytest.raises(ValueError, match=r"shapes \[\(2, 8\), \(8, 2\)\]"):
        dl.train(network, dl.Adam(), XOR)


def test_relu_passes_never_stand_in_for_another_network():
    network = dl.MLP(2, 8, 2, activation="tanh")
    network.forward = lambda *args: forward(*args)
    with pytest.raises(ValueError, match="only for a plain MLP"):
        network.outputs(network.initial_weights(), XOR.test.x)


def test_another_backward_pass_is_given_every_input():
    class Penalised(dl.MLP):
        def backward(self, layers, activations, labels):
            return layers  # the gradient of ½|θ|²

    theta = np.arange(1.0, 9)
    g, _ = Penalised(3, 2).gradient(theta, np.array([[0.0, 0, 1]]), np.array([0]))
    assert_array_equal(g, theta)
