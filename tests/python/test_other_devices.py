"""What other vendors' devices lack or ask for, imitated by the OpenCL layer of the tests."""

import clvox
import nibabel
import numpy as np
import pytest
from layer import needs_command, needs_layer, own_cache, python_under, run_under
from scipy import ndimage
from support import COMMAND, full_only

pytestmark = needs_layer

DOUBLES = np.random.default_rng(1).normal(100, 30, (9, 10, 11))


def save_nifti(values, path):
    nibabel.save(nibabel.Nifti1Image(values, np.eye(4)), path)


@needs_command
def test_without_doubles_the_command_narrows_files_and_kernels(tmp_path):
    save_nifti(DOUBLES, tmp_path / "in.nii")
    save_nifti(np.ones((3, 3, 3)) / 27, tmp_path / "box.nii")

    def result_of(name, *flags):
        done = run_under("doubles=0", tmp_path, COMMAND, name, "in.nii", f"{name}.nii", "--type", "float32", *flags)
        assert done.returncode == 0, done.stderr
        return nibabel.load(tmp_path / f"{name}.nii").get_fdata()

    np.testing.assert_array_equal(result_of("cast"), DOUBLES.astype(np.float32))
    mean = ndimage.uniform_filter(DOUBLES, 3, mode="nearest")
    np.testing.assert_allclose(result_of("convolve", "--kernel", "box.nii"), mean, rtol=1e-5)


@needs_command
def test_without_doubles_a_file_is_narrowed_tile_by_tile(tmp_path):
    values = np.random.default_rng(2).normal(size=(101, 99, 97))
    save_nifti(values, tmp_path / "in.nii")
    done = run_under("doubles=0", tmp_path, COMMAND, "cast", "in.nii", "out.nii", "--type", "float32", "--memory", "2M")
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(nibabel.load(tmp_path / "out.nii").get_fdata(), values.astype(np.float32))


@needs_command
def test_without_doubles_a_float64_result_is_refused_with_the_way_out(tmp_path):
    save_nifti(DOUBLES, tmp_path / "in.nii")
    done = run_under("doubles=0", tmp_path, COMMAND, "median", "in.nii", "out.nii")
    assert done.returncode != 0 and "clvox cast IN OUT --type float32" in done.stderr
    assert not (tmp_path / "out.nii").exists()


def test_without_doubles_arrays_and_kernels_are_narrowed(tmp_path):
    np.save(tmp_path / "in.npy", DOUBLES)
    source = """
        a = np.load("in.npy")
        assert not clvox.Context.shared().device.has_doubles
        np.savez(
            "out.npz",
            cast=clvox.Image(a).astype("float32"),
            formula=(clvox.Image(a) * 0.1 + 2.5).astype("float32"),
            median=clvox.median_filter(a, radius=1, dtype="float32"),
            mean=clvox.convolve(a.astype(np.float32), np.ones((3, 3, 3)) / 27),
        )
        """
    python_under("doubles=0", tmp_path, source)
    out = np.load(tmp_path / "out.npz")
    np.testing.assert_array_equal(out["cast"], DOUBLES.astype(np.float32))
    np.testing.assert_allclose(out["formula"], DOUBLES * 0.1 + 2.5, rtol=1e-6)
    np.testing.assert_array_equal(out["median"], ndimage.median_filter(DOUBLES, 3, mode="nearest").astype(np.float32))
    np.testing.assert_allclose(out["mean"], ndimage.uniform_filter(DOUBLES, 3, mode="nearest"), rtol=1e-5)


@pytest.mark.parametrize(("offset", "count", "buffers"), [(0, 4096, 1), (16, 4096, 2), (0, 4100, 2)])
def test_an_intel_gpu_shares_only_whole_cache_lines_and_other_copies_are_counted(tmp_path, offset, count, buffers):
    source = f"""
        context = clvox.Context.shared()
        raw = np.zeros(4 * {count} + 128, np.uint8)
        a = raw[-raw.ctypes.data % 64 + {offset} :][: 4 * {count}].view(np.float32)
        a[:] = np.arange({count})
        assert np.array_equal(clvox.flip(a, 0), a[::-1])
        print(context.memory_stats().peak_in_use // a.nbytes)
        """
    assert int(python_under("type=gpu,vendor=intel,unified=1", tmp_path, source)) == buffers


