"""A lecturer's own exercise gets the same diagnosis, hidden cases, and no marks for borrowing."""

import sys
from dataclasses import dataclass
from functools import partial

import numpy as np
import pytest

import descentlab as dl
from exercises.students import compiled, optimizer, written
from own_rules import Lion


def lion(keep="self.beta2", sign="np.sign"):
    return compiled(
        optimizer(
            "lr beta1 beta2",
            "m",
            f"new = theta - self.lr * {sign}(g + self.beta1 * (state.m - g))",
            f"state.m += (1 - {keep}) * (g - state.m)",
            "return new",
        )
    )


def spread(x):
    return x.mean(), x.std()


LION = dl.Exercise("lion", Lion)
SPREAD = dl.Exercise("spread", spread, cases=[np.array([1.0, 2, 6])], parts=("mean", "deviation"))


def test_a_step_that_reads_the_old_memory_is_judged_by_it():
    assert dl.check(lion(), LION)
    assert dl.check(lion(keep="self.beta1"), LION).wrong == ("m",)
    assert dl.check(lion(keep="0.99"), LION).wrong == ("m",)
    assert dl.check(lion(sign=""), LION).wrong == ("step",)
    both = dl.check(lion("self.beta1", ""), LION)
    assert both.wrong == ("m", "step") and "m ← β₂m + (1 − β₂)g gives" in both.message


def test_a_rule_may_use_the_objective():
    def newton(damping):
        h = f"dl.hessian(state.objective, theta) + {damping} * np.eye(len(g))"
        return compiled(
            optimizer("lr damping", "", f"return theta - self.lr * np.linalg.solve({h}, g)")
        )

    exercise = dl.Exercise("newton", dl.Newton(lr=0.5, damping=0.3))
    assert dl.check(newton("self.damping"), exercise)
    assert dl.check(newton("0"), exercise).wrong == ("step",)


def test_a_rule_by_layer_is_given_matrices():
    def rule(norm, by_layer=True):
        lines = "state.m = 0.9 * state.m + g", f"return theta - self.lr * state.m / {norm}"
        source = optimizer("lr", "m", *lines) + f"\n    by_layer = {by_layer}"
        return compiled(source)

    exercise = dl.Exercise("spectral", rule("np.linalg.norm(state.m, 2)")(lr=0.1))
    assert dl.check(rule("np.linalg.norm(np.atleast_2d(state.m), 2)"), exercise)
    report = dl.check(rule("np.linalg.norm(state.m)"), exercise)
    assert report.wrong == ("step",) and "3 × 2 parameters" in report._repr_html_()
    assert dl.check(rule("1", by_layer=False), exercise).mistake == "not-by-layer"


def test_a_wrapper_is_given_the_inner_rule():
    @dataclass(frozen=True)
    class Mine(dl.Wrapper):
        norm: float = 1.0

        def step(self, theta, g, state, t):
            return self.inner.step(theta, g * min(1, self.norm / np.linalg.norm(g)), state, t)

    assert dl.check(Mine, dl.Exercise("clipped", dl.Clipped(dl.Momentum(), norm=3.0)))


def test_the_parts_of_a_result_are_named():
    report = dl.check(lambda x: [x.mean(), x.std(ddof=1)], SPREAD)
    assert report.wrong == ("deviation",)
    assert "For x = (1, 2, 6), deviation is 2.646. It should be 2.16." in report.message
    assert "It should return mean and deviation." in dl.check(np.mean, SPREAD).message
    assert "A solution" in dl.hint(SPREAD)._repr_html_() and "x.std()" in dl.hint(SPREAD).source


def test_hidden_cases_catch_an_answer_fitted_to_the_visible_ones():
    def fitted(x):
        return 3, np.sqrt(14 / 3)

    dl.check(fitted, SPREAD).require()
    with pytest.raises(AssertionError, match=r"For x = \(0, 1\), mean is 3. It should be 0.5"):
        dl.check(fitted, SPREAD, cases=[np.arange(2.0)]).require()
    capped = written("descent", "self.lr => min(self.lr, 0.1)")
    assert dl.check(capped, "descent")
    assert "lr = 0.3" in dl.check(capped, "descent", cases=[{"lr": 0.3}]).message


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("adam", "dl.Adam(**self.settings).step"),
        ("adam", "getattr(dl, 'AdamW')(**self.settings, weight_decay=0).step"),
        ("momentum", "dl.Clipped(dl.Momentum(**self.settings), 1e9).step"),
        ("momentum", "dl.HeavyBall(self.lr * (1 - self.beta), self.beta).step"),
    ],
)
def test_a_step_that_calls_the_library_does_not_pass(name, call):
    fields = "lr beta" if name == "momentum" else "lr beta1 beta2 eps"
    answer = compiled(optimizer(fields, "m u v", f"return {call}(theta, g, state, t)"))
    report = dl.check(answer, name)
    assert (report.passed, report.mistake) == (False, "calls-the-solution"), report


def test_nor_does_the_reference_under_another_name():
    before = sys.getprofile()
    borrowed = [
        (type("Mine", (Lion,), {}), LION),
        (partial(spread), SPREAD),
        (lambda x: next(map(spread, [x])), SPREAD),
        (lambda x: np.exp(dl.log_softmax(x)), "softmax"),
    ]
    for answer, exercise in borrowed:
        assert dl.check(answer, exercise).mistake == "calls-the-solution"
    assert sys.getprofile() is before


def test_a_students_own_copy_of_the_lines_passes():
    exercise = dl.Exercise("descent", written("descent")(lr=0.05))
    assert dl.check(written("descent"), exercise)
    assert "return theta - self.lr * g" in dl.hint(exercise).source  # the class is in no file


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: dl.Exercise("f", spread), "needs cases"),
        (lambda: dl.Exercise("f", np.sign, cases=[1]), "a Python function"),
        (lambda: dl.Exercise("f", 3), "function or an optimizer"),
        (lambda: dl.Exercise("f", spread, [(1,)]), "third argument is the hint"),
        (lambda: dl.Exercise("f", spread, cases=[1], mistakes={"a": "b"}), "dl.Mistake"),
        (lambda: dl.Mistake("Only words."), "function that makes the mistake"),
        (lambda: dl.check(spread, SPREAD, cases=[(1, 2)]), "tuple of arguments"),
        (lambda: dl.check(spread, SPREAD, cases=["text"]), "reference of 'spread' gives no"),
        (lambda: dl.check(lion(), LION, cases=[{"rate": 1}]), "dict of some of"),
    ],
)
def test_a_fault_in_the_exercise_is_raised_and_not_put_on_the_student(make, words):
    with pytest.raises(ValueError, match=words):
        make()
