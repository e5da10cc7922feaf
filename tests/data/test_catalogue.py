import subprocess
import sys

import numpy as np
import pytest

import descentlab as dl
from descentlab.data import catalogue
from descentlab.data.networks import default_network
from descentlab.data.splits import fixed_shuffle, split

SHAPES = ["spiral", "moons", "circles", "xor"]


@pytest.fixture(autouse=True)
def no_fetching(monkeypatch):
    monkeypatch.setattr(catalogue, "fetch", lambda file: pytest.fail(f"fetched {file.name}"))


@pytest.mark.parametrize("name", ["mnist", "imdb", *SHAPES])
def test_a_small_set_is_whole_and_read_only(name):
    data = dl.load(name)
    assert dl.load(name.upper()) is eval(data.source) is catalogue.available()[data.name]() is data
    for x, y in (data.train, data.validation, data.test):
        assert x.dtype == np.float32 and x.shape == (len(y), data.train.x.shape[1])
        assert set(y) == set(range(len(data.classes)))
        assert abs(x).max() < 1.1
        with pytest.raises(ValueError, match="read-only"):
            x *= 2
        with pytest.raises(ValueError, match="read-only"):
            y[0] = 1


@pytest.mark.parametrize("name", ["CIFAR10", "cifar_10", " Cifar-10 ", "Fashion MNIST", "fashion"])
def test_a_set_with_no_sample_says_how_to_get_it(name):
    with pytest.raises(ValueError, match=r'"(cifar-10|fashion-mnist)", full=True\).* \d+ MB'):
        dl.load(name)


@pytest.mark.parametrize("name", ["cifar-100", "", None, ["mnist"]])
def test_an_unknown_name_lists_the_choices(name):
    with pytest.raises(ValueError, match="Choose from mnist, fashion-mnist"):
        dl.load(name)


@pytest.mark.parametrize(
    ("name", "title", "missing"),
    [
        ("mnist", "MNIST sample", False),
        ("mnist_sample", "MNIST sample", False),
        ("MNIST", "MNIST", True),
        ("cifar10", "CIFAR-10", True),
        ("fashion", "Fashion-MNIST", True),
        ("spirals", "Spiral", False),
        ("XOR", "XOR", False),
        ("iris", None, False),
    ],
)
def test_titles_and_how_to_get_a_set(name, title, missing, monkeypatch):
    monkeypatch.setattr(catalogue, "local_copies", lambda file: [])
    assert catalogue.title_of(name) == title
    assert ("full=True" in catalogue.how_to_get(name)) == missing
    monkeypatch.setattr(catalogue, "local_copies", lambda file: [file.name])
    assert catalogue.how_to_get(name) == ""
    assert title is None or title in catalogue.available()


def test_a_generated_set_is_already_full():
    assert dl.load("xor", full=True) is dl.load("xor")


@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_needs_hidden_units_and_the_default_network_learns_it(name):
    data = dl.load(name)

    def accuracy(network):
        return dl.train(network, dl.Adam(lr=0.01), data, epochs=150).score(data.test)[1]

    assert accuracy(dl.MLP(2, len(data.classes))) < 0.93
    assert accuracy(default_network(data)) > 0.97


def test_the_imdb_sample_teaches_which_words_are_praise():
    data = dl.load("imdb")
    history = dl.train(dl.MLP(len(data.features), 2), dl.Adam(), data, epochs=4)
    ((w, _),) = history.network.layers(history.weights)
    praise = dict(zip(data.features, w[:, 1] - w[:, 0], strict=True))
    assert praise["worst"] < 0 < praise["excellent"]
    assert history.weights.dtype == np.float32
    assert history.score(data.test)[1] > 0.82


def test_the_imdb_sample_keeps_no_word_order_and_no_review_twice():
    data = dl.load("imdb")
    rows = [
        row
        for x, _ in (data.train, data.validation, data.test)
        for row in np.split(x.indices, x.indptr[1:-1])
    ]
    assert all((np.diff(row) > 0).all() for row in rows)
    assert len({row.tobytes() for row in rows}) == len(rows) == 8000


def test_a_split_of_sorted_uneven_classes_is_stratified_and_complete():
    labels = np.repeat([0, 1, 2], [700, 200, 100])
    parts = split(labels, fixed_shuffle(1000), 0.1, 0.2)
    counts = [np.bincount(labels[rows]).tolist() for rows in parts]
    assert counts == [[490, 140, 70], [70, 20, 10], [140, 40, 20]]
    assert sorted(np.concatenate(parts)) == list(range(1000))
    assert np.ptp(parts[1][labels[parts[1]] == 0]) > 500  # drawn from the whole class


def test_bundled_data_is_small_and_credited():
    samples = list(catalogue.BUNDLED.glob("*.npz"))
    assert 0 < sum(path.stat().st_size for path in samples) < 8_000_000
    credits = (catalogue.BUNDLED / "CREDITS.md").read_text("utf-8")
    assert all(f"## {path.name}" in credits for path in samples)


def test_slow_packages_wait_until_they_are_needed():
    code = (
        "import sys, descentlab.study; descentlab.load('mnist');"
        "descentlab.data.catalogue.available(); descentlab.study.recorded();"
        "print({'pooch', 'requests', 'scipy', 'tqdm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
