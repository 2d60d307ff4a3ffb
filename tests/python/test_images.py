"""Arrays, grids, and the images of ITK and SimpleITK."""

import copy
import gc
import pickle
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
from support import assert_close, full_only, itk_gaussian, noise

TURNED = (0.0, -1.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0)
GRID = clvox.Grid((20, 12, 9), (0.5, 1.0, 2.0), (-3.0, 4.0, 5.5), TURNED)


def unaligned(array: Any) -> Any:
    shifted = np.frombuffer(bytearray(array.nbytes + 1), array.dtype, offset=1).reshape(array.shape)
    shifted[...] = array
    return shifted


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "dense": lambda a: a,
    "fortran": np.asfortranarray,
    "transposed": lambda a: a.transpose(2, 0, 1),
    "reversed": lambda a: a[::-1, :, ::-1],
    "stepped": lambda a: a[1:, ::2, ::3],
    "broadcast, read-only": lambda a: np.broadcast_to(a[0], a.shape),
    "big-endian": lambda a: a.astype(">f4"),
    "half": lambda a: a.astype(np.float16),
    "four bytes on": lambda a: np.append(a.flat[0], a)[1:].reshape(a.shape),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_arrays_of_any_stride_are_taken_and_left_alone(layout: str) -> None:
    array = LAYOUTS[layout](noise())
    before = array.copy()
    assert_close(clvox.gaussian(array), itk_gaussian(array))
    np.testing.assert_array_equal(clvox.Image(array), before)
    np.testing.assert_array_equal(array, before)


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "q", "f4", "f8"])
@pytest.mark.parametrize("shape", [(5,), (3, 5), (2, 3, 5)])
def test_every_type_comes_back_as_it_went(dtype: str, shape: tuple[int, ...]) -> None:
    array = (noise(shape) * 4).astype(int).astype(dtype)
    image = clvox.Image(array)
    assert (image.shape, image.dtype, image.grid.size) == (shape, array.dtype, shape[::-1])
    np.testing.assert_array_equal(np.asarray(image), array, strict=True)


def test_values_per_axis_are_x_first_and_arrays_are_z_first() -> None:
    array = noise()
    assert_close(clvox.gaussian(array, sigma=(1, 0, 0)), itk_gaussian(array, (1, 0, 0)))
    rows_kept = np.asarray(clvox.gaussian(np.broadcast_to(array[:, :, :1], array.shape), sigma=np.array([1, 0, 0])))
    assert_close(rows_kept[:, :, 0], array[:, :, 0])
    wide = clvox.Image(array, spacing=(2, 1, 1))
    assert_close(clvox.gaussian(wide, sigma=[2, 0, 0]), itk_gaussian(array, (1, 0, 0)))
    np.testing.assert_array_equal(clvox.flip(array, axes=0), array[:, :, ::-1])
    assert clvox.Grid((20, 12, 9)).shape == array.shape


def test_an_image_and_its_arrays_share_nothing() -> None:
    array = noise()
    image, smooth = clvox.Image(array), clvox.gaussian(array)
    array[...] = 0
    np.asarray(image)[...] = 0
    plane = image[0]
    plane[...] = 0
    np.testing.assert_array_equal(image, noise())
    assert_close(smooth, itk_gaussian(noise()))


def test_a_view_is_read_only_and_outlives_its_image() -> None:
    image = clvox.Image(noise())
    view = np.asarray(image, copy=False)
    image[0] = 7
    assert image[0, 1, 2] == 7
    del image
    gc.collect()
    assert not view.flags.writeable
    np.testing.assert_array_equal(view, noise())
    assert np.asarray(clvox.Image(noise()), np.float64).dtype == np.float64
    with pytest.raises(ValueError, match="without a copy"):
        np.asarray(clvox.Image(noise()), np.float64, copy=False)


def test_device_images_chain_with_no_transfer() -> None:
    context = clvox.Context.shared()
    image = clvox.gaussian(noise())
    before = context.memory_stats()
    image = clvox.gaussian(clvox.gaussian(image) * 2 + image).wait()
    assert (context.memory_stats().uploads, context.memory_stats().downloads) == (before.uploads, before.downloads)
    once = itk_gaussian(noise())
    assert_close(image, itk_gaussian(itk_gaussian(once) * 2 + once))
    assert context.memory_stats().downloads == before.downloads + 1


