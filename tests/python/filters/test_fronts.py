"""Fast marching and geodesic active contours."""

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import assert_equal, to_itk, values_of
from samples import image_of
from scipy import ndimage

GRIDS = [((150, 131), (1, 1)), ((70, 45), (0.4, 1.3)), ((21, 37, 50), (0.5, 0.7, 2)), ((40, 33, 35), (1, 1, 1))]
on_grids = pytest.mark.parametrize(("shape", "spacing"), GRIDS)


def spaced(values, spacing):
    return image_of(values, clvox.Grid(values.shape[::-1], spacing=spacing))


def rough_speeds(shape):
    """They span a factor of some thousands, and a twentieth are walls."""
    random = np.random.default_rng(1)
    smooth = ndimage.gaussian_filter(random.normal(size=shape), 2)
    return (np.exp(smooth / smooth.std()) * (random.random(shape) > 0.05)).astype(np.float32)


def itk_times(speed, starts, stop=1e30):
    points = [[*map(int, place[::-1])] for place in np.argwhere(np.isfinite(starts))]
    values = starts[np.isfinite(starts)].tolist()
    times = values_of(sitk.FastMarching(to_itk(speed), points, 1, stop, values))
    return np.where(times <= stop, times, np.inf)


def starts_in(shape, times):
    starts = np.full(shape, np.nan, np.float32)
    starts.flat[np.random.default_rng(2).choice(starts.size, len(times), replace=False)] = times
    return starts


@on_grids
def test_arrival_times_are_itks_and_the_same_in_every_run(shape, spacing):
    speed, starts = spaced(rough_speeds(shape), spacing), starts_in(shape, [0] * 5)
    seeds = spaced(np.isfinite(starts).astype(np.uint8), spacing)
    ours = clvox.fast_marching(speed, seeds)
    np.testing.assert_allclose(ours, itk_times(speed, starts), rtol=1e-5)
    assert_equal(clvox.fast_marching(speed, seeds), ours)


@on_grids
def test_seeds_with_times_of_their_own_and_a_stopping_time(shape, spacing):
    speed, starts = spaced(rough_speeds(shape), spacing), starts_in(shape, [-3, 0, 2.5, 9, 40])
    ours = clvox.fast_marching(speed, spaced(starts, spacing), timed=True, stopping_time=12)
    np.testing.assert_allclose(ours, itk_times(speed, starts, 12), atol=1e-4)


def test_a_front_counts_the_steps_of_a_winding_corridor():
    corridor = np.ones((99, 200), np.float32)
    corridor[1::4, :-1] = corridor[3::4, 1:] = 0
    seed = np.zeros_like(corridor, np.uint8)
    seed[0, 0] = 1
    times = np.asarray(clvox.fast_marching(corridor, seed))
    assert_equal(np.sort(times[corridor > 0]), np.arange(corridor.sum()))
    assert np.isposinf(times[corridor == 0]).all()


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_arrival_times_in_a_line_and_in_any_unit(unit):
    seed = (np.arange(40) == 7).astype(np.uint8).reshape(40, 1, 1)
    spacing = (1, 5, unit)
    times = clvox.fast_marching(spaced(np.full(seed.shape, 4, np.float32), spacing), spaced(seed, spacing))
    np.testing.assert_allclose(np.ravel(times), abs(np.arange(40) - 7) * unit / 4, rtol=1e-5)


def test_fast_marching_with_bad_input():
    speed, seed = np.ones((9, 40), np.float32), np.zeros((9, 40), np.uint8)
    assert np.isposinf(values_of(clvox.fast_marching(speed, seed))).all()
    seed[:, 0] = 1
    for wall in 0, -1, np.nan:
        speed[:, 20] = wall
        assert_equal(np.asarray(clvox.fast_marching(speed, seed))[4], [*range(20), *[np.inf] * 20])
    speed[:, 20] = np.inf
    assert np.asarray(clvox.fast_marching(speed, seed))[4, -1] == 38
    with pytest.raises(ValueError, match="seeds"):
        clvox.fast_marching(speed, seed[1:])
    with pytest.raises(ValueError, match="stopping_time"):
        clvox.fast_marching(speed, seed, stopping_time=np.nan)


