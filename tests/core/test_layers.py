"""Each layer's backward pass against finite differences of its forward pass."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

import descentlab as dl
from descentlab.core.arrays import flatten, unflatten
from descentlab.core.layers import ACTIVATIONS, Activation, Dense, Residual, RMSNorm, Sequential
from descentlab.core.speed import InputDense
from maths.numerics import finite_differences

LAYERS = [
    Dense(4, 3),
    *map(Activation, ACTIVATIONS),
    RMSNorm(4),
    RMSNorm(4, eps=0.5),
    Sequential(Dense(4, 2), Activation("tanh"), RMSNorm(2)),
    Residual(Activation("logsig"), Residual(Dense(4, 4)), RMSNorm(4)),
]
each_layer = pytest.mark.parametrize("layer", LAYERS, ids=lambda layer: type(layer).__name__)


def random_weights(layer, rng):
    return [rng.normal(size=shape) for shape in layer.shapes]


@each_layer
@pytest.mark.parametrize("examples", [1, 5])
def test_both_gradients_match_finite_differences(layer, examples):
    rng = np.random.default_rng(0)
    weights, x = random_weights(layer, rng), rng.normal(size=(examples, 4))
    y, saved = layer.forward(weights, x)
    delta = rng.normal(size=y.shape)
    dx, gradients = layer.backward(weights, saved, delta)

    def loss(weights, x):
        return np.sum(delta * layer.forward(weights, x)[0])

    assert_allclose(dx, finite_differences(lambda x: loss(weights, x), x), atol=1e-7)
    assert tuple(g.shape for g in gradients) == layer.shapes
    if weights:
        slopes = finite_differences(lambda w: loss(unflatten(w, layer.shapes), x), flatten(weights))
        assert_allclose(flatten(gradients), slopes, atol=1e-7)


@each_layer
def test_no_examples_output_depends_on_another(layer):
    rng = np.random.default_rng(0)
    weights, x = random_weights(layer, rng), rng.normal(size=(5, 4))
    assert_allclose(layer.forward(weights, x)[0][2:3], layer.forward(weights, x[2:3])[0])


@each_layer
def test_float32_stays_float32(layer):
    weights = [w.astype("f4") for w in layer.initial_weights(np.random.default_rng(0))]
    y, saved = layer.forward(weights, np.ones((2, 4), "f4"))
    dx, gradients = layer.backward(weights, saved, y)
    assert {array.dtype for array in (y, dx, *gradients)} == {np.dtype("f4")}


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("zeros", [0, 60, 120])
def test_leaving_out_inputs_that_are_zero_changes_nothing(form, zeros):
    rng, fast, plain = np.random.default_rng(0), InputDense(120, 3), Dense(120, 3)
    weights, x, delta = random_weights(plain, rng), rng.normal(size=(5, 120)), np.eye(5, 3)
    x[:, rng.permutation(120)[:zeros]] = 0
    y, saved = fast.forward(weights, form(x))
    assert_allclose(y, plain.forward(weights, x)[0], atol=1e-12)
    found, expected = fast.backward(weights, saved, delta), plain.backward(weights, x, delta)
    assert_allclose(flatten(found[1]), flatten(expected[1]), atol=1e-12)


def test_he_keeps_signals_the_same_size_through_relu_and_glorot_does_not():
    x, sizes = np.random.default_rng(0).normal(size=(50, 200)), {}
    for init in ("he", "glorot"):
        network = dl.MLP(*[200] * 11, init=init)
        sizes[init] = network.outputs(network.initial_weights(), x).std()
    assert 0.7 < sizes["he"] < 3 and sizes["he"] / sizes["glorot"] == pytest.approx(2**5, rel=1e-4)


def test_an_unknown_choice_is_refused_when_the_layer_is_made():
    with pytest.raises(ValueError, match=r"activation must be one of.*'gelu'"):
        Activation("gelu")
    with pytest.raises(ValueError, match=r"init must be one of.*'lecun'"):
        Dense(2, 2, "lecun")
