import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special

import descentlab as dl
from maths.numerics import finite_differences, quick

tables = arrays(float, (3, 4), elements=st.floats(-1e4, 1e4))


@quick
@given(tables, st.sampled_from([0, 1, -1]), st.floats(0.1, 10))
def test_softmax_and_its_logarithm_match_scipy(x, axis, temperature):
    z = x / temperature
    assert_allclose(dl.softmax(x, axis, temperature), special.softmax(z, axis), atol=1e-10)
    assert_allclose(dl.log_softmax(x, axis, temperature), special.log_softmax(z, axis), atol=1e-9)


@quick
@given(tables, st.floats(-1e4, 1e4))
def test_softmax_gives_shares_that_a_shift_leaves_alone(x, shift):
    assert_allclose(dl.softmax(x).sum(axis=1), 1)
    assert_allclose(dl.softmax(x + shift), dl.softmax(x), atol=1e-10)


def test_each_row_is_shifted_by_its_own_maximum():
    p = dl.softmax([[0, 1, 2, 3], [10000, 10001, 10002, 10003]])
    assert_array_equal(p.round(4), [[0.0321, 0.0871, 0.2369, 0.6439]] * 2)


@pytest.mark.parametrize("x", [(0, -np.inf), (np.inf, 0), (1e308, -1e308)])
def test_softmax_at_the_extremes(x):
    assert_array_equal(dl.softmax(x), [1, 0])


def test_temperature_runs_from_argmax_to_uniform():
    assert_allclose(dl.softmax([-1, 1, 3], temperature=1e-3), [0, 0, 1])
    assert_allclose(dl.softmax([-1, 1, 3], temperature=1e9), 1 / 3)
    with pytest.raises(ValueError, match="temperature"):
        dl.softmax([1, 2], temperature=0)


@quick
@given(tables)
def test_logsig_matches_scipy_and_is_softmax_of_two(x):
    assert_allclose(dl.logsig(x), special.expit(x), rtol=1e-12, atol=1e-300)
    assert_allclose(dl.logsig(x), dl.softmax(np.stack([x, 0 * x]), axis=0)[0], atol=1e-12)


@pytest.mark.parametrize(("f", "slope"), [(dl.logsig, dl.logsig_slope), (dl.relu, dl.relu_slope)])
def test_slopes_match_finite_differences(f, slope):
    x = np.linspace(-6, 6, 12)
    assert_allclose(slope(x), finite_differences(lambda z: f(z).sum(), x), atol=1e-8)


def test_relu_is_off_at_zero():
    assert dl.relu([-2, 0, 3]).tolist() == [0, 0, 3]
    assert dl.relu_slope([-2, 0, 3]).tolist() == [0, 0, 1]


@pytest.mark.parametrize("f", [dl.softmax, dl.log_softmax, dl.logsig, dl.relu, dl.normalize])
def test_float32_stays_float32_and_the_input_is_left_alone(f):
    x = np.array([1, -2, 3], np.float32)
    assert f(x).dtype == np.float32 and x.tolist() == [1, -2, 3]


def test_normalize():
    assert_allclose(dl.normalize([3, 1, 5]), [1 / 3, 1 / 9, 5 / 9])
    assert dl.normalize([-1, 1, 3])[0] < 0
    with pytest.raises(ValueError, match="sum to 0"):
        dl.normalize([-1, 1])


def test_one_hot_is_a_column_of_the_identity():
    assert_array_equal(dl.one_hot([2, 0], 3), np.eye(3)[[2, 0]])
    for label in (3, -1, 0.5):
        with pytest.raises(ValueError, match="0 to 2"):
            dl.one_hot([label], 3)


def test_a_network_is_undecided_under_the_threshold():
    p = [[0.2, 0.8], [0.6, 0.4], [0.7, 0.3]]
    assert dl.decide(p, 0.7).tolist() == [1, dl.UNDECIDED, 0]
    with pytest.raises(ValueError, match="threshold"):
        dl.decide(p, 1.5)
