"""The view, start, floor, minima and rates that a surface is given."""

import math
from dataclasses import replace

import numpy as np
import pytest

import descentlab as dl
from descentlab.surfaces.named import NAMED_SURFACES

# Standard test functions, with their published minima.
KNOWN = {
    "(1-x)^2 + 100(y-x^2)^2": (0, [(1, 1)]),
    "(x+2y-7)^2 + (2x+y-5)^2": (0, [(1, 3)]),
    "(1.5-x+xy)^2 + (2.25-x+xy^2)^2 + (2.625-x+xy^3)^2": (0, [(3, 0.5)]),
    "20 + x^2 + y^2 - 10cos(2πx) - 10cos(2πy)": (0, [(0, 0)]),
    "(4-2.1x^2+x^4/3)x^2 + xy + (4y^2-4)y^2": (-1.0316285, [(-0.0898, 0.7126), (0.0898, -0.7126)]),
    "-cos x cos y exp(-(x-π)^2 - (y-π)^2)": (-1, [(math.pi, math.pi)]),
    "(x-100)^2 + (y+250)^2 - 7": (-7, [(100, -250)]),
    "(x^2-36)^2 + y^2": (0, [(-6, 0), (6, 0)]),
    "|x-1| + 2|y|": (0, [(1, 0)]),
    "x ln x + y ln y": (-2 / math.e, [(1 / math.e, 1 / math.e)]),
    "-exp(-(x-30)^2 - y^2)": (-1, [(30, 0)]),
}


def inside(point, view):
    return view[0] < point[0] < view[1] and view[2] < point[1] < view[3]


@pytest.mark.parametrize("typed", KNOWN)
def test_the_view_holds_the_known_minima(typed):
    surface, (floor, minima) = dl.surface(typed), KNOWN[typed]
    left, right, bottom, top = surface.view
    assert right - left == pytest.approx(top - bottom)
    assert surface.floor == pytest.approx(floor, abs=1e-7)
    np.testing.assert_allclose(surface.minima, minima, atol=1e-4)
    assert all(inside(point, surface.view) for point in (*minima, surface.start))
    run = dl.descend(surface, dl.GradientDescent(surface.lr))
    assert run.outcome != "diverged" and run.losses[-1] < run.losses[0]


def test_the_bowl_typed_is_the_bowl_named():
    typed, named = dl.surface("x² + 10y²"), dl.surface("bowl")
    for fact in ("view", "start", "floor", "minima", "adaptive_lr", "even_contours"):
        assert getattr(typed, fact) == getattr(named, fact)
    assert typed.lr == pytest.approx(named.lr)
    assert typed.name == "x² + 10y²"
    paths = [dl.descend(surface, dl.Adam(0.1)).path for surface in (typed, named)]
    np.testing.assert_allclose(*paths, atol=1e-13)


@pytest.mark.parametrize("name", NAMED_SURFACES)
def test_the_search_finds_the_minima_of_the_named_surfaces(name):
    named = dl.surface(name)
    found = dl.surface(named.f, view=named.view, gradient=named.df)
    np.testing.assert_allclose(found.minima, sorted(named.minima), atol=1e-5)


@pytest.mark.parametrize("scale", [1e-9, 1e6])
def test_scaling_the_loss_changes_only_the_rate(scale):
    plain, scaled = dl.surface("x^2 + 5(y-1)^2"), dl.surface(f"{scale}(x^2 + 5(y-1)^2)")
    assert (scaled.view, scaled.start, scaled.minima) == (plain.view, plain.start, plain.minima)
    assert scaled.lr * scale == pytest.approx(2 / (2 + 10), rel=0.05)


@pytest.mark.parametrize(
    ("typed", "least", "most"),
    [
        ("-exp(-100(x^2+y^2))", 0.4, 1.5),
        ("sqrt(1-x^2-y^2)", 2, 4),
        ("sin(20x) + sin(20y)", 0.6, 3),
        ("(x-100)^2", 200, 500),
        *((usual, 8, 8) for usual in ("3", "xy", "e^x + y^2", "1/(x^2+y^2)", "log(x) + y^2")),
    ],
)
def test_the_view_is_the_size_of_what_there_is_to_see(typed, least, most):
    assert least <= dl.surface(typed).width <= most


@pytest.mark.parametrize("typed", ["x^2", "(x+0.37y)^2", "|x-y|", "(x^2+y^2-1)^2"])
def test_a_level_valley_has_a_floor_but_no_single_minimum(typed):
    surface = dl.surface(typed)
    assert surface.minima == () and surface.floor == pytest.approx(0, abs=1e-9)
    assert surface.value(surface.start) > 1


def test_the_start_drains_to_the_hollow_and_not_over_the_edge():
    surface = dl.surface("x^3 - 3x + y^2")
    assert dl.descend(surface, dl.GradientDescent(surface.lr)).path[-1] == pytest.approx((1, 0))


