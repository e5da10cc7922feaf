"""A very long θ is stepped in blocks, with the same result."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import descentlab as dl
from descentlab.common import blocks, threads

SIZE = blocks.FEWEST_WEIGHTS + 1
GRADIENTS = np.random.default_rng(0).normal(size=(3, SIZE))


@pytest.fixture
def block_steps(monkeypatch):
    """A list that grows whenever a step goes in blocks."""
    seen, pieces = [], blocks.pieces
    monkeypatch.setattr(threads, "USER_CHOSE_THREADS", False)
    monkeypatch.setattr(blocks, "pieces", lambda *sizes: seen.append(sizes) or pieces(*sizes))
    return seen


def assert_threads_change_nothing(rule, dtype=np.float32):
    def run():
        stepper = dl.Stepper(rule, np.ones(SIZE, np.float32), schedule=lambda t: 1 / t)
        for g in GRADIENTS:
            stepper.advance(g.astype(dtype))
        return {"theta": stepper.theta, **vars(stepper.state)}

    whole, found = run(), threads.training_threads()(run)()
    assert found.keys() == whole.keys()
    for name in whole:
        assert_array_equal(found[name], whole[name], strict=True)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("kind", blocks.RULES)
def test_blocks_give_the_same_weights_and_memory_to_the_last_bit(kind, dtype, block_steps):
    assert_threads_change_nothing(kind(eps=0.1), dtype)
    assert len(block_steps) == len(GRADIENTS)


def normalised_step(self, theta, g, state, t):
    return theta - self.lr * g / np.linalg.norm(g)


def test_a_subclass_sees_the_whole_gradient(block_steps):
    @dataclass(frozen=True)
    class Normalised(dl.Adam):
        step = normalised_step

    assert_threads_change_nothing(Normalised())
    assert not block_steps


def test_one_of_our_rules_sees_the_whole_gradient_once_a_student_has_changed_it(
    monkeypatch, block_steps
):
    assert_threads_change_nothing(dl.Adam())
    block_steps.clear()
    monkeypatch.setattr(dl.Adam, "step", normalised_step)
    assert_threads_change_nothing(dl.Adam())
    assert not block_steps
