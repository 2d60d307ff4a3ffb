"""Times the label table in Python, beside cuCIM's on a GPU. The labels are on the device already."""

import argparse
import importlib
from collections.abc import Iterator
from typing import Any

from timing import median_ms

clvox: Any = importlib.import_module("clvox")
numpy: Any = importlib.import_module("numpy")

SHAPES = "label", "area", "centroid", "bbox"
INTENSITIES = "intensity_min", "intensity_max", "intensity_mean", "intensity_std"


def objects(shape: tuple[int, ...], sigma: float, share: float) -> Any:
    """The components of the darkest `share` of smoothed noise."""
    noise = numpy.random.default_rng(1).random(shape, numpy.float32)
    if sigma:
        noise = numpy.asarray(clvox.gaussian(noise, sigma))
    return clvox.connected_components((noise < numpy.quantile(noise.flat[::7], share)).astype(numpy.uint8))


def by_clvox(labels: Any, values: Any) -> Iterator[float]:
    yield median_ms(lambda: clvox.label_statistics(labels, values).wait())
    yield median_ms(lambda: clvox.label_statistics(labels, values).columns)


def by_cucim(labels: Any, values: Any) -> Iterator[float]:
    cupy, measure = importlib.import_module("cupy"), importlib.import_module("cucim.skimage.measure")
    given = [None if image is None else cupy.asarray(numpy.asarray(image)) for image in (labels, values)]

    def table() -> Any:
        columns = measure.regionprops_table(*given, properties=SHAPES + INTENSITIES * (values is not None))
        cupy.cuda.get_current_stream().synchronize()
        return columns

    yield median_ms(table)
    yield median_ms(lambda: {name: cupy.asnumpy(column) for name, column in table().items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divides the images' sides, for a quick trial")
    shrink = parser.parse_args().shrink
    device = clvox.Context.shared().device
    print(
        f"{device.name}\n\n| Image | Labels | Left on the device | On the host | cuCIM, likewise | |\n"
        + "|---" * 6
        + "|"
    )
    for shape, sigma, share, has_values in [
        ((300, 340), 3, 0.2, False),
        ((300, 340), 0, 0.3, True),
        ((2048, 2048), 3, 0.2, True),
        ((3020, 4823), 0, 0.3, False),
        ((256, 256, 256), 3, 0.02, False),
        ((256, 256, 256), 0, 0.1, False),
        ((300, 400, 400), 3, 0.05, True),
    ]:
        labels = objects(tuple(side // shrink for side in shape), sigma, share)
        values = clvox.Image(numpy.random.default_rng(2).random(labels.shape, numpy.float32)) if has_values else None
        times = [*by_clvox(labels, values), *(() if device.type == "cpu" else by_cucim(labels, values))]
        name = " × ".join(map(str, labels.shape[::-1])) + ", with intensities" * has_values
        print(f"| {name} | {len(clvox.label_statistics(labels)):,} |", *(f"{ms:.3g} |" for ms in times), flush=True)


if __name__ == "__main__":
    main()
