"""A pandas object is never matched by position where its labels say otherwise."""

import numpy as np
import pandas as pd
import pytest

import descentlab as dl

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])
LABELS = FRAME.a > 0


def test_rows_of_different_examples_are_not_paired():
    with pytest.raises(ValueError, match="different examples"):
        dl.dataset(FRAME.sample(150, random_state=1), LABELS.sample(150, random_state=2))


def test_a_column_of_ids_is_no_feature():
    with pytest.raises(ValueError, match="row numbers"):
        dl.dataset(FRAME.assign(id=range(200)), LABELS)


def test_predictions_match_columns_by_name_or_refuse():
    network, rule = dl.MLP(2, 2), dl.Adam(0.1)
    history = dl.train(network, rule, dl.dataset(FRAME, LABELS))
    assert (history.predict(FRAME[["b", "a"]]) == history.predict(FRAME.to_numpy())).all()
    with pytest.raises(ValueError, match="needs the columns"):
        history.predict(FRAME[["a"]])
    history = dl.train(network, rule, dl.read_table(FRAME.assign(y=LABELS), label="y"))
    with pytest.raises(ValueError, match="scaled and encoded"):
        history.predict(FRAME)
