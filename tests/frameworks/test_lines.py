"""The lines to paste, against what the real frameworks did with them.

To renew recorded.json: PYTHONPATH=lib python tools/check_frameworks.py --record
"""

import json
from dataclasses import dataclass

import pytest

import descentlab as dl
from check_frameworks import OURS, REFERENCE, cases
from descentlab.core.optimizers import OPTIMIZERS
from descentlab.frameworks import lines

PATHS = json.loads(REFERENCE.read_text())["paths"]


@pytest.mark.parametrize("case", list(cases()), ids=lambda case: case.key)
def test_a_line_gives_our_path_if_and_only_if_it_says_so(case):
    assert case.holds(PATHS[case.key])


def test_every_rule_is_covered_and_every_gap_explained():
    assert {type(optimizer) for optimizer in OURS} == set(OPTIMIZERS)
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


def test_a_students_subclass_is_not_passed_off_as_its_parent():
    @dataclass(frozen=True)
    class Mine(dl.Adam):
        pass

    assert [(line.code, line.exact) for line in lines(Mine())] == [("", False)] * 3
    with pytest.raises(ValueError, match="Expected an optimizer"):
        lines(dl.Adam)
