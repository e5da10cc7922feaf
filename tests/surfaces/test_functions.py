"""Surfaces from Python functions, however they are written."""

import math

import numpy as np
import pytest

import descentlab as dl

VIEW = (-3, 3, -3, 3)
POINTS = np.array([[0.5, 2], [-1, -2], [2, 0.25]])


def with_math(x, y):
    return math.pow(x - 1, 2) + math.pow(y, 2)


def with_if(x, y):
    if x > 1:
        return (x - 1) ** 2 + y * y
    return (1 - x) ** 2 + y**2


def in_place(x, y):
    x -= 1
    return x * x + y * y


SAME = {
    "arrays": lambda x, y: (x - 1) ** 2 + y**2,
    "point": lambda p, centre=1: (p[0] - centre) ** 2 + p[1] ** 2,
    "sum": lambda p: np.sum((p.T - (1, 0)) ** 2),
    "list": lambda x, y: np.linalg.norm([x - 1, y]) ** 2,
    "math": with_math,
    "if": with_if,
    "in place": in_place,
}


@pytest.mark.parametrize("style", SAME)
def test_every_style_gives_the_same_surface(style):
    surface, points = dl.surface(SAME[style], VIEW), POINTS.copy()
    np.testing.assert_allclose(surface.value(points), [4.25, 8, 1.0625])
    np.testing.assert_allclose(surface.gradient(points), 2 * (POINTS - (1, 0)), atol=1e-8)
    np.testing.assert_array_equal(points, POINTS)
    assert surface.minima == ((1, 0),)
    run = dl.descend(surface, dl.GradientDescent(0.25), start=(3, 2), steps=1)
    assert run.path[1] == pytest.approx((2, 1))


def test_a_math_error_means_undefined():
    surface = dl.surface(lambda x, y: x - math.log(x) + y**2)
    assert np.isnan(surface.value((-1, 0)))
    assert surface.minima == ((1, 0),) and surface.start[0] > 0


def test_a_given_gradient_is_used_exactly():
    def slopes(point):
        return 2 * (point - (1, 0))

    surface = dl.surface(with_math, VIEW, gradient=slopes)
    np.testing.assert_array_equal(surface.gradient(POINTS), 2 * (POINTS - (1, 0)))
    assert surface.name == "with_math"
    assert surface.source == ""  # `slopes` exists only inside this test


def test_the_axes_are_named_after_the_parameters():
    assert dl.surface(lambda w, b: w**2 + b**2, VIEW).axes == ("w", "b")
    assert dl.surface(SAME["point"], VIEW).axes == ("x", "y")


def test_source_is_given_where_it_makes_the_same_surface():
    pair = dl.surface(lambda x, y: x**2 + y, VIEW, gradient=lambda x, y: (2 * x, 1))
    broken_line = dl.surface(
        lambda x, y: x**2
        + np.cos(y),
        VIEW,
    )  # fmt: skip
    for surface in (pair, broken_line, *(dl.surface(function, VIEW) for function in SAME.values())):
        again = eval(surface.source)
        np.testing.assert_array_equal(again.value(POINTS), surface.value(POINTS))
        np.testing.assert_array_equal(again.gradient(POINTS), surface.gradient(POINTS))


def test_source_is_empty_where_it_would_not():
    k = 3

    def with_if(x, y):  # the name of another function at the top level
        return x**2 + y**2

    functions = [
        with_if,
        lambda x, y: k * x**2 + y**2,
        lambda x, y, k=k: k * x**2 + y**2,
        lambda x, y: VIEW[1] * x**2 + y**2,
        eval("lambda x, y: x**2 + y**2"),
        np.hypot,
    ]
    for function in functions:
        surface = dl.surface(function, VIEW)
        assert surface.source == dl.surface(surface, start=(1, 1)).source == ""


@pytest.mark.parametrize(
    ("function", "gradient", "cause"),
    [
        (lambda x, y: None, None, "must return one number, but it returned None"),
        (lambda x, y: (x, y), None, "must return one number"),
        (lambda x, y: x ^ 2, None, "TypeError"),
        (lambda x, y, z: x, None, "missing 1 required"),
        (lambda p: p[2], None, "IndexError"),
        (lambda x, y: float("ten"), None, "could not convert"),
        (with_math, lambda x, y: x, "must return two slopes"),
        (with_math, lambda x, y: (2 * x - 2, y), "but the slopes there are"),
        (with_math, "2x", "gradient must be a function"),
    ],
)
def test_mistakes_are_named(function, gradient, cause):
    with pytest.raises(ValueError, match=cause):
        dl.surface(function, gradient=gradient)
