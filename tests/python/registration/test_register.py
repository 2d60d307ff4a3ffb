"""register against known transforms and the lung's landmarks."""

import os

import clvox
import numpy as np
import pairs
import pytest
import SimpleITK as sitk
from scipy import ndimage

FULL = bool(os.environ.get("CLVOX_TEST_FULL"))
METRICS = ["mean_squares", "correlation", "local_correlation", "mutual_information"]


def misses(found, truth, image, reach=0.25):
    points = pairs.points_in(image, reach)
    return pairs.misses(clvox.map_points(found.transform, points), truth, points, image)


@pytest.fixture(scope="module")
def plane():
    return pairs.texture((150, 120), spacing=(0.8, 1.1))


@pytest.fixture(scope="module")
def volume():
    return pairs.texture((56, 48, 36), spacing=(1, 1, 1.5))


def test_the_lung_pair_with_default_settings():
    fixed, moving = (clvox.read_image(pairs.data_file(f"registration/lung/{name}.mha")) for name in ("fixed", "moving"))
    landmarks = np.loadtxt(pairs.data_file("registration/lung/landmarks.csv"), delimiter=",", skiprows=1)
    found = clvox.register(fixed, moving)
    errors = np.linalg.norm(clvox.map_points(found.transform, landmarks[:, :3]) - landmarks[:, 3:], axis=1)
    assert errors.mean() < 1.4  # greedy leaves 1.46 mm.
    field = sitk.GetImageFromArray(np.asarray(clvox.displacement_field(found.transform, fixed)), isVector=True)
    field.SetSpacing(fixed.grid.spacing)
    least = sitk.GetArrayFromImage(sitk.DisplacementFieldJacobianDeterminant(field))[1:-1, 1:-1, 1:-1].min()
    assert 0 < found.least_jacobian <= least + 1e-3


def test_parts_may_slide_along_each_other():
    moving = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(120, 120)), 1.5)
    fixed = np.where(np.arange(120) < 60, np.roll(moving, -3, 0), moving)
    found = clvox.register(fixed, moving, "deformable")
    field = np.asarray(clvox.displacement_field(found.transform, clvox.Image(fixed)))[20:100]
    assert np.abs(field[:, 20:54] - [0, 3]).mean() < 0.05 and np.abs(field[:, 66:100]).mean() < 0.05


