"""Thresholds from histograms and from neighbourhoods, hysteresis, and Canny's edges."""

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import assert_equal
from samples import image_of
from scipy import ndimage
from skimage import filters


def spots(dtype, shape=(20, 40, 50)):
    """Bright areas of several levels on a noisy background."""
    random = np.random.default_rng(1)
    hills = ndimage.gaussian_filter(random.normal(size=shape), 3)
    return (np.digitize(hills / hills.std(), (0.8, 1.5)) * 300 + random.normal(-50, 40, shape)).astype(dtype)


@pytest.mark.parametrize("dtype", [np.int16, np.float32])
@pytest.mark.parametrize("masked", [False, True])
def test_thresholds_equal_scikit_images(dtype, masked):
    values = spots(dtype)
    mask = np.indices(values.shape)[2] < (20 if masked else 99)
    options = {"mask": mask} if masked else {}
    for ours, theirs in (
        (clvox.li_threshold, filters.threshold_li),
        (clvox.triangle_threshold, filters.threshold_triangle),
        (clvox.yen_threshold, filters.threshold_yen),
    ):
        marked, threshold = ours(image_of(values), **options)
        assert threshold == pytest.approx(theirs(values[mask]), abs=0.05)
        assert_equal(marked, 255 * ((values > np.float64(threshold)) & mask))
    classes, thresholds = clvox.multi_otsu_threshold(image_of(values), **options)
    # scikit-image gives the middle of a bin, and takes any place in a gap that its float32 sums favour.
    assert (
        np.mean(np.digitize(values[mask], filters.threshold_multiotsu(values[mask]), True) != np.asarray(classes)[mask])
        < 1e-3
    )
    assert_equal(classes, np.digitize(values, thresholds, True) * mask)


def test_multi_otsu_finds_the_best_partition():
    values = (np.random.default_rng(2).gamma(2, 4, (40, 50)) % 24).astype(np.int16)

    def within(thresholds):
        classes = np.digitize(values, thresholds, True)
        return sum(np.var(values[classes == k]) * np.sum(classes == k) for k in np.unique(classes))

    best = min(((a, b, c) for c in range(23) for b in range(c) for a in range(b)), key=within)
    assert tuple(clvox.multi_otsu_threshold(image_of(values), 4).thresholds) == best


@pytest.mark.parametrize(
    "method", [clvox.li_threshold, clvox.triangle_threshold, clvox.yen_threshold, clvox.multi_otsu_threshold]
)
def test_constant_and_two_valued_images_nan_and_an_empty_mask(method):
    values = np.full((8, 9), 7, np.float32)
    assert not np.any(method(image_of(values)).image)
    values[0, :3] = 9, 9, np.nan
    assert_equal(np.asarray(method(image_of(values)).image) > 0, values == 9)
    with pytest.raises(ValueError, match="no finite value within the mask"):
        method(image_of(values), mask=np.zeros(values.shape, bool))


def test_local_thresholds():
    values = spots(np.int16) + np.int16(500)
    inner = np.s_[2:-2, 4:-4, 4:-4]
    for ours, level in (
        (
            clvox.local_mean_threshold(image_of(values), (4, 4, 2), offset=9.5),
            filters.threshold_local(values, (5, 9, 9), "mean", -9.5),
        ),
        (
            clvox.sauvola_threshold(image_of(values), (4, 4, 2)),
            filters.threshold_sauvola(values, (5, 9, 9), r=np.ptp(values) / 2),
        ),
    ):
        assert not np.any(((np.asarray(ours) > 0) != (values > level))[inner] & (abs(values - level) > 0.01)[inner])
    assert not np.any(clvox.local_mean_threshold(image_of(np.full((40, 50), 0.7, np.float32))))


@pytest.mark.parametrize("full", [False, True])
def test_hysteresis(full):
    values = spots(np.int16)
    theirs = sitk.DoubleThreshold(sitk.GetImageFromArray(values), -5, 600, 9999, 9999, 255, 0, full)
    assert_equal(clvox.hysteresis_threshold(image_of(values), -5, 600, fully_connected=full), theirs)


@pytest.mark.parametrize("shape", [(80, 90), (20, 40, 50)])
def test_canny_equals_itks_away_from_the_border(shape):
    values = spots(np.float32, shape)
    theirs = sitk.GetArrayFromImage(
        sitk.CannyEdgeDetection(sitk.GetImageFromArray(values), 15, 40, [2.25] * len(shape))
    )
    differs = (np.asarray(clvox.canny(image_of(values), 1.5, lower=15, upper=40)) > 0) != (theirs > 0)
    assert differs[(slice(2, -2),) * len(shape)].sum() <= 0.003 * theirs.sum()


@pytest.mark.parametrize("noise", [0, 0.1])
def test_canny_finds_a_circle_on_oblong_pixels_by_default(noise):
    y, x = np.indices((60, 120))
    radius = np.hypot(x - 60, 2 * y - 60)
    values = (np.clip(30.5 - radius, 0, 1) + np.random.default_rng(1).normal(0, noise, radius.shape)) * 1e-3
    edges = np.asarray(clvox.canny(image_of(values.astype(np.float32), clvox.Grid((120, 60), (1, 2))), 2)) > 0
    assert np.all(abs(radius[edges] - 30) < 2)
    assert ndimage.label(~edges)[1] == 2
    assert not np.any(clvox.canny(image_of(np.ones((60, 120), np.float32))))
