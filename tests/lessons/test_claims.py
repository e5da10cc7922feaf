"""What the lessons say in words, computed. (test_prose.py checks the numbers that they quote.)

A test's name begins with its lesson. Labs are made by the lesson's own code, with its presets.
"""

import ast
import re

import nbformat
import numpy as np
import pytest

import descentlab as dl
from descentlab import labs, study
from descentlab.classroom.lessons import find, lessons
from descentlab.exercises.catalogue import find as find_exercise

BOWL = dl.surface("bowl")
STUDY = study.recorded()
AMSGrad = find_exercise("amsgrad").solution


def code_with(lesson, text):
    """The last code cell of `lesson` that contains `text`."""
    cells = nbformat.read(find(lesson), as_version=4).cells
    return [cell.source for cell in cells if cell.cell_type == "code" and text in cell.source][-1]


def lab_in(lesson, name):
    """The last lab of the class `name` that `lesson` opens."""
    nodes = ast.walk(ast.parse(code_with(lesson, f"labs.{name}(")))
    calls = (ast.unparse(node) for node in nodes if isinstance(node, ast.Call))
    return eval(next(call for call in calls if call.startswith(f"labs.{name}(")), {"labs": labs})


def run_cell(lesson, text, old="", new=""):
    """Run the cell that contains `text`, with `old` changed to `new`, and return its variables."""
    names = {"dl": dl, "labs": labs, "np": np, "bowl": BOWL}
    exec(code_with(lesson, text).replace(old, new), names)
    return names


def column(lab, name):
    lab.finish()
    return np.array(list(lab.table()[name]), float)


def history(lab, preset=None):
    if preset is not None:
        lab.preset(preset)
    lab.finish()
    return lab.history


def test_00_rmsprop_is_upset_before_descent_and_the_other_three_bear_ten_times_the_rate():
    race = lab_in("00", "Race")
    names = ("Descent", "Momentum", "Adagrad", "RMSProp", "Adam")

    def losses(lr):
        race.set(lr=lr)
        return {name: column(race, f"{name} f") for name in names}

    assert race.settings.lr == 0.09
    opening, one_up, two_up, three_up, tenfold = map(losses, (0.09, 0.095, 0.1, 0.11, 0.9))
    assert min(names, key=lambda name: opening[name][-1]) == "Descent"
    assert opening["RMSProp"][-1] < 1e-6 and one_up["Descent"][-1] < 1e-6
    assert one_up["RMSProp"].min() < 1e-6 < 1e-3 < one_up["RMSProp"][-1] < 1
    assert two_up["Descent"][-1] == pytest.approx(two_up["Descent"][50], rel=0.01)
    assert two_up["Descent"][-1] > 10 and three_up["Descent"][-1] > 1e10
    assert all(tenfold[name][-10:].max() < 0.01 for name in ("Momentum", "Adagrad", "Adam"))


def test_00_the_training_presets_are_what_their_names_say():
    trainer = lab_in("00", "Trainer")
    opening = history(trainer).validation_accuracy[-1]
    assert history(trainer, "Too timid").validation_accuracy[-1] < opening - 0.2
    assert history(trainer, "Large ε").validation_accuracy[-1] < opening - 0.05
    assert history(trainer, "Bolder descent").validation_accuracy[-1] > opening - 0.01
    assert history(trainer, "Too bold").diverged


def test_02_a_step_against_the_gradient_gets_nearer_but_seldom_heads_for_the_minimum():
    points = np.random.default_rng(0).uniform(-4, 4, (200, 2))
    cosines = [p @ (g := BOWL.gradient(p)) / np.linalg.norm(p) / np.linalg.norm(g) for p in points]
    assert min(cosines) > 0 and np.mean(np.array(cosines) > np.cos(np.radians(1))) < 0.1


def test_02_no_rate_gets_below_1_in_the_ravine():
    lab = lab_in("02", "Stability")
    lab.preset("Ravine")
    steps = len(column(lab, "Descent f")) - 1
    ravine = dl.surface("bowl", steepness=lab.settings.steepness)
    for lr in [*np.geomspace(0.001, 1.1, 100), *np.linspace(0.009, 0.0101, 50)]:
        assert dl.descend(ravine, dl.GradientDescent(lr), steps=steps).losses.min() > 1


def test_03_the_balls_lead_at_one_rate_comes_from_its_longer_step():
    ball = dl.Stepper(dl.HeavyBall(0.002, 0.9), [0])
    path = [ball.advance(np.ones(1))[0] for _ in range(200)]
    assert path[-2] - path[-1] == pytest.approx(10 * 0.002)
    rules = dl.GradientDescent(0.002), dl.HeavyBall(0.002, 0.9), dl.GradientDescent(0.02)
    slow, fast, fair = (dl.descend(BOWL, rule, steps=100).losses[-1] for rule in rules)
    assert slow > 1000 * fast and fair < 2 * fast


