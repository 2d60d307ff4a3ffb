"""The checks at a kernel's first use, on drivers that the OpenCL layer of the tests makes new or faulty."""

import re

import nibabel
import numpy as np
import pytest
from layer import needs_command, needs_layer, own_cache, run_under
from scipy import ndimage
from support import COMMAND, ROOT, itk_gaussian, noise

pytestmark = [needs_layer, needs_command]

VALUES = noise()
NEW_DRIVER = "type=cpu,driver=9.9"


class Driver:
    """Runs a filter on VALUES, with a cache that starts empty."""

    def __init__(self, folder):
        self.folder = folder
        nibabel.save(nibabel.Nifti1Image(VALUES.T, np.eye(4)), folder / "in.nii")

    def corrupt(self, file, right, wrong):
        assert right in (ROOT / "kernels" / file).read_text()
        (self.folder / "patch.txt").write_text(f"{right}\n{wrong}\n")

    def run(self, settings, name, *flags, verify=""):
        (self.folder / "out.nii").unlink(missing_ok=True)
        words = COMMAND, name, "in.nii", "out.nii", *flags
        environment = own_cache(self.folder) | {"CLVOX_VERIFY": verify}
        return run_under(f"{settings},patch=patch.txt,trace=1", self.folder, *words, **environment)

    def result(self):
        return nibabel.load(self.folder / "out.nii").get_fdata().T


@pytest.fixture
def driver(tmp_path):
    return Driver(tmp_path)


def launches(done):
    assert done.returncode == 0, done.stderr
    return done.stderr.split().count("launch")


def test_only_a_new_driver_is_checked_and_only_once(driver):
    bare = launches(driver.run(NEW_DRIVER, "laplacian", verify="off"))
    assert launches(driver.run(NEW_DRIVER, "laplacian")) > bare
    assert launches(driver.run(NEW_DRIVER, "laplacian")) == bare
    np.testing.assert_allclose(driver.result(), ndimage.laplace(VALUES, mode="nearest"), atol=1e-5)
    assert launches(driver.run("type=cpu,driver=9.10", "laplacian")) > bare
    tested = "type=cpu,platform=Portable Computing Language,driver=3.1+debian"
    assert launches(driver.run(tested, "laplacian")) == bare
    assert launches(driver.run(tested, "laplacian", verify="on")) > bare
    assert "it must be on or off" in driver.run(tested, "laplacian", verify="of").stderr


def test_a_miscompiled_kernel_is_refused_in_the_name_of_its_driver(driver):
    driver.corrupt("engines/recursive/recursive_core.cl", "w.u0 = u0, w.u1 = u1,", "w.u0 = u0, w.u1 = u0,")
    for _ in range(2):
        done = driver.run(NEW_DRIVER, "smoothing-recursive-gaussian", "--sigma", "2")
        assert done.returncode != 0 and not (driver.folder / "out.nii").exists()
        assert re.search(r"the driver .* 9\.9 gets wrong results .*`clvox selftest --only recursive/", done.stderr)
    assert "launch" not in done.stderr.split()
    assert driver.run(NEW_DRIVER, "laplacian").returncode == 0


def test_another_variant_takes_the_place_of_a_miscompiled_one(driver):
    driver.corrupt("engines/separable/separable_rows.cl", "v] = sum[j];", "v] = 1.01f * sum[j];")
    launches(driver.run(NEW_DRIVER, "gaussian", "--sigma", "1", verify="off"))
    assert np.abs(driver.result() - itk_gaussian(VALUES)).max() > 1e-3
    launches(driver.run(NEW_DRIVER, "gaussian", "--sigma", "1"))
    np.testing.assert_allclose(driver.result(), itk_gaussian(VALUES), atol=1e-5)


def test_every_file_of_kernels_has_a_guard_whose_checks_exist(tmp_path):
    guards = (ROOT / "src/selftest/guards.cpp").read_text()
    sources = (path.read_text() for path in (ROOT / "src").rglob("*.[ch]pp") if path.name != "guards.cpp")
    named = {name for text in sources for name in re.findall(r'"([a-z0-9_/]+\.cl)"', text)}
    files = {name for name in named if (ROOT / "kernels" / name).exists() and not name.startswith("expr/")}
    assert len(files) > 40
    guarded = tuple(re.findall(r'"(/\w+\.cl)",\s*""', guards))
    assert {name for name in files if not name.endswith(guarded)} == set()
    checks = set(run_under("", tmp_path, COMMAND, "selftest", "--list").stdout.split())
    assert set(re.findall(r'"([a-z0-9]+/[a-z0-9-]+)"', guards)) - checks == set()
