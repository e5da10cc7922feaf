"""A DataFrame gives what its CSV file would, and a continuous label is regression."""

import numpy as np
import pandas as pd
import pytest

import descentlab as dl
from descentlab.data.networks import default_network


@pytest.fixture
def cars():
    rng = np.random.default_rng(0)
    weight, fuel = rng.integers(800, 2400, 300), rng.choice(["petrol", "diesel"], 300)
    mpg = (60 - weight / 60 + 8 * (fuel == "diesel") + rng.normal(0, 0.5, 300)).round(1)
    return pd.DataFrame({"weight": weight, "fuel": fuel, "new": weight % 2 == 0, "mpg": mpg})


@pytest.mark.parametrize("label", ["mpg", "fuel", "new"])
@pytest.mark.parametrize(
    "form", [lambda f: f, pd.DataFrame.convert_dtypes, lambda f: f.astype(object)]
)
def test_a_frame_is_read_like_its_file(cars, label, form):
    cars = cars.mask(np.random.default_rng(1).random(cars.shape) < 0.03).sort_values(label)
    expected = dl.read_table(cars.to_csv(index=False).encode(), label)
    frame = form(cars.copy())
    data = dl.read_table(frame, label)
    assert (data.features, data.classes, data.label) == (expected.features, expected.classes, label)
    np.testing.assert_array_equal(data.train.x, expected.train.x)
    np.testing.assert_array_equal(data.train.y, expected.train.y)
    assert frame.equals(form(cars))


def test_regression_reaches_the_noise_in_the_labels_own_units(cars):
    data = dl.read_table(cars, label="mpg")
    assert data.classes == () and data.report.classes == {}
    assert "Regression" in repr(data) and "Regression" in data._repr_html_()
    history = dl.train(default_network(data), dl.Adam(0.01), data, steps=300)
    assert 0.3 < history.score(data.test)[1] < 0.8


def test_column_types_are_respected(cars):
    cars["doors"] = pd.Categorical(cars.weight % 25 * 2)
    cars["sold"] = pd.date_range("2020", periods=300, tz="UTC")
    cars["size"] = pd.cut(cars.weight, 3, labels=["small", "medium", "large"])
    data = dl.read_table(cars, "size")
    assert data.classes == ("small", "medium", "large")
    assert "doors = 4" in data.features and ("sold", "left out", "dates") in data.report.columns
    assert len(dl.read_table(cars, "doors").classes) == 25


def test_a_number_means_the_column_of_that_name_before_the_position(cars):
    assert dl.read_table(cars.set_axis([1, 2, 3, 4], axis=1), 2).classes == ("diesel", "petrol")
    assert dl.read_table(cars, 1).classes == ("diesel", "petrol")


def test_repeated_and_nested_names(cars):
    assert dl.open_table(cars[["mpg", "mpg"]]).columns == ("mpg 0", "mpg 1")
    assert dl.open_table(pd.concat({"car": cars}, axis=1)).columns[-1] == "car mpg"


def test_refusals(cars):
    with pytest.raises(ValueError, match="is empty"):
        dl.open_table(cars[:0])
    with pytest.raises(ValueError, match="header is for files"):
        dl.open_table(cars, header=False)
