"""Filters that keep labels apart, the comparison of two segmentations, thickness and skeletons."""

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import assert_equal
from samples import image_of
from scipy import ndimage
from skimage import measure, morphology

SPACING = (2, 0.5, 1)  # z first.
planes_and_volumes = pytest.mark.parametrize("shape", [(70, 90), (14, 30, 75)])


def patches(shape, sigma=2, seed=1):
    """Labels that touch, enclose each other and come in several parts, on some background."""
    fields = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(6, *shape)), (0,) + (sigma,) * len(shape))
    return np.array([0, 0, 3, 70000, 5, 9], np.uint32)[fields.argmax(0)]


def spaced(values):
    return image_of(values, clvox.Grid(values.shape[::-1], SPACING[: values.ndim][::-1]))


@planes_and_volumes
@pytest.mark.parametrize("full", [False, True])
def test_components_outlines_and_holes(shape, full):
    for labels in patches(shape), patches(shape, 0.6):
        parts = measure.label(labels, connectivity=len(shape) if full else 1)
        assert_equal(clvox.connected_components(image_of(labels), fully_connected=full, labeled=True), parts)
        outlines = sitk.LabelContour(sitk.GetImageFromArray(labels), full)
        assert_equal(clvox.label_outlines(image_of(labels), fully_connected=full), outlines)
    element = ndimage.generate_binary_structure(len(shape), len(shape) if full else 1)
    labels = patches(shape, 3) * (np.random.default_rng(2).random(shape) > 0.03)
    holes, count = ndimage.label(ndimage.binary_fill_holes(labels, element) & (labels == 0), element)
    expected = labels.copy()
    for hole in range(1, count + 1):
        around = np.unique(labels[ndimage.binary_dilation(holes == hole, element)])
        expected[holes == hole] = around[1] if len(around) == 2 else 0
    assert_equal(clvox.fill_holes(image_of(labels), fully_connected=full, labeled=True), expected)


@planes_and_volumes
def test_distances_and_erosion_are_those_of_each_label_alone(shape):
    labels = patches(shape, 3)
    distances = np.asarray(clvox.distance_map(spaced(labels), labeled=True))
    eroded = np.asarray(clvox.erode_labels(image_of(labels), 2))
    for label in np.unique(labels):
        alone = (labels == label if label else labels > 0).astype(np.uint8)
        theirs = sitk.GetArrayFromImage(sitk.SignedMaurerDistanceMap(spaced(alone).to_simpleitk(), False, False, True))
        np.testing.assert_allclose(distances[labels == label], theirs[labels == label], atol=1e-5)
        if label:
            assert_equal(eroded == label, ndimage.binary_erosion(alone, np.ones((5,) * len(shape)), border_value=1))


@planes_and_volumes
@pytest.mark.parametrize("distance", [0, 4, 1000])
def test_expand_labels_gives_the_lowest_of_the_nearest(shape, distance):
    labels = patches(shape) * (np.random.default_rng(2).random(shape) < 0.004)
    values = np.unique(labels)[1:]
    squares = np.round(
        [ndimage.distance_transform_edt(labels != each, SPACING[: len(shape)]) ** 2 for each in values], 6
    )
    assert_equal(
        clvox.expand_labels(spaced(labels), distance), values[squares.argmin(0)] * (squares.min(0) <= distance**2)
    )


@planes_and_volumes
def test_majority_filter(shape):
    labels = patches(shape, 0.8)
    values, box = np.unique(labels), np.ones((3,) * (len(shape) - 1) + (5,))
    counts = [
        ndimage.correlate(1.0 * (labels == each), box, mode="nearest") + 0.5 * (labels == each) for each in values
    ]
    assert_equal(clvox.majority_filter(image_of(labels), (2, 1, 1)[: len(shape)]), values[np.argmax(counts, 0)])


def test_label_voting():
    voters = [patches((30, 40), seed=seed) for seed in range(4)]
    theirs = sitk.GetArrayFromImage(sitk.LabelVoting(list(map(sitk.GetImageFromArray, voters)), 99))
    assert_equal(clvox.label_voting(map(image_of, voters), undecided_value=99), theirs)
    assert_equal(clvox.label_voting(map(image_of, voters[:2])), voters[0])
    with pytest.raises(ValueError, match="number of images"):
        clvox.label_voting([image_of(voters[0])] * 33)


