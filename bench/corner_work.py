"""The operations that corners.py and everyday.py time, and the same work for each peer."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

numpy: Any = importlib.import_module("numpy")

# It takes the peer's module, the input and the parameter, and raises an exception for work that the peer lacks.
Peer = Callable[[Any, Any, int], Any]

MODULES = {
    "OpenCV": "cv2",
    "DIPlib": "diplib",
    "edt": "edt",
    "cc3d": "cc3d",
    "SciPy": "scipy",
    "SimpleITK": "SimpleITK",
    "CuPy": "cupyx.scipy.ndimage",
    "cuCIM": "cucim.skimage",
}
ON_GPU = {"CuPy", "cuCIM"}


@dataclass(frozen=True)
class Work:
    """`words` and `call` are the command's and Python's form of it. {0} and `n` stand for the parameter.

    Work with no words is timed only through Python.
    """

    words: str
    call: Callable[[Any, Any, int], Any]
    data: str = "grey"  # Or "mask" or "labels".
    largest: tuple[int, int] = (0, 0)  # Of the parameter, in 2D and 3D. 0: it has none.
    growth: Callable[[int, int], float] = lambda n, axes: 1  # How the least possible work grows with it.
    peers: dict[str, Peer] = field(default_factory=dict)


def plane(array: Any) -> Any:
    """OpenCV would take a volume's last axis for channels."""
    if array.ndim != 2:
        raise ValueError("only for planes")
    return array


def by_planes(array: Any, filter_plane: Callable[[Any, bool], Any]) -> Any:
    """A separable filter of OpenCV's. In a volume it takes each slice, and then only along y the slices as rows."""
    if array.ndim == 2:
        return filter_plane(array, True)
    slices = numpy.stack([filter_plane(each, True) for each in array])
    return filter_plane(slices.reshape(len(array), -1), False)


def opencv_gaussian(cv: Any, array: Any, sigma: int) -> Any:
    return by_planes(
        array, lambda a, both: cv.GaussianBlur(a, (0 if both else 1, 0), sigma, borderType=cv.BORDER_REPLICATE)
    )


def opencv_mean(cv: Any, array: Any, radius: int) -> Any:
    side = 2 * radius + 1
    return by_planes(array, lambda a, both: cv.blur(a, (side if both else 1, side), borderType=cv.BORDER_REPLICATE))


def turn(shape: tuple[int, ...]) -> tuple[Any, Any]:
    """The matrix and offset, x first, of turns by 10° through the middle: about z, and in a volume also about x."""
    c, s = numpy.cos(numpy.pi / 18), numpy.sin(numpy.pi / 18)
    matrix = numpy.array([[c, -s], [s, c]])
    if len(shape) == 3:
        matrix = numpy.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ numpy.array([[1, 0, 0], [0, c, -s], [0, s, c]])
    middle = numpy.array(shape[::-1]) / 2
    return matrix, middle - matrix @ middle


def simpleitk_turn(itk: Any, array: Any, _: int) -> Any:
    matrix, offset = turn(array.shape)
    transform = itk.AffineTransform(matrix.ravel().tolist(), offset.tolist())
    return itk.GetArrayFromImage(itk.Resample(itk.GetImageFromArray(array), transform))


@cache
def weights(radius: int, axes: int) -> Any:
    return numpy.random.default_rng(0).random((2 * radius + 1,) * axes, numpy.float32) / (2 * radius + 1) ** axes


def ball(radius: int, axes: int) -> Any:
    squares = sum(side**2 for side in numpy.ogrid[(slice(-radius, radius + 1),) * axes])
    return numpy.asarray(squares <= (radius + 0.5) ** 2, numpy.uint8)


def on_gpu(array: Any) -> Any:
    return importlib.import_module("cupy").asarray(array)


