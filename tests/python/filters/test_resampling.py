"""The filters that move pixels, the projections, and resampling under each kind of transform."""

import itertools

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import assert_equal, largest_difference, over_range, to_itk, values_of
from samples import FULL, awkward_images, context, limits_of, noise, oblique_grid, on, real_volumes, sample
from scipy import ndimage

DEFAULT_VALUE = 9
DTYPES = ["float32", "int16", *(["uint8", "uint32", "float64"] if FULL else [])]
INTERPOLATORS = {"nearest": sitk.sitkNearestNeighbor, "linear": sitk.sitkLinear, "cubic": sitk.sitkBSpline}


def geometry_samples(dtype, axes, with_real):
    """The usual samples, and one whose indices do not start at 0."""
    shifted = sample(f"{dtype}-{axes}d-start", noise, oblique_grid(axes, start=(7, 4, 0)[:axes]), dtype, 2)
    return [*awkward_images(dtype, axes), shifted, *(real_volumes(dtype) if with_real and axes == 3 else [])]


on_geometry_samples = on(
    *(
        geometry_samples(dtype, axes, dtype == "float32")
        for dtype, axes in itertools.product(DTYPES, (2, 3))
        if FULL or dtype == "float32" or axes == 3
    )
)


def assert_same_grid(ours, theirs, start, with_origin=True):
    """SimpleITK's indices always start at 0, so `start` is given, and the first pixels' positions are compared."""
    assert (ours.size, ours.spacing, ours.direction) == (theirs.GetSize(), theirs.GetSpacing(), theirs.GetDirection())
    assert ours.start == tuple(start)
    if with_origin:
        np.testing.assert_allclose(ours.point(ours.start), theirs.GetOrigin(), rtol=0, atol=1e-10)


def assert_same_image(ours, theirs, start, with_origin=True):
    assert_same_grid(ours.grid, theirs, start, with_origin)
    assert_equal(ours, theirs)


def assert_near(ours, theirs, tolerance, levels):
    """Within `tolerance` of the range, and integers within `levels` more."""
    if ours.dtype.kind == "f":
        assert over_range(ours, theirs) <= tolerance
    else:
        assert largest_difference(ours, theirs) <= levels + tolerance * np.ptp(values_of(theirs))


@on_geometry_samples
def test_pad(image):
    doubles, lower, upper = to_itk(image), (17, 0, 2)[: image.grid.axes], (3, 5, 1)[: image.grid.axes]
    for boundary, theirs in {
        "constant": sitk.ConstantPad(doubles, lower, upper, 7),
        "zero-flux": sitk.ZeroFluxNeumannPad(doubles, lower, upper),
        "periodic": sitk.WrapPad(doubles, lower, upper),
        "mirror": sitk.MirrorPad(doubles, lower, upper),
    }.items():
        ours = clvox.pad(image, lower, upper=upper, boundary=boundary, constant=7)
        assert_same_image(ours, theirs, np.subtract(image.grid.start, lower))


