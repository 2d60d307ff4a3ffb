"""The peers' side of the benchmark, on the workloads of tomo.cpp."""

import importlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from timing import Timings, median_ms

TILTS = {"upright": 0.0, "tilted": 1.0}
MEMORY_FOR_LARGE = 60 << 30


def astra_vectors(side: int, tilt_degrees: float) -> Any:
    """Source, detector centre, u and v of each view. ASTRA turns about z."""
    numpy = importlib.import_module("numpy")
    angles = numpy.linspace(0, 2 * math.pi, side * 720 // 512, endpoint=False)
    zeros = numpy.zeros_like(angles)
    outward = numpy.stack([numpy.sin(angles), -numpy.cos(angles), zeros], axis=1)
    across = numpy.stack([numpy.cos(angles), numpy.sin(angles), zeros], axis=1)
    up = numpy.stack([zeros, zeros, zeros + 1], axis=1)
    cosine, sine = math.cos(math.radians(tilt_degrees)), math.sin(math.radians(tilt_degrees))
    u, v = cosine * across + sine * up, cosine * up - sine * across
    source = side * 1500 / 512 * outward
    return numpy.hstack([source, -source, 2 * u, 2 * v])


def once_ms(work: Callable[[], object], finish: Callable[[], object]) -> float:
    finish()
    start = time.perf_counter()
    work()
    finish()
    return (time.perf_counter() - start) * 1e3


def astra_scan(side: int) -> Timings:
    """But for one row ASTRA works on CuPy's arrays, so that nothing crosses to the host."""
    cupy = importlib.import_module("cupy")
    astra = importlib.import_module("astra")
    experimental = importlib.import_module("astra.experimental")
    large = side == 1024
    timed: Callable[[Callable[[], object], Callable[[], object]], float] = once_ms if large else median_ms
    finish = cupy.cuda.runtime.deviceSynchronize
    pixels = side * 3 // 2
    views = cupy.random.default_rng(1).random((pixels, side * 720 // 512, pixels), dtype=cupy.float32)
    volume = cupy.zeros((side, side, side), dtype=cupy.float32)
    grid = astra.create_vol_geom(side, side, side)
    for stance, tilt in TILTS.items():
        label = f"large, {stance}" if large else stance
        scan = astra.create_proj_geom("cone_vec", pixels, pixels, astra_vectors(side, tilt))
        projector = astra.create_projector("cuda3d", scan, grid)
        back_ms = timed(partial(astra.projector3d.direct_BP, projector, views, out=volume), finish)
        yield f"Backprojection, {label}", back_ms
        if not large or tilt == 0:
            linked = astra.data3d.link("-vol", grid, volume), astra.data3d.link("-sino", scan, views)
            yield f"FDK, {label}", timed(partial(experimental.accumulate_FDK, projector, *linked), finish)
            forward_ms = timed(partial(astra.projector3d.direct_FP, projector, volume, out=views), finish)
            yield f"Forward projection, {label}", forward_ms
            if not large:
                yield f"SIRT iteration, {label}", forward_ms + back_ms
        if tilt == 0:
            settings = astra.astra_dict("FDK_CUDA")
            settings["ProjectionDataId"] = astra.data3d.link("-sino", scan, views.get())
            settings["ReconstructionDataId"] = astra.data3d.link("-vol", grid, volume.get())
            reconstruct = partial(astra.algorithm.run, astra.algorithm.create(settings))
            yield f"FDK, host to host, {label}", timed(reconstruct, finish)
        astra.clear()


def astra_tomo() -> Timings:
    yield from astra_scan(512)
    if importlib.import_module("cupy").cuda.Device().mem_info[1] >= MEMORY_FOR_LARGE:
        yield from astra_scan(1024)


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
        yield f"FDK, {stance}", median_ms(partial(reconstruct, geometry))

    volume = centred(numpy.random.default_rng(2).random((256, 256, 256), dtype=numpy.float32), (1, 1, 1))
    tenth = rtk.ThreeDCircularProjectionGeometry.New()
    for angle in range(0, 360, 10):
        tenth.AddProjection(750, 1500, angle)

    def project() -> None:
        joseph = rtk.JosephForwardProjectionImageFilter[type(views), type(views)].New(Geometry=tenth)
        joseph.SetInput(0, centred(numpy.zeros((36, 384, 384), dtype=numpy.float32), (2, 2, 1)))
        joseph.SetInput(1, volume)
        joseph.Update()

    yield "Forward projection, 36 views", median_ms(project)
