"""A row number is never a feature: in a table sorted by its label, it gives the label away."""

import io

import numpy as np
import pandas as pd
import pytest

import descentlab as dl

COUNT = 400
RNG = np.random.default_rng(0)
NOISE = pd.DataFrame(RNG.normal(size=(COUNT, 2)), columns=["a", "b"])
NOISE["kind"] = np.repeat(["owl", "tern"], COUNT // 2)
SELECTIONS = {
    "all": NOISE,
    "gaps": NOISE[NOISE.a > -1],
    "wide gaps": NOISE[NOISE.a > 1],
    "every third": NOISE[::3],
    "late start": NOISE[NOISE.a > -1][100:],
    "reversed": NOISE[NOISE.a > 0][::-1],
    "shuffled": NOISE.sample(frac=1, random_state=0),
    "shuffled with gaps": NOISE.sample(frac=0.5, random_state=0),
    "joined files": pd.concat([NOISE[:300], NOISE[300:].reset_index(drop=True)]),
}
ONLY_BY_NAME = {
    "small sample": NOISE.sample(25, random_state=0),
    "drawn with replacement": NOISE.sample(1000, replace=True, random_state=0),
}


def saved_and_read(frame):
    return pd.read_csv(io.StringIO(frame.to_csv()))


PANDAS = {
    "frame": lambda frame: frame,
    "to_csv": lambda frame: frame.to_csv(),
    "two levels": lambda frame: frame.set_index(frame.index // 200, append=True).to_csv(),
    "Unnamed: 0": saved_and_read,
    "Unnamed: 0.1": lambda frame: saved_and_read(saved_and_read(frame)).to_csv(),
    "level_0": lambda frame: frame.reset_index().reset_index(),
}


def features(table):
    return dl.read_table(table.encode() if isinstance(table, str) else table, -1).features


@pytest.mark.parametrize("rows", SELECTIONS | ONLY_BY_NAME)
@pytest.mark.parametrize("how", PANDAS)
def test_an_index_from_pandas(rows, how):
    assert features(PANDAS[how]((SELECTIONS | ONLY_BY_NAME)[rows])) == ("a", "b")


@pytest.mark.parametrize("rows", SELECTIONS)
def test_row_numbers_of_any_name_in_any_place(rows):
    frame = SELECTIONS[rows]
    assert features(frame.to_csv(header=False)) == ("column 1", "column 2")
    if frame.index.is_unique:  # a header that is one name short, as R writes it
        assert (
            features(frame.to_csv(index_label=False)) == features(frame.to_string()) == ("a", "b")
        )
    for first in (0, 1):
        numbered = frame.assign(bird=frame.index + first)[["a", "bird", "b", "kind"]]
        assert features(numbered) == ("a", "b")


@pytest.mark.parametrize(
    "name", ["X", "...1", "rownames", "Sr. No.", "#", "id", "BirdID", "ring_id", "userid", "id2"]
)
def test_names_of_row_numbers_and_ids(name):
    assert features(ONLY_BY_NAME["small sample"].reset_index(names=name)) == ("a", "b")


def test_noise_scores_no_better_than_chance_unless_row_numbers_are_asked_for():
    def accuracy(**options):
        data = dl.read_table(SELECTIONS["gaps"].to_csv().encode(), "kind", **options)
        network = dl.MLP(len(data.features), 2)
        return dl.train(network, dl.Adam(0.1), data, steps=100).score(data.test)[1]

    assert accuracy() < 0.7 and accuracy(include=[0]) > 0.9


@pytest.mark.parametrize("name", ["paid", "PAID", "amountPaid", "valid", "lipid", "acid", "NO2"])
def test_words_that_only_look_like_ids(name):
    values = np.random.default_rng(0).choice(20 * COUNT, COUNT, replace=False)
    assert name in features(NOISE.set_axis(values).reset_index(names=name))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("year", 1600 + np.arange(COUNT)),
        ("x", np.arange(COUNT)),
        ("kelvin", 200 + 5 * np.arange(COUNT)),
        ("clock", np.arange(COUNT) % 24),
        ("level_1", np.arange(COUNT) % 4),
    ],
)
def test_measurements_that_go_up_in_steps(name, values):
    assert name in features(NOISE.set_axis(values).reset_index(names=name))


@pytest.mark.parametrize("count", [30, 100, 400])
@pytest.mark.parametrize("scale", [10, 100, 1000, 100_000])
def test_random_measurements_stay_whether_sorted_or_not(count, scale):
    rng = np.random.default_rng(count + scale)
    drawn = [rng.normal(5, 1, count), rng.uniform(1, 2, count), rng.lognormal(0, 0.5, count)]
    columns = [
        order(scale * values).astype(int) for values in drawn for order in (np.array, np.sort)
    ]
    frame = pd.DataFrame(dict(zip("abcdef", columns, strict=True)))
    assert features(frame.assign(kind=np.arange(count) % 2)) == tuple("abcdef")