def test_arrays_that_are_kept_hold_no_device_memory() -> None:
    context = clvox.Context.shared()
    gc.collect()
    before = context.memory_stats().in_use
    kept = [np.asarray(clvox.gaussian(noise())) for _ in range(3)]
    assert len(kept) == 3 and context.memory_stats().in_use == before


def test_components_are_the_last_axis() -> None:
    array = noise((9, 12, 20, 2))
    for image in clvox.Image(array, vector=True), clvox.Image(array, GRID):
        assert (image.components, image.grid.size, image.shape) == (2, (20, 12, 9), array.shape)
    with pytest.raises(clvox.InvalidArgument, match="vector=True"):
        clvox.gaussian(array)


def test_simpleitk_images_keep_their_geometry() -> None:
    theirs = sitk.GetImageFromArray(noise())
    theirs.SetSpacing(GRID.spacing)
    theirs.SetOrigin(GRID.origin)
    theirs.SetDirection(TURNED)
    smooth = clvox.gaussian(theirs, sigma=(0.5, 1, 2))
    assert smooth.grid == GRID
    assert smooth.grid.point((1, 2, 3)) == theirs.TransformIndexToPhysicalPoint((1, 2, 3))
    difference = smooth.to_simpleitk() - sitk.DiscreteGaussian(theirs, (0.25, 1, 4))  # It refuses another geometry.
    assert np.abs(sitk.GetArrayFromImage(difference)).max() < 1e-5

    shifted = clvox.Grid(GRID.size, GRID.spacing, GRID.origin, TURNED, start=(2, 3, 4))
    assert clvox.Image(noise(), shifted).to_simpleitk().GetOrigin() == theirs.TransformIndexToPhysicalPoint((2, 3, 4))
    colours = sitk.GetImageFromArray(noise((4, 5, 3)), isVector=True)
    back = clvox.Image(colours).to_simpleitk()
    assert (back.GetSize(), back.GetNumberOfComponentsPerPixel(), back[1, 2]) == ((5, 4), 3, colours[1, 2])


@full_only
def test_itk_images_keep_their_geometry() -> None:
    with warnings.catch_warnings(action="ignore"):
        import itk

        itk.Image  # noqa: B018
    grid = clvox.Grid(GRID.size, GRID.spacing, GRID.origin, TURNED, start=(2, -3, 4))
    theirs = clvox.Image(noise(), grid).to_itk()
    assert theirs.GetPixel((3, -1, 7)) == noise()[3, 2, 1]
    assert tuple(theirs.TransformIndexToPhysicalPoint((3, -1, 7))) == grid.point((3, -1, 7)) == (-2.0, 5.5, 19.5)
    smooth = clvox.gaussian(theirs, sigma=(0.5, 1, 2))
    assert smooth.grid == grid
    assert_close(smooth, itk_gaussian(noise()))
    vectors = clvox.Image(noise((4, 5, 6, 3)), vector=True)
    np.testing.assert_array_equal(clvox.Image(vectors.to_itk()), vectors)


def test_files_go_both_ways(tmp_path: Path) -> None:
    path = tmp_path / "größe.mha"
    clvox.write_image(clvox.Image(noise(), GRID), path)
    theirs = sitk.ReadImage(path)
    assert (theirs.GetSpacing(), theirs.GetOrigin(), theirs.GetDirection()) == (GRID.spacing, GRID.origin, TURNED)
    sitk.WriteImage(theirs * 2, path)
    for read in clvox.read_image, clvox.open_image:
        assert read(path).grid == GRID
        np.testing.assert_array_equal(read(str(path)), noise() * 2)
    with pytest.raises(clvox.IoError, match="absent.mha") as caught:
        clvox.read_image(tmp_path / "absent.mha")
    assert isinstance(caught.value, OSError)


