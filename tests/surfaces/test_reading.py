"""Typed formulas: what they mean, what is refused, and their gradients."""

import math
import re
import subprocess
import sys

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

import descentlab as dl
from descentlab.surfaces.formulas.calculus import read_formula
from descentlab.surfaces.formulas.operations import FUNCTIONS
from descentlab.surfaces.formulas.parser import MOST_NESTING
from descentlab.surfaces.formulas.tokens import MOST_CHARACTERS

x, y = 0.7, 1.3
quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)

MEANINGS = [
    (["x^2+2xy", "x**2 + 2*x*y", "x.^2 + 2.*x.*y", "x² + 2 x y", "x(x+2y)"], x * x + 2 * x * y),
    (["f(x,y) = X**2 + Y**2", "z = x²+y²", "Loss=x^{2}+y^[2];", "lambda x, y: xx+yy"], 2.18),
    (["ｘ＾２＋𝑦²", "x^2\u00a0+\ty^2\n"], 2.18),
    (["2×x − y÷4", "2·x – ¼y", "2x+-y/4", "+2x-.25y"], 2 * x - y / 4),
    (["-x^2", "-(x²)", "0-x^2", "---x^2"], -x * x),
    (["2^x^2"], 2 ** (x**2)),
    (["x^2y", "x²y", "yx^2", "x^2 y"], x * x * y),
    (["x^-1", "x⁻¹", "1/x", "pow(x, -1)"], 1 / x),
    (["x/y/2", "x/y*0.5", "x/(2y)"], x / y / 2),
    (["x-y-1", "x-(y+1)"], x - y - 1),
    (["x^2/2", "½x²", "(1/2)x^2"], x * x / 2),
    (["e^x", "exp(x)", "E**X", "np.exp(x)", "math.e^x", "eˣ", "expx"], math.exp(x)),
    (["e^-x^2", "e^(-x²)"], math.exp(-x * x)),
    (["xe^y", "e^y x", "xexp(y)"], x * math.exp(y)),
    (["1e-3x", "1E−3 x", "10^-3 x", "0.001x"], x / 1000),
    (["2e-x"], 2 * math.e - x),
    (["2πx", "2 pi x", "2*np.pi*x"], 2 * math.pi * x),
    (["sin x cos y", "sin(x)cos(y)", "sinx*cosy", "Sin[x] Cos[y]"], math.sin(x) * math.cos(y)),
    (["sin²x", "sin^2(x)", "sin(x)^2", "sin^2 x"], math.sin(x) ** 2),
    (["ln x + 1", "log(x)+1", "log|x| + 1"], math.log(x) + 1),
    (["√x + y", "sqrt(x)+y", "x^(1/2)+y", "x^0.5+y"], math.sqrt(x) + y),
    (["|x-y|", "abs(x-y)", "||x|-|y||", "|(x-|y|)|"], y - x),
    (["|x||y|", "x|y|", "|x|y"], x * y),
    (["|x| - 2|y|"], x - 2 * y),
]


@pytest.mark.parametrize(("spellings", "expected"), MEANINGS, ids=[m[0][0] for m in MEANINGS])
def test_spellings(spellings, expected):
    for typed in spellings:
        assert read_formula(typed).f(x, y) == pytest.approx(expected, rel=1e-14), typed


@pytest.mark.parametrize(
    ("typed", "axes", "expected"),
    [
        ("(w-1)^2 + b^2", ("w", "b"), (x - 1) ** 2 + y**2),
        ("B + 2W", ("w", "b"), y + 2 * x),
        ("0.1 x1^2 + 2 x2^2", ("x1", "x2"), 0.1 * x**2 + 2 * y**2),
        ("x2 - 2x1x2", ("x1", "x2"), y - 2 * x * y),
        ("x_1^2 + 3x_{2}", ("x_1", "x_2"), x**2 + 3 * y),
        ("x_2^2", ("x_1", "x_2"), y**2),
        ("θ₁² + 3θ₂²", ("θ₁", "θ₂"), x**2 + 3 * y**2),
        ("J(θ) = θ₁ - θ₀", ("θ₀", "θ₁"), y - x),
        ("theta1 + exp(theta2)", ("theta1", "theta2"), x + math.exp(y)),
        ("log2(w1) + w2", ("w1", "w2"), math.log2(x) + y),
        ("abs(a) + a tan(b)", ("a", "b"), x + x * math.tan(y)),
        ("u^2v", ("u", "v"), x * x * y),
        ("f(b, w) = b - w", ("b", "w"), x - y),
        ("L(slope, bias) = slope^2 + sin(bias)", ("slope", "bias"), x**2 + math.sin(y)),
        ("lambda s, t: s tan(t)", ("s", "t"), x * math.tan(y)),
        ("f(x) = x + 2y", ("x", "y"), x + 2 * y),
    ],
)
def test_other_names_for_the_variables(typed, axes, expected):
    surface = read_formula(typed)
    assert surface.axes == axes and surface.f(x, y) == pytest.approx(expected, rel=1e-14)


