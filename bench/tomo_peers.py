"""The peers' side of the benchmark, on the workloads of tomo.cpp."""

import importlib
import math
from functools import partial
from typing import Any

from timing import Timings, median_ms

TILTS = {"upright": 0.0, "tilted": 1.0}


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
        back_ms = median_ms(backproject, finish)
        yield f"Backprojection, {stance}", back_ms
        linked = astra.data3d.link("-vol", grid, volume), astra.data3d.link("-sino", scan, views)
        yield f"FDK, {stance}", median_ms(partial(experimental.accumulate_FDK, projector, *linked), finish)
        forward_ms = median_ms(partial(astra.projector3d.direct_FP, projector, volume, out=views), finish)
        yield f"Forward projection, {stance}", forward_ms
        yield f"SIRT iteration, {stance}", forward_ms + back_ms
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