def test_03_the_tuned_preset_is_the_best_in_the_long_run():
    lab = lab_in("03", "ConvergenceMap")
    lab.preset("Tuned")

    def late_loss(lr, beta):
        return dl.descend(BOWL, dl.HeavyBall(lr, beta), steps=400).losses[-20:].max()

    lr, beta = lab.settings.lr, lab.settings.beta
    around = [(lr * a, beta * b) for a in (0.95, 1, 1.05) for b in (0.95, 1, 1.05)]
    assert min(around, key=lambda pair: late_loss(*pair)) == (lr, beta)


def excess_loss(**settings):
    """The line fit's mean loss above the best line's, in its last two epochs of five."""
    losses = column(labs.LineFit(**settings), "loss")
    return losses[len(losses) * 3 // 5 :].mean() - 0.94


def test_04_the_noise_goes_with_the_rate_over_the_batch_size():
    noise = excess_loss(batch_size=2, lr=0.04)
    assert 1 / 1.5 < excess_loss(batch_size=4, lr=0.08) / noise < 1.5
    assert excess_loss(batch_size=2, lr=0.08) > 1.7 * noise
    assert excess_loss(batch_size=4, lr=0.04) < noise / 1.7


def test_04_momentum_wanders_about_as_far():
    assert 1 / 1.5 < excess_loss(batch_size=1, beta=0.9) / excess_loss(batch_size=1) < 1.5


def test_04_every_example_has_the_same_weight_in_an_epoch():
    moons, network, lr = dl.load("moons"), dl.MLP(2, 4, 2), 1e-7
    x, y = moons.train.x[:100].astype(float), moons.train.y[:100]
    data = dl.Dataset("100 points", dl.Part(x, y), moons.validation, moons.test, moons.classes)
    first = network.initial_weights(dtype=float)
    moved = first - dl.train(network, dl.GradientDescent(lr), data, 1, batch_size=32).weights
    np.testing.assert_allclose(moved / lr, network.gradient(first, x, y)[0] * 100 / 32, atol=1e-5)


@pytest.mark.parametrize("lr", [0.0005, 0.005, 0.011, 0.01101, 0.011015, 0.01102, 0.012])
def test_04_the_tasks_verdict_agrees_with_the_loss_that_it_prints(lr, capsys):
    run_cell("04", "# change lr", "lr=0.1", f"lr={lr}")
    loss, verdict = re.fullmatch(r"Loss ([\d.]+)\. (.*)\n", capsys.readouterr().out).groups()
    assert (verdict == "Target reached.") == (float(loss) < 0.945)


def distances(rule, spike):
    """How far `rule` is from the minimum at each step of the Forgetting lab."""
    stepper = dl.Stepper(rule, [3])
    scales = [spike if t == 3 else 1 for t in range(1, 301)]
    return np.abs([stepper.advance(2 * scale * stepper.theta)[0] for scale in scales])


def test_05_one_bad_gradient_holds_adagrad_back_for_the_rest_of_the_run():
    lab = lab_in("05", "Forgetting")
    lab.preset("One bad gradient")
    rule = dl.Adagrad(lab.settings.lr)
    assert distances(rule, 1)[-1] < 0.1 and distances(rule, lab.settings.spike).min() > 2


def test_06_a_long_memory_takes_about_twice_as_long_to_get_over_the_bad_gradient():
    lab, arrivals = lab_in("06", "Forgetting"), []
    for preset in ({}, "Long memory"):
        lab.preset(preset)
        s = lab.settings
        arrivals.append(np.flatnonzero(distances(dl.RMSProp(s.lr, s.gamma), s.spike) < 0.1)[0])
        assert distances(dl.RMSProp(s.lr, s.gamma), 1)[: arrivals[-1] // 4].min() < 0.1
    assert 1.7 < arrivals[1] / arrivals[0] < 2.4
    assert distances(dl.Adagrad(s.lr), s.spike).min() > 2


def test_06_with_a_large_epsilon_rmsprop_is_descent_at_the_rate_over_epsilon():
    rules = dl.RMSProp(lr=1e4, eps=1e6), dl.GradientDescent(1e4 / 1e6)
    np.testing.assert_allclose(*(dl.descend(BOWL, rule).path for rule in rules), atol=1e-3)


def test_07_an_l2_penalty_decays_weights_unevenly_and_adamw_evenly():
    names = run_cell("07", "with_l2")
    (small, large), decayed = names["with_l2"].theta, names["adamw"].theta
    assert abs(small) < 0.05 and large > 0.95
    assert decayed[0] == pytest.approx(decayed[1], abs=1e-4) and decayed[0] < 0.5


def test_07_descent_and_momentum_stall_on_the_plateau_and_at_the_saddle():
    race = lab_in("07", "Race")
    race.preset("Plateau")
    assert all(column(race, f"{name} f")[-1] > 0.99 for name in ("Descent", "Momentum"))
    assert all(column(race, f"{name} f")[-1] < 0.1 for name in ("Adagrad", "RMSProp", "Adam"))
    race.preset("Saddle")
    for name in ("Descent", "Momentum"):
        assert np.hypot(column(race, f"{name} x")[-1], column(race, f"{name} y")[-1]) < 0.1
    assert all(abs(column(race, f"{n} y")[-1]) > 1.5 for n in ("Adagrad", "RMSProp", "Adam"))


def test_08_the_two_broken_backward_passes_fail_as_the_answer_says():
    def undivided(layers, activations, labels):
        right = dl.MLP.backward(layers, activations, labels)
        return [(dw * len(labels), db * len(labels)) for dw, db in right]

    def unmasked(layers, activations, labels):
        delta, slopes = (dl.softmax(activations[-1]) - dl.one_hot(labels, 3)) / len(labels), []
        for (w, _), a in zip(layers[::-1], activations[-2::-1], strict=True):
            slopes.insert(0, (a.T @ delta, delta.sum(axis=0)))
            delta = delta @ w.T
        return slopes

    def accuracy(backward, optimizer):
        network = dl.MLP(2, 32, 32, 3)
        network.backward = backward
        return dl.train(network, optimizer, dl.load("spiral"), 100, 32).validation_accuracy[-1]

    assert accuracy(undivided, dl.Adam(0.01)) > 0.95
    assert accuracy(undivided, dl.GradientDescent(0.1)) < 0.7
    assert accuracy(dl.MLP.backward, dl.GradientDescent(0.1)) > 0.8
    assert all(accuracy(unmasked, dl.Adam(lr)) < 0.8 for lr in (1e-4, 1e-3, 0.01, 0.1))


@pytest.mark.parametrize(("init", "factor"), [("glorot", 2**0.5), ("he", 1)])
def test_09_relu_layers_shrink_a_signal_with_glorot_weights_but_not_with_he(init, factor):
    network = dl.MLP(784, *[250] * 11, 10, init=init)
    layers = network.layers(network.initial_weights())
    hidden = network.forward(layers, dl.load("mnist").train.x[:200])[1:-1]
    shrinkage = np.linalg.norm(hidden[0]) / np.linalg.norm(hidden[10])
    assert shrinkage**0.1 == pytest.approx(factor, rel=0.05)


def test_09_the_training_presets_are_what_their_names_say():
    trainer = lab_in("09", "Trainer")
    timid = history(trainer).validation_accuracy[-1]
    assert history(trainer, {"lr": 0.1, "epochs": 1}).validation_accuracy[0] > timid
    assert history(trainer, "Diverge").diverged
    overfit = history(trainer, "Overfit")
    assert np.mean(overfit.validation_loss[-5:]) > 1.3 * min(overfit.validation_loss)
    assert np.mean(overfit.train_loss[-5:]) < overfit.train_loss[np.argmin(overfit.validation_loss)]


def test_09_with_a_few_units_no_rate_brings_the_losses_down():
    trainer = lab_in("09", "Trainer")
    wide = history(trainer, "Adam")
    for lr in (0.001, 0.003, 0.01, 0.03):
        trainer.set(units=4, lr=lr)
        narrow = history(trainer)
        assert narrow.train_loss[-1] > 3 * wide.train_loss[-1]
        assert narrow.validation_loss[-1] > 2 * wide.validation_loss[-1]


def test_09_what_it_learned_is_given_the_students_trainer():
    trainer = labs.Trainer(optimizer="GradientDescent", lr=0.001, epochs=1)
    learned = eval(code_with("09", "labs.Learned("), {"labs": labs, "trainer": trainer})
    tables = []
    for lr in (0.001, 0.1):
        trainer.set(lr=lr)
        trainer.finish()
        learned.finish()
        tables.append(str(learned.table()))
    assert tables[0] != tables[1]


def test_09_adam_too_bold_ends_far_higher():
    plane = lab_in("09", "LossPlane")
    usual = column(plane, "loss")[-1]
    plane.preset("Adam, too bold")
    assert column(plane, "loss")[-1] > 2 * usual


def test_09_in_the_classic_run_validation_leads_at_first_and_still_improves_at_the_end():
    run = STUDY.classic.best
    assert run.validation_loss[0, 0] < run.train_loss[0, 0]
    assert (np.diff(run.validation_loss[0, -41::10]) < 0).all()


def scores(data):
    """Each optimizer's test accuracies on the set `data`, at its best rate."""
    return {name: search.test_accuracy for name, search in STUDY.searches[data].items()}


def test_10_adam_wins_no_set_outright_and_descent_wins_cifar_10_narrowly():
    ranking = {
        data: sorted(scores(data), key=lambda name: -scores(data)[name].mean())
        for data in STUDY.searches
    }
    for data in STUDY.searches:
        others = scores(data)
        adam = others.pop("Adam")
        assert adam.mean() <= max(map(np.mean, others.values())) + 1e-6
    assert ranking["MNIST"][0] == "Momentum"
    assert (ranking["CIFAR-10"][0], ranking["CIFAR-10"][-1]) == ("GradientDescent", "Adagrad")
    cifar = scores("CIFAR-10")
    assert cifar["GradientDescent"].mean() - cifar["Adam"].mean() < np.ptp(cifar["Adam"])


@pytest.mark.parametrize(("data", "clear"), [("IMDB", True), ("IMDB sample", False)])
def test_10_every_adaptive_seed_beats_the_others_on_all_the_reviews_only(data, clear):
    descent, momentum, *adaptive = scores(data).values()
    assert (np.min(adaptive) > np.max([descent, momentum])) == clear


def test_10_tuning_closes_the_gap_but_descent_fails_one_rate_above_its_best():
    descent, adam = (STUDY.searches["MNIST sample"][name] for name in ("GradientDescent", "Adam"))
    assert descent.best_rate == 1000 * 0.001
    assert abs(descent.best.final_accuracy.mean() - adam.best.final_accuracy.mean()) < 0.005
    assert descent.trials[3.16].final_accuracy.max() < 0.3
    assert adam.best_rate == 0.00316
    assert adam.best.final_accuracy.mean() - adam.trials[0.01].final_accuracy.mean() < 0.01


def test_10_adams_good_range_is_wider_than_descents_only():
    good = {name: (STUDY.points_lost(name) < 2).sum() for name in STUDY.searches["MNIST"]}
    assert [name for name in good if good[name] < good["Adam"]] == ["GradientDescent"]


@pytest.mark.parametrize("name", ["GradientDescent", "Momentum"])
def test_10_adams_usual_rates_are_far_too_small_for_descent_and_momentum(name):
    assert min(searches[name].best_rate for searches in STUDY.searches.values()) == 0.0316
    assert STUDY.points_lost(name)[:, 0].min() > 5  # the first column is η = 0.001


def test_12_amsgrads_rate_rises_but_stays_under_a_ceiling_that_only_falls():
    stepper, rates, ceilings = dl.Stepper(rule := AMSGrad(lr=0.1, beta1=0), [-3, 3]), [], []
    for _ in range(30):
        before, g = stepper.theta, BOWL.gradient(stepper.theta)
        rates.append((before - stepper.advance(g)) / g)
        ceilings.append(rule.lr / np.sqrt(stepper.state.v_max))
    assert (np.diff(ceilings, axis=0) <= 0).all() and (np.array(rates) < ceilings).all()
    assert (np.diff(rates, axis=0) > 0).any()


def test_12_with_a_short_memory_adam_is_thrown_out_and_amsgrad_stays():
    race = labs.Race(AMSGrad(lr=0.1), beta2=0.5, steps=1000)
    adam, amsgrad = (column(race, f"{name} f") for name in ("Adam", "AMSGrad"))
    assert adam[-100:].max() > 100 * adam.min() and adam[-100:].max() > 1e-4
    assert (np.diff(amsgrad[500:]) < 0).all() and amsgrad[-1] < 1e-6


def test_12_a_formula_may_use_other_names_and_a_measured_label_gives_regression():
    assert dl.surface("(w - 1)^2 + b^2").value([1, 0]) == 0
    orchard = find("12").parent / "orchard.csv"
    assert dl.read_table(orchard, label="weight g").classes == ()
    assert 2.5 < 100 / len(dl.read_table(orchard, label="fruit").validation.y) < 3


@pytest.mark.parametrize("path", lessons(), ids=lambda path: path.stem)
def test_a_projected_lesson_shows_no_bare_value_and_sends_nobody_to_a_cell(path):
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.metadata.get("tags"):  # hidden, or shown with its code
            continue
        if cell.cell_type == "markdown":
            assert not re.search(r"\b(this|that|the|a|new|next|its|'s) cell\b", cell.source)
        for output in cell.get("outputs", []):
            for line in filter(str.strip, output.get("text", "").splitlines()):
                assert re.search(r"[^\W\d]", line), "a line with no word or symbol to name it"
