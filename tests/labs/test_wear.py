"""A term's wear: thousands of random changes, through the widgets that a student moves."""

import random

import pytest

from descentlab import labs
from descentlab.live import Chips, Choice, Slider, Switch, Timeline
from labs.every_lab import LABS, make, picture, recreate

CHANGES = -(-5000 // len(LABS))
TEXTS = {
    "formula": ["x^2 + y^2", "abs(x) + abs(y)", "sin(x) + cos(y)", "3", "x^2", "x^2 - y^2"],
    "view": ["", "-1 1 -1 1", "0, 50, -2, 2"],
}


def disturb(lab, rng):
    def pick(values):
        return rng.choice([values[0], values[-1], rng.choice(values), rng.choice(values)])

    name = rng.choice([*lab.view.controls, "pointer", "preset"])
    control = lab.store.controls.get(name)
    if name == "preset":
        lab.preset(rng.choice([*lab.presets, {}]))
    elif name == "pointer":
        for index, panel in enumerate(lab.scene.panels):
            x, y = panel.axes.to_pixels([pick([0, rng.random(), 1]) for _ in "xy"], "panel")
            lab.view.answer({"pointer": [index, x, y], "input": pick(["drag", "released"])})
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
    lab.open().answer({"everything": True})
    for _ in range(CHANGES):
        disturb(lab, rng)
        lab.engine.worker.advance(0.001)
        assert not lab.error, lab.code
    lab.view.answer({"input": "released"})
    if "epochs" in lab.store.controls:  # a short run, with no past to it
        lab.set(epochs=1, batch_size=512, seed=1)
    if kind is labs.Trainer:
        lab.clear_ghosts()
    twin = recreate(lab)
    assert vars(twin.settings) == vars(lab.settings)
    assert picture(twin) == picture(lab)
    lab.close()
