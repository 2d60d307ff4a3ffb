"""Reconstruction, h-extrema, the watershed, and cutting objects apart."""

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from comparing import assert_equal, to_itk
from samples import FULL, VOLUMES, awkward_images, image_of, needs_data, on, samples
from scipy import ndimage

either_connectivity = pytest.mark.parametrize("full", [False, True])


def like(image, values):
    return image_of(values, image.grid)


def seeds_for(shape, share=0.01):
    random = np.random.default_rng(7)
    seeds = np.where(random.random(shape) < share, random.integers(1, 60000, shape), 0).astype(np.uint32)
    seeds.flat[seeds.size // 2] = 70000
    return seeds


def itk_watershed(relief, seeds, full=False, spacing=None):
    """ITK's, on the relief with its ties broken as the docs say."""
    squares = np.round(ndimage.distance_transform_edt(seeds == 0, spacing) ** 2, 6)
    order = np.lexsort((squares.ravel(), relief.ravel()))
    ranks = np.argsort(order).reshape(relief.shape).astype(np.uint32)
    images = map(sitk.GetImageFromArray, (ranks, seeds))
    return sitk.GetArrayFromImage(sitk.MorphologicalWatershedFromMarkers(*images, False, full))


def spiral(side):
    """A corridor that winds inwards from the first pixel."""
    y, x = np.indices((side, side))
    ring = np.minimum(np.minimum(x, y), side - 1 - np.maximum(x, y))
    return (ring % 2 == 0) ^ ((y == x + 1) & (ring == x) & (x < side // 2))


@on(samples("float32", 3), samples("int16", 2))
@either_connectivity
def test_reconstruction_and_h_extrema(image, full):
    values = np.asarray(image)
    other = np.random.default_rng(3).permuted(values)
    theirs = to_itk(image, values.dtype)
    for ours, itk, limit in (
        (clvox.reconstruct_by_dilation, sitk.ReconstructionByDilation, np.minimum),
        (clvox.reconstruct_by_erosion, sitk.ReconstructionByErosion, np.maximum),
    )[: 2 if FULL or not full else 1]:
        marker = to_itk(like(image, limit(other, values)), values.dtype)
        assert_equal(ours(like(image, other), image, fully_connected=full), itk(marker, theirs, full))
    height = 20000 if values.dtype == np.int16 else float(np.float32(np.ptp(values) / 3))
    assert_equal(clvox.h_minima(image, height, fully_connected=full), sitk.HMinima(theirs, height, full))
    if not full:  # SimpleITK has no other.
        assert_equal(clvox.h_maxima(image, height), sitk.HMaxima(theirs, height))


@on(samples("float32", 3), samples("int16", 2))
@either_connectivity
def test_watershed_equals_itks_with_the_ties_broken_as_stated(image, full):
    values = np.asarray(image)
    seeds, spacing = seeds_for(values.shape), (2, 0.5, 1)[: values.ndim]
    grid = clvox.Grid(image.grid.size, spacing[::-1])
    ours = clvox.watershed(image_of(values, grid), image_of(seeds, grid), fully_connected=full)
    assert_equal(ours, itk_watershed(values, seeds, full, spacing))


@on(awkward_images("float64", 2)[:1])
def test_doubles_keep_all_their_digits(image):
    values = 1 + np.asarray(image) * 1e-17
    seeds = seeds_for(values.shape)
    assert_equal(clvox.watershed(image_of(values), image_of(seeds)), itk_watershed(values, seeds))
    assert_equal(clvox.h_minima(image_of(values), 1e-11), sitk.HMinima(sitk.GetImageFromArray(values), 1e-11))


def test_water_stays_in_the_mask_and_out_of_nan():
    relief = np.random.default_rng(1).random((30, 40, 50), np.float32)
    mask, seeds = np.random.default_rng(2).random(relief.shape) < 0.4, seeds_for(relief.shape, 0.001)
    parts = ndimage.label(mask)[0]
    reached = mask & np.isin(parts, parts[seeds > 0])
    expected = itk_watershed(np.where(mask, relief, 2), seeds * mask) * reached
    assert_equal(clvox.watershed(image_of(relief), seeds, mask=mask), expected)
    assert_equal(clvox.watershed(image_of(np.where(mask, relief, np.nan)), seeds), expected)
    row = image_of(np.array([[5, 4, np.nan, 3, 1, np.nan]], np.float32))
    marker = np.array([[9, 0, 0, np.nan, 0.5, 0]], np.float32)
    assert_equal(clvox.reconstruct_by_dilation(image_of(marker), row), [[5, 4, np.nan, 0.5, 0.5, np.nan]])
    assert_equal(clvox.reconstruct_by_erosion(image_of(marker), row), [[5, 4, np.nan, 3, 1, np.nan]])


def test_spirals_plateaus_and_chessboards():
    corridor = spiral(301).astype(np.int16)
    assert ndimage.label(corridor)[1] == 1
    start = np.zeros_like(corridor)
    start[0, 0] = 1
    assert_equal(clvox.reconstruct_by_dilation(image_of(start), image_of(corridor)), corridor)
    ends = np.zeros((40, 100), np.uint32)
    ends[20, [10, 89]] = 1, 2
    assert_equal(clvox.watershed(image_of(np.zeros(ends.shape, np.int16)), ends), 1 + np.indices(ends.shape)[1] // 50)
    shape = (30, 40, 50)
    board = (np.indices(shape).sum(0) % 2 + np.random.default_rng(1).random(shape)).astype(np.float32)
    # The second has room for the stated scratch, but not for so many passes.
    for image in image_of(board), clvox.Image(board, context=clvox.Context(memory_budget=board.nbytes * 10)):
        assert_equal(clvox.watershed(image, seeds_for(shape)), itk_watershed(board, seeds_for(shape)))
        assert_equal(clvox.h_minima(image, 1.0), sitk.HMinima(sitk.GetImageFromArray(board), 1.0))


@either_connectivity
@pytest.mark.parametrize("levels", [9, 10**6])
def test_the_same_beyond_the_devices_memory_and_the_hosts(levels, full):
    relief = np.random.default_rng(1).integers(0, levels, (30, 40, 50)).astype(np.float32)
    small = clvox.Context(memory_budget=relief.nbytes * 3 // 4, host_memory_budget=relief.nbytes)
    image, theirs = clvox.Image(relief, context=small), sitk.GetImageFromArray(relief)
    seeds = seeds_for(relief.shape)
    assert_equal(clvox.watershed(image, seeds, fully_connected=full), itk_watershed(relief, seeds, full))
    marker = np.where(seeds > 0, relief, 0)
    assert_equal(
        clvox.reconstruct_by_dilation(clvox.Image(marker, context=small), image, fully_connected=full),
        sitk.ReconstructionByDilation(sitk.GetImageFromArray(marker), theirs, full),
    )
    assert_equal(clvox.h_minima(image, levels // 3, fully_connected=full), sitk.HMinima(theirs, levels // 3, full))
    mask = (ndimage.gaussian_filter(relief, 1) > np.mean(relief)).astype(np.uint8)
    assert_equal(clvox.split_objects(clvox.Image(mask, context=small)), clvox.split_objects(mask))


def test_bad_input_to_the_watershed():
    relief, seeds = image_of(np.ones((9, 8), np.int16)), seeds_for((9, 8))
    assert not np.any(clvox.watershed(relief, seeds * 0))
    assert not np.any(clvox.watershed(relief, seeds, mask=seeds * 0))
    with pytest.raises(ValueError, match="markers"):
        clvox.watershed(relief, image_of(seeds.T.copy()))
    with pytest.raises(ValueError, match="70000, which uint16 cannot hold"):
        clvox.watershed(relief, seeds, dtype=np.uint16)
    with pytest.raises(ValueError, match="height"):
        clvox.h_maxima(relief, 0.5)


@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.3, 0.3, 0.9)])
def test_touching_balls_are_cut_at_their_necks_and_a_rod_stays_whole(spacing):
    size = [round(length * spacing[0] / each) for length, each in zip((90, 60, 36), spacing, strict=True)]
    z, y, x = np.indices(size[::-1]) * (np.array(spacing[::-1]) / spacing[0])[:, None, None, None]
    balls = [np.sqrt((x - at) ** 2 + (y - 16) ** 2 + (z - 17) ** 2) for at in (16.2, 36.5, 57.1)]
    rod = np.hypot(y - 38 - x / 9, z - 10 - x / 6) < 7
    mask = ((np.min(balls, 0) < 12) | rod).astype(np.uint8)
    mask[1, 1, 1] = 1
    labels = np.asarray(clvox.split_objects(image_of(mask, clvox.Grid(size, spacing))))
    assert_equal(labels > 0, mask)
    assert labels.max() == 5 and len(np.unique(labels[rod])) == 1
    cores = [np.unique(labels[ball < 8.5]) for ball in balls]
    assert len(np.unique(cores)) == 3 and all(len(core) == 1 for core in cores)
    assert np.max(clvox.split_objects(image_of(mask, clvox.Grid(size, spacing)), "8px")) == 3


@pytest.mark.parametrize("radius", [5, 12, 24])
@pytest.mark.parametrize("angle", [0.03, 0.4, 0.8])
def test_a_rough_rod_stays_whole_and_rough_discs_are_cut(radius, angle):
    y, x = np.indices((20 * radius,) * 2) / radius - 10
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    rod = np.hypot(np.maximum(abs(along) - 6, 0), across + 2)
    discs = np.hypot(abs(along) - 0.8, across - 2)
    rough = ndimage.gaussian_filter(np.random.default_rng(radius).normal(size=x.shape), max(1, radius / 6))
    mask = ndimage.binary_fill_holes(np.minimum(rod, discs) + 0.04 * rough / rough.std() < 1)
    labels = np.asarray(clvox.split_objects(image_of(mask.astype(np.uint8))))
    assert len(np.unique(labels[rod < 0.8])) == 1
    assert len(np.unique(labels[discs < 0.6])) == 2


def test_an_object_at_the_corner_of_a_thicker_one_keeps_a_label():
    mask = np.zeros((9, 9, 9), np.uint8)
    mask[4, 4, 4] = 1
    mask[5:, 4:, 5:] = mask[5:, 5:, 4:] = mask[4:, 5:, 5:] = 1
    labels = np.asarray(clvox.split_objects(image_of(mask)))
    assert_equal(labels > 0, mask)
    assert labels.max() == 2


def test_splitting_nothing_everything_and_too_much():
    for value in 0, 1:
        assert_equal(clvox.split_objects(image_of(np.full((9, 8), value, np.uint8))), np.full((9, 8), value))
    with pytest.raises(ValueError, match="400 labels"):
        clvox.split_objects(image_of((np.indices((40, 40)) % 2).min(0).astype(np.uint8)), dtype=np.uint8)


@needs_data
@pytest.mark.parametrize(("name", "least"), [("real-2d", 0.70), ("synthetic-3d", 0.30)])
def test_split_nuclei_score_as_scikit_images_do(name, least):
    """F1 over objects, where a match has an intersection over union above a half."""
    folder = VOLUMES.parent / "registration" / "nuclei"
    image, truth = (sitk.GetArrayFromImage(sitk.ReadImage(folder / f"{name}{end}.tif")) for end in ("", "-labels"))
    bright = clvox.otsu_threshold(clvox.gaussian(image_of(image.astype(np.float32)), 1)).image
    labels = np.asarray(clvox.split_objects(clvox.remove_small_objects(clvox.fill_holes(bright), 20)))
    both = np.zeros((truth.max() + 1, labels.max() + 1))
    np.add.at(both, (truth, labels), 1)
    matches = (3 * both > both.sum(0) + both.sum(1)[:, None])[1:, 1:].sum()
    score = 2 * matches / (len(np.unique(truth)) - 1 + labels.max())
    assert score >= least