REFUSALS = {
    "x2+y2": '"x2"',
    "x + z": '"z"',
    "x +": '"+"',
    "x ** * y": "missing",
    "9^9^9": '"9^9^9": it is undefined or too large',
    "x + 1/0": '"1/0"',
    "x + log(-1)": '"log(-1)"',
    "1e999x": '"1e999"',
    "x.__class__": '".__class__"',
    "__import__('os')": '"__import__"',
    "1/2x": '"1/2x"',
    "x/2(y+1)": "divided by",
    "e^2x": '"e^2x"',
    "e^xy": '"e^xy"',
    "ex + y": '"ex"',
    "x^1/2": '"x^1/2"',
    "sin 2x": '"sin 2x"',
    "sin x^2": "brackets",
    "√x/2": "brackets",
    "sin^-1(x)": "asin",
    "sin + x": "sin(x)",
    "log2x": "brackets",
    "log(x, 2)": "comma",
    "max(x)": '"," is missing',
    "sqr(x)": "Did you mean sqrt",
    "x[0]^2": '"x[0]"',
    "|x-2|y|+1|": "two ways",
    "1,5x": '"1,5"',
    "1 000x": '"1 000"',
    "1.2.3": "missing",
    "(x+y": '")" is missing',
    "(x+y]": '")" is missing',
    "x+y)": '")" closes nothing',
    "y = x^2": '"="',
    "x^2+y^2=1": '"="',
    r"\frac{x}{y}": "LaTeX",
    "x2^2": '"x2"',
    "x1 + y": '"y"',
    "x1 + x3": '"x3"',
    "x1 + x12": '"x12"',
    "x0 + x1 + x2": "pair",
    "w^2 + x^2": "two variables",
    "ax^2 + by^2": '"ax"',
    "a^2 + asin(b)": "a sin or arcsin",
    "ew + b": '"ew"',
    "f(w, b) = w + x": '"x"',
    "f(a, a) = a": "two names",
    "f(e, x) = e + x": '"e" as a variable',
    "x!": '"!"',
    " ": "empty",
    "sqrt(-1-x^2)": "no point",
    "rosenbrok": 'Did you mean "rosenbrock"',
    "Himmelblau function": 'Did you mean "himmelblau"',
    "ackley": "The names are bowl",
}


@pytest.mark.parametrize("typed", REFUSALS)
def test_refusals_name_the_part(typed):
    with pytest.raises(ValueError, match=re.escape(REFUSALS[typed])):
        dl.surface(typed)


