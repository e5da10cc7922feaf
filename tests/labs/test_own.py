"""Whatever a student brings works in every lab."""

import re
import weakref
from dataclasses import dataclass

import numpy as np
import pytest

import descentlab as dl
from descentlab import labs
from labs.every_lab import TRAINING, recreate, running, words
from own_rules import Lion

WALKS = [labs.Race, labs.Inspector, labs.Relief, labs.ConvergenceMap]
BOWL = dl.surface("bowl")


def broken(rule):
    @dataclass(frozen=True)
    class Broken(dl.Optimizer):
        lr: float = 0.1

        def step(self, theta, g, state, t):
            return rule(theta, g, state)

    return Broken


def own_run(lab):
    return next(run for run, look in lab.runs(lab.settings) if look.label == "Lion")


@pytest.mark.parametrize("kind", WALKS)
def test_own_optimizer_and_surface(kind):
    lab = kind(Lion, surface="x^2 + xy + y^2")
    lab.set(lion_beta2=0.5, beta=0.8, start=(1, 2), steps=20)
    expected = dl.descend(dl.surface("x^2 + xy + y^2"), Lion(0.02, 0.8, 0.5), (1, 2), 20)
    assert not lab.error
    np.testing.assert_array_equal(own_run(lab).path, expected.path)
    twin = recreate(lab, Lion=Lion)
    np.testing.assert_array_equal(own_run(twin).path, expected.path)


@pytest.mark.parametrize("kind", TRAINING)
def test_own_optimizer_and_table(kind, tmp_path):
    rows = [f"{i % 7 + 9 * (i % 2)},{i % 11},{('$a_$', '<b>')[i % 2]}" for i in range(200)]
    (tmp_path / "t.csv").write_text("\n".join(["$\\x$,v,kind", *rows]))
    data = dl.read_table(tmp_path / "t.csv", label="kind")
    lab = kind(Lion, data, epochs=5)
    lab.finish()
    assert not lab.error
    assert "above 94%" in repr(lab) or "directions hold" in repr(lab)
    lab.save(tmp_path / "lab.png")


def test_no_given_value_is_replaced_by_a_slider():
    given = [dl.Adam(0.3, beta1=0.5), dl.Adam(0.2), dl.like("torch", "RMSprop", lr=0.3), Lion()]
    lab = labs.Race(*given)
    raced = lab.runs(lab.settings)
    assert {run.optimizer for run, _ in raced} == set(given)
    assert len({look.color for _, look in raced}) == len({look.label for _, look in raced}) == 4


@pytest.mark.parametrize("kind", [*WALKS, labs.Trainer])
@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda theta, g, state: None, "returned nothing"),
        (lambda theta, g, state: theta[:1], "must return the new θ"),
        (lambda theta, g, state: theta - state.v, "theta - state.v"),
    ],
)
def test_mistakes_are_explained_in_the_lab(kind, rule, message):
    lab = kind(broken(rule))
    assert message in lab.error
    lab.set(**{"optimizers" if kind is labs.Race else "optimizer": "Adam"})
    assert not lab.error


def test_a_class_without_the_decorator_is_told_so():
    class Bare(dl.Optimizer):
        lr: float = 0.1

    with pytest.raises(ValueError, match="@dataclass"):
        labs.Race(Bare)


def test_a_bad_formula_is_explained_and_then_forgotten():
    lab = labs.Formula(formula="x + z")
    assert "z" in lab.error
    lab.set(formula="log(x) + y^2")
    assert not lab.error and "defined" in repr(lab)


def test_the_reader_offers_the_columns_even_when_the_label_is_wrong(tmp_path):
    (tmp_path / "t.csv").write_text(
        "a,kind\n" + "".join(f"{i / 7},{'xy'[i % 2]}\n" for i in range(60))
    )
    lab = labs.TableReader(file=tmp_path / "t.csv", label="a", task="classification")
    assert lab.error and [value for _, value in lab.widget("label").options] == ["", "a", "kind"]
    lab.widget("label").value = "kind"
    assert lab.data.classes == ("x", "y")


@pytest.mark.parametrize("name", ["RMSprop", "Adagrad"])
def test_a_frameworks_optimizer_translates_to_itself(name):
    lab = labs.Translator(dl.like("keras", name, learning_rate=0.05))
    line, note = (note.cells[-1] for note in lab.scene.notes[2:4])
    assert line == f"keras.optimizers.{name}(learning_rate=0.05)" and "No exact" not in note


def test_a_lab_with_one_example_says_so():
    with pytest.raises(ValueError, match="one example"):
        labs.MomentumRace(BOWL)


@pytest.mark.parametrize("usual", [0.999, 0.99])
def test_a_field_has_one_name_whether_or_not_it_shares_a_slider(usual):
    lab = labs.Race(dl.Adam(beta2=usual), show=["adam_beta2"], adam_beta2=0.5)
    assert running(lab)[0].beta2 == 0.5
    assert [getattr(lab.settings, name) for name in lab.shown] == [0.5]


