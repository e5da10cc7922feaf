"""From a table to a data set: labels, features, the split and the report."""

import io
import re

import numpy as np
import pandas as pd
import pytest

import descentlab as dl
from descentlab.data.table import assembly, source

COUNT = 200


@pytest.fixture
def frame():
    """Sorted by class, which `length` gives away."""
    rng = np.random.default_rng(0)
    kind = np.repeat([0, 1, 2], [100, 60, 40])
    return pd.DataFrame(
        {
            "length": (50 + 10 * kind + rng.normal(size=COUNT)).round(4),
            "colour": rng.choice(["red", "blue"], COUNT),
            "kind": np.array(["owl", "gull", "tern"])[kind],
        }
    )


def read(frame, label="kind", **options):
    return dl.read_table(frame.to_csv(index=False).encode(), label, **options)


def parts(data):
    return data.train, data.validation, data.test


def about(data, name):
    return next(
        f"{fate}: {reason}" for column, fate, reason in data.report.columns if column == name
    )


def test_it_trains(frame):
    data = read(frame)
    assert data.features == ("length", "colour = blue", "colour = red")
    assert all(part.x.dtype == np.float32 for part in parts(data))
    history = dl.train(dl.MLP(3, 8, 3), dl.Adam(0.03), data, epochs=20, batch_size=32)
    assert history.score(data.test)[1] > 0.95


def test_the_split_is_shuffled_stratified_and_seeded(frame):
    data = read(frame)
    assert data.report.classes == {"gull": 60, "owl": 100, "tern": 40}
    counts = [np.bincount(part.y).tolist() for part in parts(data)]
    assert counts == [[42, 70, 28], [9, 15, 6], [9, 15, 6]]
    assert np.count_nonzero(np.diff(data.train.y)) > 50
    np.testing.assert_array_equal(data.test.x, read(frame).test.x)
    assert not np.array_equal(data.test.x, read(frame, seed=1).test.x)


def test_scaling_is_fitted_on_the_training_rows_alone(frame):
    data = read(frame)
    training = data.train.x[:, 0]
    assert (training.mean(), training.std()) == pytest.approx((0, 1), abs=1e-6)
    x = np.concatenate([part.x[:, 0] for part in parts(data)])
    y = np.concatenate([part.y for part in parts(data)])
    assert abs(x.mean()) > 1e-4
    # Undo the scaling: every row must be there, with its own label.
    original = frame.sort_values("length")
    restored = (np.sort(x) - x.mean()) / x.std() * original.length.std(ddof=0)
    np.testing.assert_allclose(restored + original.length.mean(), original.length, atol=1e-4)
    assert [data.classes[i] for i in y[x.argsort()]] == original.kind.tolist()


def test_repeated_rows_stay_in_one_part(frame):
    tripled = pd.concat([frame] * 3).assign(id=range(3 * COUNT))
    data = read(tripled)
    train, validation, test = ({row.tobytes() for row in part.x} for part in parts(data))
    assert not (train & validation or train & test or validation & test)
    assert "share its part: 400." in repr(data)


def test_a_few_patterns_are_shared_and_the_report_says_so(frame):
    data = read(frame, ignore=["length"])
    assert len(data.test.y) == 30 and "only 2 patterns" in repr(data)


def test_rare_classes_are_kept_and_trained_on(frame):
    frame.loc[0, "kind"], frame.loc[1:3, "kind"] = "dodo", "None"
    data = read(frame)
    assert data.classes == ("dodo", "gull", "None", "owl", "tern")
    assert set(data.train.y) == {0, 1, 2, 3, 4}
    assert 'test well: "dodo", "None"' in repr(data)


@pytest.mark.parametrize("gap", ["", "NA", "?", "n/a", "NaN", "#DIV/0!"])
def test_missing_cells(frame, gap):
    frame = frame.astype(object)
    frame.loc[10:19, "length"], frame.loc[30:49, "colour"], frame.loc[60:62, "kind"] = gap, gap, gap
    data = read(frame)
    assert (data.report.rows, data.report.unlabelled) == (COUNT, 3)
    x = np.concatenate([part.x for part in parts(data)])
    assert len(x) == COUNT - 3
    assert np.isclose(x[:, 0], np.median(data.train.x[:, 0]), atol=1e-6).sum() in (10, 11)
    assert x[:, data.features.index("colour = (missing)")].sum() == 20
    assert about(data, "length").startswith("filled in: numbers, standardised; 10 missing")


def test_a_slip_among_numbers_is_named(frame):
    frame = frame.astype(object)
    frame.loc[5, "length"] = "about 50"
    assert '1 not readable as numbers, first "about 50" on line 7' in about(read(frame), "length")


ROW = np.arange(COUNT)
MIXED = ROW * 37 % COUNT


@pytest.mark.parametrize(
    ("name", "values", "fate"),
    [
        ("name", [f"bird {i}" for i in ROW], "left out: text or an id"),
        ("blank", "", "left out: empty"),
        ("site", "here", "left out: the same"),
        ("huge", (MIXED - 100) * 1e306, "used"),
        ("chicks", np.where(ROW % 20, ROW % 3, "3+"), "encoded: one-hot, 4"),
        ("town", [f"t{i % 70}" for i in ROW], "encoded: one-hot, 50 categories; 20 rarer"),
    ],
)
def test_what_happens_to_a_column(frame, name, values, fate):
    data = read(frame.assign(**{name: values}))
    assert about(data, name).startswith(fate)
    assert any(feature.startswith(name) for feature in data.features) != fate.startswith("left")
    assert np.isfinite(data.train.x).all()


