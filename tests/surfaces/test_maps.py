"""Each cell of a map is the run at its settings, whatever the rule does."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

import descentlab as dl
from descentlab.common.threads import training_threads
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.surfaces.convergence import convergence_map, fill_map

BOWL = dl.surface("bowl")
RATES, FRACTIONS = np.geomspace(0.001, 0.09, 7), np.linspace(0.01, 0.95, 5)


def with_direction(direction, **attributes):
    """The rule θ ← θ − η·direction(β, θ, g, state, t)."""

    @dataclass(frozen=True)
    class Rule(dl.Optimizer):
        lr: float = 0.1
        beta: float = 0.5
        memory = ("v",)

        def step(self, theta, g, state, t):
            return theta - self.lr * direction(self.beta, theta, g, state, t)

    return type("Rule", (Rule,), attributes)()


def careful_norm(beta, theta, g, state, t):
    try:
        return g / np.linalg.norm(g)
    except TypeError:
        return g


def shrinks_its_setting(beta, theta, g, state, t):
    beta *= 0.5
    return beta * g


def accumulates_in_place(beta, theta, g, state, t):
    state.v *= beta
    state.v += g
    return np.maximum(state.v, -5, out=state.v)


@dataclass(frozen=True)
class Precomputed(dl.Momentum):
    def __post_init__(self):
        vars(self)["rest"] = 1 - self.beta

    def step(self, theta, g, state, t):
        return theta - self.lr * self.rest * g


@dataclass(frozen=True)
class Averaged(dl.Momentum):
    def scored_weights(self, theta, state):
        return theta + self.lr * state.v / 2


MIXING = {
    "norm": lambda b, x, g, s, t: g * np.minimum(1, 9 * b / np.linalg.norm(g)),
    "last axis": lambda b, x, g, s, t: g / np.linalg.norm(g, axis=-1, keepdims=True),
    "clip that seldom acts": lambda b, x, g, s, t: g * min(1, 61 / abs(g).max()),
    "norm in one late step": lambda b, x, g, s, t: g / np.sqrt(np.sum(g**2)) if t == 19 else g,
    "branch on a setting": lambda b, x, g, s, t: np.sign(g) if b > 0.5 else g,
    "branch on a type": lambda b, x, g, s, t: g if isinstance(b, float) else 2 * g,
    "sum of truths": lambda b, x, g, s, t: g * ((b > 0.2) + (b > 0.4)),
    "size": lambda b, x, g, s, t: g / g.size,
    "plain array": lambda b, x, g, s, t: np.asarray(g) - np.asarray(g).mean(),
    "constant array": lambda b, x, g, s, t: g * np.array([1, 0.1]),
    "reversed": lambda b, x, g, s, t: g + 0.1 * g[::-1],
    "product": lambda b, x, g, s, t: g / (1 + g @ g),
    "curvature": lambda b, x, g, s, t: g - 0.01 * s.objective.hessian_vector(x, g),
    "caught error": careful_norm,
    "setting changed in place": shrinks_its_setting,
}
ELEMENTWISE = {
    "sign": lambda b, x, g, s, t: np.where(g * x > b, np.sign(g), np.clip(g, -b, b)),
    "floor": lambda b, x, g, s, t: g / np.maximum(abs(g), b),
    "look ahead": lambda b, x, g, s, t: s.objective.gradient(x - 0.01 * b * g),
    "loss": lambda b, x, g, s, t: g / (1 + s.objective.value(x)),
    "truth as a factor": lambda b, x, g, s, t: g * (b > 0.3) * (t > 1),
    "in place": accumulates_in_place,
}
ONE_BY_ONE = {name: with_direction(direction) for name, direction in MIXING.items()} | {
    "by layer": with_direction(lambda b, x, g, s, t: g if g.ndim == 1 else 0 * g, by_layer=True),
    "clipped": dl.Clipped(dl.Momentum(), norm=30),
    "precomputed": Precomputed(),
}
AT_ONCE = {name: with_direction(direction) for name, direction in ELEMENTWISE.items()} | {
    "averaged": Averaged(),
    "wrapped": dl.Wrapper(dl.Momentum()),
    "torch": dl.like("torch", "SGD", momentum=0.9, dampening=0.1),
    **{kind.__name__: kind() for kind in (dl.Momentum, dl.Nesterov, dl.RMSProp, dl.AdamW)},
}
RULES = AT_ONCE | ONE_BY_ONE | {k.__name__: k() for k in OPTIMIZERS if len(k().settings) > 1}


def axes_of(rule):
    second = next(name for name, v in rule.settings.items() if name != "lr" and type(v) is float)
    return {"lr": RATES, second: FRACTIONS}


@pytest.mark.parametrize("name", RULES)
def test_each_cell_of_a_map_is_the_run_at_its_settings(name):
    rule = RULES[name]
    found = convergence_map(BOWL, rule, (-3, 3), 20, **axes_of(rule))
    _, second = axes_of(rule)
    for (row, value), (column, lr) in product(enumerate(FRACTIONS), enumerate(RATES)):
        run = dl.descend(BOWL, rule.but(lr=lr, **{second: value}), steps=20)
        assert found[row, column] == pytest.approx(run.losses[-2:].max(), rel=1e-9)


@pytest.mark.parametrize("name", AT_ONCE | ONE_BY_ONE)
def test_only_an_elementwise_rule_gets_drafts(name):
    with training_threads():  # as in a lab
        stages = [stage for stage, _ in fill_map(BOWL, RULES[name], None, 20, axes_of(RULES[name]))]
    assert set(stages[:-1]) == {"draft" if name in AT_ONCE else "cell by cell"}
    assert stages[-1] == "confirmed"


def test_each_cell_of_a_random_rule_has_its_own_draws():
    rng = np.random.default_rng(0)
    rule = with_direction(lambda b, x, g, s, t: g + rng.normal())
    found = convergence_map(BOWL, rule, steps=5, lr=[0.01] * 3, beta=[0.5] * 3)
    assert len(np.unique(found)) == 9


@pytest.mark.parametrize("rule", [dl.GradientDescent(), dl.Clipped(dl.GradientDescent())])
def test_an_axis_that_the_rule_lacks_changes_nothing(rule):
    *_, (_, found) = fill_map(BOWL, rule, None, 1, {"lr": RATES, "_1": np.zeros(1)})
    runs = [dl.descend(BOWL, rule.but(lr=lr), steps=1) for lr in RATES]
    np.testing.assert_allclose(found, [[run.losses[-1] for run in runs]])


def test_a_slope_that_is_a_constant_is_spread_over_the_cells():
    found = convergence_map(dl.surface("x^2 + y"), dl.HeavyBall(), (1, 0), 1, lr=RATES, beta=[0])
    np.testing.assert_allclose(found, [(1 - 2 * RATES) ** 2 - RATES])


def test_a_rules_own_error_is_raised_as_it_is():
    with pytest.raises(AttributeError, match="state has no m"):
        convergence_map(BOWL, with_direction(lambda b, x, g, s, t: s.m), lr=RATES, beta=[0])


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


@pytest.mark.parametrize("shape", [(1, 90_000), (90_000, 1), (301, 331)])
def test_a_map_of_several_passes_has_every_cell_in_its_place(shape):
    lr, beta = np.geomspace(0.001, 0.09, shape[1]), np.linspace(0.1, 0.9, shape[0])
    found = convergence_map(BOWL, dl.Momentum(), steps=1, lr=lr, beta=beta)
    rate = lr * (1 - beta[:, None])  # of the first step
    np.testing.assert_allclose(found, 9 * (1 - 2 * rate) ** 2 + 90 * (1 - 20 * rate) ** 2)
