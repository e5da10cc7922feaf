"""Every export holds what the screen shows."""

import io
import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text
from PIL import Image

import descentlab as dl
from descentlab import labs
from descentlab.live import export
from descentlab.live.upload import File
from labs.every_lab import LABS, ORCHARD, exported_columns, make, picture, recreate

MOONS = dl.load("moons")


def text_faults(lab):
    """Each text of the saved picture that is cut, tiny, or on top of another."""
    figure = lab.figure()
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [artist for artist in figure.artists if isinstance(artist, Text)]
    # A text's box includes spaces, and room for the tallest and deepest letters.
    boxes = [(t.get_text(), t.get_window_extent(renderer).padded(-1.5, -2)) for t in texts]
    assert boxes
    faults = [w for w, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    faults += [text.get_text() for text in texts if text.get_fontsize() < 6.5]
    return faults + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


@pytest.mark.parametrize("kind", LABS)
def test_no_text_is_cut_or_overlaps_at_any_preset(kind):
    lab = make(kind)
    for preset in [{}, *lab.presets.values()]:
        lab.preset(preset)
        assert text_faults(lab) == [], preset


def test_ghosts_have_whole_and_different_labels_at_their_own_ends():
    lab = labs.Trainer(MOONS, epochs=4, lr=0.01)
    for change in (
        {"optimizer": "GradientDescent", "lr": 1e-4, "epochs": 2},
        {"lr": 0.3, "batch_size": 128, "epochs": 30},
        {"lr": 10, "units": 512, "batch_size": 8},
        {"lr": 0.25, "epochs": 6, "units": 32},
    ):
        lab.finish()
        lab.set(**change)
    assert text_faults(lab) == []
    panel = lab.scene.panels[1]
    assert len({label.words for label in panel.labels}) == 5
    ends = [tuple(mark.xy[-1]) for mark in panel.marks]
    assert all(label[:2] in ends and label.x <= 6 for label in panel.labels)
    assert sum("diverged" in label.words for label in panel.labels) == 1


@pytest.mark.parametrize("kind", LABS)
def test_the_csv_has_names_and_the_numbers_of_every_named_mark(kind, tmp_path):
    lab = make(kind)
    lab.save(tmp_path / "lab.csv")
    columns = exported_columns(lab)
    assert all(columns.values())
    assert not [name for name in columns if re.search(r"panel|line \d|^y \d", name)]
    for series in (s for panel in lab.scene.panels for s in panel.series if s.name):
        np.testing.assert_allclose(np.array(columns[series.name], float), series.y)


def test_the_csv_holds_the_bars_and_stops_at_the_timeline():
    assert exported_columns(labs.Normalise(a=1, b=1, c=2))["normalised"] == ["0.25", "0.25", "0.5"]
    weights = np.array(exported_columns(labs.PastGradients(beta=0.5, step=3))["weight in v"], float)
    assert weights[:4].tolist() == [0.125, 0.25, 0.5, 0]
    columns = exported_columns(labs.Formula(dl.Adam(0.1), formula="w^2 + b^2", step=7))
    assert list(columns) == ["step", "Adam w", "Adam b", "Adam f"] and len(columns["Adam f"]) == 8


def test_save_finishes_first_and_print_says_when_it_has_not(tmp_path):
    for kind in (labs.Trainer, labs.Comparison, labs.Boundary):
        lab = kind(data="moons", epochs=3)
        assert "Not finished" in repr(lab)
        lab.save(tmp_path / f"{kind.__name__}.csv")
        assert "Not finished" not in repr(lab)
        assert next(iter(exported_columns(lab).values())) == ["1.0", "2.0", "3.0"]


@pytest.mark.parametrize("lab", [labs.Race(steps=4), labs.Trainer(MOONS, epochs=2)], ids=type)
def test_a_gif_ends_on_the_colours_of_the_picture(lab):
    lab.finish()
    gif = Image.open(io.BytesIO(export.render(lab.engine, "gif")))
    gif.seek(gif.n_frames - 1)
    still = Image.open(io.BytesIO(export.render(lab.engine, "png"))).convert("RGB").reduce(2)
    last, still = np.asarray(gif.convert("RGB"), int), np.asarray(still, int)
    flat = (still == np.roll(still, 2, 0)).all(2) & (still == np.roll(still, -2, 1)).all(2)
    errors = abs(last[: len(still)] - still).max(axis=2)[flat]
    assert np.quantile(errors, 0.9) <= 2 and (last[0, 0] == 255).all()


def shifted_bowl(x, y):
    return (x - 1) ** 2 + y**2


@pytest.mark.parametrize(
    "make_lab",
    [
        lambda: labs.Race(
            dl.Clipped(dl.Adam(0.2), 3), dl.like("keras", "Adam"), dl.surface("beale")
        ),
        lambda: labs.Race(surface=shifted_bowl, lr=0.2),
        lambda: labs.Relief(dl.surface("x^2 + y^4", start=(1, 1))),
        lambda: labs.Trainer(dl.read_table(ORCHARD, "fruit"), dl.MLP(6, 4, 3, init="he"), epochs=2),
        lambda: labs.Learned(labs.Trainer(MOONS, lr=0.03, epochs=2)),
    ],
)
def test_code_recreates_a_lab_with_things_of_your_own(make_lab):
    lab = make_lab()
    assert "#" not in lab.code
    assert picture(recreate(lab, shifted_bowl=shifted_bowl)) == picture(lab)


@pytest.mark.parametrize(
    "make_lab",
    [
        lambda: labs.Trainer(replace(MOONS, train=MOONS.test)),
        lambda: labs.Trainer(dl.dataset(*MOONS.train)),
        lambda: labs.Trainer(MOONS, schedule=dl.schedules.warm_up(5)),
        lambda: labs.Trainer(labs.TableReader(file=File("a.csv", ORCHARD.read_bytes())).data),
        lambda: labs.TableReader(file=File("a.csv", ORCHARD.read_bytes())),
        lambda: labs.Race(replace(dl.surface("bowl"), start=(1, 1))),
        lambda: labs.Race(dl.Surface("bowl", shifted_bowl, lambda x, y: (2 * x - 2, 2 * y))),
    ],
)
def test_code_says_when_it_cannot_and_makes_nothing_else(make_lab):
    lab = make_lab()
    assert "cannot recreate" in lab.code
    if "my_" in lab.code:
        with pytest.raises(NameError):
            recreate(lab)
    else:
        assert "Cannot open" in recreate(lab).error


def test_a_tilde_in_a_path_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    labs.Race().save("~/race.csv")
    assert (tmp_path / "race.csv").is_file()