def smoothing() -> dict[str, Work]:
    return {
        "Gaussian": Work(
            "gaussian --sigma {0}",
            lambda clvox, a, n: clvox.gaussian(a, float(n)),
            largest=(24, 8),
            peers={
                "OpenCV": opencv_gaussian,
                "DIPlib": lambda dip, a, n: dip.Gauss(a, n),
                "CuPy": lambda nd, a, n: nd.gaussian_filter(a, n, output="float32", mode="nearest", truncate=3),
            },
        ),
        "Mean": Work(
            "mean --radius {0}",
            lambda clvox, a, n: clvox.mean_filter(a, n),
            largest=(40, 12),
            peers={
                "OpenCV": opencv_mean,
                "DIPlib": lambda dip, a, n: dip.Uniform(a, dip.Kernel(2 * n + 1, "rectangular")),
                "CuPy": lambda nd, a, n: nd.uniform_filter(a, 2 * n + 1, mode="nearest"),
            },
        ),
        "Median": Work(
            "median --radius {0}",
            lambda clvox, a, n: clvox.median_filter(a, n),
            largest=(12, 3),
            growth=lambda n, axes: (2 * n + 1) ** (axes - 1),
            peers={
                "OpenCV": lambda cv, a, n: cv.medianBlur(plane(a), 2 * n + 1),
                "DIPlib": lambda dip, a, n: dip.MedianFilter(a, dip.Kernel(2 * n + 1, "rectangular")),
                "SimpleITK": lambda itk, a, n: itk.GetArrayFromImage(itk.Median(itk.GetImageFromArray(a), [n] * 3)),
                "CuPy": lambda nd, a, n: nd.median_filter(a, 2 * n + 1, mode="nearest"),
            },
        ),
        "Bilateral": Work(
            "bilateral --domain-sigma 2 --range-sigma 30 --radius {0}",
            lambda clvox, a, n: clvox.bilateral_filter(a, 2.0, range_sigma=30, radius=n),
            largest=(8, 2),
            growth=lambda n, axes: (2 * n + 1) ** axes,
            peers={"OpenCV": lambda cv, a, n: cv.bilateralFilter(plane(a), 2 * n + 1, 30, 2)},
        ),
        "Gradient magnitude": Work(
            "gradient-magnitude",
            lambda clvox, a, n: clvox.gradient_magnitude(a),
            peers={
                "DIPlib": lambda dip, a, n: dip.GradientMagnitude(a, [0], "finitediff"),
                "CuPy": lambda nd, a, n: nd.generic_gradient_magnitude(a.astype("float32"), nd.prewitt),
            },
        ),
    }


def with_further_inputs() -> dict[str, Work]:
    return {
        "Affine, linear": Work(
            "",
            lambda clvox, a, n: clvox.resample(a, clvox.Transform.affine(*turn(a.shape)), interpolation="linear"),
            peers={
                "OpenCV": lambda cv, a, n: cv.warpAffine(
                    plane(a),
                    numpy.column_stack(turn(a.shape)),
                    a.shape[::-1],
                    flags=cv.INTER_LINEAR | cv.WARP_INVERSE_MAP,
                ),
                "SimpleITK": simpleitk_turn,
            },
        ),
        "FFT convolution": Work(
            "",
            lambda clvox, a, n: clvox.fft_convolve(a, weights(n, len(a.shape)), boundary="constant"),
            largest=(30, 12),
            peers={
                "OpenCV": lambda cv, a, n: cv.filter2D(plane(a), -1, weights(n, 2), borderType=cv.BORDER_CONSTANT),
                "SciPy": lambda scipy, a, n: scipy.signal.fftconvolve(a, weights(n, a.ndim), "same"),
            },
        ),
    }


