"""pyclesperanto's side of the filters that it shares with clvox, by the titles in filter_workloads.py."""

import importlib
import re
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from filter_inputs import Inputs
from filter_peers import Side
from filter_workloads import Workload
from timing import Timings, median_ms

# It is given the side and the input, and returns the work to time.
Maker = Callable[[Any, Any], Callable[[], object]]

# Its Hessian is left out: it takes a CPU 16 s for 40³ pixels.
# On a CPU these would take it minutes each. Smaller rows of the same filters remain.
TOO_LONG_ON_CPUS = re.compile(r"Gaussian, sigma (4|8|16|2,)|Box mean 129³|Dilate, box of radius 64|Median 5³")


def reusing(work: Callable[..., object]) -> Callable[[], object]:
    """Like clvox it then writes to an image that exists."""
    return partial(work, output_image=work())


def into(function: str, *others: str, **options: Any) -> Maker:
    """`others` are further inputs."""
    return lambda s, x: reusing(partial(getattr(s.cle, function), x, *map(s.image, others), **options))


def calls(*functions: str) -> Maker:
    return lambda s, x: lambda: [getattr(s.cle, function)(x) for function in functions]


def per_axis(name: str, value: float) -> dict[str, Any]:
    return {f"{name}_{axis}": value for axis in "xyz"}


def window(function: str, radius: int, shape: str = "box") -> Maker:
    return into(function, connectivity=shape, **per_axis("radius", radius))


def affine(interpolate: bool) -> Maker:
    def make(s: Any, x: Any) -> Callable[[], object]:
        matrix = s.cle.AffineTransform([*map(float, s.inputs.turn.flat), 0, 0, 0, 1])
        return reusing(partial(s.cle.transform.affine_transform, x, transform_matrix=matrix, interpolate=interpolate))

    return make


def shared(side: int) -> dict[str, Maker]:
    inner = side - 16
    return {
        **{
            f"Gaussian, sigma {sigma}{variant}": into("gaussian_blur", **per_axis("sigma", sigma))
            for sigma in (1, 2, 4, 8, 16)
            for variant in ("", ", awkward", ", int16")
        },
        "Gaussian derivative, sigma 2": into("gaussian_derivative", order_x=1, **per_axis("sigma", 2)),
        "Difference of Gaussians": into("difference_of_gaussian", **per_axis("sigma1", 2), **per_axis("sigma2", 3.2)),
        "Gradient": lambda s, x: partial(
            lambda parts: [part() for part in parts], [into(f"gradient_{axis}")(s, x) for axis in "xyz"]
        ),
        "Laplacian": into("laplace", connectivity="sphere"),
        "Convolution 5³": into("convolve", "small_kernel"),
        "Mean 5³": window("mean_filter", 2),
        **{f"Box mean {2 * radius + 1}³": window("mean_filter", radius) for radius in (2, 16, 64)},
        "Median 3³": window("median", 1),
        "Median 5³": window("median", 2),
        **{f"Dilate, box of radius {radius}": window("maximum_filter", radius) for radius in (2, 16, 64)},
        "Dilate, ball of radius 2": window("maximum_filter", 2, "sphere"),
        "Open, box of radius 2": window("grayscale_opening", 2),
        "White top hat, box of radius 2": window("top_hat", 2),
        "Binary dilate, ball of radius 2": window("binary_dilate", 2, "sphere"),
        "Binary close, box of radius 1": window("binary_closing", 1),
        "Affine resample, nearest": affine(interpolate=False),
        "Affine resample, linear": affine(interpolate=True),
        "Shrink by 2": into("gather", **per_axis("start", 0), **per_axis("stop", side), **per_axis("step", 2)),
        "Pad by 8": into("pad", center=True, **per_axis("size", side + 16)),
        "Crop by 8": into("crop", width=inner, height=inner, depth=inner, **per_axis("start", 8)),
        "Flip x": into("flip", flip_x=True, flip_y=False, flip_z=False),
        "Permute": into("transpose_xz"),
        "Maximum projection": into("maximum_z_projection"),
        "Mean projection": into("mean_z_projection"),
        "Label": into("connected_component_labeling", connectivity="sphere"),
        "Relabel": into("relabel_sequential"),
        "Label statistics": lambda s, x: partial(s.cle.labels_statistics, x, s.image("noise")),
        "Shift and scale": into("multiply_image_and_scalar", scalar=2),
        "Binary threshold": into("greater_or_equal_constant", scalar=64),
        "Otsu": into("threshold_otsu"),
        "Add": into("add_images", "other"),
        "Statistics": calls(*(f"{name}_of_all_pixels" for name in ("minimum", "maximum", "mean", "variance"))),
        "Histogram": into("histogram", num_bins=256),
    }


def clesperanto_filters(workloads: list[Workload], inputs: Inputs, ours: dict[str, Any]) -> Timings:
    """`ours` is clvox's device, as clvox_bench describes it."""
    cle = importlib.import_module("pyclesperanto")
    sees_any = hasattr(cle, "list_available_devices")
    if not sees_any or not any(ours["device"] in name for name in cle.list_available_devices(ours["type"])):
        raise ImportError(f"it does not see {ours['device']}")
    device = cle.select_device(ours["device"], ours["type"])
    print(f"pyclesperanto {cle.__version__} runs on {device.name}", file=sys.stderr)
    side = Side(inputs, cle.push, cle="pyclesperanto")
    # Its one queue runs in order, so reading any image waits for all the work.
    finish = partial(cle.pull, side.image("small_kernel"))
    makers = shared(inputs.side)
    for workload in workloads:
        if workload.title not in makers or (ours["type"] == "cpu" and TOO_LONG_ON_CPUS.match(workload.title)):
            continue
        try:
            ms = median_ms(makers[workload.title](side, side.image(workload.input)), finish)
        except RuntimeError as error:
            print(f"pyclesperanto cannot do {workload.title}: {error}", file=sys.stderr)
        else:
            yield workload.title, ms
