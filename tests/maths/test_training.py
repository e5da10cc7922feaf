import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import descentlab as dl
from maths.numerics import quick

X = np.random.default_rng(0).normal(size=(70, 2))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
XOR = dl.Dataset(
    "xor", *(dl.Part(X[a:b], Y[a:b]) for a, b in ((0, 50), (50, 60), (60, 70))), ("a", "b")
)
NETWORK = dl.MLP(2, 8, 2)


@quick
@given(st.integers(1, 60), st.integers(1, 70))
def test_an_epoch_meets_every_example_once(count, size):
    epoch = dl.batches(count, size, np.random.default_rng(0))
    assert sorted(np.concatenate(epoch)) == list(range(count))
    assert len(epoch) == -(-count // size) and all(len(rows) == size for rows in epoch[:-1])


def test_the_short_batch_is_trained_on_and_counts_by_its_size():
    class Scripted(dl.MLP):
        """Its loss is 1 for each example of a batch of four, and 6 for an example alone."""

        def gradient(self, theta, x, labels):
            loss = 1 if len(x) == 4 else 6
            return np.ones_like(theta), np.tile([0, np.log(np.expm1(loss))], (len(x), 1))

    five = dl.Part(X[:5], np.zeros(5, int))
    network, data = Scripted(2, 2), dl.Dataset("five", five, five, five, ("a", "b"))
    history = dl.train(network, dl.GradientDescent(1), data, epochs=1, batch_size=4)
    assert history.train_loss == pytest.approx([2])
    assert_allclose(history.weights, network.initial_weights(0, float) - 2)


def test_adam_counts_t_once_a_step_not_once_a_layer():
    class Constant(dl.MLP):
        def gradient(self, theta, x, labels):
            return np.full_like(theta, 3), self.outputs(theta, x)

    training = dl.Training(Constant(2, 4, 4, 2), dl.Adam(0.01), XOR, batch_size=25)
    weights = [training.history.weights, *(training.history.weights for _ in training.steps(1))]
    assert len(weights) == 3
    assert_allclose(np.diff(weights, axis=0), -0.01)


def test_a_full_batch_is_plain_descent():
    theta = NETWORK.initial_weights(0, float)
    for _ in range(3):
        theta = theta - 0.5 * NETWORK.gradient(theta, *XOR.train)[0]
    history = dl.train(NETWORK, dl.GradientDescent(0.5), XOR, epochs=3, batch_size=999)
    assert_allclose(history.weights, theta, atol=1e-12)
    outputs = NETWORK.outputs(theta, XOR.validation.x)
    assert history.validation_loss[-1] == pytest.approx(dl.cross_entropy(outputs, XOR.validation.y))
    assert history.validation_accuracy[-1] == np.mean(outputs.argmax(1) == XOR.validation.y)


def test_the_seed_alone_fixes_a_run_even_with_a_pause():
    adam = dl.Adam(0.01)
    whole, other = (dl.train(NETWORK, adam, XOR, 4, 8, seed) for seed in (0, 1))
    paused = dl.Training(NETWORK, adam, XOR, 8)
    assert len([*paused.steps(1), *paused.steps(3)]) == 4 * 7
    assert_array_equal(paused.history.weights, whole.weights)
    assert paused.history.train_loss == whole.train_loss != other.train_loss


def test_a_rate_far_too_large_stops_with_a_reason():
    history = dl.train(NETWORK, dl.GradientDescent(1e30), XOR, batch_size=8)
    assert history.diverged.startswith("Diverged at step 1") and "η" in history.diverged
    assert len(history.train_loss) == 1


@pytest.mark.parametrize("bad", [{"batch_size": 0}, {"epochs": 0}, {"seed": -1}])
def test_a_bad_setting_is_named_with_its_range(bad):
    with pytest.raises(ValueError, match=f"{next(iter(bad))} must be a whole number from"):
        dl.train(NETWORK, dl.Adam(), XOR, **bad)


def test_a_network_of_the_wrong_shape_is_refused():
    with pytest.raises(ValueError, match="2 features and 2 classes"):
        dl.train(dl.MLP(3, 2), dl.Adam(), XOR)


def test_adam_at_its_defaults_learns_the_digits():
    with threadpool_limits(1):  # more threads only fight with the other tests
        history = dl.train(dl.MLP(784, 250, 10), dl.Adam(), dl.load("mnist"), epochs=10)
    assert len(history.validation_accuracy) == 10 and history.validation_accuracy[-1] >= 0.94
    assert history.weights.dtype == np.float32
