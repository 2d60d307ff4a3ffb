"""Transforms and their files beside SimpleITK's, and the commands of registration."""

import json
import os
import shutil
import subprocess

import clvox
import numpy as np
import pairs
import pytest
import SimpleITK as sitk

COMMAND = os.environ.get("CLVOX") or shutil.which("clvox")


def command(*words, fails=False):
    if not COMMAND:
        pytest.skip("CLVOX does not name the command")
    done = subprocess.run([COMMAND, *map(str, words)], capture_output=True, text=True)
    assert (done.returncode != 0) == fails, done.stderr
    return done.stderr if fails else done.stdout


def tilted(axes):
    image = pairs.texture((40, 34, 22)[:axes], spacing=(1, 1.2, 2)[:axes])
    image.SetDirection(pairs.turn(25 if axes == 2 else [20, -35, 10]).ravel().tolist())
    image.SetOrigin((300, -70, 15)[:axes])
    return image


def itk_transform(kind, image):
    axes = image.GetDimension()
    affine = pairs.linear(image, pairs.turn(8 if axes == 2 else [4, 5, -6]) * 1.05, [1, -2, 0.5][:axes])
    spline = pairs.bent(image, 3, 1.5)[1]
    field = sitk.DisplacementFieldTransform(itk_field(spline, image))
    return {"affine": affine, "spline": spline, "field": field}.get(kind) or sitk.CompositeTransform(
        [spline, affine, field]
    )


def itk_field(transform, image):
    grid = image.GetSize(), image.GetOrigin(), image.GetSpacing(), image.GetDirection()
    return sitk.TransformToDisplacementField(transform, sitk.sitkVectorFloat64, *grid)


def ours(transform, folder):
    sitk.WriteTransform(transform, folder / "itk.tfm")
    return clvox.read_transform(folder / "itk.tfm")


def by_itk(transform, points):
    return np.array([transform.TransformPoint(point) for point in points.tolist()])


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize("kind", ["affine", "spline", "field", "chain"])
def test_points_fields_inverses_and_files_agree_with_itk(kind, axes, tmp_path):
    image = tilted(axes)
    theirs = itk_transform(kind, image)
    transform, points = ours(theirs, tmp_path), pairs.points_in(image, 0.7)
    expected = by_itk(theirs, points)
    np.testing.assert_allclose(clvox.map_points(transform, points), expected, atol=1e-4)
    field = clvox.displacement_field(transform, image)
    np.testing.assert_allclose(field, sitk.GetArrayFromImage(itk_field(theirs, image)), atol=1e-4)

    inner = pairs.points_in(image, 0.3)
    np.testing.assert_allclose(clvox.map_points(clvox.invert(transform), by_itk(theirs, inner)), inner, atol=0.1)

    for name in ["out.tfm", "out.h5", *["out.mat"] * (kind == "affine")]:
        clvox.write_transform(transform, tmp_path / name)
        np.testing.assert_allclose(by_itk(sitk.ReadTransform(tmp_path / name), points), expected, atol=1e-4)
        clvox.write_transform(clvox.read_transform(tmp_path / name), tmp_path / name)
        np.testing.assert_allclose(clvox.map_points(clvox.read_transform(tmp_path / name), points), expected, atol=1e-4)


@pytest.mark.parametrize("axes", [2, 3])
def test_the_jacobian_determinant_is_numpys_on_a_tilted_grid(axes):
    image = tilted(axes)
    field = itk_field(itk_transform("spline", image), image)
    steps = np.reshape(image.GetDirection(), (axes, axes)) * image.GetSpacing()
    by_index = np.stack(np.gradient(sitk.GetArrayFromImage(field), axis=range(axes))[::-1], -1)
    expected = np.linalg.det(np.eye(axes) + by_index @ np.linalg.inv(steps))
    np.testing.assert_allclose(clvox.jacobian_determinant(field), expected, atol=1e-4)


def test_a_fold_has_no_inverse_and_a_file_of_another_kind_stays(tmp_path):
    field = np.zeros((9, 20, 2), np.float32)
    field[:, 10, 0] = 3
    folded = clvox.Transform.displacement_field(clvox.Image(field, clvox.Grid((20, 9))))
    with pytest.raises(clvox.InvalidArgument, match=r"folds.* -0\.5"):
        clvox.invert(folded)
    with pytest.raises(clvox.IoError, match="only a linear transform"):
        clvox.write_transform(folded, tmp_path / "field.mat")
    clvox.write_image(field[..., 0], tmp_path / "image.h5")
    for name in "notes.txt", "data.mat":
        (tmp_path / name).write_text("the only copy of something")
    for name in "notes.txt", "data.mat", "image.h5":
        with pytest.raises(clvox.IoError, match="is no transform"):
            clvox.write_transform(clvox.Transform.translation([1, 2]), tmp_path / name)
        clvox.write_transform(clvox.Transform.translation([1, 2]), tmp_path / name, force=True)
        assert sitk.ReadTransform(tmp_path / name).TransformPoint((0, 0)) == (1, 2)


