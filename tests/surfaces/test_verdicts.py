from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import descentlab as dl
from descentlab import Adagrad, Adam, HeavyBall, Momentum, RMSProp
from descentlab import GradientDescent as Descent
from descentlab.surfaces.descent import Run
from descentlab.surfaces.findings import Finding
from descentlab.surfaces.named import NAMED_SURFACES
from own_rules import Lion

BOWL = dl.surface("bowl")
RUNS = [
    ("bowl", Descent(0.09), 300, "converged", "reached a minimum"),
    ("bowl", Descent(0.005), 30, "descending", "more steps"),
    ("bowl", Descent(0.1), 50, "cycling", "Lower η"),
    ("bowl", Descent(0.11), 50, "diverged", "at step 1:"),
    ("bowl", Descent(0.1001), 100, "diverged", "overshoots"),
    ("bowl", Descent(0.0999), 100, "descending", "Lower η"),
    ("bowl", RMSProp(0.1), 500, "cycling", "decay"),
    ("bowl", RMSProp(0.01), 550, "cycling", "Lower η"),
    ("bowl", RMSProp(10), 300, "cycling", "Lower η"),
    ("bowl", HeavyBall(0.19), 299, "cycling", "Lower η"),  # exactly at its limit
    ("bowl", Momentum(), 0, "descending", "no step"),
    ("bowl", Momentum(), 50, "descending", "more steps"),
    ("bowl", Descent(0.0005), 100, "descending", "Raise η"),
    ("bowl", Adam(), 100, "descending", "Raise η"),
    ("bowl", Adagrad(0.1), 100, "descending", "Raise η"),
    ("bowl", Descent(1e-7), 100, "stalled", "Raise η"),
    ("plateau", Descent(0.3), 100, "stalled", "no minimum"),
    ("plateau", Adam(3), 300, "stalled", "Lower η"),
    ("saddle", Descent(0.05), 90, "stalled", "saddle"),
    ("saddle", Descent(0.05), 400, "converged", "reached a minimum"),
    ("bumpy", Descent(0.05), 100, "converged", "local minimum"),
    ("bowl", RMSProp(0.1), 128, "cycling", "has been lower"),
    ("rosenbrock", Descent(0.0015), 3000, "descending", "more steps"),  # a higher η diverges
    ("rosenbrock", Adagrad(0.003), 1000, "stalled", "Raise η"),
    ("rosenbrock", Adam(10), 10, "descending", "higher than its start"),
]


@pytest.mark.parametrize(("name", "optimizer", "steps", "outcome", "words"), RUNS)
def test_the_verdict(name, optimizer, steps, outcome, words):
    run = dl.descend(dl.surface(name), optimizer, steps=steps)
    assert run.outcome == outcome and words in run.reason, run
    assert run.lost_at is None  # none of these needs an overflow to be judged


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**30])
def test_the_verdict_does_not_depend_on_the_scale_of_the_loss(scale):
    scaled = dl.surface("bowl", scale=scale)
    for lr in (1e-7, 0.0005, 0.005, 0.09, 0.1, 0.11):
        assert (
            dl.descend(scaled, Descent(lr / scale)).verdict == dl.descend(BOWL, Descent(lr)).verdict
        )


def test_the_verdict_does_not_depend_on_the_height_of_the_floor():
    sunk = replace(BOWL, f=lambda x, y: BOWL.f(x, y) - 500, floor=-500)
    for lr in (1e-7, 0.0005, 0.005, 0.09, 0.1, 0.11):
        assert dl.descend(sunk, Descent(lr)).verdict == dl.descend(BOWL, Descent(lr)).verdict


def test_the_step_named_is_where_the_loss_turned_upwards():
    run = dl.descend(BOWL, Descent(0.11), start=(-3, 0.001))
    assert run.losses.argmin() > 10
    assert run.reason.startswith(f"Diverged at step {run.losses.argmin() + 1}:")


def test_a_wrong_sign_is_not_blamed_on_the_rate():
    assert "sign" in dl.descend(BOWL, Descent().unchecked(lr=-0.01)).reason


@pytest.mark.parametrize("optimizer", [Momentum(0.1), HeavyBall(0.1), Adam(0.1), Adam(1)])
def test_a_damped_swing_is_only_ever_descending_or_converged(optimizer):
    run = dl.descend(BOWL, optimizer, steps=250)
    assert {run.until(t).outcome for t in range(251)} == {"descending", "converged"}


@pytest.mark.parametrize(("name", "optimizer"), [("bumpy", RMSProp(10)), ("plateau", Descent(10))])
def test_a_wild_but_bounded_run_has_not_diverged(name, optimizer):
    run = dl.descend(dl.surface(name), optimizer, steps=400)
    assert "diverged" not in {run.until(t).outcome for t in range(30, 401)}


