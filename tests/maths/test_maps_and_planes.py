from dataclasses import dataclass

import numpy as np
import pytest
from scipy.linalg import svdvals
from scipy.optimize import approx_fprime

import descentlab as dl
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.labs.parts.neuron import neuron_gradient, rare_feature_examples, train_neuron
from descentlab.labs.parts.plane import Plane
from descentlab.surfaces.convergence import convergence_map

BOWL = dl.surface("bowl")
RATES, FRACTIONS = np.geomspace(0.001, 0.09, 7), np.linspace(0.01, 0.95, 5)


@dataclass(frozen=True)
class Clipped(dl.Optimizer):
    lr: float = 0.1
    limit: float = 1.0

    def step(self, theta, g, state, t):
        return theta - self.lr * g * np.minimum(1, 9 * self.limit / np.linalg.norm(g))


class LastAxis(Clipped):
    def step(self, theta, g, state, t):
        return theta - self.lr * g / np.linalg.norm(g, axis=-1, keepdims=True)


class Branching(Clipped):
    def step(self, theta, g, state, t):
        return theta - self.lr * (np.sign(g) if self.limit > 0.5 else g)


@pytest.mark.parametrize("rule", [*OPTIMIZERS[1:], Clipped, LastAxis, Branching])
def test_each_cell_of_a_map_is_the_run_at_its_settings(rule):
    second = list(rule().settings)[1]
    found = convergence_map(BOWL, rule(), (-3, 3), 20, lr=RATES, **{second: FRACTIONS})
    runs = [[dl.descend(BOWL, rule(lr, value), steps=20) for lr in RATES] for value in FRACTIONS]
    np.testing.assert_allclose(
        found, [[run.losses[-2:].max() for run in row] for row in runs], 1e-9
    )


@pytest.mark.parametrize("rule", [dl.HeavyBall, dl.Momentum])
def test_the_map_blows_up_where_the_theory_says(rule):
    lr, beta = np.geomspace(0.01, 3, 128), np.linspace(0, 0.9, 128)
    found = convergence_map(BOWL, rule(), steps=300, lr=lr, beta=beta)
    beta = beta[:, None]
    strain = lr * 20 * (1 - beta if rule is dl.Momentum else 1) / (2 * (1 + beta))
    assert (found[strain < 0.98] < 99).all() and (found[strain > 1.02] > 99).all()


def test_a_map_names_a_bad_setting():
    with pytest.raises(ValueError, match="beta must be"):
        convergence_map(BOWL, dl.Momentum(), lr=RATES, beta=[0.5, 1])
    with pytest.raises(ValueError, match="two of"):
        convergence_map(BOWL, dl.Momentum(), lr=RATES, gamma=FRACTIONS)


def test_the_neurons_gradient_and_its_rare_weight():
    w, x = np.random.default_rng(0).normal(size=(2, 4))
    numeric = approx_fprime(w, lambda w: (dl.logsig(w @ x) - 0.3) ** 2 / 2)
    np.testing.assert_allclose(neuron_gradient(w, x, 0.3), numeric, atol=1e-6)
    x, y = rare_feature_examples(0.05)
    moved = np.diff(train_neuron(dl.Adagrad(), x, y).thetas[:, 1]) != 0
    assert (moved == (x[:, 1] != 0)).all()


@pytest.mark.parametrize("sizes", [(2, 3), (2, 6, 4, 3)])
def test_a_plane_is_the_principal_one_and_its_loss_is_the_networks(sizes):
    network, part = dl.MLP(*sizes), dl.load("spiral").train
    path = np.random.default_rng(0).normal(size=(12, network.weight_count)).cumsum(axis=0)
    plane, variances = Plane(path), svdvals(path - path.mean(axis=0)) ** 2
    assert plane.captured == pytest.approx(variances[:2].sum() / variances.sum())
    np.testing.assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-9)
    np.testing.assert_allclose(plane.path, (path - plane.centre) @ plane.directions.T, atol=1e-9)
    direct = dl.cross_entropy(network.outputs(plane.weights(0.3, -2), part.x), part.y)
    assert plane.loss(network, part)(0.3, -2) == pytest.approx(direct)


@pytest.mark.parametrize("shape", [(1, 9000), (9000, 1), (101, 131)])
def test_a_map_of_several_passes_has_every_cell_in_its_place(shape):
    lr, beta = np.geomspace(0.001, 0.09, shape[1]), np.linspace(0.1, 0.9, shape[0])
    found = convergence_map(BOWL, dl.Momentum(), steps=1, lr=lr, beta=beta)
    rate = lr * (1 - beta[:, None])  # of the first step
    np.testing.assert_allclose(found, 9 * (1 - 2 * rate) ** 2 + 90 * (1 - 20 * rate) ** 2)
