import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import optimize

import descentlab as dl
from descentlab.surfaces.named import NAMED_SURFACES
from maths.numerics import finite_differences, quick

SURFACES = [*map(dl.surface, NAMED_SURFACES), dl.surface("bowl", steepness=3, rotation=25, scale=2)]
each_surface = pytest.mark.parametrize("surface", SURFACES, ids=lambda surface: surface.name)


def points_in(surface):
    return np.random.default_rng(0).uniform(surface.view[::2], surface.view[1::2], (20, 2))


@each_surface
def test_the_gradient_matches_finite_differences(surface):
    points = points_in(surface)
    slopes = [finite_differences(surface.value, point) for point in points]
    assert_allclose(surface.gradient(points), slopes, rtol=1e-6, atol=1e-7)


@each_surface
def test_scipy_finds_the_listed_minima_and_nothing_lower(surface):
    assert surface.minima
    for minimum in surface.minima:
        found = optimize.minimize(surface.value, np.add(minimum, 0.05), jac=surface.gradient)
        assert_allclose(found.x, minimum, atol=1e-4)
        assert found.fun == pytest.approx(surface.floor, abs=1e-8)
    assert surface.grid(101)[2].min() >= surface.floor


@each_surface
def test_the_view_holds_the_start_and_the_minima(surface):
    points = np.array([surface.start, *surface.minima])
    assert (points > surface.view[::2]).all() and (points < surface.view[1::2]).all()


@each_surface
def test_the_suggested_rates_make_progress(surface):
    for rule in (
        dl.GradientDescent(surface.lr),
        dl.Momentum(surface.lr),
        dl.Adam(surface.adaptive_lr),
    ):
        run = dl.descend(surface, rule, steps=200)
        assert run.outcome != "diverged" and run.losses[-1] < run.losses[0]


def test_rosenbrock_is_scipys():
    surface = dl.surface("rosenbrock")
    points = points_in(surface)
    assert_allclose(surface.value(points), optimize.rosen(points.T))
    assert_allclose(surface.gradient(points), optimize.rosen_der(points.T).T)


@quick
@given(st.floats(1, 100), st.floats(-180, 180), st.floats(1e-6, 10))
def test_the_bowls_axes_turn_anticlockwise(steepness, rotation, scale):
    bowl = dl.surface("bowl", steepness=steepness, rotation=rotation, scale=scale)
    c, s = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    assert_allclose(bowl.value([[c, s], [-s, c]]), [scale, scale * steepness])


def test_the_grid_has_x_along_its_rows():
    x, y, z = dl.surface("bowl").grid(3, (0, 2, 0, 4))
    assert (x[0, 2], y[0, 2], z[0, 2], z[2, 0]) == (2, 0, 4, 160)


@pytest.mark.parametrize("shape", [{"steepness": 0}, {"scale": -1}, {"rotation": np.nan}])
def test_a_bad_shape_is_named(shape):
    with pytest.raises(ValueError, match=next(iter(shape))):
        dl.surface("bowl", **shape)
