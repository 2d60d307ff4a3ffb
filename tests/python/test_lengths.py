"""Lengths with units, in every option that is one. The reference is bare numbers, which other tests hold to ITK."""

import subprocess

import clvox
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from clvox import _core
from support import COMMAND, assert_close, noise

needs_command = pytest.mark.skipif(not COMMAND, reason="the clvox command is not on the PATH")
ARRAY = noise((9, 12, 20))
SPACING = (0.00025, 0.0005, 0.001)
IMAGE = clvox.Image(ARRAY, spacing=SPACING)
LENGTHS = [
    (name, option, annotation)
    for name, *_, options, _ in _core.operations()
    for option, annotation, *_ in options
    if "Lengths" in annotation and option not in ("max_radius", "stripe_width") and name != "geodesic_active_contour"
]
OTHERS = {
    "bilateral_filter": {"domain_sigma": 0.001, "range_sigma": 0.3},
    "demons": {"moving": clvox.Image(noise(ARRAY.shape, 2), spacing=SPACING), "iterations": 2},
    "difference_of_gaussians": {"sigma": 0.0002},
    "percentile_filter": {"percentile": 20},
    "recursive_gaussian": {"axis": 1},
}


def micrograph(folder, **calibration):
    tifffile.imwrite(folder / "cells.tif", ARRAY, **calibration)
    return folder / "cells.tif"


def in_microns(folder):
    return micrograph(folder, imagej=True, resolution=(4, 2), metadata={"axes": "ZYX", "unit": "um", "spacing": 1})


def command(folder, line):
    return subprocess.run([COMMAND, *line.split()], cwd=folder, capture_output=True, text=True)


def test_no_length_is_left_out():
    for name, *_, options, _ in _core.operations():
        for option, annotation, *_ in options:
            is_length = option.endswith(("sigma", "radius")) or option in ("spacing", "origin")
            assert "Lengths" in annotation or not is_length or option == "range_sigma", (name, option)
    assert len(LENGTHS) > 35


@pytest.mark.parametrize(("name", "option", "annotation"), LENGTHS)
def test_each_length_is_the_same_in_any_unit(name, option, annotation):
    def run(value):
        result = getattr(clvox, name)(IMAGE, **OTHERS.get(name, {}) | {option: value})
        return np.asarray(result), result.grid

    expected, grid = run((4, 2, 1) if annotation.startswith("Integers") or name == "demons" else 0.001)
    in_pixels = {"recursive_gaussian": "2px", "split_objects": "4px", "expand_labels": "4px"}.get(name, "4px,2px,1px")
    for spelling in "1um", in_pixels:
        ours, our_grid = run(spelling)
        np.testing.assert_array_equal(ours, expected)
        assert our_grid == grid


@pytest.mark.parametrize(
    "name", sorted({name for name, option, kind in LENGTHS if option.endswith("sigma")} - {"demons"})
)
def test_a_bare_sigma_does_not_flatten_a_micrograph(name, tmp_path):
    option = "domain_sigma" if name == "bilateral_filter" else "sigma"
    with pytest.raises(clvox.InvalidArgument, match="2um or 2px"):
        getattr(clvox, name)(clvox.read_image(in_microns(tmp_path)), **OTHERS.get(name, {}) | {option: 2})


def test_a_contours_sigma_is_a_length_in_the_image_of_speeds(tmp_path):
    speed = clvox.read_image(in_microns(tmp_path))
    start = clvox.Image(np.indices(ARRAY.shape, np.float32)[2] - 9.5, spacing=SPACING)

    def run(sigma):
        return np.asarray(clvox.geodesic_active_contour(start, speed, sigma=sigma, level_set=True, iterations=3).image)

    for spelling in "1um", "4px":
        np.testing.assert_array_equal(run(spelling), run(0.001))
    assert not np.array_equal(run("0.5um"), run(0.001))
    with pytest.raises(clvox.InvalidArgument, match="2um or 2px"):
        run(2)