def test_an_integrated_gpu_copies_no_image_that_clvox_reads_or_makes_and_counts_those_of_tiles(tmp_path):
    save_nifti(DOUBLES.astype(np.float32), tmp_path / "in.nii")
    source = """
        stats = clvox.Context.shared().memory_stats
        clvox.write_image(clvox.flip(clvox.flip(clvox.read_image("in.nii"), 0), 1), "out.nii")
        print(stats().copied_bytes)
        clvox.flip(clvox.open_image("in.nii"), 0)
        print(stats().copied_bytes)
        """
    assert python_under("type=gpu,vendor=intel,unified=1", tmp_path, source).split() == ["0", str(4 * DOUBLES.size)]
    np.testing.assert_array_equal(nibabel.load(tmp_path / "out.nii").get_fdata(), DOUBLES[::-1, ::-1].astype("f4"))


def test_expressions_ask_for_correctly_rounded_division(tmp_path):
    if clvox.Context.shared().device.driver_name != "PoCL":
        pytest.skip("only PoCL is known to offer it")
    source = """
        x = np.arange(1, 5000, dtype=np.float32)
        assert np.array_equal(clvox.Image(x) / clvox.Image(x[::-1].copy()), x / x[::-1])
        """
    python_under(f"record={tmp_path}", tmp_path, source)
    assert any("-cl-fp32-correctly-rounded-divide-sqrt" in path.read_text() for path in tmp_path.glob("*.options"))


ROCM = "type=gpu,unified=0,group=256,platform=AMD Accelerated Parallel Processing,driver=3614.0 (HSA1.1)"


@needs_command
def test_under_rocm_an_operation_is_flushed_once(tmp_path):
    save_nifti(DOUBLES.astype(np.float32), tmp_path / "in.nii")

    def calls_under(settings):
        words = COMMAND, "smoothing-recursive-gaussian", "in.nii", "out.nii", "--sigma", "1", "--force"
        done = run_under(f"{settings},trace=1", tmp_path, *words, CLVOX_VERIFY="off")
        assert done.returncode == 0, done.stderr
        return " ".join(word for word in done.stderr.split() if word in ("launch", "flush"))

    assert "launch launch launch flush" in calls_under(ROCM)
    assert "launch launch" not in calls_under("type=gpu,unified=0,group=256")


@needs_command
def test_under_rocm_work_is_cut_to_what_other_programs_leave_of_the_card(tmp_path):
    values = np.random.default_rng(3).random((128, 128, 128), np.float32)
    save_nifti(values, tmp_path / "in.nii")

    def scaled_with(free):
        words = COMMAND, "shift-scale", "in.nii", "out.nii", "--scale", "2", "--force"
        done = run_under(f"{ROCM},free={free}", tmp_path, *words, CLVOX_VERIFY="off")
        assert "overdrawn" not in done.stderr
        return done

    assert scaled_with(values.nbytes).returncode == 0
    np.testing.assert_array_equal(nibabel.load(tmp_path / "out.nii").get_fdata(), 2 * values)
    assert "has 0 bytes free; close other programs" in scaled_with(0).stderr