def test_compare_labels_is_the_same_in_tiles():
    z, y, x = np.ogrid[-40:40, -50:50, -55:55]
    balls = [((x - shift) ** 2 + y**2 + z**2 < 38**2).astype(np.uint8) for shift in (0, 4)]
    small = clvox.Context(memory_budget=3 << 20)
    split = clvox.compare_labels(*(clvox.Image(ball, context=small) for ball in balls))
    np.testing.assert_allclose(split, clvox.compare_labels(*balls), 1e-6)
    assert split.hausdorff == 4


@planes_and_volumes
@pytest.mark.parametrize("rough", [False, True])
def test_compare_labels(shape, rough):
    labels = np.random.default_rng(0).integers(0, 2, shape, np.uint8) if rough else patches(shape, 3)
    reference = np.roll(labels, 2, -1) * (labels != 5)
    labels[3, 4], reference[3, 9], reference[0, 0], labels[5, 5], reference[5, 5] = 11, 11, 12, 13, 13
    table = clvox.compare_labels(spaced(labels), spaced(reference))
    assert_equal(table.label, np.union1d(labels, reference)[1:])
    for label, *ours in zip(*table, strict=True):
        a, b = labels == label, reference == label
        expected = [np.inf] * 3
        if a.any() and b.any():
            surfaces = [each & ~ndimage.binary_erosion(each) for each in (a, b)]
            ways = [ndimage.distance_transform_edt(~surfaces[i], SPACING[: a.ndim])[surfaces[1 - i]] for i in (0, 1)]
            expected = [max(map(max, ways)), max(np.percentile(each, 95) for each in ways), np.concatenate(ways).mean()]
        np.testing.assert_allclose(ours, [2 * (a & b).sum() / (a.sum() + b.sum()), *expected], 1e-5)
    assert len(clvox.compare_labels(spaced(labels * 0), spaced(labels * 0)).label) == 0
    with pytest.raises(ValueError, match="spacing"):
        clvox.compare_labels(spaced(labels), image_of(labels))


def test_labels_that_do_not_fit_the_type_are_refused():
    labels = image_of(patches((70, 90), 0.6))
    with pytest.raises(ValueError, match="uint8 holds only 255"):
        clvox.connected_components(labels, labeled=True, dtype=np.uint8)
    for operation in clvox.label_outlines, clvox.erode_labels, clvox.expand_labels, clvox.majority_filter:
        with pytest.raises(ValueError, match="uint16 cannot hold"):
            operation(labels, dtype=np.uint16)


@planes_and_volumes
def test_local_thickness(shape):
    mask, spacing = patches(shape, 2) > 3, SPACING[: len(shape)]
    depths, expected = ndimage.distance_transform_edt(mask, spacing), np.zeros(shape)
    for radius in np.arange(0.5, depths.max() + 1e-9, 0.5):
        expected[ndimage.distance_transform_edt(depths < radius, spacing) < radius] = 2 * radius
    assert depths.max() <= 16
    assert_equal(clvox.local_thickness(spaced(mask.astype(np.uint8))), expected)
    for value, thickness in (0, 0), (1, np.inf):
        assert_equal(clvox.local_thickness(spaced(np.full(shape, value, np.uint8))), np.full(shape, thickness))


@planes_and_volumes
def test_skeletons_keep_the_topology_and_cannot_be_thinned_further(shape):
    def topology(mask):
        parts = ndimage.label(mask, np.ones((3,) * mask.ndim))[1]
        return parts, ndimage.label(~np.pad(mask, 1))[1], measure.euler_number(mask, mask.ndim)

    for sigma in 0.7, 2:
        mask = (patches(shape, sigma) > 3).astype(np.uint8) * 7
        lines = np.asarray(clvox.skeleton(spaced(mask)))
        assert topology(lines > 0) == topology(mask > 0)
        assert_equal(lines, mask * (lines > 0))
        assert_equal(clvox.skeleton(spaced(lines)), lines)
    assert np.count_nonzero(lines) < 1.5 * np.count_nonzero(morphology.skeletonize(mask > 0, method="lee"))


def test_the_skeleton_of_a_ring_is_its_middle_circle():
    z, y, x = np.indices((12, 70, 70)) * np.array([2, 1, 1])[:, None, None, None]
    from_circle = np.hypot(np.hypot(x - 34.6, y - 35.2) - 24, z - 10)
    lines = clvox.skeleton(image_of((from_circle < 7).astype(np.uint8), clvox.Grid((70, 70, 12), (1, 1, 2))))
    assert np.percentile(from_circle[np.asarray(lines) > 0], 90) < 1.5
