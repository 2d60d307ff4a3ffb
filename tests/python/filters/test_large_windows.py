"""Percentiles, large balls and the bilateral filter of bytes, against SciPy and plain loops."""

import clvox
import numpy as np
import pytest
from scipy import ndimage, signal


def footprint(element, radius):
    """The radius is x first, and the footprint z first."""
    offsets = np.ogrid[tuple(slice(-r, r + 1) for r in radius[::-1])]
    if element == "ball":
        return sum((o / (r + 0.5)) ** 2 for o, r in zip(offsets, radius[::-1], strict=True)) <= 1
    return sum((o != 0).astype(int) for o in offsets) <= (1 if element == "cross" else 3)


def pixels(dtype, shape):
    """Noise over the type's range, beside a slope and a flat stretch."""
    random = np.random.default_rng(1)
    if np.dtype(dtype).kind == "f":
        values = (random.normal(size=shape) * 1e3).astype(dtype)
    else:
        values = random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)
    third = shape[-1] // 3
    values[..., :third] = (np.indices(shape).sum(axis=0) % 100)[..., :third]
    values[..., third : third + 9] = 5
    return values


@pytest.mark.parametrize(
    ("dtype", "shape", "radius", "element", "percentile"),
    [
        ("uint8", (90, 150), (15, 15), "box", 50),
        ("uint8", (3000,), (200,), "box", 0),
        ("uint8", (30, 150), (5, 5), "box", 50),  # These two take the largest networks, which must compile in time.
        ("uint16", (9, 12, 130), (2, 2, 2), "box", 50),
        ("uint16", (70, 91), (20, 11), "ball", 12.5),
        ("uint16", (9, 20, 37), (3, 2, 4), "ball", 100),
        ("float32", (11, 19, 40), (5, 0, 6), "cross", 75),
        ("float64", (40, 37), (6, 7), "box", 33),
    ],
)
def test_percentile_filter_equals_scipy(dtype, shape, radius, element, percentile):
    values = pixels(dtype, shape)
    theirs = ndimage.percentile_filter(values, percentile, footprint=footprint(element, radius), mode="nearest")
    np.testing.assert_array_equal(clvox.percentile_filter(values, percentile, radius=radius, element=element), theirs)


@pytest.mark.parametrize(
    ("dtype", "shape", "radius", "element"),
    [
        ("int8", (37, 203), (1, 1), "box"),
        ("uint16", (7, 9, 131), (1, 1, 1), "box"),
        ("uint16", (50, 45), (9, 9), "ball"),
    ],
)
def test_median_filter_equals_scipy(dtype, shape, radius, element):
    values = pixels(dtype, shape)
    theirs = ndimage.median_filter(values, footprint=footprint(element, radius), mode="nearest")
    np.testing.assert_array_equal(clvox.median_filter(values, radius, element=element), theirs)


def reached(mask, radius):
    return signal.fftconvolve(mask, footprint("ball", radius).astype(float), "same") > 0.5


@pytest.mark.parametrize(
    ("dtype", "value", "shape", "radius"),
    [
        ("uint8", 255, (40, 45, 83), (11, 11, 11)),
        ("uint8", 1, (150, 200), (55, 55)),
        ("uint8", 7, (25, 30, 90), (34, 7, 8)),
        ("float32", -0.5, (40, 45, 83), (11, 11, 11)),
    ],
)
def test_large_balls_over_masks(dtype, value, shape, radius):
    points = np.random.default_rng(2).random(shape) < 2e-4
    grown = reached(points, radius)
    assert 0.2 < grown.mean() < 0.95
    mask = (points * value).astype(dtype)
    np.testing.assert_array_equal(clvox.binary_dilate(mask, radius, element="ball"), grown * value)
    np.testing.assert_array_equal(clvox.binary_erode(value - mask, radius, element="ball"), ~grown * value)
    margins = [(r, r) for r in radius[::-1]]
    closed = ~reached(~reached(np.pad(points, margins), radius), radius)[tuple(slice(r, -r) for r in radius[::-1])]
    np.testing.assert_array_equal(clvox.binary_closing(mask, radius, element="ball"), closed * value)


def test_a_large_ball_over_labels_spreads_the_greatest():
    labels = np.zeros((25, 30, 70), np.uint8)
    labels[3, 4, 5], labels[12, 10, 15] = 1, 3
    expected = np.maximum(reached(labels == 1, (11,) * 3) * 1, reached(labels == 3, (11,) * 3) * 3)
    np.testing.assert_array_equal(clvox.binary_dilate(labels, 11, element="ball"), expected)


@pytest.mark.parametrize("dtype", ["uint8", "int8"])
def test_bilateral_filter_of_bytes_equals_a_plain_loop(dtype):
    values = pixels(dtype, (5, 21, 37))
    padded = np.pad(values.astype(float), [(1, 1), (4, 4), (3, 3)], "edge")
    total, weights = 0, 0
    for z, y, x in np.ndindex(3, 9, 7):
        neighbour = padded[z : z + 5, y : y + 21, x : x + 37]
        step = np.floor(np.abs(neighbour - values) * 100 / (4 * 50))
        weight = np.exp(-((z - 1) ** 2 + (y - 4) ** 2 + (x - 3) ** 2) / 8 - (step * 0.04) ** 2 / 2) * (step < 100)
        total, weights = total + weight * neighbour, weights + weight
    ours = clvox.bilateral_filter(values, 2.0, range_sigma=50, radius=(3, 4, 1), dtype=np.float32)
    np.testing.assert_allclose(ours, total / weights, atol=2e-4)
