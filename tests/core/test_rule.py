from dataclasses import FrozenInstanceError, dataclass

import numpy as np
import pytest

import descentlab as dl
from descentlab.core.optimizers import OPTIMIZERS


@pytest.mark.parametrize(
    ("kind", "name", "value", "range_"),
    [
        *((dl.GradientDescent, "lr", lr, "above 0") for lr in (0, -1, np.nan, np.inf, "0.1")),
        *((dl.Momentum, "beta", beta, "at least 0 and below 1") for beta in (1, -0.1, np.nan)),
        (dl.RMSProp, "gamma", 1.5, "below 1"),
        (dl.Adam, "beta1", 1, "below 1"),
        (dl.Adam, "beta2", 1, "below 1"),
        (dl.Adam, "correct_bias", "no", "True or False"),
        (dl.Adagrad, "eps", 0, "above 0"),
        (dl.AdamW, "weight_decay", -1, "at least 0"),
    ],
)
def test_a_bad_setting_is_named_with_its_range(kind, name, value, range_):
    with pytest.raises(ValueError, match=f"{name} must be.*{range_}"):
        kind(**{name: value})


def test_but_makes_a_checked_copy():
    adam = dl.Adam(beta1=0.5)
    assert adam.but(lr=2) == dl.Adam(lr=2, beta1=0.5) != adam
    with pytest.raises(ValueError, match="lr"):
        adam.but(lr=-1)
    with pytest.raises(FrozenInstanceError):
        adam.lr = 2


def test_a_setting_without_a_type_is_not_ignored():
    @dataclass(frozen=True)
    class Untyped(dl.Optimizer):
        lr = 0.05

    @dataclass(frozen=True)
    class Overridden(dl.Adam):
        lr = 0.05

    for attempt in (
        lambda: Untyped().but(lr=1),
        lambda: dl.Clipped(Untyped()).but(lr=1),
        Overridden,
    ):
        with pytest.raises(ValueError, match="lr needs a type"):
            attempt()


def test_an_unknown_setting_is_named_beside_the_known_ones():
    with pytest.raises(ValueError, match=r"no setting momentum. It has \['lr', 'beta'\]"):
        dl.Momentum().but(momentum=0.5)


@pytest.mark.parametrize("kind", OPTIMIZERS)
def test_numpy_settings_leave_float32_alone(kind):
    rule = kind(lr=np.float64(0.1))
    theta = np.ones(3, np.float32)
    state = rule.start(theta)
    assert rule.step(theta, theta, state, 1).dtype == np.float32
    assert all(array.dtype == np.float32 for array in vars(state).values())


def test_t_counts_from_one_and_the_schedule_scales_the_rate():
    seen = []

    @dataclass(frozen=True)
    class Spy(dl.Optimizer):
        lr: float = 6.0

        def step(self, theta, g, state, t):
            seen.append((t, self.lr))
            return theta

    stepper = dl.Stepper(Spy(), [0], lambda t: 1 / t)
    for _ in range(3):
        stepper.advance(np.ones(1))
    assert seen == [(1, 6), (2, 3), (3, 2)]


@pytest.mark.parametrize(("result", "words"), [(None, "nothing"), (np.zeros(3), "shape")])
def test_a_step_that_returns_no_theta_is_explained(result, words):
    class Broken(dl.Optimizer):
        def step(self, theta, g, state, t):
            return result

    with pytest.raises(ValueError, match=f"Broken.step returned {words}"):
        dl.Stepper(Broken(), [0, 0]).advance(np.ones(2))


def test_a_class_is_not_an_optimizer_until_it_is_called():
    with pytest.raises(ValueError, match=r"Adam\(\)"):
        dl.Stepper(dl.Adam, [0, 0])
