"""What the labs show is what the mathematics gives."""

import re
from dataclasses import dataclass
from itertools import product

import numpy as np
import pytest

import descentlab as dl
from descentlab import labs
from descentlab.core.backpropagation import forward
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.labs.adaptive.neuron import example_loss
from descentlab.labs.backpropagation.operations import LAYERS, operations
from descentlab.labs.parts import runs, surface_3d
from descentlab.labs.paths.equations import filled_in
from descentlab.live import export
from descentlab.surfaces.tracing import trace
from labs.every_lab import picture, words
from maths.numerics import finite_differences

MOONS = dl.load("moons")
VARIANTS = [
    dl.Adam(0.1, eps=1, eps_inside=True),
    dl.Adam(0.1, correct_bias=False),
    dl.RMSProp(eps=2),
]


def evaluate(text):
    text = text.replace("−", "-").replace("·", "*").replace("²", "**2").replace("^", "**")
    text = re.sub(r"(√?)\(([^()]+, [^()]+)\)", r"\1(np.array([\2]))", text)
    return eval(text.replace("√", "np.sqrt"), {"np": np})


@pytest.mark.parametrize("optimizer", [*(rule(0.05) for rule in OPTIMIZERS), *VARIANTS], ids=repr)
def test_the_inspectors_sums_are_right(optimizer):
    run = trace(optimizer, (-3, 3), [dl.surface("bowl").objective] * 3)
    assert filled_in(run, 3)
    for _, numbers in filled_in(run, 3):
        left, right = numbers.split(" = ")
        np.testing.assert_allclose(evaluate(left), evaluate(right), rtol=2e-3, atol=2e-3)
    np.testing.assert_allclose(evaluate(right), run.thetas[3], rtol=1e-3)


def test_the_drawn_networks_slopes_match_finite_differences():
    x, h = np.array([0.7, -1.1]), 1e-6
    shown = {operation.gives: operation.value for operation in operations(x, 1)}
    for name, (w, _) in zip(("∂W₁", "∂W₂"), LAYERS, strict=True):
        for cell, weight in np.ndenumerate(w.copy()):
            losses = []
            for w[cell] in (weight + h, weight - h, weight):
                losses.append(dl.cross_entropy(forward(LAYERS, x[None])[-1], [1]))
            assert shown[name][cell] == pytest.approx((losses[0] - losses[1]) / (2 * h), abs=1e-8)


def test_a_click_on_the_map_shows_the_run_of_that_cell():
    lab = labs.ConvergenceMap(steps=20)
    before, chart = lab.losses, lab.scene.panels[0].axes
    lab.set(**lab.scene.dragged(0, *chart.to_pixels((60, 64))))
    ((run, _),) = lab.runs(lab.settings)
    assert lab.losses is before
    neighbours = lab.losses[63:66, 59:62]  # the sliders round to their nearest stops
    assert neighbours.min() < run.losses[-2:].max() < neighbours.max()


def test_unused_sliders_are_disabled():
    lab = labs.Race(optimizers=["Momentum", "Adagrad"])
    disabled = {
        name for name in ("lr", "beta", "gamma", "beta2", "eps") if lab.widget(name).disabled
    }
    assert disabled == {"gamma", "beta2"}


def test_a_redrawn_map_starts_as_a_draft_but_is_saved_whole(tmp_path):
    lab = labs.ConvergenceMap(steps=20)
    lab.set(steps=30)
    whole = labs.ConvergenceMap(steps=30).table()["late loss"].reshape(128, 128)
    np.testing.assert_array_equal(lab.losses, whole[::2, ::2].repeat(2, 0).repeat(2, 1))
    lab.save(tmp_path / "map.csv")
    saved = np.loadtxt(tmp_path / "map.csv", delimiter=",", skiprows=1, encoding="utf-8")
    np.testing.assert_array_equal(saved[:, 2], whole.ravel())


def test_no_draft_is_shown_of_a_rule_that_mixes_its_cells():
    lab = labs.ConvergenceMap(dl.Clipped(dl.Momentum()), steps=5)
    lab.set(steps=6)
    assert np.isnan(lab.losses[-1, -1]) and "a run of its own" in words(lab)


@pytest.mark.parametrize("optimizer", [rule.__name__ for rule in OPTIMIZERS])
def test_a_new_surface_comes_with_a_rate_that_does_not_diverge(optimizer):
    lab = labs.Relief(optimizer=optimizer)
    for surface in ("rosenbrock", "beale", "himmelblau", "bumpy", "plateau", "bowl"):
        lab.set(surface=surface)
        assert lab.runs(lab.settings)[0][0].outcome != "diverged", surface


def test_a_saved_picture_asks_nobody_to_drag_it(tmp_path):
    lab = labs.Race()
    lab.save(tmp_path / "race.svg")
    saved = (tmp_path / "race.svg").read_text(encoding="utf-8")
    assert "Contours of f" in saved and "drag the ring" not in saved
    assert "drag the ring" in str(picture(lab))


def test_captions_stay_true_when_a_slider_leaves_what_they_describe():
    assert "off the edge" in words(labs.ConvergenceMap(lr=3, steps=5))
    assert "off the edge" not in words(labs.ConvergenceMap(lr=0.1, steps=5))
    assert "times 0.5" in labs.Comparison(MOONS, factor=0.5).scene.notes[-1].cells[0]