def test_numeric_classes_are_in_numeric_order(frame):
    assert read(frame.assign(kind=np.tile(["10", "2", "2.0", "-1"], 50))).classes == (
        "-1",
        "2",
        "10",
    )


def test_letter_case_is_joined_unless_kept(frame):
    frame["kind"] = np.tile(["a", "a", "A", "b"], 50)
    assert about(read(frame), "kind") == 'label: 2 classes; spellings joined, as "A" to "a"'
    assert read(frame, keep_case=True).classes == ("A", "a", "b")


@pytest.mark.parametrize(
    ("label", "options", "cause"),
    [
        ("knd", {}, 'No column is called "knd". The columns are "length", "colour", "kind"'),
        (None, {}, 'Perhaps label="kind"'),
        (9, {}, "count from 0 to 5"),
        (True, {}, "name or its position"),
        ("length", {"task": "classification"}, "too many for classes"),
        ("kind", {"task": "regression"}, "Regression needs numbers"),
        ("length", {"task": "regress"}, "task must be one of"),
        ("kind", {"include": "length", "ignore": "length"}, "is in `include`, but is ignored"),
        ("one", {}, "only one class"),
        ("none", {}, "is empty"),
        ("names", {}, "too many for classes"),
        ("kind", {"ignore": ["length", 1]}, 'No column is left to learn from. "length": as asked'),
        ("kind", {"seed": -1}, "seed must"),
        ("kind", {"separator": "ab"}, "separator must"),
        ("kind", {"decimal": ";"}, "decimal must"),
        ("kind", {"header": 0}, "header must"),
        ("kind", {"encoding": "klingon"}, "unknown encoding"),
    ],
)
def test_refusals(frame, label, options, cause):
    frame = frame.assign(one=1, none="", names=[f"n{i}" for i in ROW])
    with pytest.raises(ValueError, match=re.escape(cause)):
        read(frame, label, **options)


def test_too_few_rows(frame):
    with pytest.raises(ValueError, match="4 rows are too few"):
        read(frame[98:102])


def test_the_limits(frame, monkeypatch):
    monkeypatch.setattr(assembly, "MOST_INPUTS", 3 * COUNT - 1)
    with pytest.raises(ValueError, match="200 rows of 3 features are over the limit"):
        read(frame)
    monkeypatch.setattr(source, "MOST_BYTES", 100)
    with pytest.raises(ValueError, match=r"table\.csv is over the limit"):
        read(frame)


def test_every_kind_of_source_and_the_code_that_repeats_it(frame, tmp_path):
    path = tmp_path / "my 'birds'.csv"
    frame.to_csv(path, index=False)
    data = dl.read_table(path, " KIND", ignore=[1], seed=3, header=True)
    np.testing.assert_array_equal(eval(data.source, {"dl": dl}).train.x, data.train.x)
    content = path.read_bytes()
    for file in (
        str(path),
        memoryview(content),
        io.BytesIO(content),
        io.StringIO(content.decode()),
    ):
        again = dl.read_table(file, 2, ignore="colour", seed=3)
        np.testing.assert_array_equal(again.train.x, data.train.x)
        assert bool(again.source) == isinstance(file, str)
    with path.open() as file:
        assert [dl.read_table(s, 2, name=path.name).source for s in (file, frame)] == ["", ""]
    named = dl.read_table(path, "length", name="km/h", task="regression", header=True)
    assert repr(eval(named.source, {"dl": dl})) == repr(named) and named.name == "km/h"
    for wrong, cause in ((tmp_path / "no.csv", "Cannot open"), (frame.to_numpy(), "dl.dataset")):
        with pytest.raises(ValueError, match=cause):
            dl.read_table(wrong, 0)


def test_a_table_is_read_once_and_tried_with_many_labels(frame):
    table = dl.open_table(io.StringIO(frame.to_csv(index=False)))
    assert (table.columns, table.likely_label) == (("length", "colour", "kind"), "kind")
    assert [len(table.dataset(label).classes) for label in ("colour", "kind")] == [2, 3]


def test_the_likely_label(frame):
    def guess(frame):
        return dl.open_table(frame.to_csv(index=False).encode()).likely_label

    assert guess(frame[["kind", "colour", "length"]]) == "kind"
    assert guess(frame.rename(columns={"colour": "Target"})) == "Target"
    assert guess(frame.assign(twice=2 * frame.length, id=ROW)[["length", "twice", "id"]]) == "twice"
    noted = frame.assign(twice=2 * frame.length, note=[f"n{i}" for i in ROW])
    assert guess(noted[["length", "twice", "note"]]) == "twice"
    assert guess(frame.assign(one=1, id=ROW)[["one", "id"]]) is None


def test_names_stay_text_in_html(frame):
    frame = frame.replace("owl", "<img src=x>").rename(columns={"colour": "<script>"})
    text = "<i>title\n" + frame.to_csv(index=False)
    html = dl.read_table(text.encode(), "kind", name="<u>.csv")._repr_html_()
    for tag in ("<img", "<script", "<i>", "<u>"):
        assert tag not in html and tag.replace("<", "&lt;").replace(">", "&gt;") in html