def test_reading_picks_a_channel_and_takes_a_spacing(tmp_path: Path) -> None:
    colours = np.arange(24, dtype=np.int16).reshape(2, 4, 3)
    sitk.WriteImage(sitk.GetImageFromArray(colours, isVector=True), tmp_path / "colours.mha")
    for read in clvox.read_image, clvox.open_image:
        green = read(tmp_path / "colours.mha", channel=1, spacing=(0.5, 2))
        assert green.grid.spacing == (0.5, 2)
        np.testing.assert_array_equal(green, colours[..., 1])
    with pytest.raises(clvox.IoError, match="time"):
        clvox.read_image(tmp_path / "colours.mha", time=1)


def test_images_and_grids_are_copied_and_pickled() -> None:
    image = clvox.Image(noise(), GRID)
    twins = [pickle.loads(pickle.dumps(image)), copy.copy(image), copy.deepcopy(image), clvox.Image(image)]
    image[0] = 0
    for twin in twins:
        assert twin.grid == GRID and hash(twin.grid) == hash(GRID)
        np.testing.assert_array_equal(twin, noise())


def test_an_image_moves_to_another_context() -> None:
    other = clvox.Context()
    moved = clvox.Image(clvox.Image(noise(), GRID), context=other)
    assert moved.context == other != clvox.Context.shared() and moved.grid == GRID
    np.testing.assert_array_equal(moved, noise())
    with pytest.raises(clvox.InvalidArgument, match="context"):
        moved + clvox.Image(noise(), GRID)


@pytest.mark.parametrize(
    ("given", "error", "words"),
    [
        (np.zeros((0, 3)), clvox.InvalidArgument, r"\(0, 3\)"),
        (np.float32(1), clvox.InvalidArgument, "1 to 3 axes"),
        (np.zeros(3, complex), TypeError, "complex128"),
        ("scan.mha", TypeError, "str is no image"),
        (None, TypeError, "NoneType is no image"),
    ],
)
def test_what_is_no_image_is_refused(given: Any, error: type[Exception], words: str) -> None:
    for take in clvox.Image, clvox.gaussian:
        with pytest.raises(error, match=words):
            take(given)


def test_a_grid_in_the_arrays_order_is_refused() -> None:
    with pytest.raises(ValueError, match=r"shape \(9, 12, 20\) does not fit a grid of size \(9, 12, 20\)"):
        clvox.Image(noise(), clvox.Grid(noise().shape))
    with pytest.raises(clvox.InvalidArgument, match="spacing along y is 0"):
        clvox.Grid((2, 2), (1, 0))


def test_an_assignment_to_a_copy_that_nobody_holds_is_refused() -> None:
    image = clvox.Image(np.zeros((2, 3, 4), np.float32))
    with pytest.raises(TypeError, match=r"image\[i, j\]"):
        image[0][0] = 5
    with pytest.raises(TypeError, match="copy"):
        image[0][1][2] += 5
    with pytest.raises(ValueError, match="read-only"):
        next(iter(image))[0] = 5
    plane = image[0]
    plane[0] = 1
    plane[1][2] = 2
    image[1] += 3
    assert (plane.sum(), np.sum(image), type(plane + 1)) == (6, 36, np.ndarray)


def test_a_masked_array_is_refused_unless_nothing_is_masked() -> None:
    values = np.array([[1, 1], [1, 1e6]], np.float32)
    for use in (clvox.statistics, clvox.Image, clvox.Image(values).__add__):
        with pytest.raises(clvox.InvalidArgument, match="filled"):
            use(np.ma.masked_greater(values, 10))
    assert clvox.statistics(np.ma.masked_less(values, 0)).maximum == 1e6


def test_assigning_to_a_part_changes_nothing_that_was_made_before() -> None:
    image = clvox.Image(np.zeros((3, 4), np.uint8))
    image[0] = 1
    copy, formula, view = image.copy(), image + 1, image.__array__(copy=False)
    image[1] = 2
    image[2] = 3
    image[:, 0] = image[:, 1] + 10
    with pytest.raises(ValueError, match="broadcast"):
        image[0] = np.ones(5)
    assert np.asarray(clvox.flip(image, 1)).tolist() == [[13, 3, 3, 3], [12, 2, 2, 2], [11, 1, 1, 1]]
    before = [[1] * 4, [0] * 4, [0] * 4]
    assert np.asarray(copy).tolist() == view.tolist() == (np.asarray(formula) - 1).tolist() == before
