"""The peers' side of the benchmark, on the workloads of tomo.cpp."""

import importlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from timing import Timings, median_ms

TILTS = {"upright": 0.0, "tilted": 1.0}
MEMORY_FOR_LARGE = 60 << 30


class FieldScan(NamedTuple):
    """The volume's side and height, and the detector's columns and rows. Parallel rays have no distances."""

    name: str
    side: int
    height: int
    voxel: float
    views: int
    columns: int
    rows: int
    pixel: float
    to_axis: float = 0
    to_detector: float = 0
    shift: float = 0


PARALLEL = FieldScan("parallel", 2048, 64, 1, 1800, 2048, 64, 1)
CONES = (
    FieldScan("half fan", 512, 96, 0.9, 895, 1024, 768, 0.388, 1000, 1500, 160),
    FieldScan("full fan", 256, 192, 1, 500, 1024, 768, 0.388, 1000, 1500),
    FieldScan("preview", 256, 256, 0.16, 1000, 1536, 1536, 0.2, 150, 1100),
    FieldScan("wide angle", 512, 512, 0.05, 720, 768, 768, 0.5, 40, 400),
)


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


def astra_cone(scan: FieldScan) -> Timings:
    """Lengths are in voxels."""
    numpy = importlib.import_module("numpy")
    cupy = importlib.import_module("cupy")
    astra = importlib.import_module("astra")
    experimental = importlib.import_module("astra.experimental")
    pixel, to_axis, to_detector = (length / scan.voxel for length in (scan.pixel, scan.to_axis, scan.to_detector))
    angles = numpy.linspace(0, 2 * math.pi, scan.views, endpoint=False)
    orbit = astra.create_proj_geom(
        "cone", pixel, pixel, scan.rows, scan.columns, angles, to_axis, to_detector - to_axis
    )
    orbit = astra.geom_postalignment(orbit, scan.shift / scan.pixel)
    grid = astra.create_vol_geom(scan.side, scan.side, scan.height)
    views = cupy.random.default_rng(1).random((scan.rows, scan.views, scan.columns), dtype=cupy.float32)
    volume = cupy.zeros((scan.height, scan.side, scan.side), dtype=cupy.float32)
    projector = astra.create_projector("cuda3d", orbit, grid)
    linked = astra.data3d.link("-vol", grid, volume), astra.data3d.link("-sino", orbit, views)
    ms = median_ms(partial(experimental.accumulate_FDK, projector, *linked), cupy.cuda.runtime.deviceSynchronize)
    yield f"FDK, {scan.name}", ms
    yield f"FDK with its defaults, {scan.name}", ms
    astra.clear()


def tomobar_tomo() -> Timings:
    """ToMoBAR's Fourier method, on CuPy's arrays."""
    numpy = importlib.import_module("numpy")
    cupy = importlib.import_module("cupy")
    tools = importlib.import_module("tomobar.methodsDIR_CuPy")
    scan = PARALLEL
    angles = numpy.linspace(0, math.pi, scan.views, endpoint=False, dtype=numpy.float32)
    method = tools.RecToolsDIRCuPy(
        DetectorsDimH=scan.columns,
        DetectorsDimH_pad=0,
        DetectorsDimV=scan.rows,
        CenterRotOffset=0.0,
        AnglesVec=angles,
        ObjSize=scan.side,
    )
    views = cupy.random.default_rng(1).random((scan.rows, scan.views, scan.columns), dtype=cupy.float32)
    ms = median_ms(partial(method.FOURIER_INV, views), cupy.cuda.runtime.deviceSynchronize)
    yield f"FDK with its defaults, {scan.name}", ms


def astra_tomo() -> Timings:
    yield from astra_scan(512)
    for scan in CONES:
        yield from astra_cone(scan)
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