@pytest.mark.parametrize(("name", "inverse"), [("found.h5", "back.nii.gz"), ("field.nii.gz", "back.tfm")])
def test_itk_and_resample_read_what_register_writes(name, inverse, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moving = tilted(3)
    truth = sitk.CompositeTransform([itk_transform("affine", moving), itk_transform("spline", moving)])
    fixed = sitk.Resample(moving, truth)
    sitk.WriteImage(fixed, "fixed.mha")
    sitk.WriteImage(moving, "moving.mha")
    more = ["--warped", "warped.mha", "--inverse", inverse, "--preview", "both.png", "--json"]
    report = json.loads(command("register", "fixed.mha", name, "--moving", "moving.mha", *more))
    assert report["levels"][-1]["stage"] == "deformable" and report["overlap"] > 0.7 and report["least_jacobian"] > 0

    def read(path):
        if ".nii" in path:
            return sitk.DisplacementFieldTransform(sitk.ReadImage(path, sitk.sitkVectorFloat64))
        return sitk.ReadTransform(path)

    points = pairs.points_in(fixed, 0.25)
    there = by_itk(read(name), points)
    assert pairs.misses(there, truth, points, moving).mean() < 0.2
    np.testing.assert_allclose(by_itk(read(inverse), there), points, atol=0.05)
    command("resample", "moving.mha", "again.mha", "--transform", name, "--like", "fixed.mha")
    expected = sitk.GetArrayFromImage(sitk.Resample(moving, fixed, read(name)))
    for path in "warped.mha", "again.mha":
        assert np.percentile(np.abs(sitk.GetArrayFromImage(sitk.ReadImage(path)) - expected), 99.9) < 0.1
    picture = sitk.GetArrayFromImage(sitk.ReadImage("both.png")).astype(float)
    before, after = (np.abs(half[..., 0] - half[..., 1]).mean() for half in np.split(picture, 2))
    assert after < before / 2


def test_the_commands_of_transforms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    clvox.write_transform(clvox.Transform.affine([[2, 0], [0, 3]]), "grow.mat")
    clvox.write_transform(clvox.Transform.translation([10, 20]), "shift.tfm")
    command("transform", "grow.mat", "back.tfm", "--then", "shift.tfm", "--invert")
    assert sitk.ReadTransform("back.tfm").TransformPoint((12, 26)) == pytest.approx((1, 2))
    for text in "12,26\n14,29\n", "\ufeffid;Y;X\r\n1;26,0;12\r\n2;29;14,0\r\n":
        (tmp_path / "points.csv").write_text(text, encoding="utf-8")
        command("map-points", "back.tfm", "points.csv", "mapped.csv")
        np.testing.assert_allclose(np.loadtxt("mapped.csv", delimiter=",", skiprows=1), [[1, 2], [2, 3]])
    assert "names it too" in command("map-points", "back.tfm", "points.csv", "points.csv", fails=True)

    clvox.write_image(np.ones((6, 8), np.uint8), "grid.mha")
    assert "--like" in command("transform", "grow.mat", "field.mha", fails=True)
    command("transform", "grow.mat", "field.mha", "--like", "grid.mha")
    assert command("jacobian", "field.mha", "volumes.mha") == "least,greatest\n6,6\n"
    assert "constant" in command("register", "grid.mha", "none.tfm", "--moving", "volumes.mha", fails=True)
    assert not list(tmp_path.glob("*none*"))


def test_the_command_corrects_a_series(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pixels, shifts = sitk.GetArrayFromImage(pairs.texture((90, 70))), [(0, 0), (3, -2), (-5, 4)]
    movie = np.array([[np.roll(each, shift, (1, 0)) for each in (pixels**2, pixels)] for shift in shifts])
    clvox.write_image(movie, "movie.ome.tif", axes="TCYX")
    command("register-series", "movie.ome.tif", "still.ome.tif", "--reference", 1, "--guide", 1, "--motion", "m.csv")
    table = np.genfromtxt("m.csv", delimiter=",", names=True)
    np.testing.assert_allclose(np.c_[table["shift_x"], table["shift_y"]], np.subtract(shifts, shifts[1]), atol=0.05)
    np.testing.assert_allclose(np.c_[table["matrix_xx"], table["matrix_xy"]], [[1, 0]] * 3, atol=2e-3)
    still = np.asarray(clvox.read_image("still.ome.tif")).reshape(movie.shape)
    assert (np.abs(still - movie[1]) / movie.max((0, 2, 3), keepdims=True))[..., 12:-12, 12:-12].max() < 0.03
