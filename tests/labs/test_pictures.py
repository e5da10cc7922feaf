"""What the labs show is what the mathematics gives."""

import re

import numpy as np
import pytest
from descentlab.labs.parts.equations import filled_in
from descentlab.labs.parts.operations import LAYERS, operations
from maths.test_maps_and_planes import Clipped

import descentlab as dl
from descentlab import labs
from descentlab.core.backpropagation import forward
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.surfaces.tracing import trace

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
    before, chart = lab.losses, lab.scene.panels[0].ax
    lab.apply(lab.scene.dragged(0, *chart.transData.transform((60, 64))))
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


def test_each_compared_curve_is_its_own_optimizers_from_the_same_start():
    lab = labs.Comparison(MOONS, tuned=False, lr=0.01, epochs=2)
    lab.finish()
    for name, curve in zip(lab.settings.optimizers, lab.curves, strict=True):
        alone = dl.train(curve.history.network, getattr(dl, name)(0.01), MOONS, 2, 32)
        assert curve.history.batch_loss == pytest.approx(alone.batch_loss, rel=1e-5)
    assert len({curve.history.batch_loss[0] for curve in lab.curves}) == 1
    assert len({curve.history.batch_loss[-1] for curve in lab.curves}) == 5


def test_changing_the_rate_in_mid_run_is_a_schedule():
    lab = labs.Trainer(MOONS, lr=0.01, epochs=2, steer=True)
    lab.finish()
    steps = len(lab.history.batch_loss)
    lab.set(lr=0.001, epochs=4)
    lab.finish()
    expected = dl.train(
        lab.history.network, dl.Adam(0.01), MOONS, 4, 32, 0, dl.schedules.step_decay(steps, 0.1)
    )
    assert lab.history.train_loss == pytest.approx(expected.train_loss, rel=1e-4)
    assert not lab.ghosts
    lab.set(steer=False, lr=0.002)
    assert len(lab.ghosts) == 1 and len(lab.history.batch_loss) == 1


def test_a_diverged_run_stops_and_says_why(tmp_path):
    lab = labs.Trainer(optimizer="GradientDescent", lr=10, epochs=2)
    lab.finish()
    assert re.search(r"Diverged at step \d+.*smaller", lab.scene.notes[0].cells[1])
    lab.save(tmp_path / "run.gif")
    assert lab.history.diverged


def test_the_students_own_passes_do_the_training():
    def uphill(layers, activations, labels):
        return [(-dw, -db) for dw, db in dl.MLP.backward(layers, activations, labels)]

    right = labs.Boundary(backward=lambda *a: dl.MLP.backward(*a), epochs=30)
    wrong = labs.Boundary(backward=uphill, epochs=30)
    right.finish()
    wrong.finish()
    assert "above 94%" in repr(right) and "Backward pass: yours" in repr(right)
    assert "at most 50%" in repr(wrong)


def test_a_redrawn_map_starts_as_a_draft_but_is_saved_whole(tmp_path):
    lab = labs.ConvergenceMap(steps=20)
    lab.set(steps=30)
    whole = labs.ConvergenceMap(steps=30).losses
    np.testing.assert_array_equal(lab.losses, whole[::2, ::2].repeat(2, 0).repeat(2, 1))
    lab.save(tmp_path / "map.csv")
    saved = np.loadtxt(tmp_path / "map.csv", delimiter=",", skiprows=1, encoding="utf-8")
    np.testing.assert_array_equal(saved[:, 2], whole.ravel())


def test_no_draft_is_shown_of_a_rule_that_mixes_its_cells():
    lab = labs.ConvergenceMap(Clipped, steps=5)
    lab.set(steps=6)
    assert np.isnan(lab.losses[-1, -1]) and "a run of its own" in repr(lab)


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
    assert "drag the ring" in str(lab.scene.record()[0])


def test_captions_stay_true_when_a_slider_leaves_what_they_describe():
    assert "off the edge" in repr(labs.ConvergenceMap(lr=3, steps=5))
    assert "off the edge" not in repr(labs.ConvergenceMap(lr=0.1, steps=5))
    assert "times 0.5" in labs.Comparison(MOONS, factor=0.5).scene.notes[-1].cells[0]
