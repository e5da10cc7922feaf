"""`dl.dataset`: whatever form the examples come in, each keeps its own label."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import descentlab as dl
from descentlab.data.networks import default_network

COUNT = 200
RNG = np.random.default_rng(0)
Y = np.repeat([0, 1, 2], [100, 60, 40])
X = RNG.normal(size=(COUNT, 4)) + 3 * np.eye(4)[Y]
WORDS = np.array(["gull", "owl", "tern"])
SHUFFLED = RNG.permutation(COUNT)


def parts(data):
    return data.train, data.validation, data.test


def assert_same_examples(data, expected):
    for (x, y), other in zip(parts(data), parts(expected), strict=True):
        np.testing.assert_array_equal(x.toarray() if sparse.issparse(x) else x, other.x)
        np.testing.assert_array_equal(y, other.y)


def test_every_example_is_kept_unscaled_with_its_label():
    data = dl.dataset(1000 * X, Y, name="Birds")
    x, y = (np.concatenate(arrays) for arrays in zip(*parts(data), strict=True))
    np.testing.assert_array_equal(x[x[:, 0].argsort()], 1000 * X[X[:, 0].argsort()])
    np.testing.assert_array_equal(y[x[:, 0].argsort()], Y[X[:, 0].argsort()])
    counts = [np.bincount(part.y).tolist() for part in parts(data)]
    assert counts == [[70, 42, 28], [15, 9, 6], [15, 9, 6]]
    assert (data.name, data.source) == ("Birds", "")
    assert not np.array_equal(dl.dataset(1000 * X, Y, seed=1).test.x, data.test.x)


@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        np.ma.masked_invalid,
        sparse.csr_array,
        sparse.coo_matrix,
        lambda x: x.astype(object),
        lambda x: pd.Series(list(x)),
        lambda x: pd.DataFrame(x, index=SHUFFLED),
        lambda x: pd.DataFrame(x).astype("Float64"),
    ],
)
def test_forms_of_x(form):
    assert_same_examples(dl.dataset(form(X), Y), dl.dataset(X, Y))


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        (Y.tolist(), "0 1 2"),
        (Y + 1, "1 2 3"),
        (Y - 1.0, "-1 0 1"),
        (Y / 2, "0 0.5 1"),
        (Y + 10**17, " ".join(str(10**17 + i) for i in range(3))),
        (Y[:, None], "0 1 2"),
        (Y.astype(object), "0 1 2"),
        (np.eye(3)[Y], "0 1 2"),
        (np.eye(3, dtype=bool)[Y].tolist(), "0 1 2"),
        (sparse.csr_array(np.eye(3)[Y]), "0 1 2"),
        (pd.get_dummies(WORDS[Y]), "gull owl tern"),
        (WORDS[Y], "gull owl tern"),
        (WORDS[Y].tolist(), "gull owl tern"),
        (WORDS[Y].astype(bytes), "gull owl tern"),
        (np.array(["2", "9", "10"])[Y], "2 9 10"),
        (pd.Series(WORDS[Y], index=SHUFFLED), "gull owl tern"),
        (pd.Series(Y, dtype="Int64"), "0 1 2"),
        (pd.DataFrame({"kind": WORDS[Y]}), "gull owl tern"),
        (pd.Categorical.from_codes(Y, ["low", "mid", "high", "unused"]), "low mid high"),
        (pd.Series(10 * Y, dtype="category"), "0 10 20"),
    ],
)
def test_forms_of_y(y, classes):
    data = dl.dataset(X, y)
    assert data.classes == tuple(classes.split())
    assert_same_examples(data, dl.dataset(X, Y))


def test_booleans():
    for y in (Y > 0, (Y > 0).tolist(), pd.Series(Y > 0, dtype="boolean")):
        assert dl.dataset(X, y).classes == ("False", "True")


def test_pandas_objects_are_paired_by_position_unless_that_is_in_doubt():
    frame = pd.DataFrame(X, SHUFFLED, list("abcd")).assign(kind=Y)
    x, y = frame[list("abcd")], frame.kind
    data = dl.dataset(x, y)
    assert (data.features, data.label) == (tuple("abcd"), "kind")
    assert_same_examples(data, dl.dataset(X, Y))
    assert_same_examples(dl.dataset(x.reset_index(drop=True), y.set_axis(SHUFFLED + 5)), data)
    with pytest.raises(ValueError, match=re.escape("y.loc[x.index]")):
        dl.dataset(x, y.sort_index())
    assert_same_examples(dl.dataset(x, y.sort_index().loc[x.index]), data)


@pytest.mark.parametrize("shape", [(5, 6), (5, 6, 1), (5, 6, 3)])
def test_pictures_are_flattened(shape):
    pictures = np.random.default_rng(0).integers(256, size=(COUNT, *shape), dtype=np.uint8)
    data = dl.dataset(pictures, Y)
    assert data.image_shape == shape and data.train.x.dtype == np.float32
    (row,) = np.flatnonzero([(p == data.test.x[0].reshape(shape)).all() for p in pictures])
    assert Y[row] == data.test.y[0]


def test_regression_is_learnt_in_the_labels_own_units():
    x = np.linspace(-1, 1, COUNT)
    data = dl.dataset(x, pd.Series(3e5 + 1e5 * x**2, name="price"))
    assert (data.classes, data.label, data.image_shape) == ((), "price", None)
    history = dl.train(default_network(data), dl.Adam(0.01), data, steps=300)
    np.testing.assert_allclose(history.predict(np.array([[0.0], [0.5]])), [3e5, 3.25e5], rtol=0.01)


@pytest.mark.parametrize(
    ("name", "y", "classes"),
    [
        ("y", RNG.integers(18, 80, 2000), 0),
        ("y", RNG.integers(50, 900, 2000) * 1000, 0),
        ("y", RNG.geometric(0.15, 2000).clip(max=25) % 25, 0),
        ("y", RNG.integers(15, size=2000) / 10, 0),
        ("Age (years)", RNG.integers(0, 80, 2000), 0),
        ("age", RNG.integers(5, 13, 2000), 0),
        ("age_group", RNG.integers(5, 13, 2000), 8),
        ("y", RNG.integers(3, 9, 2000), 6),
        ("y", RNG.integers(1, 27, 2000), 26),
        ("y", RNG.integers(100, size=2000), 100),
    ],
)
def test_arrays_and_tables_agree_on_the_task_and_it_can_be_overruled(name, y, classes):
    frame = pd.DataFrame({"a": np.random.default_rng(0).normal(size=len(y)), name: y})
    for make in (
        lambda **task: dl.dataset(frame.a, frame[name], **task),
        lambda **task: dl.read_table(frame, name, **task),
        lambda **task: dl.open_table(frame.to_csv().encode()).dataset(name, **task),
    ):
        assert len(make().classes) == classes
        assert len(make(task="classification").classes) == len(set(y))
        assert sorted(np.concatenate([p.y for p in parts(make(task="regression"))])) == sorted(y)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_duplicate_rows_stay_in_one_part(form):
    data = dl.dataset(form(np.tile(X, (3, 1))), np.tile(Y, 3))
    train, validation, test = (set(part.x @ np.ones(4)) for part in parts(data))
    assert (len(train), len(validation), len(test), len(train | validation | test)) == (
        140,
        30,
        30,
        COUNT,
    )


def with_value(values, place, value):
    values = np.array(values, object if value is None else float)
    values[place] = value
    return values


@pytest.mark.parametrize(
    ("x", "y", "cause"),
    [
        (X, Y[:150], "x has 200 rows, but y has 150"),
        (with_value(X, (7, 2), np.nan), Y, "x[7, 2] is NaN"),
        (with_value(X, (7, 2), None), Y, "x[7, 2] is NaN"),
        (sparse.csr_array(with_value(X, (7, 2), np.inf)), Y, "x[7, 2] is infinite"),
        (np.ma.masked_equal(X, X[7, 2]), Y, "x[7, 2] is NaN"),
        (pd.DataFrame(with_value(X, (7, 2), np.nan), dtype="Float64"), Y, 'in column "2", is NaN'),
        (pd.Series(with_value(Y, 7, np.nan)), Y, "x[7] is NaN"),
        (pd.DataFrame({"a": Y, "town": WORDS[Y]}), Y, 'Column "town" of x'),
        (pd.DataFrame({"town": WORDS[Y]}), Y, "dl.read_table"),
        (pd.DataFrame({"day": pd.date_range("2020", periods=COUNT)}), Y, "datetime"),
        (pd.DataFrame(X).reset_index(), Y, "looks like row numbers"),
        (pd.DataFrame(X).reset_index(names="__index_level_0__"), Y, "looks like row numbers"),
        (X * 1j, Y, "complex"),
        ([[1, 2], [3]], [0, 1], "rows differ in length"),
        (np.ones((COUNT, 3, 8, 8)), Y, "channels must come last"),
        ([], [], "Its shape is (0,)"),
        (None, Y, "Its shape is ()"),
        (X, None, "Its shape is ()"),
        (X, with_value(Y, 9, np.nan), "y[9] is nan"),
        (X, [*WORDS[Y[1:]], np.nan], "y[199] is missing"),
        (X, pd.Series([None, *WORDS[Y[1:]]], dtype="string"), "y[0] is missing"),
        (X, [[0, 1], *Y[1:]], "y[0] holds several values"),
        (X, X, "y[0] is not one-hot"),
        (X, np.ones(COUNT), "only one class"),
        (X, [f"bird {i}" for i in range(COUNT)], "too many for classes"),
        (X[98:102], Y[98:102], "4 rows are too few"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(x, y, cause):
    with pytest.raises(ValueError, match=re.escape(cause)):
        dl.dataset(x, y)


def test_arrays_need_only_numpy():
    code = (
        "import sys, descentlab as dl; dl.dataset(range(20), [0, 1] * 10);"
        "print({'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
