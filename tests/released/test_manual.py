"""Everything that the README and docs/ of release 0.1.0 show a user still works.

Blocks of Python and dotted names come from stored/manual.json. What the manual gives only in its
tables and prose is written out here.
"""

import json
import pkgutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.axes import Axes

import descentlab as dl
from descentlab import labs, live, study
from descentlab.frameworks import lines

STORED = Path(__file__).parent / "stored"
MANUAL = json.loads((STORED / "manual.json").read_text("utf-8"))
NAMES = sorted({name for page in MANUAL.values() for name in page["names"]})
TABLE = (
    b"size,alive,species\n"
    + "".join(f"{n % 17}.5,{n % 2},{'ab'[n % 2]}\n" for n in range(60)).encode()
)
LABS = """Race Inspector ConvergenceMap Relief Translator Contours Formula Trainer Comparison
Learned LossPlane Boundary TableReader RecordedStudy Normalise Softmax Overflow Activations
Stability MomentumRace PastGradients TwoForms LineFit StepOrEpoch RareFeature EffectiveRate
Forgetting SideBySide Epsilon BiasCorrection Backprop ClassicRun ThreeFrameworks"""
CALLS = """
dl.softmax([1, 2], axis=-1, temperature=1), dl.log_softmax([1, 2], axis=-1, temperature=1)
dl.normalize([1, 2], axis=-1), dl.decide([0.4, 0.6], threshold=0.5), dl.one_hot([0], classes=2)
[f(np.ones(2)) for f in (dl.logsig, dl.logsig_slope, dl.relu, dl.relu_slope)]
dl.cross_entropy(outputs=np.eye(2), labels=np.arange(2))
list(dl.batches(10, 4, np.random.default_rng(0)))
dl.schedules.step_decay(every=10, factor=0.5)(1), dl.schedules.exponential_decay(half_life=9)(1)
dl.schedules.inverse_decay(half_at=10)(1), dl.schedules.cosine_decay(steps=10)(1)
dl.schedules.warm_up(steps=5, then=dl.schedules.cosine_decay(10))(1)
dl.Stepper(dl.Adam().but(lr=0.2), np.ones(2)).advance(np.ones(2))
list(dl.Training(dl.MLP(2, 4, 2), dl.Adam(), dl.load("moons"), batch_size=32, seed=0).steps(1))
[dl.surface(name) for name in "bowl rosenbrock beale himmelblau saddle plateau bumpy".split()]
dl.surface(lambda x, y: x**2 + y**2, gradient=lambda x, y: (2 * x, 2 * y))
[dl.load(name) for name in ("mnist", "imdb", "spiral", "moons", "circles", "xor")]
dl.read_table(TABLE, label=2, ignore=["alive"], seed=1, separator=",", decimal=".", header=True)
dl.open_table(TABLE, encoding="cp1251", keep_case=True).dataset("species", ignore=["alive"], seed=1)
pkgutil.resolve_name("descentlab.data.catalogue.available")()["Moons"]()
pkgutil.resolve_name("descentlab.data.networks.default_network")(dl.load("moons"))
study.run_search(study.Plan("moons", False, dl.Adam(), (0.001, 0.01)), dl.load("moons"))
study.recorded().points_lost("Adam")
"""
LAB_CALLS = """
labs.Race(show=["lr"], presets={"Mine": {"lr": 0.01}}, title="Mine")
labs.Inspector(dl.Adam, dl.surface("beale"))
labs.ConvergenceMap(dl.HeavyBall(), dl.surface("beale"))
labs.Relief(dl.Adam, dl.surface("beale"))
labs.Translator(dl.Adam(lr=0.01, beta2=0.99), dl.surface("beale"))
labs.Contours(dl.surface("x^2 + y^4"))
labs.Comparison(dl.load("xor"), dl.MLP(2, 8, 2), dl.Nesterov)
labs.Learned(dl.load("xor"), dl.MLP(2, 8, 2), dl.Nesterov)
labs.LossPlane(dl.load("xor"), dl.MLP(2, 8, 2), dl.Nesterov)
labs.Boundary(dl.load("xor"), dl.MLP(2, 8, 2), dl.Nesterov)
"""
DEFAULTS = {
    "GradientDescent": {"lr": 0.1},
    "Momentum": {"lr": 0.1, "beta": 0.9},
    "HeavyBall": {"lr": 0.01, "beta": 0.9},
    "Nesterov": {"lr": 0.01, "beta": 0.9},
    "Adagrad": {"lr": 0.1, "eps": 1e-8, "eps_inside": True},
    "RMSProp": {"lr": 0.1, "gamma": 0.9, "eps": 1e-8, "eps_inside": False},
    "Adam": {
        "lr": 0.001,
        "beta1": 0.9,
        "beta2": 0.999,
        "eps": 1e-8,
        "eps_inside": False,
        "correct_bias": True,
    },
}
DEFAULTS["AdamW"] = {**DEFAULTS["Adam"], "weight_decay": 0.01}
MEMBERS = {
    "dl.surface('x^2 + y^2')": """value gradient view start floor minima lr adaptive_lr
        even_contours source""",
    "dl.descend(dl.surface('bowl'), dl.Adam())": "path losses outcome reason",
    "dl.train(dl.MLP(2, 4, 2), dl.Adam(), dl.load('moons'), epochs=1)": """train_loss train_accuracy
        validation_loss validation_accuracy batch_loss batch_accuracy weights diverged score
        probabilities""",
    "dl.load('moons')": "train validation test classes source image_shape features",
    "dl.read_table(TABLE, label='species').report": "rows unlabelled classes columns notes",
    "dl.check(dl.softmax, 'softmax')": "passed status mistake message",
    "dl.like('keras', 'RMSprop')": "name but lr gamma eps",
    "lines(dl.Adam())[0]": "code exact note",
    "study.recorded()": "searches classic versions points_lost",
    "study.recorded().classic": "trials best_rate best test_accuracy settings",
    "study.recorded().classic.best": """train_loss train_accuracy validation_loss
        validation_accuracy final_accuracy diverged""",
    "labs": LABS,
    "labs.Trainer(data='moons')": "history",
    "labs.TableReader(file=str(STORED / 'lessons/orchard.csv'))": "data",
    "study": "Study Search Trial",
    "live": "Slider Choice Chips Switch Text Point Hidden Timeline",
    "live.Lab": "length work follow unused actions table summary",
}
EXERCISES = """softmax, heavy ball rate, batches, line gradient, cross entropy, forward, backward,
best rate, descent, momentum, heavy ball, nesterov, adagrad, rmsprop, adam, adamw, amsgrad"""
SCOPE = {"np": np, "dl": dl, "labs": labs, "live": live, "study": study, "lines": lines}
SCOPE |= {"pkgutil": pkgutil, "TABLE": TABLE, "STORED": STORED, "__name__": __name__}