def test_spellings():
    scan = sitk.GetImageFromArray(ARRAY)
    scan.SetSpacing(SPACING)
    expected = sitk.GetArrayFromImage(sitk.DiscreteGaussian(scan, 0.0005**2))
    for sigma in "0.5um", "0.5\u00b5m", "0.5\u03bcm", "500 nm", "5e-4mm", "5e-5cm", "5e-7m", ("2px", "0.5um", "0.5px"):
        assert_close(clvox.gaussian(IMAGE, sigma), expected)
    assert_close(clvox.gaussian(IMAGE, "0.5um", use_spacing=False), expected)
    np.testing.assert_array_equal(clvox.gaussian(IMAGE, ("1um", "1um", 0)), clvox.gaussian(IMAGE, (0.001, 0.001, 0)))
    with pytest.warns(clvox.ResultWarning, match="a radius of 2 cuts off"):
        clvox.gaussian(IMAGE, "2um", max_radius="2px")
    assert clvox.Grid((2, 2), spacing="250nm,0.5um", origin="1cm") == clvox.Grid((2, 2), SPACING[:2], 10)
    assert clvox.pad(IMAGE, lower="0.7um").shape == (10, 13, 23)


@pytest.mark.parametrize(
    ("function", "value", "cause"),
    [
        (clvox.gaussian, "2furlongs", "px, m, cm, mm, um and nm"),
        (clvox.gaussian, "1,1,2um", '"1" has no unit'),
        (clvox.gaussian, "1um,2um", "one per axis"),
        (clvox.gaussian, "-1px", "at least 0"),
        (clvox.bilateral_filter, "nanpx", "at least 0"),
        (clvox.median_filter, "1.5px", "whole number"),
        (clvox.median_filter, "-1um", "at least 0"),
        (clvox.median_filter, "1e30m", "below 2"),
        (clvox.dilate, "10nm", "rounds to 0"),
    ],
)
def test_refusals(function, value, cause):
    with pytest.raises(clvox.InvalidArgument, match=cause):
        function(IMAGE, value)


def test_bare_numbers_that_make_sense_stay_millimetres(tmp_path):
    cells = clvox.read_image(in_microns(tmp_path))
    assert_close(clvox.gaussian(cells, 0.001), np.asarray(clvox.gaussian(IMAGE, "1um")))
    assert clvox.gaussian(cells).shape == clvox.smoothing_recursive_gaussian(cells, "2mm").shape == ARRAY.shape
    assert clvox.resample(cells, spacing=0.001).shape == (9, 6, 5)
    with pytest.raises(clvox.InvalidArgument, match="1um or 1px"):
        clvox.resample(cells, spacing=1)


@needs_command
def test_the_command(tmp_path):
    in_microns(tmp_path)
    done = command(
        tmp_path, "run cells.tif out.mha resample --spacing 0.5um + median --radius 0.5um + gaussian --sigma 1px"
    )
    assert done.returncode == 0, done.stderr
    expected = clvox.gaussian(clvox.median_filter(clvox.resample(IMAGE, spacing=0.0005), 1), 0.0005)
    assert_close(clvox.read_image(tmp_path / "out.mha"), np.asarray(expected))

    done = command(tmp_path, "run cells.tif new.mha median + gaussian --sigma 2")
    assert done.returncode == 1 and "2um or 2px" in done.stderr and not (tmp_path / "new.mha").exists()
    assert command(tmp_path, "gaussian cells.tif new.mha --sigma 2inch").returncode == 2

    assert command(tmp_path, "phantom --size 4 --spacing 0.2cm --volume head.mha").returncode == 0
    assert sitk.ReadImage(tmp_path / "head.mha").GetSpacing() == (2, 2, 2)
    assert command(tmp_path, "phantom --size 4 --spacing 2px --volume head.mha").returncode == 2


@needs_command
def test_a_file_with_no_calibration(tmp_path):
    micrograph(tmp_path, photometric="minisblack")
    done = command(tmp_path, "gaussian cells.tif out.mha --sigma 2um")
    assert done.returncode == 1 and "px" in done.stderr and "--input-spacing" in done.stderr
    assert command(tmp_path, "gaussian cells.tif out.mha --sigma 1um --input-spacing 0.25um,0.5um,1um").returncode == 0
    assert_close(clvox.read_image(tmp_path / "out.mha"), np.asarray(clvox.gaussian(IMAGE, 0.001)))
    assert "2um or 2px" in command(tmp_path, "gaussian cells.tif out.mha --sigma 2 --input-spacing 0.25um").stderr