def test_the_neurons_gradient_matches_finite_differences():
    loss, w = example_loss(np.array([0.5, 0, -1, 2]), 0.3), np.array([0.1, 0.2, 0.3, -0.4])
    np.testing.assert_allclose(loss.gradient(w), finite_differences(loss.value, w), atol=1e-9)


def test_the_inspector_shows_one_run_of_a_random_rule_and_no_equation_that_it_breaks():
    @dataclass(frozen=True)
    class Noisy(dl.Optimizer):
        """θ ← θ − ηg"""

        lr: float = 0.01

        def step(self, theta, g, state, t):
            return theta - self.lr * g + np.random.default_rng().normal(size=2)

    lab = labs.Inspector(Noisy, step=5)
    name, numbers = lab.scene.notes[-1].cells
    assert name == "θ"
    np.testing.assert_allclose(evaluate(numbers), lab.runs(lab.settings)[0][0].path[5], rtol=1e-3)


def test_a_students_docstring_gets_its_numbers():
    @dataclass(frozen=True)
    class Damped(dl.Optimizer):
        """θ ← θ − ηg/(1 + g²)"""

        lr: float = 0.5

        def step(self, theta, g, state, t):
            return theta - self.lr * g / (1 + g**2)

    assert "0.5·(−6, 60)/(1 + (−6, 60)²)" in words(labs.Inspector(Damped))


def test_sentences_have_the_digits_that_make_them_true():
    assert "1 − 0.1001·20 = −1.002: it changes sign and grows" in words(labs.Stability(lr=0.1001))
    lab = labs.Inspector(optimizer="GradientDescent", lr=10, step=20)
    assert "(0, " not in words(lab)


def test_the_line_fit_has_a_verdict_and_takes_any_small_rate():
    assert "Diverged" in words(labs.LineFit(batch_size=100, lr=0.7))
    assert "Diverged" not in words(labs.LineFit(batch_size=1, start=(2, 1)))
    assert labs.LineFit(batch_size=1, lr=0.0005).table()["loss"][-1] > 1


@pytest.mark.parametrize("surface", ["himmelblau", "plateau", "beale", "rosenbrock"])
def test_advice_in_the_race_names_a_place_for_the_slider_that_helps(surface):
    lab = labs.Race(surface=surface, optimizers=["Adagrad", "RMSProp", "Adam"], steps=1000)
    assert "more steps" not in words(lab)  # its slider is at its end
    for row, note in enumerate(list(lab.scene.notes)):
        if " η to " in note.cells[-1]:
            lab.reset()
            before, text = lab.runs(lab.settings)[row][0].losses[-1], note.cells[-1]
            value = re.findall(r"(?:η to|slider at) ([\d.e−]*\d)", text)[-1]
            lab.open().answer({"typed": {"lr": value}})
            assert lab.runs(lab.settings)[row][0].losses[-1] < before


def test_the_inspector_shows_the_gradient_before_a_rule_changes_it():
    @dataclass(frozen=True)
    class InPlace(dl.Optimizer):
        def step(self, theta, g, state, t):
            g *= 0.01
            return theta - g

    assert "g = (−6, 60)" in words(labs.Inspector(InPlace))


def test_a_slow_map_counts_its_runs_and_an_export_button_does_not_wait_for_it():
    lab = labs.ConvergenceMap(dl.Newton, steps=2)
    assert "1 of 16,384 so far" in words(lab)
    with pytest.raises(ValueError, match="still being worked out"):
        export.deliver(lab.engine, "png", print)
    assert lab.working


def test_a_rule_with_a_beta1_is_labelled_with_that_name():
    lab = labs.ConvergenceMap(dl.Adam, steps=2)
    assert lab.widget("beta").description.startswith("β₁")
    assert "β₁  of Adam" in str(picture(lab))
    lab.set(optimizer="Momentum")
    assert "β₁  of" not in str(picture(lab))


def test_notes_stay_true_where_two_things_are_equal():
    assert "reversed" not in words(labs.Normalise(a=-6, b=-6, c=-6))
    assert "would get a smaller share" in words(labs.Normalise(a=-1, b=-2, c=-3))
    assert "class A, but only because" in words(labs.Softmax(a=6, b=6, threshold=0))
    assert "tie" not in words(labs.Softmax(a=1, b=1, c=6))
    round_bowl = words(labs.Stability(steepness=1, lr=0.5))
    assert "gone after one step" in round_bowl and "steep" not in round_bowl


@pytest.mark.parametrize("zoom", [1, 8, 13, 20])
def test_zooming_in_cuts_no_path_that_descends(zoom):
    lab = labs.Formula(zoom=zoom)
    for run, _ in lab.runs(lab.settings):
        assert len(runs.visible(run.surface, run.path)) == len(run.path)


def test_the_relief_fits_its_panel_from_every_side():
    bowl, axes = dl.surface("bowl"), labs.Relief().scene.panels[0].axes
    for turn, tilt, height in product(range(0, 90, 5), range(0, 91, 5), (0, 1)):
        corners = surface_3d.project(bowl, (turn, tilt), surface_3d.outline(bowl), height)
        assert (abs(corners) <= (axes.x.end, axes.y.end)).all()


def test_one_of_a_thing_is_singular():
    assert ", 1 step, " in repr(dl.descend(dl.surface("bowl"), dl.Adam(), steps=1))
    lab = labs.Trainer(data="moons", epochs=1)
    lab.finish()
    assert ", 1 epoch: " in repr(lab)
