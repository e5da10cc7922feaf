"""Small made-up files in the official formats, loaded as the full sets are."""

import gzip
import hashlib
import io
import tarfile

import numpy as np
import platformdirs
import pytest

import descentlab as dl
from descentlab.data import catalogue, imdb


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Put files in a class's folder, and make their checksums the expected ones."""
    monkeypatch.setenv("DESCENTLAB_DATA", str(tmp_path))
    monkeypatch.delenv("DESCENTLAB_CACHE", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(catalogue, "_latest", {})

    def publish(name, *contents):
        entry, files = catalogue.PUBLISHED[name], []
        for file, content in zip(entry.files, contents, strict=True):
            (tmp_path / file.name).parent.mkdir(exist_ok=True)
            (tmp_path / file.name).write_bytes(content)
            files.append(file._replace(urls=(), sha256=hashlib.sha256(content).hexdigest()))
        monkeypatch.setitem(catalogue.PUBLISHED, name, entry._replace(files=tuple(files)))
        catalogue._latest.pop(name, None)
        return dl.load(name, full=True)

    return publish


def idx(array):
    header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
    return gzip.compress(header + array.astype(np.uint8).tobytes())


def pictures(count):
    """Sorted by class. A picture's third pixel tells its class, and its fourth which one it is."""
    labels, images = np.arange(count) * 10 // count, np.zeros((count, 28, 28))
    images[:, 0, 2], images[:, 0, 3], images[:, 1, 0] = labels, np.arange(count), 255
    return idx(images), idx(labels)


def tar(members):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members:
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return buffer.getvalue()


def parts(data):
    return data.train, data.validation, data.test


@pytest.mark.parametrize(("name", "last"), [("mnist", "9"), ("fashion-mnist", "ankle boot")])
def test_idx_files(publish, name, last):
    data = publish(name, *pictures(240), *pictures(10))
    assert [np.bincount(y).tolist() for _, y in parts(data)] == [[22] * 10, [2] * 10, [1] * 10]
    for x, y in parts(data):
        assert x.dtype == np.float32
        np.testing.assert_allclose(x[:, 2] * 255, y, atol=1e-4)
        assert x[0].reshape(data.image_shape)[1, 0] == 1
    assert len({*data.train.x[:, 3], *data.validation.x[:, 3]}) == 240
    assert data.classes[-1] == last
    assert eval(data.source) is data


def test_a_full_set_is_offered_once_it_is_here(publish):
    assert "MNIST" not in catalogue.available()
    data = publish("mnist", *pictures(24), *pictures(10))
    assert catalogue.available()["MNIST"]() is data
    assert "Fashion-MNIST" not in catalogue.available()


def test_only_one_full_set_stays_in_memory(publish):
    publish("mnist", *pictures(24), *pictures(10))
    data = publish("fashion-mnist", *pictures(24), *pictures(10))
    assert list(catalogue._latest.values()) == [data]


def cifar_batch(brightness):
    """Each class twice: grey by its label, with a red pixel in row 1, column 2."""
    labels = np.arange(20) // 2
    planes = np.zeros((20, 3, 32, 32)) + (labels + brightness)[:, None, None, None]
    planes[:, 0, 1, 2] = 255
    return np.column_stack([labels, planes.reshape(20, -1)]).astype(np.uint8).tobytes()


def test_cifar_is_colour_last_and_scaled_by_its_training_part(publish):
    members = [(f"cifar-10-batches-bin/data_batch_{n}.bin", cifar_batch(0)) for n in range(1, 6)]
    members.insert(2, ("cifar-10-batches-bin/test_batch.bin", cifar_batch(100)))
    data = publish("cifar-10", tar([*members, ("cifar-10-batches-bin/readme.html", b"<p>")]))
    assert [np.bincount(y).tolist() for _, y in parts(data)] == [[9] * 10, [1] * 10, [2] * 10]
    assert (data.train.x.mean(), data.train.x.std()) == pytest.approx((0, 1), abs=1e-4)
    assert data.test.x.min() > 10
    for x, y in parts(data):
        assert x.dtype == np.float32
        assert np.unravel_index(x[0].argmax(), data.image_shape) == (1, 2, 0)
        assert np.corrcoef(x[:, 0], y)[0, 1] == pytest.approx(1)


REVIEWS = [("neg", f"A dull film.<br /><br />Take\x85n{n}") for n in range(50)] + [
    ("pos", f"It's a FINE, fine film: p{n}") for n in range(50)
]


def imdb_archive(reviews):
    return tar((f"aclImdb/{at}/{n}_7.txt", text.encode()) for n, (at, text) in enumerate(reviews))


def training_half(reviews):
    return [(f"train/{folder}", text) for folder, text in reviews]


def test_imdb_marks_the_words_of_the_training_part(publish):
    data = publish("imdb", imdb_archive(training_half(REVIEWS)))
    assert [np.bincount(y).tolist() for _, y in parts(data)] == [[35, 35], [5, 5], [10, 10]]
    assert data.features[:6] == ("a", "film", "dull", "fine", "it's", "take")
    assert len(data.features) == 6 + 70  # no word that only a held-out review has
    for x, y in parts(data):
        np.testing.assert_array_equal(x.toarray()[:, data.features.index("fine")], y)


def test_imdb_is_split_by_content_alone(publish):
    first = publish("imdb", imdb_archive(training_half(REVIEWS)))
    extras = [("test/pos", "unseen"), ("train/unsup", "unrated")]
    second = publish("imdb", imdb_archive(extras + training_half(REVIEWS[::-1])))
    assert first is not second and first.features == second.features
    for one, other in zip(parts(first), parts(second), strict=True):
        np.testing.assert_array_equal(one.x.toarray(), other.x.toarray())
        np.testing.assert_array_equal(one.y, other.y)


def test_a_repeated_review_counts_once_and_a_disputed_one_not_at_all(tmp_path):
    again = [(folder, text.upper() + "!") for folder, text in REVIEWS[50:]]
    disputed = [("neg", "hard to say"), ("pos", "hard to say")]
    (tmp_path / "a").write_bytes(imdb_archive(training_half(REVIEWS * 2 + again + disputed)))
    kept = [words for reviews, _ in imdb.read_reviews(tmp_path / "a") for words in reviews]
    assert sorted(kept) == sorted(imdb.words_of(text) for _, text in REVIEWS)
