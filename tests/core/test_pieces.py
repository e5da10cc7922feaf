"""A large batch goes in pieces, which may each have a thread."""

import multiprocessing
import platform
import subprocess
import sys
import threading
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

import descentlab as dl
from descentlab.common import threads
from descentlab.core.losses import CROSS_ENTROPY, SquaredError
from descentlab.core.pieces import piece_map, pieces

RNG = np.random.default_rng(0)
WIDE = dl.MLP(784, 500, 10)
CASES = {
    "MLP": (dl.MLP(300, 200, 3), RNG.normal(size=(1101, 300)), RNG.integers(3, size=1101)),
    "regression": (dl.MLP(300, 200, 1), RNG.normal(size=(601, 300)), RNG.normal(size=601)),
    "CNN": (dl.CNN((16, 16, 3), 3), RNG.normal(size=(51, 768)), RNG.integers(3, size=51)),
    "transformer": (dl.Transformer(33), *RNG.integers(33, size=(2, 35, 32))),
}


@pytest.fixture(autouse=True)
def no_thread_variables(monkeypatch):
    monkeypatch.setattr(threads, "USER_CHOSE_THREADS", False)


@pytest.fixture
def passes(monkeypatch):
    """The thread and the number of rows of each forward pass."""
    seen, forward = [], dl.layers.Sequential.forward

    def watched(self, weights, x):
        if type(self) is dl.layers.Sequential:
            seen.append((threading.current_thread(), len(x)))
        return forward(self, weights, x)

    monkeypatch.setattr(dl.layers.Sequential, "forward", watched)
    return seen


@settings(derandomize=True)
@given(rows=st.integers(1, 5000), most=st.integers(1, 600))
def test_pieces_hold_each_row_once_and_are_not_too_long(rows, most):
    cut = [range(rows)[piece] for piece in pieces(rows, most)]
    assert [row for piece in cut for row in piece] == list(range(rows))
    assert all(0 < len(piece) <= most for piece in cut) and len(cut) >= min(rows, 2)


@pytest.mark.parametrize("name", CASES)
def test_the_pieces_give_the_gradient_and_the_outputs_of_the_whole(name, passes):
    network, x, y = CASES[name]
    loss = SquaredError(1, 2) if name == "regression" else CROSS_ENTROPY
    theta, whole = network.initial_weights(dtype=float), dl.Network(*network.body.parts)
    g, outputs = whole.gradient(theta, x, y, loss)
    assert len(passes) == 1  # a network of one's own might mix examples, so it is never cut
    found_g, found_outputs = network.gradient(theta, x, y, loss)
    assert len(passes) > 2
    assert_allclose(found_g, g, atol=1e-12)
    assert_allclose(found_outputs, outputs, atol=1e-12)
    assert_allclose(network.outputs(theta, x), outputs, atol=1e-12)


def test_training_runs_two_pieces_at_once(monkeypatch):
    monkeypatch.setattr(threads, "CORES", 2)
    both, met, forward = threading.Barrier(2, timeout=60), [], dl.layers.Sequential.forward

    def meet_first(self, weights, x):
        if len(x) == 64:
            met.append(both.wait())
        return forward(self, weights, x)

    monkeypatch.setattr(dl.layers.Sequential, "forward", meet_first)
    weights()
    assert len(met) == 6


@pytest.mark.parametrize("cores", [1, 2, 3, 8])
def test_pieces_come_back_in_order_on_any_number_of_cores(monkeypatch, cores):
    monkeypatch.setattr(threads, "CORES", cores)
    with threads.training_threads():
        assert list(piece_map.get()(str, range(7))) == list("0123456")


def test_one_row_of_a_huge_network_is_not_cut():
    network, x, y = dl.MLP(3, 4, 2), np.ones((1, 3)), np.array([1])
    theta = network.initial_weights()
    expected, _ = network.gradient(theta, x, y)
    network.multiplications_per_row = 10**9
    assert_array_equal(network.gradient(theta, x, y)[0], expected)


def weights():
    return dl.train(WIDE, dl.Adam(), dl.load("mnist"), steps=3).weights


@pytest.mark.parametrize("browser", [False, True])
def test_a_run_is_the_same_where_threads_are_not_allowed(monkeypatch, passes, browser):
    with_threads = weights()
    passes.clear()
    if browser:
        monkeypatch.setenv("DESCENTLAB_AS_BROWSER", "1")
    else:
        monkeypatch.setattr(threads, "USER_CHOSE_THREADS", True)
    with threadpool_limits(1):
        assert_array_equal(weights(), with_threads)
    assert {thread for thread, _ in passes} == {threading.current_thread()}


def test_an_overflow_in_a_thread_gives_a_reason_and_no_warning():
    history = dl.train(WIDE, dl.GradientDescent(1e30), dl.load("mnist"), steps=3)
    assert history.diverged.startswith("Diverged")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely.")
def test_a_fork_can_train_after_its_parent_has():
    expected = weights()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # about a fork beside threads
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert_array_equal(pool.apply_async(weights).get(timeout=120), expected)


def test_text_trains_in_float32_whatever_type_its_whole_numbers_have():
    part = dl.Part(*RNG.integers(2, size=(2, 4, 8)))
    text = dl.Text("text", part, part, part, ("a", "b"))
    assert dl.train(dl.Transformer(2), dl.Adam(), text, steps=1).weights.dtype == np.float32


PAGE_FAULTS = """
import resource, numpy as np, descentlab as dl
network, (x, y) = dl.Transformer(33), np.zeros((2, 16, 32), int)
theta = network.initial_weights()
for _ in range(5):
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    network.gradient(theta, x, y)
print(resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="This is about glibc's allocator.")
def test_a_warm_step_in_a_new_process_needs_no_memory_from_the_system():
    command = [sys.executable, "-c", PAGE_FAULTS]
    assert int(subprocess.check_output(command)) < 100