@pytest.fixture(autouse=True)
def offline(tmp_path, monkeypatch):
    """Work in a folder of our own, which is also the only place to look for a full data set."""
    monkeypatch.chdir(tmp_path)
    for variable in ("DESCENTLAB_DATA", "DESCENTLAB_CACHE"):
        monkeypatch.setenv(variable, str(tmp_path))


@pytest.mark.parametrize("page", [name for name, page in MANUAL.items() if page["blocks"]])
def test_the_blocks_of_a_page_run(page):
    made = []
    Path("penguins.csv").write_bytes(TABLE)
    scope = {**SCOPE, "content": TABLE, "made": made}
    for block in MANUAL[page]["blocks"]:
        if block[0] == "Mistake(":  # a fragment of the library's source, for its developers
            continue
        block = [line for line in block if "full=True" not in line]  # it would download
        block = [f"made.append({line})" if line.startswith("labs.") else line for line in block]
        exec("\n".join(block), scope)
    for lab in [*made, *scope.values()]:
        if isinstance(lab, live.Lab):
            repr(lab)
            assert lab.error == ""


def test_a_full_set_is_looked_for_where_the_variable_says(tmp_path):
    with pytest.raises(OSError, match="cifar-10-binary") as refusal:
        dl.load("cifar-10", full=True)
    assert type(refusal.value).__name__ == "DownloadError"