def lumpy_object(shape, spacing):
    """Its mask, speeds that are low on its edge, and a level set well inside it."""
    axes = np.ogrid[tuple(slice(-1, 1, side * 1j) for side in shape)]
    radius = np.sqrt(sum(axis**2 for axis in axes))
    truth = radius < 0.6 + 0.1 * np.sin(5 * axes[0]) * np.cos(4 * axes[-1])
    noisy = truth + np.random.default_rng(3).normal(0, 0.05, shape)
    speed = 1 / (1 + (ndimage.gaussian_gradient_magnitude(noisy, 1) * 20) ** 2)
    return truth, spaced(speed.astype(np.float32), spacing), spaced((radius - 0.3).astype(np.float32), spacing)


def itk_contour(start, speed, iterations, tolerance=0.0, **weights):
    contour = sitk.GeodesicActiveContourLevelSetImageFilter()
    contour.SetNumberOfIterations(iterations)
    contour.SetMaximumRMSError(tolerance)
    for name, weight in weights.items():
        getattr(contour, f"Set{name.title()}Scaling")(weight)
    return values_of(contour.Execute(to_itk(start, np.float32), to_itk(speed, np.float32))), contour


@on_grids
@pytest.mark.parametrize("weights", [(1, 1, 1), (-0.5, 0.3, 2)])
def test_the_first_steps_of_a_contour_are_itks(shape, spacing, weights):
    _, speed, start = lumpy_object(shape, spacing)
    weights = dict(zip(("propagation", "curvature", "advection"), weights, strict=True))
    theirs, contour = itk_contour(start, speed, 5, **weights)
    ours = clvox.geodesic_active_contour(start, speed, sigma=1, iterations=5, tolerance=0, level_set=True, **weights)
    assert np.mean(abs(values_of(ours.image) - theirs) > 1e-3) < 1e-3
    assert ours.iterations == 5
    assert ours.change * min(spacing) == pytest.approx(contour.GetRMSChange(), rel=1e-2)


@on_grids
def test_a_contour_rests_where_itks_does_and_the_same_in_every_run(shape, spacing):
    _, speed, start = lumpy_object(shape, spacing)
    weights = {"propagation": 1, "curvature": 0.5, "advection": 3}
    theirs, _ = itk_contour(start, speed, 300, **weights)
    first, second = (
        clvox.geodesic_active_contour(start, speed, sigma=1, iterations=300, tolerance=0, level_set=True, **weights)
        for _ in range(2)
    )
    assert_equal(first.image, second.image)
    assert np.sum((values_of(first.image) < 0) != (theirs < 0)) <= 2e-3 * np.sum(theirs < 0)


@on_grids
@pytest.mark.parametrize("unit", [1, 1e-4])
def test_the_defaults_find_an_object_from_a_mask_in_any_unit(shape, spacing, unit):
    spacing = [unit * length for length in spacing]
    truth, speed, start = lumpy_object(shape, spacing)
    found = clvox.geodesic_active_contour(spaced((np.asarray(start) < 0).astype(np.uint8), spacing), speed)
    mask = np.asarray(found.image) == 255
    assert 2 * np.sum(mask & truth) / (mask.sum() + truth.sum()) > 0.95
    assert found.iterations < 1000


def test_a_contour_stops_at_itks_tolerance():
    _, speed, start = lumpy_object((60, 70), (1, 1))
    _, contour = itk_contour(start, speed, 500, 0.2, propagation=1, curvature=0, advection=0)
    ours = clvox.geodesic_active_contour(start, speed, curvature=0, advection=0, tolerance=0.2, level_set=True)
    assert 1 < ours.iterations == contour.GetElapsedIterations() < 500


def test_a_contour_of_noise_outgrows_its_list_and_fills_the_image():
    start = (np.random.default_rng(4).random((40, 50)) < 0.5).astype(np.uint8)
    speed = np.ones(start.shape, np.float32)
    assert_equal(clvox.geodesic_active_contour(start, speed, iterations=0).image, start * 255)
    assert np.asarray(clvox.geodesic_active_contour(start, speed, curvature=0).image).all()


def test_active_contours_with_bad_input():
    start, speed = np.zeros((30, 40), np.uint8), np.ones((30, 40), np.float32)
    for constant in start, start + 1:
        found = clvox.geodesic_active_contour(constant, speed)
        assert_equal(found.image, constant * 255)
        assert found.iterations == 0
    start[10:20, 5:12] = 1
    assert_equal(clvox.geodesic_active_contour(start, speed * 0).image, start * 255)
    speed[:, 25:30] = np.nan
    mask = np.asarray(clvox.geodesic_active_contour(start, speed).image)
    assert mask[:, :24].all()
    assert not mask[:, 28:].any()
    with pytest.raises(ValueError, match="speeds"):
        clvox.geodesic_active_contour(start, speed[1:])