def test_seeded_rigid_motions_of_real_volumes():
    names = pairs.VOLUMES if FULL else pairs.VOLUMES[:4]
    volumes = [pairs.real(f"volumes/{name}") for name in names]
    lost = {}
    for seed in range(100) if FULL else (0, 1, 2, 3, 5, 6):
        fixed = volumes[seed // 4 % len(volumes) if FULL else seed % 4]
        moving, truth = pairs.rigid_motion(fixed, seed)
        error = misses(clvox.register(fixed, moving, "rigid"), truth, fixed, 0.5).mean()
        if error > 0.25:
            lost[seed] = error
    print("lost:", lost)
    assert len(lost) <= (2 if FULL else 0), lost


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("name", ["plane", "volume"])
def test_each_metric_finds_an_affine_map_and_a_deformation(metric, name, request):
    image = request.getfixturevalue(name)
    axes = image.GetDimension()
    matrix = pairs.turn(12 if axes == 2 else [5, -9, 8]) @ (np.eye(axes) + 0.06 * np.tri(axes))
    truth = pairs.linear(image, matrix, [4, -3, 2][:axes])
    found = clvox.register(image, pairs.moved(image, truth), "affine", metric=metric)
    assert misses(found, truth, image).max() < 0.1
    assert found.least_jacobian == pytest.approx(np.linalg.det(matrix), rel=0.01)

    fixed, truth = pairs.bent(image, 1, 3)
    found = clvox.register(fixed, image, "deformable", metric=metric)
    assert misses(found, truth, image).mean() < 0.15 and found.least_jacobian > 0


@pytest.mark.parametrize(
    ("stage", "scale", "degrees"), [("translation", 1, 0), ("rigid", 1, 140), ("similarity", 0.7, -25)]
)
def test_a_stage_finds_its_kind_and_no_more(stage, scale, degrees, plane):
    truth = pairs.linear(plane, scale * pairs.turn(degrees), [14, -9])
    found = clvox.register(plane, pairs.with_contrast(pairs.moved(plane, truth), 3), [stage])
    assert misses(found, truth, plane).max() < 0.1
    columns = np.diff(clvox.map_points(found.transform, [[1, 0], [0, 0], [0, 1]]), axis=0)
    expected = np.eye(2) * (1 if scale == 1 else (columns[0] ** 2).sum())
    np.testing.assert_allclose(columns @ columns.T, expected, atol=1e-9)
    assert {level.stage for level in found.levels} == {stage} and found.levels[-1].spacing == 0.8


def test_the_reported_metrics_and_overlap_are_those_of_numpy(plane):
    fixed = sitk.GetArrayFromImage(plane)
    moving = 0.8 * fixed[:, :90] + np.random.default_rng(0).normal(0, 40, (120, 90))
    options = {"stages": "deformable", "iterations": [0], "search": False}
    found = clvox.register(fixed, moving, metric="mean_squares", **options)
    assert found.levels[0].metric == pytest.approx(((fixed[:, :90] - moving) ** 2).mean(), rel=1e-3)
    assert found.overlap == pytest.approx(0.6)
    found = clvox.register(fixed, moving, metric="correlation", **options)
    assert found.levels[0].metric == pytest.approx(np.corrcoef(fixed[:, :90].flat, moving.flat)[0, 1] ** 2, rel=1e-3)


def test_grids_may_differ_in_all_but_their_axes(volume):
    grid = sitk.Image((40, 44, 70), sitk.sitkFloat32)
    grid.SetSpacing((1.6, 1.4, 0.9))
    grid.SetDirection(pairs.turn([80, 10, -20]).ravel().tolist())
    grid.SetOrigin(np.array([900, -400, 70]) - pairs.middle(grid))
    truth = pairs.linear(volume, pairs.turn([10, 0, 15]), np.array([900, -400, 70]) - pairs.middle(volume))
    moving = pairs.moved(volume, truth, grid) * 1e-9
    assert misses(clvox.register(volume, moving, "rigid"), truth, volume).max() < 0.1
    assert misses(clvox.register(volume, moving), truth, volume).mean() < 0.2


@pytest.mark.parametrize(("own", "other"), [(np.s_[:, :], np.s_[20:65, 80:130]), (np.s_[:, :95], np.s_[10:, 55:])])
@pytest.mark.parametrize("swaps", [False, True])
def test_a_small_overlap_is_found(own, other, swaps, plane):
    pixels = sitk.GetArrayFromImage(plane)
    images = [pixels[own], pixels[other]][:: -1 if swaps else 1]
    shift = clvox.map_points(clvox.register(*images, "rigid").transform, [0, 0])
    np.testing.assert_allclose(shift, np.multiply([other[1].start, other[0].start], 1 if swaps else -1), atol=0.2)


def test_a_slice_of_a_volume_is_registered_in_its_plane(plane):
    truth = pairs.linear(plane, pairs.turn(9), [5, 3])
    fixed, moving = (sitk.PermuteAxes(sitk.JoinSeries(each), (0, 2, 1)) for each in (plane, pairs.moved(plane, truth)))
    moving.SetOrigin((0, 0, 7))
    points = pairs.points_in(plane, 0.25)
    mapped = clvox.map_points(clvox.register(fixed, moving).transform, np.c_[points, np.zeros(len(points))])
    assert pairs.misses(mapped[:, :2], truth, points, plane).mean() < 0.15
    np.testing.assert_allclose(mapped[:, 2], 7, atol=1e-4)


@pytest.mark.parametrize("how", ["fixed_mask", "moving_mask", "nan"])
def test_what_is_masked_or_nan_is_left_out(how, plane):
    """Two thirds of the image move one way, and the third that is kept another."""
    fixed = sitk.GetArrayFromImage(plane)
    kept = np.broadcast_to(np.arange(150) < 55, fixed.shape).astype(np.uint8)
    moving = np.where(kept, np.roll(fixed, 4, 0), np.roll(fixed, -6, 0))
    if how == "nan":
        moving[kept == 0], fixed[::17, ::13] = np.nan, np.inf
    for stages in "translation", "rigid,affine,deformable":
        found = clvox.register(fixed, moving, stages, **({} if how == "nan" else {how: kept}))
        np.testing.assert_allclose(clvox.map_points(found.transform, [35, 60]), [35, 64], atol=0.1)


@pytest.mark.parametrize("as_field", [False, True])
def test_the_result_includes_the_initial_transform(as_field, plane):
    truth = pairs.linear(plane, pairs.turn(100), [3, 2])
    initial = clvox.Transform.affine(pairs.turn(97), center=pairs.middle(plane))
    if as_field:
        shift = clvox.displacement_field(clvox.Transform.translation([2, -1]), plane)
        initial = clvox.Transform.displacement_field(shift).then(initial)
    found = clvox.register(plane, pairs.moved(plane, truth), "rigid", initial=initial)
    assert misses(found, truth, plane).max() < 0.1 and found.least_jacobian == pytest.approx(1, abs=0.01)


def test_a_field_that_is_forced_hard_does_not_fold_and_has_an_inverse():
    y, x = np.mgrid[-48:48, -48:48]
    disc = (np.hypot(x, y) < 30).astype(np.float32)
    ring = disc * (np.hypot(x, y) > 17) * ((abs(y) > 7) | (x < 0))
    found = clvox.register(disc, ring, "deformable", metric="mean_squares", smoothness=0.2, iterations=[200] * 3)
    assert found.least_jacobian > 0 and np.abs(np.asarray(clvox.resample(ring, found.transform)) - disc).mean() < 0.06
    points = np.random.default_rng(0).uniform(10, 85, (500, 2))
    there = clvox.map_points(clvox.invert(found.transform), points)
    assert np.median(np.abs(clvox.map_points(found.transform, there) - points)) < 0.02


def test_equal_images_stay_and_equal_input_gives_equal_bytes(volume):
    assert np.abs(np.asarray(clvox.displacement_field(clvox.register(volume, volume).transform, volume))).max() < 0.1
    fixed = pairs.bent(volume, 2, 3)[0]
    first, second = (clvox.displacement_field(clvox.register(fixed, volume).transform, fixed) for _ in range(2))
    assert np.asarray(first).tobytes() == np.asarray(second).tobytes()


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_smooth_blob_is_not_scaled(noise):
    """Mutual information cannot tell its size from its contrast."""
    z, y, x = np.mgrid[-24:24, -24:24, -24:24]
    blobs = np.exp([-((x - shift) ** 2) / 60 - y**2 / 40 - z**2 / 30 for shift in (0, 3)])
    found = clvox.register(*blobs + np.random.default_rng(0).normal(0, noise, blobs.shape), "rigid,affine")
    assert found.least_jacobian == pytest.approx(1, abs=0.1 if noise else 0.05)
    np.testing.assert_allclose(clvox.map_points(found.transform, [24, 24, 24]), [27, 24, 24], atol=0.1)


def test_bad_input_is_named(plane):
    pixels = sitk.GetArrayFromImage(plane)
    far = clvox.Transform.translation([500, 0])
    cases = {
        "moving image is constant": (np.full_like(pixels, 3), {}),
        "moving image has no finite pixel": (pixels * np.nan, {}),
        "fixed mask is empty": (pixels, {"fixed_mask": np.zeros_like(pixels)}),
        "moving image is constant within its mask": (pixels * (pixels > 300), {"moving_mask": pixels < 200}),
        "do not overlap at the start": (pixels, {"initial": far}),
        "no start makes the images overlap": (clvox.Image(pixels, spacing=0.001), {}),
        "number of axes": (np.stack([pixels] * 9), {}),
        "in that order": (pixels, {"stages": "affine,rigid"}),
        "smoothness is 0": (pixels, {"smoothness": 0}),
    }
    for words, (moving, options) in cases.items():
        with pytest.raises(clvox.InvalidArgument, match=words):
            clvox.register(pixels, moving, **options)
    with pytest.raises(clvox.Error, match="diverged"):
        clvox.register(*np.random.default_rng(0).normal(size=(2, 200, 200)))
    with pytest.raises(clvox.Cancelled):
        clvox.register(pixels, pixels, progress=lambda done: done < 0.3)


def test_images_that_are_too_large_are_shrunk_only_on_request():
    small = clvox.Context(memory_budget=48 << 20)
    pixels = np.kron(sitk.GetArrayFromImage(pairs.texture((250, 250))), np.ones((4, 4), np.float32))
    fixed, moving = (clvox.Image(each, context=small) for each in (pixels, np.roll(pixels, 12, 1)))
    with pytest.raises(clvox.OutOfMemory, match=r"needs [\d.]+ MiB at once.*fit_memory"):
        clvox.register(fixed, moving)
    with pytest.warns(Warning, match="stops at pixels 2 times as wide"):
        found = clvox.register(fixed, moving, fit_memory=True)
    np.testing.assert_allclose(clvox.map_points(found.transform, [500, 500]), [512, 500], atol=0.2)


def test_a_series_follows_one_channel_to_its_reference(plane):
    pixels, shifts = sitk.GetArrayFromImage(plane), [(0, 0), (3, -2), (-5, 4)]
    movie = np.array([[np.ones_like(pixels), np.roll(pixels, shift, (1, 0))] for shift in shifts])
    found = clvox.register_series(movie, 1, guide=1, axes="TCYX")
    moved = [clvox.map_points(each.transform, [70, 60]) - [70, 60] for each in found.registrations]
    np.testing.assert_allclose(moved, np.subtract(shifts, shifts[1]), atol=0.05)
    assert np.abs(np.asarray(found.series) - movie[1])[..., 12:-12, 12:-12].max() < 0.02 * pixels.max()


@pytest.mark.parametrize("shape", [(90, 120), (30, 44, 40)])
def test_phase_correlation_is_within_a_twentieth_of_a_pixel(shape):
    """The images are noisy crops of a larger one, which is shifted exactly in its spectrum."""
    random = np.random.default_rng(len(shape))
    for sigma in 0.7, 2.5:
        scene = ndimage.gaussian_filter(random.normal(size=np.multiply(shape, 2)), sigma, mode="wrap")
        for _ in range(4):
            shift = random.uniform(-0.25, 0.25, len(shape)) * shape
            shifted = np.fft.ifftn(ndimage.fourier_shift(np.fft.fftn(scene), shift)).real
            crop = tuple(slice(n) for n in shape)
            fixed, moving = (each[crop] / scene.std() + random.normal(9, 0.05, shape) for each in (scene, shifted))
            found = clvox.phase_correlation(clvox.Image(fixed, spacing=2), clvox.Image(5 * moving, spacing=2, origin=1))
            np.testing.assert_allclose(found.pixels, shift[::-1], atol=0.05)
            np.testing.assert_allclose(found.shift, 2 * found.pixels + 1)
            assert found.peak > 0.6
    with pytest.raises(clvox.InvalidArgument, match="differ in axes, spacing or direction"):
        clvox.phase_correlation(clvox.Image(fixed, spacing=2), clvox.Image(fixed))