def test_the_limit_of_length():
    longest = "+x" * (MOST_CHARACTERS // 2)
    assert read_formula(longest).df(x, y) == (MOST_CHARACTERS // 2, 0)
    with pytest.raises(ValueError, match=f"{MOST_CHARACTERS} characters"):
        dl.surface(longest + "y")


@pytest.mark.parametrize("nest", ["({})", "-{}", "y^{}", "exp({})", "|1-{}|"])
def test_the_limit_of_nesting(nest):
    typed = "x"
    for _ in range(MOST_NESTING):
        typed = nest.format(typed)
    read_formula(typed)
    with pytest.raises(ValueError, match=f"{MOST_NESTING} deep"):
        read_formula(nest.format(typed))


ORACLES = {
    **{name: getattr(math, name) for name in FUNCTIONS if hasattr(math, name)},
    "sec": lambda a: 1 / math.cos(a),
    "csc": lambda a: 1 / math.sin(a),
    "cot": lambda a: 1 / math.tan(a),
    "sign": lambda a: math.copysign(1, a),
    "relu": lambda a: max(a, 0),
    "sigmoid": lambda a: (1 + math.tanh(a / 2)) / 2,
    "abs": abs,
    "max": max,
    "min": min,
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function_and_its_slopes(name):
    two = name in ("max", "min", "pow", "hypot", "atan2")
    surface = read_formula(f"{name}(x, y)" if two else f"{name}(xy)")
    f, df = surface.f, surface.df
    truth = ORACLES[name] if two else lambda a, b: ORACLES[name](a * b)
    for a, b in ((0.4, 1.3), (1.1, -0.6), (-0.5, 0.9)):
        try:
            value = truth(a, b)
        except ValueError:
            assert np.isnan([f(a, b), *df(a, b)]).all()
            continue
        h = 1e-6
        rises = truth(a + h, b) - truth(a - h, b), truth(a, b + h) - truth(a, b - h)
        assert f(a, b) == pytest.approx(value, rel=1e-13)
        assert df(a, b) == pytest.approx(np.array(rises) / (2 * h), rel=1e-7, abs=1e-9)
        assert np.ravel(df(np.array([a]), np.array([b]))[0]) == pytest.approx(df(a, b)[0])


@pytest.mark.parametrize(
    ("typed", "point", "slopes"),
    [
        ("3", (1, 2), (0, 0)),
        ("x^2", (1, 2), (2, 0)),
        ("3x", (1, 2), (3, 0)),
        ("abs(x) + abs(y)", (-2, 3), (-1, 1)),
        ("abs(x) + abs(y)", (0, 0), (0, 0)),
        ("sqrt(x^2+y^2)", (0, 0), (0, 0)),
        ("x^2.5 + y^11", (0, -1), (0, 11)),
        ("sigmoid(x) + y", (-800, 0), (0, 1)),
        ("0.1234567890123456789x", (0, 0), (0.1234567890123456789, 0)),
        ("log(x) + y^2", (-1, 1), (np.nan, np.nan)),
        ("sqrt(x)^2", (-1, 1), (np.nan, np.nan)),
        ("x/x", (0, 1), (np.nan, np.nan)),
    ],
)
def test_awkward_gradients(typed, point, slopes):
    surface = read_formula(typed)
    np.testing.assert_array_equal(surface.gradient(point), slopes)
    np.testing.assert_array_equal(surface.gradient([point] * 3), [slopes] * 3)


X, Y = sp.symbols("x y", real=True)
# Each is a text together with the same thing built directly in SymPy.
formulas = st.recursive(
    st.sampled_from([("x", X), ("y", Y), ("2", sp.Integer(2)), ("0.5", sp.Rational(1, 2))]),
    lambda inner: st.one_of(
        st.builds(lambda a, b: (f"({a[0]} + {b[0]})", a[1] + b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]} − {b[0]})", a[1] - b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]})({b[0]})", a[1] * b[1]), inner, inner),
        st.builds(lambda a, b: (f"({a[0]}/(1+({b[0]})²))", a[1] / (1 + b[1] ** 2)), inner, inner),
        st.builds(lambda a: (f"(-({a[0]})^3)", -(a[1] ** 3)), inner),
        st.builds(lambda a: (f"2^tanh({a[0]})", 2 ** sp.tanh(a[1])), inner),
        st.builds(lambda a: (f"atan({a[0]})", sp.atan(a[1])), inner),
    ),
    max_leaves=7,
)


@quick
@given(formulas)
def test_the_chain_rule_agrees_with_sympy_on_the_whole_formula(formula):
    typed, expr = formula
    surface = read_formula(typed)
    truth = [float(part.xreplace({X: x, Y: y})) for part in (expr, expr.diff(X), expr.diff(Y))]
    assert [surface.f(x, y), *surface.df(x, y)] == pytest.approx(truth, rel=1e-10, abs=1e-12)


PIECES = [*"xxyywbθ₁_120e+-*/^()|²√π.,= ", "1e300", "sin", "exp(", "log(", "max(", "**"]


@settings(quick, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join) | st.text(max_size=8))
def test_any_text_gives_a_usable_surface_or_a_value_error(typed):
    try:
        surface = dl.surface(typed)
    except ValueError as error:
        assert re.match("Cannot read|Found no point|The formula is empty|No surface", str(error))
        return
    assert np.isfinite([surface.floor, surface.value(surface.start), *surface.view]).all()
    assert dl.descend(surface, dl.GradientDescent(surface.lr), steps=3).outcome


def test_importing_loads_neither_sympy_nor_pandas():
    code = "import sys, descentlab as dl; dl.surface('bowl'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert {"numpy", "sympy", "pandas", "bs4"} & set(loaded.split()) == {"numpy"}
