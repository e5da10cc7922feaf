"""A term's wear: thousands of random changes, through the widgets that a student moves."""

import random
from pathlib import Path

import pytest

import descentlab as dl
from descentlab import labs
from descentlab.live import Chips, Choice, Lab, Slider, Switch, Timeline, export

LABS = [lab for lab in vars(labs).values() if isinstance(lab, type) and issubclass(lab, Lab)]
CHANGES = -(-5000 // len(LABS))
ORCHARD = Path(__file__).parents[2] / "notebooks" / "orchard.csv"
TEXTS = {
    "formula": ["x^2 + y^2", "abs(x) + abs(y)", "sin(x) + cos(y)", "3", "x^2", "x^2 - y^2"],
    "view": ["", "-1 1 -1 1", "0, 50, -2, 2"],
}


def make(kind):
    return kind(file=ORCHARD) if kind is labs.TableReader else kind()


def picture(lab):
    lab.finish()
    assert not lab.error
    return lab.scene.record(everything=True)


def disturb(lab, rng):
    def pick(values):
        return rng.choice([values[0], values[-1], rng.choice(values), rng.choice(values)])

    name = rng.choice([*lab.board.controls, "pointer", "preset"])
    control = lab.control.get(name)
    if name == "preset":
        lab.preset(rng.choice([*lab.presets, {}]))
    elif name == "pointer":
        for index, panel in enumerate(lab.scene.panels):
            x, y = panel.ax.transAxes.transform([pick([0, rng.random(), 1]) for _ in "xy"])
            lab.apply(lab.scene.dragged(index, x, y))
    elif name in TEXTS:
        control.widget.value = rng.choice(TEXTS[name])
    elif isinstance(lab, labs.TableReader):
        lab.widget("label").value = rng.choice(["", "skin", "fruit"])
    elif isinstance(control, Chips):
        rng.choice(list(control.buttons.values())).value ^= True
    elif isinstance(control, Slider | Choice):
        control.widget.index = pick(range(len(control.widget.options)))
    elif isinstance(control, Timeline):
        control.widget.value = pick(range(control.widget.max + 1))
    else:
        assert isinstance(control, Switch)
        control.widget.value ^= True


@pytest.mark.parametrize("kind", LABS)
def test_random_changes_end_on_the_picture_of_a_new_lab(kind):
    lab, rng = make(kind), random.Random(kind.__name__)
    lab.open()
    for _ in range(CHANGES):
        disturb(lab, rng)
        lab.worker.advance(0.001)
        lab.scene.record()
        assert not lab.error, lab.code
    if "seed" in lab.control and "epochs" in lab.control:  # a short run, with no past to it
        lab.set(epochs=1, batch_size=512, seed=1)
    if kind is labs.Trainer:
        lab.clear_ghosts()
    twin = eval(lab.code, {"labs": labs, "dl": dl})
    assert vars(twin.settings) == vars(lab.settings)
    assert picture(twin) == picture(lab)
    lab.close()


@pytest.mark.parametrize("kind", LABS)
def test_every_lab_has_presets_a_description_and_its_numbers(kind):
    lab = make(kind)
    assert lab.presets
    for name in lab.presets:
        lab.preset(name)
        assert not lab.error and lab.scene.notes, name
    lab.reset()
    if "epochs" in lab.control:
        lab.set(epochs=1)
    lab.finish()
    assert len(export.render(lab, "csv").splitlines()) > 1