@pytest.mark.parametrize("finished", [False, True])
def test_a_trainer_lets_go_of_its_run_before_it_loads_another_set(finished):
    lab = labs.Trainer(data="Moons", epochs=1)
    if finished:
        lab.finish()
    run, still_held = weakref.ref(lab.run.training), []
    lab.setup.loaders["MNIST"] = lambda: still_held.append(run()) or dl.load("xor")
    lab.store.controls["data"].options["MNIST"] = "MNIST"
    lab.set(data="MNIST")
    assert words(lab) == "Loading all of MNIST…" and lab.scene.blank
    lab.finish()
    assert still_held == [None]


def test_a_set_that_is_not_downloaded_says_how_to_get_it():
    with pytest.raises(ValueError, match=r"dl.load\("):
        labs.Trainer(data="CIFAR-10")


class Linear:
    """A network with only the documented interface."""

    def initial_weights(self, seed, dtype):
        return np.zeros(4, dtype)

    def outputs(self, theta, x):
        return x @ theta.reshape(2, 2)

    def gradient(self, theta, x, y):
        outputs = self.outputs(theta, x)
        return (x.T @ (dl.softmax(outputs) - dl.one_hot(y, 2))).ravel() / len(y), outputs


NETWORKS = [Linear(), dl.MLP(2, 8, 8, 2, activation="tanh", norm="rms", residual=True)]


@pytest.mark.parametrize("kind", TRAINING)
@pytest.mark.parametrize("network", NETWORKS, ids=["duck", "tanh"])
def test_any_network_and_a_schedule_train_as_in_dl_train(kind, network):
    rule, schedule, moons = (
        dl.Clipped(dl.Adam(0.03), 0.5),
        dl.schedules.warm_up(9),
        dl.load("moons"),
    )
    lab = kind(network, rule, moons, schedule=schedule, epochs=3)
    lab.finish()
    history = lab.runs[-1].history if kind is labs.Comparison else getattr(lab, "run", lab).history
    assert not lab.error
    assert history.batch_loss == dl.train(network, rule, moons, 3, 32, 0, schedule).batch_loss


@pytest.mark.parametrize("kind", TRAINING)
def test_regression_is_shown_in_the_labels_own_units(kind, tmp_path):
    x = np.random.default_rng(0).normal(size=(400, 2))
    lab = kind(dl.dataset(x, 3e5 + 5e4 * x[:, 0]), lr=0.01, epochs=20)
    lab.save(tmp_path / "lab.png")
    assert not lab.error and "accuracy" not in words(lab)
    if kind is not labs.LossPlane:
        error = re.findall(
            r"RMS error [^\n]*?(?:is )?([\d.,e]+\d)\.", words(lab).replace("60 val", "")
        )
        assert 10 < float(error[-1].replace(",", "")) < 1e4


@pytest.mark.parametrize("kind", WALKS)
def test_rules_that_use_the_objective_or_a_norm_run_as_in_descend(kind):
    @dataclass(frozen=True)
    class Polyak(dl.Optimizer):
        lr: float = 0.5

        def step(self, theta, g, state, t):
            return theta - self.lr * state.objective.value(theta) * g / (g @ g)

    for rule in (Polyak(), dl.Clipped(dl.Momentum(0.3), norm=2)):
        lab = kind(rule, surface="bowl", steps=8)
        assert not lab.error
        path = lab.runs(lab.settings)[-1][0].path
        np.testing.assert_array_equal(path, dl.descend(BOWL, rule, steps=8).path)


def test_the_study_lab_draws_a_students_optimizer_and_marks_divergence():
    from descentlab import study

    plan = study.Plan("moons", False, dl.Clipped(dl.GradientDescent(), 1e30), (0.1, 1e9), (0,), 2)
    search = study.run_search(plan, dl.load("moons"))
    lab = labs.RecordedStudy(study.Study.of([search], None, {}))
    for name in lab.presets:
        lab.preset(name)
    assert not lab.error and "Clipped" in words(lab) and "cannot recreate" in lab.code
    band, crosses = [mark for mark in lab.scene.panels[0].marks if mark.kind == "line"][:2]
    assert band.xy[:, 0].tolist() == [0.1] and len(crosses.xy) == 1


@pytest.mark.parametrize("refused", [{"formula": "x^2 +"}, {"view": "1, 2"}])
def test_reset_goes_back_from_a_refused_entry_to_the_last_that_worked(refused):
    lab = labs.Formula()
    opening = lab.code
    lab.set(**refused)
    assert lab.error
    lab.reset()
    assert not lab.error and lab.code == opening

    lab.set(formula="x^2 + y^4")
    lab.set(**refused)
    lab.preset("A kink")
    lab.set(steps=5)
    lab.reset()
    assert not lab.error and (lab.settings.formula, lab.settings.view) == ("x^2 + y^4", "")
