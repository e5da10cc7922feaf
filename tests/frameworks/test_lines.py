"""The lines to paste, against what the real frameworks did with them.

To renew recorded.json: PYTHONPATH=lib python tools/check_frameworks.py --record
"""

import ast
import json
from dataclasses import dataclass

import numpy as np
import pytest

import descentlab as dl
from check_frameworks import OURS, REFERENCE, START, THEIRS, cases, gradient
from descentlab.frameworks import lines
from descentlab.frameworks.translation import NAMES

PATHS = json.loads(REFERENCE.read_text())["paths"]


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.key)
def test_a_line_gives_our_path_if_and_only_if_it_says_so(case):
    assert case.holds(PATHS[case.key])


def test_every_rule_with_a_line_is_recorded_and_every_difference_explained():
    assert {type(optimizer) for optimizer in OURS} == set(NAMES)
    for line in (line for optimizer in OURS for line in lines(optimizer)):
        assert line.note.startswith("No exact equivalent. ") != line.exact


def test_averaged_momentum_becomes_a_heavy_ball():
    assert [line.code for line in lines(dl.Momentum(lr=0.1, beta=0.9))] == [
        "torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)",
        "keras.optimizers.SGD(learning_rate=0.01, momentum=0.9)",
        "optax.sgd(learning_rate=0.01, momentum=0.9)",
    ]


def test_the_nearest_eps_is_its_square_or_its_root():
    assert "epsilon=1e-16" in lines(dl.RMSProp(eps=1e-8))[1].code
    assert "eps=0.0001" in lines(dl.RMSProp(eps=1e-8, eps_inside=True))[0].code


def path(optimizer):
    stepper = dl.Stepper(optimizer, START)
    return [stepper.advance(gradient(stepper.theta)) for _ in range(8)]


@pytest.mark.parametrize("original", [dl.like(f, n, **a) for f, n, a in THEIRS], ids=repr)
def test_lines_stay_true_when_settings_are_changed(original):
    """`like` matches the frameworks, so it can run the lines that were not recorded."""
    rng, settings = np.random.default_rng(0), original.settings
    for _ in range(25):
        changes = {k: not v if isinstance(v, bool) else 0 for k, v in settings.items()}
        changes = {k: v for k, v in changes.items() if rng.random() < 0.5} | {"lr": 0.03}
        optimizer = original.but(**changes | ({"eps": 0.1} if "eps" in settings else {}))
        for line in lines(optimizer):
            call = ast.parse(line.code, mode="eval").body
            arguments = {word.arg: ast.literal_eval(word.value) for word in call.keywords}
            theirs = dl.like(line.framework, call.func.attr, **arguments)
            same = np.allclose(path(theirs), path(optimizer), rtol=0, atol=1e-11)
            assert same or not line.exact, (optimizer, line)


@dataclass(frozen=True)
class Mine(dl.Adam):
    pass


@dataclass(frozen=True)
class Sign(dl.Optimizer):
    lr: float = 0.1


@pytest.mark.parametrize(
    "optimizer",
    [Mine(), Sign(), dl.Clipped(dl.Adam()), dl.Clipped(dl.like("torch", "Adam"))],
)
def test_any_other_rule_gets_no_line(optimizer):
    for line in lines(optimizer):
        assert (line.code, line.exact) == ("", False) and "no line is known" in line.note


def test_a_class_is_refused():
    with pytest.raises(ValueError, match="Expected an optimizer"):
        lines(dl.Adam)
