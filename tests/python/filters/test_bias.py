"""N4, beside ITK's."""

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from samples import FULL, VOLUMES, needs_data


def biased(shape):
    """Three tissues in a ball, under a smooth gain, and that ball."""
    rng = np.random.default_rng(3)
    places = np.meshgrid(*[np.linspace(-1, 1, side) for side in shape], indexing="ij")
    gain = np.exp(0.25 * places[-1] - 0.2 * places[0] ** 2)
    tissues = rng.choice([40.0, 100.0, 150.0], shape) + rng.normal(0, 3, shape)
    return (tissues * gain).astype(np.float32), (sum(p * p for p in places) < 1.1).astype(np.uint8)


def itk_field(image, mask, **settings):
    n4 = sitk.N4BiasFieldCorrectionImageFilter()
    for name, value in settings.items():
        getattr(n4, f"Set{name}")(value)
    n4.Execute(image, mask)
    return np.exp(sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)))


@pytest.mark.parametrize(
    ("shape", "ours", "theirs"),
    [
        ((19, 23, 37), {}, {}),
        (
            (70, 45),
            {"control_points": (6, 4), "bins": 90},
            {"NumberOfControlPoints": (6, 4), "NumberOfHistogramBins": 90},
        ),
        ((70, 45), {"spline_order": 2, "fwhm": 0.3}, {"SplineOrder": 2, "BiasFieldFullWidthAtHalfMaximum": 0.3}),
        ((70, 45), {"spline_order": 1, "wiener_noise": 0.1}, {"SplineOrder": 1, "WienerFilterNoise": 0.1}),
    ],
)
def test_the_field_is_that_of_itk(shape, ours, theirs):
    image, mask = biased(shape)
    result = clvox.n4(image, mask=mask, iterations=[8, 6, 4], convergence_threshold=0, **ours)
    given = map(sitk.GetImageFromArray, (image, mask))
    expected = itk_field(*given, MaximumNumberOfIterations=[8, 6, 4], ConvergenceThreshold=0, **theirs)
    assert np.ptp(expected) > 0.05
    np.testing.assert_allclose(result.field, expected, rtol=0.003)
    np.testing.assert_allclose(result.image, image / expected, rtol=0.003)


@needs_data
def test_the_defaults_on_a_real_volume():
    image = sitk.ReadImage(VOLUMES / "mr-coronal.nrrd")
    mask = sitk.OtsuThreshold(image, 0, 1)
    expected = itk_field(sitk.Cast(image, sitk.sitkFloat32), mask)
    np.testing.assert_allclose(clvox.n4(image, mask=mask).field, expected, rtol=0.01)


@needs_data
@pytest.mark.skipif(not FULL, reason="ITK takes 20 s")
def test_a_real_volume_on_which_rounding_keeps_itk_going():
    image = sitk.ReadImage(VOLUMES / "mr-oblique.nii.gz", sitk.sitkFloat32)
    mask, n4, levels = sitk.OtsuThreshold(image, 0, 1), sitk.N4BiasFieldCorrectionImageFilter(), []
    n4.AddCommand(sitk.sitkIterationEvent, lambda: levels.append(n4.GetCurrentLevel()))
    n4.Execute(image, mask)
    expected = np.exp(sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)))
    alike = clvox.n4(image, mask=mask, iterations=np.bincount(levels).tolist(), convergence_threshold=0)
    np.testing.assert_allclose(alike.field, expected, rtol=0.001)
    ratios = (np.asarray(clvox.n4(image, mask=mask).field) / expected)[sitk.GetArrayFromImage(mask) > 0]
    np.testing.assert_allclose(ratios, ratios.mean(), rtol=0.003)


def test_pixels_with_no_logarithm_or_no_confidence_count_as_outside_the_mask():
    image, mask = biased((40, 50))
    given = map(sitk.GetImageFromArray, (image, mask))
    expected = itk_field(*given, MaximumNumberOfIterations=[5], ConvergenceThreshold=0)
    options = {"iterations": [5], "convergence_threshold": 0}
    spoilt = np.where(mask, image, np.resize(np.float32([0, -5, np.nan, np.inf]), image.shape))
    np.testing.assert_allclose(clvox.n4(spoilt, **options).field, expected, rtol=0.003)
    np.testing.assert_allclose(
        clvox.n4(image, confidence=mask * np.float32(0.3), **options).field, expected, rtol=0.003
    )


def test_the_lattice_of_a_linear_spline_is_the_field_at_its_knots():
    image, mask = biased((41, 61))
    result = clvox.n4(image, mask=mask, iterations=[3, 0, 2], convergence_threshold=0, spline_order=1, control_points=2)
    assert result.iterations.tolist() == [3, 0, 2] and result.convergence > 0
    np.testing.assert_allclose(np.exp(result.lattice), np.asarray(result.field)[::10, ::15], rtol=1e-5)


def test_a_constant_image_has_no_bias():
    assert (np.asarray(clvox.n4(np.full((9, 20), 7, np.float32)).image) == 7).all()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"mask": np.zeros((9, 20), np.uint8)}, "no pixel is finite, above 0 and inside the mask"),
        ({"mask": np.ones((9, 21), np.uint8)}, "21"),
        ({"iterations": []}, "number of levels"),
        ({"control_points": 3}, "above spline_order"),
        ({"control_points": 4000, "iterations": [1] * 9}, "fewer levels"),
    ],
)
def test_bad_input_is_refused(options, words):
    with pytest.raises(ValueError, match=words):
        clvox.n4(np.ones((9, 20), np.float32), **options)