def test_a_run_that_leaves_the_region_says_so():
    surface = dl.surface("log(x) + y^2")
    x, _, z = surface.grid(20)
    np.testing.assert_array_equal(np.isnan(z), x < 0)
    assert -6 < surface.floor < 0  # not the −700 that a search can find beside the pole
    assert "left the region" in dl.descend(surface, dl.GradientDescent(surface.lr)).reason


def test_a_new_view_has_its_own_floor_and_start():
    bowl = dl.surface("bowl")
    corner = dl.surface(bowl, view=(1, 3, 1, 3))
    assert (corner.floor, corner.minima, corner.lr) == (11, (), bowl.lr)
    assert inside(corner.start, corner.view)
    assert dl.surface(bowl, view=(-9, 9, -9, 9)).start == bowl.start
    assert dl.surface(bowl) is bowl


def test_a_far_start_widens_the_view():
    surface = dl.surface("x^2 + y^2", start=(30, -5))
    assert surface.start == (30, -5)
    assert inside(surface.start, surface.view) and inside((0, 0), surface.view)


def test_source_makes_the_same_surface():
    moved = dl.surface(dl.surface("z = x²+y^4", start=(1, 2)), view=(-1.5, 3, -2, 2.5))
    named = dl.surface("rosenbrock"), dl.surface("bowl", start=(1, 1), rotation=30)
    written = dl.surface(lambda x, y: x**2 + abs(y), view=(-1, 1, -1, 1))
    for surface in (moved, *named, written, dl.surface("|x| + y²")):
        again = eval(surface.source, {"dl": dl})
        for fact in ("view", "start", "floor", "minima", "lr"):
            assert getattr(again, fact) == getattr(surface, fact)
        assert again.value((0.3, 0.4)) == surface.value((0.3, 0.4))
    assert moved.source == 'dl.surface("z = x²+y^4", view=(-1.5, 3, -2, 2.5), start=(1, 2))'


@pytest.mark.parametrize(
    ("what", "options", "cause"),
    [
        *(("bowl", {"view": v}, "view must") for v in (4, "big", (1, 0, 0, 1), (0, 1, 0, np.nan))),
        *(("x+y", {"start": s}, "start must") for s in ((1, 2, 3), "ab", (np.inf, 0), (None, 1))),
        ("log(x)", {"start": (-1, 0)}, "not defined at the start"),
        ("log(x)", {"view": (-2, -1, 0, 1)}, "not defined anywhere"),
        ("saddle", {"steepness": 2}, "steepness"),
        ("bowl", {"slope": 2}, "slope"),
        ("x+y", {"gradient": abs}, "Python function"),
        (3, {}, "in quotes"),
    ],
)
def test_bad_options(what, options, cause):
    with pytest.raises(ValueError, match=cause):
        dl.surface(what, **options)


def test_a_changed_or_hand_made_surface_has_no_source():
    bowl = dl.surface("bowl", steepness=np.float64(3))
    assert eval(bowl.source, {"dl": dl}).value((1, 1)) == 4
    for surface in (replace(bowl, start=(1, 1)), dl.Surface("bowl", bowl.f, bowl.df)):
        assert surface.source == dl.surface(surface, view=(-1, 1, -1, 1)).source == ""


@pytest.mark.parametrize(
    "typed",
    [
        "e^(x^2+y^2)",
        "e^(10(x^2+y^2))",
        "e^(e^(x^2+y^2))",
        "e^((x-3)^2+(y+5)^2)",
        "e^((x-3)^2)",
        "x^10+y^10",
        "cosh(5x)+cosh(5y)",
        "(x^2-36)^4+y^2",
    ],
)
def test_a_steep_formula_descends_at_a_rate_that_a_slider_reaches(typed):
    surface = dl.surface(typed)
    run = dl.descend(surface, dl.GradientDescent(surface.lr))
    assert 1e-4 <= surface.lr <= 10 and inside(surface.start, surface.view)
    assert run.losses[-1] - surface.floor < 0.1 * (run.losses[0] - surface.floor)
    assert eval(surface.source, {"dl": dl}).start == surface.start


def test_a_given_view_of_a_steep_formula_is_kept_and_gets_a_gentle_start():
    surface = dl.surface("e^(x^2+y^2)", view=(-4, 4, -4, 4))
    assert surface.view == (-4, 4, -4, 4) and surface.lr > 1e-4


@pytest.mark.parametrize("typed", ["-exp(-1e4(x^2+y^2))", "1e-9(x^2+y^2)", "1e6(x^2+y^2)"])
def test_a_tiny_or_huge_formula_descends_at_its_own_rate(typed):
    surface = dl.surface(typed)
    run = dl.descend(surface, dl.GradientDescent(surface.lr))
    assert run.losses[-1] - surface.floor < 0.1 * (run.losses[0] - surface.floor)