def test_noise_keeps_a_run_cycling():
    runs = [dl.descend(BOWL, Descent(0.05), steps=400, noise=1, seed=seed) for seed in range(20)]
    assert sum(run.outcome == "cycling" for run in runs) >= 15
    assert {run.outcome for run in runs} <= {"cycling", "descending"}


@pytest.mark.parametrize(
    ("f", "df", "words"),
    [
        (lambda x, y: np.log(x) + y**2, lambda x, y: (1 / x, 2 * y), "left the region"),
        (lambda x, y: x**2 - y**2, lambda x, y: (2 * x, -2 * y), "far away downhill"),
        (lambda x, y: x**2 + y**2, lambda x, y: (np.nan, 0), "NaN"),
        (lambda x, y: x**2, lambda x, y: (2 * x, 0), "Converged"),
        (lambda x, y: 3, lambda x, y: (0, 0), "the ground is level"),
        (lambda x, y: 5 + x**2 + y**2, lambda x, y: (2 * x, 2 * y), "reached a minimum"),
        (lambda x, y: np.exp(9 * x**2), lambda x, y: (200, 0), "too large for a float"),
    ],
)
def test_awkward_surfaces(f, df, words):
    assert words in dl.descend(dl.Surface("awkward", f, df), Descent(0.1), (1, 1)).reason


@pytest.mark.parametrize("name", NAMED_SURFACES)
def test_every_sentence_is_short_and_agrees_with_the_path(name):
    surface = dl.surface(name)
    for kind, lr in product((Descent, HeavyBall, RMSProp, Adam), (1e-5, 1e-3, 0.03, 0.3, 3)):
        whole = dl.descend(surface, kind(lr), steps=300)
        for run in map(whole.until, (1, 2, 5, 30, 100, 300)):
            assert run.outcome in ("converged", "descending", "stalled", "cycling", "diverged")
            assert run.finding.lower().startswith(run.outcome) and len(run.finding) <= 72
            if run.finding.startswith("Converged:"):
                assert np.hypot(*(run.path[-1] - surface.minima).T).min() < 0.01, run
            if run.outcome == "diverged":
                assert run.lost_at is not None or run.losses[-1] > run.losses[0], run
            if "slowly" in run.finding:
                assert run.losses[-1] <= run.losses[0], run


def test_a_run_is_not_told_to_go_on_when_that_cannot_help():
    falling = dl.descend(dl.surface("x^2 + 2xy"), dl.Adam(0.1), steps=200)
    assert "may have no minimum" in falling.reason
    arriving = dl.descend(dl.surface("bowl"), dl.Adagrad(lr=3), steps=1)
    assert "on a minimum, but still moving" in arriving.reason


@pytest.mark.parametrize("typed", ["relu(x^2+y^2-1)", "max(x^2+y^2, 2)", "relu(x)+relu(y-1)"])
def test_level_ground_at_the_floor_is_a_minimum(typed):
    assert dl.descend(dl.surface(typed), Descent(), (2, 2)).outcome == "converged"


def test_level_ground_above_the_floor_is_not_called_a_slope_or_a_minimum():
    run = dl.descend(dl.surface("min(x^2+y^2, 1)"), Descent(), (2, 2))
    assert run.outcome == "stalled" and "level" in run.finding and "another start" in run.reason


def test_the_floor_of_a_narrow_sloping_valley_is_no_minimum():
    valley = dl.surface("100|y - 0.37x| + 0.01x", (-4, 4, -4, 4))
    assert Run.along(valley, Descent(), np.array([[1, 0.37]] * 9)).outcome != "converged"


def test_a_minimum_beside_an_endless_slope_does_not_promise_lower_minima():
    run = dl.descend(dl.surface("x^3 - 3x + y^2", (-4, 4, -4, 4)), Descent(), (2, 1))
    assert run.finding == "Converged, but to a local minimum: f is lower elsewhere."


@pytest.mark.parametrize("finding", Finding)
def test_a_finding_is_one_sentence_that_begins_with_its_outcome(finding):
    assert finding.sentence.lower().startswith(finding.outcome) and ". " not in finding.sentence


def test_newton_is_told_that_it_has_climbed_to_a_maximum():
    run = dl.descend(dl.surface("himmelblau"), dl.Newton(), (0, 0), 20)
    assert run.finding.startswith("Stalled at a maximum")


@pytest.mark.parametrize("steps", [250, 300, 500])
def test_a_loose_cycle_is_found_though_the_descent_took_most_of_the_run(steps):
    assert dl.descend(dl.surface("bowl"), Lion(0.05), (-3.17, 1.63), steps).outcome == "cycling"


@pytest.mark.parametrize("rule", [dl.RMSProp, dl.Adam, dl.Adagrad])
@pytest.mark.parametrize("steps", [50, 100, 500, 1000])
def test_a_run_thrown_far_at_once_is_not_said_to_diverge_later(rule, steps):
    run = dl.descend(dl.surface("bowl"), rule(lr=1e10), steps=steps)
    assert run.outcome != "diverged" or run.finding.startswith("Diverged at step 1:")