def morphology() -> dict[str, Work]:
    return {
        "Dilate, box": Work(
            "dilate --radius {0}",
            lambda clvox, a, n: clvox.dilate(a, n),
            largest=(40, 12),
            peers={
                "OpenCV": lambda cv, a, n: cv.dilate(plane(a), numpy.ones((2 * n + 1,) * 2, numpy.uint8)),
                "DIPlib": lambda dip, a, n: dip.Dilation(a, dip.SE(2 * n + 1, "rectangular")),
                "CuPy": lambda nd, a, n: nd.maximum_filter(a, 2 * n + 1),
            },
        ),
        "Dilate, ball": Work(
            "dilate --radius {0} --element ball",
            lambda clvox, a, n: clvox.dilate(a, n, element="ball"),
            largest=(25, 6),
            growth=lambda n, axes: (2 * n + 1) ** (axes - 1),
            peers={
                "OpenCV": lambda cv, a, n: cv.dilate(plane(a), ball(n, 2)),
                "DIPlib": lambda dip, a, n: dip.Dilation(a, dip.SE(2 * n + 1, "elliptic")),
                "CuPy": lambda nd, a, n: nd.maximum_filter(a, footprint=on_gpu(ball(n, a.ndim))),
            },
        ),
        "Top hat, ball": Work(
            "white-top-hat --radius {0} --element ball",
            lambda clvox, a, n: clvox.white_top_hat(a, n, element="ball"),
            largest=(25, 6),
            growth=lambda n, axes: (2 * n + 1) ** (axes - 1),
            peers={
                "OpenCV": lambda cv, a, n: cv.morphologyEx(plane(a), cv.MORPH_TOPHAT, ball(n, 2)),
                "DIPlib": lambda dip, a, n: dip.Tophat(a, dip.SE(2 * n + 1, "elliptic")),
                "CuPy": lambda nd, a, n: nd.white_tophat(a, footprint=on_gpu(ball(n, a.ndim))),
            },
        ),
        "Binary dilate, ball": Work(
            "binary-dilate --radius {0} --element ball",
            lambda clvox, a, n: clvox.binary_dilate(a, n, element="ball"),
            "mask",
            (40, 25),
            peers={
                "OpenCV": lambda cv, a, n: cv.dilate(plane(a), ball(n, 2)),
                "edt": lambda edt, a, n: edt.edtsq(a == 0, parallel=0) <= (n + 0.5) ** 2,
                "cuCIM": lambda skimage, a, n: skimage.morphology.isotropic_dilation(a, n + 0.5),
            },
        ),
    }


def objects() -> dict[str, Work]:
    return {
        "Label": Work(
            "label",
            lambda clvox, a, n: clvox.connected_components(a),
            "mask",
            peers={
                "OpenCV": lambda cv, a, n: cv.connectedComponents(plane(a), connectivity=4),
                "cc3d": lambda cc3d, a, n: cc3d.connected_components(a, connectivity=2 * a.ndim),
                "CuPy": lambda nd, a, n: nd.label(a),
            },
        ),
        "Distance map": Work(
            "distance",
            lambda clvox, a, n: clvox.distance_map(a),
            "mask",
            peers={
                "OpenCV": lambda cv, a, n: cv.distanceTransform(plane(a), cv.DIST_L2, cv.DIST_MASK_PRECISE),
                "DIPlib": lambda dip, a, n: dip.EuclideanDistanceTransform(a > 0),
                "edt": lambda edt, a, n: edt.edt(a, parallel=0),
                "CuPy": lambda nd, a, n: nd.distance_transform_edt(a, float64_distances=False),
            },
        ),
        "Fill holes": Work(
            "fill-holes",
            lambda clvox, a, n: clvox.fill_holes(a),
            "mask",
            peers={
                "DIPlib": lambda dip, a, n: dip.FillHoles(a > 0),
                "CuPy": lambda nd, a, n: nd.binary_fill_holes(a),
            },
        ),
        "Relabel": Work(
            "relabel",
            lambda clvox, a, n: clvox.relabel(a),
            "labels",
            peers={"cuCIM": lambda skimage, a, n: skimage.segmentation.relabel_sequential(a)},
        ),
        "Label table": Work(
            "label-statistics",
            lambda clvox, a, n: clvox.label_statistics(a).columns,
            "labels",
            peers={
                "cc3d": lambda cc3d, a, n: cc3d.statistics(a, no_slice_conversion=True),
                "cuCIM": lambda skimage, a, n: skimage.measure.regionprops_table(
                    a, properties=("label", "area", "centroid", "bbox")
                ),
            },
        ),
    }


WORK = smoothing() | with_further_inputs() | morphology() | objects()
