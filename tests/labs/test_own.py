"""Whatever a student brings works in every lab."""

import weakref
from dataclasses import dataclass

import numpy as np
import pytest

import descentlab as dl
from descentlab import labs

WALKS = [labs.Race, labs.Inspector, labs.Relief, labs.ConvergenceMap]
LEARNERS = [labs.Trainer, labs.Comparison, labs.Learned, labs.LossPlane, labs.Boundary]
BOWL = dl.surface("bowl")


@dataclass(frozen=True)
class Lion(dl.Optimizer):
    lr: float = 0.02
    beta1: float = 0.9
    beta2: float = 0.99
    memory = ("m",)

    def step(self, theta, g, state, t):
        direction = np.sign(self.beta1 * state.m + (1 - self.beta1) * g)
        state.m = self.beta2 * state.m + (1 - self.beta2) * g
        return theta - self.lr * direction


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
    twin = eval(lab.code, {"labs": labs, "dl": dl, "Lion": Lion})
    np.testing.assert_array_equal(own_run(twin).path, expected.path)


@pytest.mark.parametrize("kind", LEARNERS)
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
    ("rule", "words"),
    [
        (lambda theta, g, state: None, "returned nothing"),
        (lambda theta, g, state: theta[:1], "must return the new θ"),
        (lambda theta, g, state: theta - state.v, "theta - state.v"),
    ],
)
def test_mistakes_are_explained_in_the_lab(kind, rule, words):
    lab = kind(broken(rule))
    assert words in lab.error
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
    lab = labs.TableReader(file=tmp_path / "t.csv", label="a")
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
    assert lab.run("Adam", lab.settings).optimizer.beta2 == 0.5
    assert [getattr(lab.settings, name) for name in lab.shown] == [0.5]


@pytest.mark.parametrize("finished", [False, True])
def test_a_trainer_lets_go_of_its_run_before_it_loads_another_set(finished):
    lab = labs.Trainer(data="Moons", epochs=1)
    if finished:
        lab.finish()
    run, still_held = weakref.ref(lab.curve.training), []
    lab.sets["MNIST"] = lambda: still_held.append(run()) or dl.load("xor")
    lab.control["data"].options["MNIST"] = "MNIST"
    lab.set(data="MNIST")
    assert still_held == [None]
