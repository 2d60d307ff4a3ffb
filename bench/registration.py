"""Times registration: registration.py [--data FOLDER] [ROW...]. Each row is one line, and takes under a minute.

rigid, affine and deformable take a made-up pair of 192 x 224 x 192 pixels that is on the device already. lung, greedy
and elastix take the lung pair of the data folder, and give the mean error at its landmarks. greedy needs the package
picsl-greedy, and elastix the program of that name. Those three are timed from files to a transform.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import clvox
import numpy as np
from numpy.typing import NDArray
from timing import median_ms

SIZE = (192, 224, 192)
CORES = os.cpu_count() or 1

# elastix's usual settings: mutual information at 2048 new points in each of 250 or 500 iterations, on four levels.
ELASTIX_STAGE = """
(Registration "MultiResolutionRegistration") (Metric "AdvancedMattesMutualInformation") (NumberOfResolutions 4)
(FixedImagePyramid "FixedSmoothingImagePyramid") (MovingImagePyramid "MovingSmoothingImagePyramid")
(Optimizer "AdaptiveStochasticGradientDescent") (ImageSampler "RandomCoordinate") (NumberOfSpatialSamples 2048)
(NewSamplesEveryIteration "true") (Interpolator "LinearInterpolator")
(ResampleInterpolator "FinalBSplineInterpolator")
(FinalBSplineInterpolationOrder 1)
(Resampler "DefaultResampler") (WriteResultImage "false") (HowToCombineTransforms "Compose")
"""
ELASTIX_STAGES = [
    """(Transform "AffineTransform") (MaximumNumberOfIterations 250) (AutomaticScalesEstimation "true")
    (AutomaticTransformInitialization "true")""",
    """(Transform "BSplineTransform") (MaximumNumberOfIterations 500) (FinalGridSpacingInPhysicalUnits 10)""",
]


def made_up_pair(size: tuple[int, ...], deforms: bool) -> tuple[clvox.Image, clvox.Image, clvox.Transform]:
    """An ellipsoid of texture, and the same through a known transform."""
    random, shape = np.random.default_rng(1), size[::-1]
    scales = [np.asarray(clvox.gaussian(random.standard_normal(shape, np.float32), sigma)) for sigma in (1.5, 6)]
    radius = sum(axis**2 for axis in np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij", sparse=True))
    moving = clvox.Image(np.asarray((5 + sum(each / each.std() for each in scales)) * (radius < 0.7), np.float32))
    if deforms:
        points = clvox.Grid((8, 8, 8), spacing=np.divide(size, 5).tolist(), origin=np.divide(size, -5).tolist())
        truth = clvox.Transform.bspline(clvox.Image(random.normal(0, size[0] / 40, (8, 8, 8, 3)).astype("f"), points))
    else:
        cosine, sine = np.cos(0.3), np.sin(0.3)
        matrix = [[cosine, -sine, 0], [sine, cosine, 0], [0, 0, 1]]
        truth = clvox.Transform.affine(matrix, np.multiply(size, [0.05, -0.03, 0.04]), np.divide(size, 2))
    return clvox.resample(moving, truth).wait(), moving, truth


def made_up_row(stage: Any, size: tuple[int, ...]) -> str:
    fixed, moving, truth = made_up_pair(size, stage == "deformable")
    options: Any = {}
    if stage == "deformable":
        options = {"metric": "local_correlation", "iterations": (200, 100, 50), "tolerance": 0}
    held = fixed.context.memory_stats().in_use
    transform = clvox.register(fixed, moving, stage, **options).transform
    scratch = (fixed.context.memory_stats().peak_in_use - held) / (4 * np.prod(size))
    points = np.random.default_rng(2).uniform(0.25, 0.75, (500, 3)) * size
    error = np.linalg.norm(clvox.map_points(transform, points) - clvox.map_points(truth, points), axis=1).mean()
    ms = median_ms(lambda: clvox.register(fixed, moving, stage, **options))
    return f"{ms:9.1f} ms   error {error:.3f} pixel   scratch at most {scratch:.1f} float volumes"


Mapping = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def by_clvox(fixed: Path, moving: Path, folder: Path) -> Mapping:
    found = clvox.register(clvox.read_image(fixed), clvox.read_image(moving))
    return lambda points: clvox.map_points(found.transform, points)


def by_greedy(fixed: Path, moving: Path, folder: Path) -> Mapping:
    from picsl_greedy import Greedy3D

    start, matrix, field = f"-threads {CORES} -V 0 -m NCC 2x2x2 -i {fixed} {moving}", folder / "a.mat", folder / "u.mha"
    Greedy3D().execute(f"{start} -a -dof 12 -ia-image-centers -n 100x50x0 -o {matrix}")
    Greedy3D().execute(f"{start} -it {matrix} -n 100x50x10 -o {field}")
    flip = np.diag([-1.0, -1, 1, 1])  # Its matrices are in RAS.
    affine = flip @ np.loadtxt(matrix) @ flip
    return lambda points: clvox.map_points(clvox.read_transform(field), points) @ affine[:3, :3].T + affine[:3, 3]


def by_elastix(fixed: Path, moving: Path, folder: Path) -> Mapping:
    command = ["elastix", "-f", str(fixed), "-m", str(moving), "-out", str(folder), "-threads", str(CORES)]
    for number, stage in enumerate(ELASTIX_STAGES):
        (folder / f"{number}.txt").write_text((ELASTIX_STAGE + stage).replace(") (", ")\n(") + "\n")
        command += ["-p", str(folder / f"{number}.txt")]
    subprocess.run(command, check=True, capture_output=True)

    def mapped(points: NDArray[np.float64]) -> NDArray[np.float64]:
        np.savetxt(folder / "points.txt", points, "%f", header=f"point\n{len(points)}", comments="")
        files = ["-def", str(folder / "points.txt"), "-tp", str(folder / "TransformParameters.1.txt")]
        subprocess.run(["transformix", *files, "-out", str(folder)], check=True, capture_output=True)
        lines = (folder / "outputpoints.txt").read_text().splitlines()
        return np.array([line.split("OutputPoint = [")[1].split()[:3] for line in lines], np.float64)

    return mapped


def lung_row(method: Callable[[Path, Path, Path], Mapping], data: Path) -> str:
    lung = data / "registration" / "lung"
    landmarks = np.loadtxt(lung / "landmarks.csv", delimiter=",", skiprows=1)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(2 if method is by_clvox else 1):  # The first call compiles the kernels.
            start = time.perf_counter()
            mapping = method(lung / "fixed.mha", lung / "moving.mha", Path(folder))
            ms = (time.perf_counter() - start) * 1e3
        errors = np.linalg.norm(mapping(landmarks[:, :3]) - landmarks[:, 3:], axis=1)
    return f"{ms:9.1f} ms   mean error {errors.mean():.2f} mm, median {np.median(errors):.2f}"


def main() -> None:
    methods = {"lung": by_clvox, "greedy": by_greedy, "elastix": by_elastix}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=["rigid", "affine", "deformable"], metavar="ROW")
    parser.add_argument("--data", type=Path, default=os.environ.get("CLVOX_TEST_DATA", "."), help="[CLVOX_TEST_DATA]")
    parser.add_argument("--shrink", type=int, default=1, help="divides the made-up pair's sides, for a quick trial")
    arguments = parser.parse_args()
    print(clvox.Context.shared().device.name)
    for row in arguments.rows:
        size = tuple(side // arguments.shrink for side in SIZE)
        line = lung_row(methods[row], arguments.data) if row in methods else made_up_row(row, size)
        print(f"{row:<11}{line}", flush=True)


if __name__ == "__main__":
    main()
