"""Percentiles, matching and equalizing histograms, the rolling ball, and non-local means."""

import itertools

import clvox
import numpy as np
import pytest
from comparing import assert_equal
from samples import FULL, image_of
from scipy import ndimage
from skimage import exposure, restoration

SHAPE = (12, 40, 50)


def skewed(dtype, shape=SHAPE, seed=1):
    return (np.random.default_rng(seed).gamma(2, 20, shape).clip(0, 200) - (90 if dtype != np.uint8 else 0)).astype(
        dtype
    )


@pytest.mark.parametrize("dtype", [np.int16, np.float32, np.float64] + [np.uint8, np.int8, np.int32, np.int64] * FULL)
def test_percentiles_are_numpys(dtype):
    values, percents = skewed(dtype), [0, 0.3, 37.77, 50, 99.9, 100]
    mask = skewed(np.uint8, seed=2) > 30
    if values.dtype.kind == "f":
        values[0, :5] = np.nan
    expected = np.nanpercentile(values.astype(float), percents)
    np.testing.assert_allclose(clvox.percentiles(image_of(values), percents), expected, 1e-13)
    expected = np.nanpercentile(values[mask].astype(float), percents)
    np.testing.assert_allclose(clvox.percentiles(image_of(values), percents, mask=mask), expected, 1e-13)
    assert np.isnan(clvox.percentiles(image_of(values), [50], mask=mask & False)).all()
    with pytest.raises(ValueError, match="from 0 to 100"):
        clvox.percentiles(image_of(values), [101])


def test_normalize_percentiles():
    values = skewed(np.int16)
    low, high = np.percentile(values, (1, 99))
    np.testing.assert_allclose(clvox.normalize_percentiles(image_of(values)), (values - low) / (high - low), atol=1e-6)
    assert np.ptp(clvox.normalize_percentiles(image_of(values), clip=True)) == 1
    sparse = np.zeros(SHAPE, np.int16)
    with pytest.warns(clvox.ResultWarning, match="the least and the greatest"):
        assert not np.any(clvox.normalize_percentiles(image_of(sparse)))
        sparse[1, 2, 3] = 40
        assert_equal(clvox.normalize_percentiles(image_of(sparse)), sparse / 40)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.int16, 1e-4), (np.float32, 0.1)])
def test_match_histogram(dtype, tolerance):
    values, reference = skewed(dtype), np.random.default_rng(3).uniform(0, 100, (150, 170)).astype(dtype)
    expected = exposure.match_histograms(values.reshape(-1, 50).astype(float), reference.astype(float))
    ours = clvox.match_histogram(image_of(values), image_of(reference))
    np.testing.assert_allclose(ours, expected.reshape(SHAPE), atol=tolerance)
    assert_equal(clvox.match_histogram(image_of(values), image_of(reference * 0 + 3)), np.full(SHAPE, 3))


@pytest.mark.parametrize(("shape", "tiles"), [((64, 96), (4, 3)), ((32, 48, 40), (2, 3, 2))])
def test_clahe_blends_the_clipped_histograms_of_its_tiles(shape, tiles):
    values = (skewed(np.uint8, shape) * np.linspace(0.3, 1, shape[-1])).astype(np.uint8)
    tables = np.zeros((*tiles, 256))
    for tile in np.ndindex(*tiles):
        part = values[
            tuple(slice(t * size // n, (t + 1) * size // n) for t, size, n in zip(tile, shape, tiles, strict=True))
        ]
        shares = np.minimum(np.bincount(part.ravel(), minlength=256) / part.size, 2.5 / 256)
        tables[tile] = np.cumsum(shares + (1 - shares.sum()) / 256)
    places = [(index + 0.5) * n / size - 0.5 for index, size, n in zip(np.indices(shape), shape, tiles, strict=True)]
    expected = 255 * ndimage.map_coordinates(tables, [*places, values], order=1, mode="nearest")
    np.testing.assert_allclose(clvox.clahe(image_of(values), 2.5, tiles=tiles[::-1]), expected, atol=0.501)


def test_clahe_of_reals_keeps_nan_and_a_constant_stays_constant():
    values = skewed(np.float32)
    values[3, 4, 5] = np.nan
    result = np.asarray(clvox.clahe(image_of(values)))
    assert_equal(np.isnan(result), np.isnan(values))
    assert 0 <= np.nanmin(result) < 0.05 and np.nanmax(result) == 1
    assert np.ptp(clvox.clahe(image_of(np.ones(SHAPE, np.float32)))) == 0


def test_rolling_ball():
    plane, volume = skewed(np.float32, (40, 50)), skewed(np.float32)
    np.testing.assert_allclose(
        clvox.rolling_ball(image_of(plane), 9), restoration.rolling_ball(plane, radius=9), atol=1e-4
    )
    background = restoration.rolling_ball(volume, kernel=restoration.ellipsoid_kernel((3, 7, 9), 30))
    ours = clvox.rolling_ball(image_of(volume), (4, 3, 1), height=30, subtract=True)
    np.testing.assert_allclose(ours, volume - background, atol=1e-4)


@pytest.mark.parametrize(("shape", "patch", "search"), [((40, 50), 2, 6), ((9, 14, 20), 1, 3)])
def test_non_local_means_equals_a_plain_loop(shape, patch, search):
    clean = 100.0 * (np.indices(shape).sum(0) % 24 < 12)
    values = (clean + np.random.default_rng(1).normal(0, 10, shape)).astype(np.float32)
    padded, inner = (
        np.pad(values.astype(float), patch + search, "edge"),
        (slice(patch + search, -patch - search),) * len(shape),
    )
    sums = np.zeros((2, *shape))
    for offset in itertools.product(range(-search, search + 1), repeat=len(shape)):
        other = np.roll(padded, offset, tuple(range(len(shape))))
        weight = np.exp(-np.maximum(ndimage.uniform_filter((other - padded) ** 2, 2 * patch + 1) - 200, 0) / 64)
        sums += (weight * other)[inner], weight[inner]
    np.testing.assert_allclose(clvox.non_local_means(image_of(values), 10), sums[0] / sums[1], atol=2e-3)
    assert np.std(clvox.non_local_means(image_of(values)) - clean) < 4
    values.flat[99] = np.nan
    assert np.isnan(np.asarray(clvox.non_local_means(image_of(values)))).sum() == 1
    assert_equal(clvox.non_local_means(image_of(clean.astype(np.float32) * 0 + 3)), clean * 0 + 3)
