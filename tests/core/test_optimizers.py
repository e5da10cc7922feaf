import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import descentlab as dl
from descentlab.core.optimizers import OPTIMIZERS
from maths.numerics import quick

BOWL = dl.surface("bowl")
OCTAVE = json.loads((Path(__file__).parents[1] / "reference" / "bowl.json").read_text("utf-8"))
GRADIENTS = np.random.default_rng(0).normal(0.3, 1, (40, 3))
rates, betas = st.floats(1e-3, 0.04), st.floats(0, 0.99)


def path(optimizer, surface=BOWL, steps=30, start=None):
    return dl.descend(surface, optimizer, start, steps).path


def moves(optimizer, gradients=GRADIENTS):
    """How far θ falls at each step, for gradients that are given in advance."""
    stepper = dl.Stepper(optimizer, np.zeros(gradients.shape[1]))
    return -np.diff([stepper.theta, *map(stepper.advance, gradients)], axis=0)


def average(values, keep):
    return lfilter([1 - keep], [1, -keep], values, axis=0)


@pytest.mark.parametrize(
    ("name", "optimizer", "steps"),
    [
        ("gradient_descent", dl.GradientDescent(0.1), 50),
        ("momentum", dl.Momentum(0.1, 0.9), 50),
        ("rmsprop", dl.RMSProp(0.1, 0.9, 1e-8), 50),
        ("adam", dl.Adam(0.1), 100),
    ],
)
def test_paths_on_the_bowl_match_octave(name, optimizer, steps):
    assert_allclose(path(optimizer, steps=steps)[1:], OCTAVE[name], rtol=0, atol=1e-12)


def test_each_memory_is_scipys_filter_of_the_gradients():
    g, ones = GRADIENTS, np.ones_like(GRADIENTS)
    m_hat, v_hat = average(g, 0.8) / average(ones, 0.8), average(g**2, 0.9) / average(ones, 0.9)
    expected = {
        dl.Momentum(0.3, 0.8): average(g, 0.8),
        dl.HeavyBall(0.3, 0.8): lfilter([1], [1, -0.8], g, axis=0),
        dl.Adagrad(0.3, 0.5): g / np.sqrt(np.cumsum(g**2, axis=0) + 0.5),
        dl.Adagrad(0.3, 0.5, False): g / (np.sqrt(np.cumsum(g**2, axis=0)) + 0.5),
        dl.RMSProp(0.3, 0.8, 0.5): g / (np.sqrt(average(g**2, 0.8)) + 0.5),
        dl.RMSProp(0.3, 0.8, 0.5, True): g / np.sqrt(average(g**2, 0.8) + 0.5),
        dl.Adam(0.3, 0.8, 0.9, 0.5): m_hat / (np.sqrt(v_hat) + 0.5),
        dl.Adam(0.3, 0.8, 0.9, 0.5, True): m_hat / np.sqrt(v_hat + 0.5),
    }
    for optimizer, direction in expected.items():
        assert_allclose(moves(optimizer), 0.3 * direction, atol=1e-12, err_msg=repr(optimizer))


@quick
@given(rates, betas)
def test_rules_that_are_one_another(lr, beta):
    pairs = [
        (dl.Momentum(lr, 0), dl.GradientDescent(lr)),
        (dl.Nesterov(lr, 0), dl.GradientDescent(lr)),
        (dl.Momentum(lr, beta), dl.HeavyBall(lr * (1 - beta), beta)),
        (dl.Adam(lr, 0, beta, correct_bias=False), dl.RMSProp(lr, beta)),
        (dl.AdamW(lr, beta, weight_decay=0), dl.Adam(lr, beta)),
    ]
    for one, other in pairs:
        assert_allclose(moves(one), moves(other), atol=1e-12)


def test_nesterovs_theta_is_the_textbooks_look_ahead_point():
    theta, u, ahead = np.array([-3.0, 3]), np.zeros(2), []
    for _ in range(31):
        ahead.append(theta - 0.9 * u)
        u = 0.9 * u + 0.02 * BOWL.gradient(ahead[-1])
        theta = theta - u
    assert_allclose(path(dl.Nesterov(0.02, 0.9)), ahead, atol=1e-12)


def test_adamws_decay_never_passes_through_the_averages():
    stepper = dl.Stepper(dl.AdamW(lr=0.1, weight_decay=0.5), [2.0])
    thetas = [stepper.advance(np.zeros(1))[0] for _ in range(3)]
    assert_allclose(thetas, 2 * 0.95 ** np.arange(1, 4))
    assert stepper.state.m == stepper.state.v == 0


def test_adams_steps_on_a_constant_gradient_are_the_rate():
    constant = np.tile([0.01, -50], (100, 1))
    assert_allclose(moves(dl.Adam(0.2), constant), 0.2 * np.sign(constant), rtol=1e-5)
    raw = moves(dl.Adam(1, correct_bias=False), constant)[:, 0].round(3)
    assert (raw[0].round(1), raw.argmax() + 1, raw.max().round(1)) == (3.2, 12, 6.6)


@pytest.mark.parametrize("kind", [dl.Adagrad, dl.RMSProp, dl.Adam])
def test_adaptive_rules_undo_the_scale_of_each_axis(kind):
    rule = kind(lr=0.1, eps=1e-30)
    assert_allclose(moves(rule, GRADIENTS * [1e-4, 1, 1e4]), moves(rule), atol=1e-12)


@pytest.mark.parametrize(
    ("kind", "turns"), [(dl.Momentum, True), (dl.Nesterov, True), (dl.RMSProp, False)]
)
def test_only_rules_without_a_root_turn_with_the_bowl(kind, turns):
    turn = np.array([[1, 1], [-1, 1]]) / np.sqrt(2)
    on_turned = path(kind(), dl.surface("bowl", rotation=45), start=np.array([-3, 3]) @ turn)
    assert np.allclose(on_turned, path(kind()) @ turn) == turns


@pytest.mark.parametrize(
    ("kind", "limit"), [(dl.HeavyBall, 2 * 1.5 / 20), (dl.Momentum, 2 * 1.5 / 0.5 / 20)]
)
def test_momentum_is_stable_up_to_its_limit(kind, limit):
    below, above = (dl.descend(BOWL, kind(limit * k, 0.5), steps=500) for k in (0.98, 1.02))
    assert (below.outcome, above.outcome) == ("converged", "diverged")


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_no_gradient_means_no_move(kind):
    assert not moves(kind(), np.zeros((3, 2))).any()


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_one_rule_serves_a_grid_of_rates(kind):
    lrs = np.array([[0.01], [0.03]])
    stepper = dl.Stepper(kind().unchecked(lr=lrs), [[-3, 3], [-3, 3]])
    for _ in range(30):
        stepper.advance(BOWL.gradient(stepper.theta))
    assert_allclose(stepper.theta, [path(kind(lr=lr))[-1] for lr in lrs[:, 0]], atol=1e-12)
