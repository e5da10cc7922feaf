"""Rules that a student might write: by layer, with the objective, averaging, and wrapped."""

import pickle
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import polar

import descentlab as dl
from core.examples import NETWORK, XOR, X, split
from descentlab.core.arrays import flatten, unflatten


@dataclass(frozen=True)
class Muon(dl.Optimizer):
    lr: float = 0.05
    memory = ("m",)
    by_layer = True

    def step(self, theta, g, state, t):
        state.m = 0.9 * state.m + g
        if theta.ndim < 2:
            return theta - self.lr * state.m
        u, _, vt = np.linalg.svd(state.m, full_matrices=False)
        return theta - self.lr * u @ vt


@dataclass(frozen=True)
class DescentByLayer(dl.GradientDescent):
    by_layer = True


@dataclass(frozen=True)
class Newton(dl.Optimizer):
    lr: float = 1.0

    def step(self, theta, g, state, t):
        hessian = [state.objective.hessian_vector(theta, v) for v in np.eye(len(theta))]
        return theta - self.lr * np.linalg.solve(hessian, g)


@dataclass(frozen=True)
class SAM(dl.Wrapper):
    rho: float = 0.1

    def step(self, theta, g, state, t):
        uphill = theta + self.rho * g / np.linalg.norm(g)
        return self.inner.step(theta, state.objective.gradient(uphill), state, t)


@dataclass(frozen=True)
class Averaged(dl.Wrapper):
    memory = ("mean",)

    def step(self, theta, g, state, t):
        theta = self.inner.step(theta, g, state, t)
        state.mean += (theta - state.mean) / t
        return theta

    def scored_weights(self, theta, state):
        return state.mean


def full_batch(optimizer, steps=4, **options):
    return dl.train(NETWORK, optimizer, XOR, steps=steps, batch_size=999, **options)


def gradient(theta):
    return NETWORK.gradient(theta, *XOR.train)[0]


def test_muon_gets_each_matrix_with_a_momentum_of_its_own():
    network = dl.MLP(2, 2, 2, 1, activation="tanh")  # two matrices of one shape, and of full rank
    data = split(X, X[:, 0] * X[:, 1], classes=())
    theta, m = network.initial_weights(0, float), 0
    for _ in range(4):
        m = 0.9 * m + network.gradient(theta, *data.train, data.loss)[0]
        arrays = unflatten(m, network.shapes)
        theta = theta - 0.05 * flatten(polar(a)[0] if a.ndim == 2 else a for a in arrays)
    history = dl.train(network, Muon(), data, steps=4, batch_size=999)
    assert_allclose(history.weights, theta, atol=1e-10)


def test_muon_learns_and_also_runs_on_a_flat_theta():
    assert dl.train(NETWORK, Muon(), XOR, steps=100, batch_size=25).train_accuracy[-1] > 0.9
    assert_allclose(dl.Stepper(Muon(0.5), [1, 1]).advance(np.array([2.0, 4.0])), [0, -1])


def test_clipping_round_a_rule_by_layer_is_still_one_norm():
    history = full_batch(dl.Clipped(DescentByLayer(1), norm=1e-3), steps=1)
    theta = NETWORK.initial_weights(0, float)
    g = gradient(theta)
    assert_allclose(theta - history.weights, 1e-3 * g / np.linalg.norm(g), atol=1e-15)


def test_a_wrapper_by_layer_clips_each_array():
    class ClippedByLayer(dl.Clipped):
        by_layer = True

    moved = full_batch(ClippedByLayer(dl.GradientDescent(1), 1e-6), steps=1).weights
    moves = unflatten(moved - NETWORK.initial_weights(0, float), NETWORK.shapes)
    assert_allclose([np.linalg.norm(move) for move in moves], 1e-6, rtol=1e-6)


@pytest.mark.parametrize("inner", [dl.GradientDescent(0.5), DescentByLayer(0.5)])
def test_a_schedule_reaches_the_rule_inside_wrappers(inner):
    theta = NETWORK.initial_weights(0, float)
    for t in range(1, 5):
        theta = theta - 0.5 / t * gradient(theta)
    wrapped = dl.Clipped(dl.Wrapper(inner), norm=1e9)
    assert_allclose(full_batch(wrapped, schedule=lambda t: 1 / t).weights, theta, atol=1e-12)


def test_a_wrapper_has_one_flat_set_of_settings():
    rule = SAM(dl.Clipped(dl.Momentum(0.2), norm=3))
    assert rule.settings == {"lr": 0.2, "beta": 0.9, "norm": 3, "rho": 0.1}
    assert rule.but(lr=1, norm=2, rho=0) == SAM(dl.Clipped(dl.Momentum(1), 2), 0)
    assert (rule.name, rule.network_lr) == ("SAM Clipped Momentum", dl.Momentum.network_lr)
    assert pickle.loads(pickle.dumps(clipped := rule.inner)) == clipped
    for name in ("beta", "norm"):
        with pytest.raises(ValueError, match=f"{name} must be"):
            rule.but(**{name: -1})
    with pytest.raises(ValueError, match="Expected an optimizer"):
        dl.Clipped(dl.Adam)