@pytest.mark.parametrize("name", NAMES)
def test_a_dotted_name_is_there(name):
    first, rest = name.split(".", 1)
    package = "descentlab" if first in ("dl", "descentlab") else f"descentlab.{first}"
    pkgutil.resolve_name(f"{package}:{rest}" if first == "dl" else f"{package}.{rest}")


@pytest.mark.parametrize("call", CALLS.strip().splitlines())
def test_a_call_takes_its_documented_arguments(call):
    eval(call, SCOPE)


@pytest.mark.parametrize("call", LAB_CALLS.strip().splitlines())
def test_a_lab_takes_your_own_things(call):
    lab = eval(call, SCOPE)
    lab.finish()
    repr(lab)
    assert lab.error == ""


@pytest.mark.parametrize("name", DEFAULTS)
def test_an_optimizer_keeps_its_settings_their_order_and_their_defaults(name):
    rule = getattr(dl, name)
    assert rule() == rule(**DEFAULTS[name]) == rule(*DEFAULTS[name].values())


@pytest.mark.parametrize("thing", MEMBERS)
def test_members_are_there(thing):
    found = eval(thing, SCOPE)
    assert [name for name in MEMBERS[thing].split() if not hasattr(found, name)] == []


@pytest.mark.parametrize("name", [name.strip() for name in EXERCISES.split(",")])
def test_an_exercise_keeps_its_name(name):
    dl.hint(name)
    assert not dl.check(lambda *arguments: None, name).passed


def test_the_members_of_a_lab():
    lab = labs.Race(lr=0.02, steps=3)
    lab.set(lr=0.03)
    assert eval(lab.code, SCOPE).settings.lr == lab.settings.lr == 0.03
    assert lab.widget("lr").observe
    lab.reset()
    assert lab.settings.lr == 0.02
    lab.finish()
    lab.still()
    for kind in ("png", "svg", "pdf", "csv", "gif"):
        lab.save(f"race.{kind}")
        assert Path(f"race.{kind}").stat().st_size
    assert lab.error == ""


def test_a_lab_written_with_every_documented_part():
    class Everything(live.Lab):
        def controls(self):
            return {
                "size": live.Slider("size", 1, range(1, 4)),
                "kind": live.Choice("kind", "a", ["a", "b"]),
                "shown": live.Chips(["a"], {"a": ("A", "black")}),
                "on": live.Switch("on", True),
                "words": live.Text("words", "some"),
                "place": live.Point((0, 0)),
                "secret": live.Hidden(0),
                "step": live.Timeline(),
            }

        def length(self, s):
            return 5

        def work(self, s):
            yield
            self.worked_on = s.size

        def follow(self, s, changed):
            return {"secret": s.size} if "size" in changed else {}

        def unused(self, s):
            return [] if s.on else ["size"]

        def actions(self):
            return {"Again": self.reset}

        def table(self):
            return {"my column": [1, 2]}

        def summary(self):
            return [f"At step {self.step}"]

        def draw(self, s, panel):
            panel.frame((0, 5), (0, 5))
            panel.backdrop(lambda pen, y: pen.line([0, 5], [y, y]), s.size)
            panel.line([0, 1], [0, 1], "teal", lw=2, ls="--", alpha=0.5)
            panel.path([(0, 0), (1, 2)], "teal", marker="o", ms=3)
            panel.dots([1], [2], "teal")
            panel.points([(1, 2)], "teal")
            panel.arrow((0, 0), (1, 1), "teal")
            panel.text(1, 1, s.words, ha="center")
            panel.label(2, 2, s.words)
            panel.bars([1, 2], [2, 3], width=0.5, facecolor="teal")
            panel.shape([(0, 0), (1, 0), (1, 1)], facecolor="teal")
            panel.image(np.zeros((2, 2, 4), np.uint8), (0, 1, 0, 1))
            panel.drag("Place", s.place, lambda x, y: {"place": (x, y)}, prompt="drag it")
            assert isinstance(panel.ax, Axes)

    lab = Everything()
    lab.set(size=2)
    lab.finish()
    lab.save("lab.png")
    lab.save("lab.csv")
    assert (lab.error, lab.worked_on, lab.settings.secret) == ("", 2, 2)
    assert "At step 5" in repr(lab) and "my column" in Path("lab.csv").read_text("utf-8-sig")
