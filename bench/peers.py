"""The peers' side of the benchmark, on the workloads of filters.cpp and tomo.cpp."""

import importlib
import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

Timings = Iterator[tuple[str, float]]
TILTS = {"upright": 0.0, "tilted": 1.0}


def median_ms(work: Callable[[], object], finish: Callable[[], object]) -> float:
    """The method of measure.cpp. A call of many seconds needs no warm-up, and is timed once."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        finish()
        return (time.perf_counter() - start) * 1e3 / calls

    first = sample(1)
    if first > 15_000:
        return first
    once = sample(1)
    return statistics.median(sample(1 + int(20 / once)) for _ in range(3 if once > 500 else 7))


def cupy_filters() -> Timings:
    cupy = importlib.import_module("cupy")
    ndimage = importlib.import_module("cupyx.scipy.ndimage")
    image = cupy.random.default_rng(1).random((512, 512, 512), dtype=cupy.float32)
    out = cupy.empty_like(image)
    for sigma in (1, 2, 4, 8):
        smooth = partial(ndimage.gaussian_filter, image, sigma, output=out, mode="nearest", truncate=4.0)
        yield f"Gaussian, sigma {sigma}", median_ms(smooth, cupy.cuda.runtime.deviceSynchronize)


def astra_vectors(tilt_degrees: float) -> Any:
    """Source, detector centre, u and v of each view. ASTRA turns about z."""
    numpy = importlib.import_module("numpy")
    angles = numpy.linspace(0, 2 * math.pi, 720, endpoint=False)
    zeros = numpy.zeros_like(angles)
    outward = numpy.stack([numpy.sin(angles), -numpy.cos(angles), zeros], axis=1)
    across = numpy.stack([numpy.cos(angles), numpy.sin(angles), zeros], axis=1)
    up = numpy.stack([zeros, zeros, zeros + 1], axis=1)
    cosine, sine = math.cos(math.radians(tilt_degrees)), math.sin(math.radians(tilt_degrees))
    u, v = cosine * across + sine * up, cosine * up - sine * across
    return numpy.hstack([1500 * outward, -1500 * outward, 2 * u, 2 * v])


def astra_tomo() -> Timings:
    """ASTRA works on CuPy's arrays, so that nothing crosses to the host."""
    cupy = importlib.import_module("cupy")
    astra = importlib.import_module("astra")
    experimental = importlib.import_module("astra.experimental")
    finish = cupy.cuda.runtime.deviceSynchronize
    views = cupy.random.default_rng(1).random((768, 720, 768), dtype=cupy.float32)
    volume = cupy.zeros((512, 512, 512), dtype=cupy.float32)
    grid = astra.create_vol_geom(512, 512, 512)
    for stance, tilt in TILTS.items():
        scan = astra.create_proj_geom("cone_vec", 768, 768, astra_vectors(tilt))
        projector = astra.create_projector("cuda3d", scan, grid)
        backproject = partial(astra.projector3d.direct_BP, projector, views, out=volume)
        yield f"Backprojection, {stance}", median_ms(backproject, finish)
        linked = astra.data3d.link("-vol", grid, volume), astra.data3d.link("-sino", scan, views)
        yield f"FDK, {stance}", median_ms(partial(experimental.accumulate_FDK, projector, *linked), finish)
        astra.clear()


def rtk_tomo() -> Timings:
    numpy = importlib.import_module("numpy")
    itk = importlib.import_module("itk")
    rtk = itk.RTK

    def centred(values: Any, spacing: tuple[float, float, float]) -> Any:
        image = itk.image_from_array(values)
        image.SetSpacing(spacing)
        image.SetOrigin([(1 - size) * step / 2 for size, step in zip(values.shape[::-1], spacing, strict=True)])
        return image

    views = centred(numpy.random.default_rng(1).random((360, 384, 384), dtype=numpy.float32), (2, 2, 1))
    fdk_class = rtk.FDKConeBeamReconstructionFilter[type(views)]

    def reconstruct(geometry: Any) -> None:
        fdk = fdk_class.New()
        fdk.SetInput(0, centred(numpy.zeros((256, 256, 256), dtype=numpy.float32), (1, 1, 1)))
        fdk.SetInput(1, views)
        fdk.SetGeometry(geometry)
        fdk.Update()

    for stance, tilt in TILTS.items():
        geometry = rtk.ThreeDCircularProjectionGeometry.New()
        for angle in range(360):
            geometry.AddProjection(750, 1500, angle, 0, 0, 0, tilt)
        yield f"FDK, {stance}", median_ms(partial(reconstruct, geometry), lambda: None)


# By the kind of device and the group of rows. ITK is timed by clvox_bench itself.
PEERS: dict[tuple[str, str], tuple[str, Callable[[], Timings]]] = {
    ("gpu", "filters"): ("CuPy", cupy_filters),
    ("gpu", "tomo"): ("ASTRA", astra_tomo),
    ("cpu", "tomo"): ("RTK", rtk_tomo),
}