def test_a_wrapper_cannot_share_a_memory_by_accident():
    with pytest.raises(ValueError, match="both rules have a memory mean"):
        dl.Stepper(Averaged(Averaged(dl.Adam())), [0])


def test_clipping_leaves_zero_alone_and_survives_huge_float32_gradients():
    stepper = dl.Stepper(dl.Clipped(dl.GradientDescent(1)), np.zeros(2, "f4"))
    assert_array_equal(stepper.advance(np.zeros(2, "f4")), 0)
    assert_allclose(stepper.advance(np.array([3e30, 4e30], "f4")), [-0.6, -0.8], rtol=1e-6)


def test_one_newton_step_is_least_squares():
    data = split(X, 300 * X[:, 0] + np.sin(9 * X[:, 1]) + 1e4, classes=())
    history = dl.train(dl.MLP(2, 1), Newton(), data, steps=1, batch_size=999)
    x = np.column_stack([data.train.x, np.ones(len(data.train.y))])
    assert_allclose(history.predict(data.train.x), x @ np.linalg.lstsq(x, data.train.y)[0])


def test_sam_steps_with_the_gradient_uphill_and_records_the_loss_here():
    theta = NETWORK.initial_weights(0, float)
    g, history = gradient(theta), full_batch(SAM(dl.GradientDescent(1)), steps=1)
    assert_allclose(history.weights, theta - gradient(theta + 0.1 * g / np.linalg.norm(g)))
    assert history.batch_loss == full_batch(dl.GradientDescent(1), steps=1).batch_loss


@pytest.mark.parametrize("classes", [(), ("a", "b")])
def test_the_objectives_value_has_the_gradient_as_its_slope_in_every_batch(classes):
    errors = []

    class Probe(dl.Optimizer):
        def step(self, theta, g, state, t):
            rise = state.objective.value(theta + 1e-6 * g) - state.objective.value(theta - 1e-6 * g)
            errors.append(rise / 2e-6 / (g @ g) - 1)
            return theta

    data = split(X, (X[:, 0] > 0) * (1 if classes else 1000), classes)
    dl.train(dl.MLP(2, 4, len(classes) or 1), Probe(), data, epochs=1, batch_size=15)
    assert_allclose(errors, np.zeros(4), atol=1e-6)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_hessian_vector_product_is_not_misled_by_relus_kinks(dtype):
    """Along the first layer's biases a ReLU network is linear, so H is JᵀSJ for softmax's S."""
    network, rng = dl.MLP(10, 300, 3), np.random.default_rng(0)
    x, y = rng.normal(size=(500, 10)).astype(dtype), rng.integers(3, size=500)
    objective = dl.Objective(None, lambda theta: network.gradient(theta, x, y)[0])
    for seed in range(10):
        theta = network.initial_weights(seed, dtype)
        (w1, b1), (w2, _) = network.layers(theta.astype(float))
        v = np.zeros_like(theta)
        direction = network.layers(v)[0][1]
        direction += rng.normal(size=300)
        on, p = x @ w1 + b1 > 0, dl.softmax(network.outputs(theta.astype(float), x))
        dz = (on * direction) @ w2
        expected = np.mean(on * (p * (dz - np.sum(p * dz, axis=1, keepdims=True)) @ w2.T), axis=0)
        found = objective.hessian_vector(theta, v)
        assert found.dtype == dtype
        assert_allclose(network.layers(found)[0][1], expected, atol=1e-3 * abs(expected).max())


def test_a_step_with_no_objective_says_so():
    with pytest.raises(AttributeError, match="no objective here"):
        dl.Stepper(Newton(), [0]).advance(np.ones(1))


@pytest.mark.parametrize(
    "rule",
    [
        Averaged(dl.GradientDescent(1)),
        Averaged(DescentByLayer(1)),
        dl.Clipped(Averaged(dl.GradientDescent(1)), 1e9),
        type("AveragedByLayer", (Averaged,), {"by_layer": True})(dl.GradientDescent(1)),
    ],
    ids=lambda rule: rule.name,
)
def test_the_average_is_scored_while_theta_is_stepped(rule):
    plain = [full_batch(dl.GradientDescent(1), steps) for steps in (1, 2, 3, 4)]
    history = full_batch(rule)
    assert_allclose(history.weights, np.mean([run.weights for run in plain], axis=0), atol=1e-12)
    assert_allclose(history.batch_loss, plain[-1].batch_loss)
    assert history.validation_loss[-1] == history.score(XOR.validation)[0]


@pytest.mark.parametrize("order", [(0, 2, 1), (2, 0, 1), (2, 1, 0)])
def test_a_data_set_in_the_wrong_place_gets_the_right_order(order):
    things = dl.MLP(2, 2), dl.Adam(), dl.load("moons")
    with pytest.raises(ValueError, match="The order is network, optimizer, data"):
        dl.train(*(things[place] for place in order))