@on_geometry_samples
def test_crop(image):
    size = image.grid.size
    lower = [side // parts for side, parts in zip(size, (2, 5, 3), strict=False)]
    upper = [size[0] // 7, size[1] // 3, 0][: len(size)]
    theirs = sitk.Crop(to_itk(image), lower, upper)
    assert_same_image(clvox.crop(image, lower, upper=upper), theirs, np.add(image.grid.start, lower))


@on_geometry_samples
def test_flip(image):
    for axes, about_origin in ([0], True), ([image.grid.axes - 1, 0], False), ([1], True):
        theirs = sitk.Flip(to_itk(image), [axis in axes for axis in range(image.grid.axes)], about_origin)
        # About the origin, ITK's position of an oblique result depends on the start index, which SimpleITK lacks.
        with_origin = not (about_origin and any(image.grid.start))
        assert_same_image(clvox.flip(image, axes, about_origin=about_origin), theirs, image.grid.start, with_origin)


@on_geometry_samples
def test_permute_axes(image):
    for order in itertools.permutations(range(image.grid.axes)):
        theirs = sitk.PermuteAxes(to_itk(image), order)
        assert_same_image(clvox.permute_axes(image, order), theirs, np.take(image.grid.start, order))


@on_geometry_samples
def test_projections(image):
    """Only the origin differs from ITK's."""
    for axis in range(image.grid.axes):
        start = [0 if other == axis else first for other, first in enumerate(image.grid.start)]
        assert_same_image(
            clvox.maximum_projection(image, axis), sitk.MaximumProjection(to_itk(image), axis), start, False
        )
        mean = clvox.mean_projection(image, axis)
        assert_near(mean, sitk.MeanProjection(to_itk(image), axis), 1e-6, 0)


def point_at(grid, share):
    return np.array(grid.point(share * np.subtract(grid.size, 1)))


def random_affine(grid, random):
    matrix = np.identity(grid.axes) + random.uniform(-0.2, 0.2, (grid.axes, grid.axes))
    return sitk.AffineTransform(matrix.ravel(), random.uniform(-0.4, 0.4, grid.axes), point_at(grid, 0.5))


def random_deformation(grid, random, is_bspline):
    """Its grid ends inside the image, so that some points are not displaced."""
    axes, spacing = np.arange(grid.axes), np.array(grid.spacing)
    origin = point_at(grid, -0.213 if is_bspline else 0.117) - 2.3 * spacing
    steps = spacing * np.add(grid.size, 7) / ((4.37 if is_bspline else 6.71) + axes)
    transform = (sitk.BSplineTransform if is_bspline else sitk.DisplacementFieldTransform)(grid.axes)
    transform.SetFixedParameters([*(6.0 + axes), *origin, *steps, *grid.direction])
    transform.SetParameters(random.uniform(-3 * spacing[0], 3 * spacing[0], grid.axes * np.prod(6 + axes)))
    return transform


def random_chain(grid, kinds):
    """`kinds` has a letter for each affine transform, B-spline and displacement field, in the order of acting."""
    random = np.random.default_rng(6)
    parts = [
        random_affine(grid, random) if kind == "a" else random_deformation(grid, random, kind == "b") for kind in kinds
    ]
    return sitk.CompositeTransform(parts[::-1])


def near_a_tie(grid, output, transform, interpolation):
    """The output pixels that fall next to the image's limit or, for `nearest`, midway between two pixels."""
    geometry = output.GetSize(), output.GetOrigin(), output.GetSpacing(), output.GetDirection()
    moves = sitk.TransformToDisplacementField(transform, sitk.sitkVectorFloat64, *geometry)
    points = values_of(sitk.PhysicalPointSource(sitk.sitkVectorFloat64, *geometry)) + values_of(moves)
    to_index = np.linalg.inv(np.reshape(grid.direction, (grid.axes, grid.axes)) * grid.spacing)
    places = (points - grid.point(grid.start)) @ to_index.T + 0.5
    ties = np.round(places)
    matters = (interpolation == "nearest") | (ties == 0) | (ties == grid.size)
    return np.any(matters & (np.abs(places - ties) < 1e-4), axis=-1)


def resampling_settings():
    """Pixel type, axes, kinds of transform and interpolation."""
    for dtype, interpolation in itertools.product(DTYPES, INTERPOLATORS):
        # Beside float32, a type is tried on planes or on volumes.
        for axes in {"float32": (2, 3), "uint8": (2,), "uint32": (2,)}.get(dtype, (3,)):
            if FULL or interpolation == "linear" or (dtype, axes) == ("float32", 3):
                yield dtype, axes, "a", interpolation
    for axes, kinds in itertools.product((2, 3), ("b", "d", "abadba")):
        if FULL or axes == 3 or kinds == "abadba":
            yield "float32", axes, kinds, "linear"
    if FULL:
        yield "int16", 3, "da", "nearest"
        yield "float32", 2, "ba", "cubic"


def resampling_cases():
    for dtype, axes, kinds, interpolation in resampling_settings():
        # ITK takes long over the real volumes.
        quick = (
            kinds in ("a", "b") and interpolation != "nearest" if FULL else (kinds, interpolation) == ("a", "linear")
        )
        for each in geometry_samples(dtype, axes, dtype == "float32" and quick):
            # ITK's cubic reads beyond an axis of two pixels.
            if interpolation != "cubic" or "thin-xz" not in each.id:
                name = f"{each.id}-{kinds}-{interpolation}"
                yield pytest.param(*each.values, kinds, interpolation, id=name, marks=each.marks)


@pytest.mark.parametrize(("image", "kinds", "interpolation"), list(resampling_cases()), indirect=["image"])
def test_resample(image, kinds, interpolation, tmp_path):
    """ITK writes the transform to a file, and we read that."""
    transform = random_chain(image.grid, kinds)
    sitk.WriteTransform(transform, tmp_path / "chain.tfm")
    ours = clvox.resample(
        image,
        clvox.read_transform(tmp_path / "chain.tfm", context=context()),
        spacing=1.37 * image.grid.spacing[1],
        interpolation=interpolation,
        default_value=DEFAULT_VALUE,
        antialias=False,
    )
    output = sitk.Resample(to_itk(image), to_itk(ours), transform, INTERPOLATORS[interpolation], DEFAULT_VALUE)
    doubtful = near_a_tie(image.grid, output, transform, interpolation)
    assert doubtful.sum() <= doubtful.size // 200 + 1
    theirs = np.where(doubtful, values_of(ours), values_of(output).clip(*limits_of(image.dtype, np.inf)))
    assert np.any(theirs != DEFAULT_VALUE)
    assert_near(ours, theirs, *((0, 0) if interpolation == "nearest" else (1e-4, 1)))


@pytest.mark.parametrize("shape", [(31, 40), (9, 14, 17)])
def test_label_interpolation_is_that_of_simpleitk(shape):
    labels = np.random.default_rng(1).choice(np.uint16([0, 3, 700, 701]), shape)
    offset = (0.37, -0.21, 0.43)[: len(shape)]
    ours = clvox.resample(labels, clvox.Transform.translation(offset), interpolation="label")
    shift = sitk.TranslationTransform(len(shape), offset)
    theirs = sitk.Resample(sitk.GetImageFromArray(labels), shift, sitk.sitkLabelLinear)
    np.testing.assert_array_equal(ours, sitk.GetArrayFromImage(theirs))


def test_sinc_interpolation_is_lanczos_with_weights_that_add_up_to_1():
    expected = values = np.random.default_rng(1).random((9, 14, 17), np.float32)
    offset = 0.37, 0, -0.43
    for axis, shift in zip((2, 1, 0), offset, strict=True):
        distances = np.arange(-3, 4) - shift
        taps = np.sinc(distances) * np.sinc(distances / 3) * (abs(distances) < 3)
        expected = ndimage.correlate1d(expected, taps / taps.sum(), axis, np.float64, mode="nearest")
    ours = clvox.resample(values, clvox.Transform.translation(offset), interpolation="sinc")
    np.testing.assert_allclose(ours, expected, atol=2e-6)