@needs_command
def test_the_programs_of_vkfft_are_compiled_once(tmp_path):
    save_nifti(np.full((12, 10, 3), 0.5, np.float32), tmp_path / "in.nii")
    scan = "--parallel --arc 180 --flat 1 --pixel 0.01 --paganin 100 --energy 20 --distance 10"
    # clvox leaves the cache to PoCL, so the driver takes another name.
    environment = own_cache(tmp_path) | {"CLVOX_VERIFY": "off"}
    for run in ("first", "second"):
        words = COMMAND, "preprocess", "in.nii", f"{run}.nii", *scan.split()
        done = run_under(f"platform=Other,record={run}", tmp_path, *words, **environment)
        assert done.returncode == 0, done.stderr
        np.testing.assert_allclose(nibabel.load(tmp_path / f"{run}.nii").get_fdata(), np.log(2), rtol=1e-4)
    assert any("VkFFT_main" in path.read_text() for path in (tmp_path / "first").glob("*.cl"))
    assert not list((tmp_path / "second").glob("*.cl"))


def test_without_doubles_measurements_are_narrowed_unless_that_loses_the_differences(tmp_path):
    np.save(tmp_path / "in.npy", DOUBLES)
    source = """
        a = np.load("in.npy")
        found, expected = clvox.statistics(a), [a.min(), a.mean(), a.var(ddof=1)]
        np.testing.assert_allclose([found.minimum, found.mean, found.variance], expected, 1e-6)
        counts = clvox.histogram(a, bins=10, lower=0, upper=200).counts
        np.testing.assert_array_equal(counts, np.histogram(a, 10, (0, 200))[0])
        whole = np.round(a).astype(np.int16)
        np.testing.assert_array_equal(clvox.convolve(whole, np.full((1, 1, 1), 2.0), dtype="int16"), 2 * whole)
        for coarse in (a + 1e9, a * 1e40):
            try:
                clvox.statistics(coarse)
            except clvox.InvalidArgument as error:
                print(error)
        """
    assert python_under("doubles=0", tmp_path, source).count("float32 is too coarse") == 2


# Each is given float64 arrays: `a` and `b` of 12³ pixels, and `views` of the `orbit`.
USES_OF_DOUBLES = {
    "fdk": "clvox.fdk(views, orbit, grid, line_integrals=True)",
    "forward_project": "clvox.forward_project(clvox.Image(a, grid), orbit, detector)",
    "label_statistics": "clvox.label_statistics(np.floor(3 * a), intensity=b).columns['mean']",
    "demons": "clvox.demons(a, b, iterations=2, dtype='float32')",
    "back_project": "clvox.back_project(views, orbit, grid)",
    "preprocess": "clvox.preprocess(views, orbit, flats=b[:1] + 1).image",
    "cgls": "clvox.cgls(clvox.Projector(orbit, views.grid, grid), views, iterations=2)",
    "drr": "clvox.Drr(clvox.Image(a, grid)).render(orbit, detector)",
    "field": "clvox.resample(a, transform=clvox.Transform.displacement_field(field), dtype='float32')",
    "register": "clvox.resample(b, transform=clvox.register(a, b, 'rigid').transform, dtype='float32')",
}


@pytest.mark.parametrize(
    "name", [name if i < 3 else pytest.param(name, marks=full_only) for i, name in enumerate(USES_OF_DOUBLES)]
)
def test_without_doubles_other_operations_take_float64_as_numpy_rounds_it(tmp_path, name):
    source = f"""
        from scipy import ndimage
        grid, detector = clvox.Grid.centered((12, 12, 12)), clvox.Grid.centered((12, 12))
        orbit = clvox.Geometry.circle(12, clvox.CircularView())
        blob = ndimage.gaussian_filter(np.random.default_rng(4).random((13, 12, 12)), 1.5)
        blob = (blob - blob.min()) / np.ptp(blob)

        def result_for(dtype):
            a, b = blob[1:].astype(dtype), blob[:-1].astype(dtype)
            views = clvox.Image(a, grid)
            field = clvox.Image(np.stack([a, b, a], -1), vector=True)
            return np.asarray({USES_OF_DOUBLES[name]})

        found = result_for(np.float64)
        assert np.nanmax(np.abs(found)) > 0
        np.testing.assert_allclose(found, result_for(np.float32), rtol=1e-5, atol=1e-6)
        """
    python_under("doubles=0", tmp_path, source)
