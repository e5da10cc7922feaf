"""What the labs show is what the mathematics gives."""

import re
from dataclasses import dataclass

import numpy as np
import pytest
from scipy.linalg import svdvals

import descentlab as dl
from descentlab import labs
from descentlab.core.backpropagation import forward
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.labs.adaptive.neuron import example_loss
from descentlab.labs.backpropagation.operations import LAYERS, operations
from descentlab.labs.paths.equations import filled_in
from descentlab.labs.training.plane import Plane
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


def test_each_compared_curve_is_its_own_optimizers_from_the_same_start():
    lab = labs.Comparison(MOONS, tuned=False, lr=0.01, epochs=2)
    lab.finish()
    for name, curve in zip(lab.settings.optimizers, lab.runs, strict=True):
        alone = dl.train(curve.history.network, getattr(dl, name)(0.01), MOONS, 2, 32)
        assert curve.history.batch_loss == pytest.approx(alone.batch_loss, rel=1e-5)
    assert len({curve.history.batch_loss[0] for curve in lab.runs}) == 1
    assert len({curve.history.batch_loss[-1] for curve in lab.runs}) == 5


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
    assert not lab.ghosts.records
    lab.set(steer=False, lr=0.002)
    assert len(lab.ghosts.records) == 1 and len(lab.history.batch_loss) == 1


def test_a_diverged_run_stops_and_says_why(tmp_path):
    lab = labs.Trainer(optimizer="GradientDescent", lr=10, epochs=2)
    lab.finish()
    assert re.search(r"(Diverged at step \d+|Collapsed).*smaller", lab.scene.notes[0].cells[1])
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
    assert "diverged" in repr(wrong)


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


@pytest.mark.parametrize("options", [{}, {"activation": "tanh", "norm": "rms", "residual": True}])
def test_the_plane_holds_a_flat_path_and_the_networks_own_outputs(options):
    network, rng = dl.MLP(2, 5, 5, 2, **options), np.random.default_rng(0)
    path = rng.normal(size=(9, 2)) @ rng.normal(size=(2, network.weight_count))
    plane = Plane(path)
    outputs = plane.outputs(network, MOONS.train.x)
    assert plane.captured == pytest.approx(1)
    for theta, point in zip(path, plane.path, strict=True):
        np.testing.assert_allclose(
            outputs(*point), network.outputs(theta, MOONS.train.x), atol=1e-8
        )


def test_the_plane_is_the_principal_one():
    path = np.random.default_rng(0).normal(size=(12, 40)).cumsum(axis=0)
    plane, variances = Plane(path), svdvals(path - path.mean(axis=0)) ** 2
    assert plane.captured == pytest.approx(variances[:2].sum() / variances.sum())
    np.testing.assert_allclose(plane.directions @ plane.directions.T, np.eye(2), atol=1e-9)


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


def test_keeping_the_weights_goes_on_with_another_batch_size_or_optimizer():
    lab = labs.Trainer(MOONS, lr=0.01, epochs=2, steer=True)
    for epochs, change in enumerate(({"batch_size": 8}, {"optimizer": "Momentum"}), start=3):
        lab.finish()
        before = list(lab.history.batch_loss)
        lab.set(epochs=epochs, **change)
        lab.finish()
        assert lab.history.batch_loss[: len(before)] == before and lab.history.epochs[-1] == epochs
    assert len(lab.history.batch_loss) == 2 * 12 + 2 * 45
    lab.set(units=8)
    assert "began afresh" in words(lab)


def test_stubs_of_runs_do_not_push_out_a_finished_ghost():
    lab = labs.Trainer(MOONS, epochs=200)
    lab.finish()
    for lr in (0.002, 0.003, 0.004, 0.005, 0.006, 0.007):
        lab.set(lr=lr)
        while len(lab.history.epochs) < 2:
            lab.engine.worker.advance(0)
    assert [ghost.settings["lr"] for ghost in lab.ghosts.records] == [0.001, 0.006]


def test_what_it_learned_follows_the_trainers_own_run():
    trainer = labs.Trainer(MOONS, optimizer="GradientDescent", lr=0.001, epochs=2)
    learned = labs.Learned(trainer)
    for lr in (0.001, 1):
        trainer.set(lr=lr)
        learned.finish()
        assert f"{trainer.history.validation_accuracy[-1]:.1%} of 120" in words(learned)
        assert f"GradientDescent on Moons, η = {lr}" in words(learned)


def test_loss_axes_fit_the_losses():
    rows = np.random.default_rng(0).normal(size=(3000, 2))
    many_classes = dl.dataset(rows, np.arange(3000) % 100)
    for lab in (labs.Trainer(many_classes, epochs=1), labs.Trainer(MOONS, lr=0.03, epochs=60)):
        lab.finish()
        heights = lab.scene.panels[0].axes.y.fraction(np.array(lab.history.validation_loss))
        assert heights.min() > 0 and heights.max() < 1
    low, high = labs.EffectiveRate().scene.panels[1].axes.y[:2]
    assert high / low <= 1e4


def test_a_history_draws_itself():
    history = dl.train(dl.MLP(2, 4, 2), dl.Adam(), MOONS, steps=5)
    assert history._repr_png_()[0].startswith(b"\x89PNG")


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


def test_a_steered_run_is_not_credited_to_its_last_settings_and_keeps_its_schedule():
    seen = []
    lab = labs.Trainer(MOONS, epochs=1, steer=True, schedule=lambda t: seen.append(t) or 1)
    lab.finish()
    lab.set(optimizer="GradientDescent", lr=5)
    lab.finish()
    assert "GradientDescent" not in repr(lab) and "No step has used" in words(lab)
    lab.set(epochs=2)
    lab.finish()
    assert seen == list(range(1, 25))


def test_a_step_that_raised_is_taken_again():
    steps = []

    @dataclass(frozen=True)
    class Interrupted(dl.Optimizer):
        def step(self, theta, g, state, t):
            steps.append(t)
            if len(steps) == 5:
                raise KeyboardInterrupt
            return theta - 0.1 * g

    lab = labs.Trainer(MOONS, Interrupted, epochs=1)
    with pytest.raises(KeyboardInterrupt):
        lab.finish()
    lab.finish()
    expected = dl.train(lab.history.network, dl.GradientDescent(0.1), MOONS, 1, 32)
    assert steps[3:7] == [4, 5, 5, 6] and lab.history.batch_loss == expected.batch_loss
