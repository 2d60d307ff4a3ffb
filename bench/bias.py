"""Times N4 beside ITK's on a CPU, or n4ax on a GPU, and says how well each finds a known gain."""

import argparse
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from timing import median_ms

clvox: Any = importlib.import_module("clvox")
numpy: Any = importlib.import_module("numpy")


def biased_head(shape: tuple[int, ...]) -> tuple[Any, Any, Any]:
    """Three tissues with noise, times a gain; a ball as the mask; and that gain."""
    rng = numpy.random.default_rng(1)
    z, y, x = numpy.ogrid[tuple(slice(-1, 1, side * 1j) for side in shape)]
    squares = x * x + y * y + z * z
    smooth = numpy.asarray(clvox.gaussian(rng.random(shape, numpy.float32), 3.0))
    tissues = numpy.array([40, 100, 150])[numpy.digitize(smooth, numpy.quantile(smooth, [0.2, 0.6]))]
    gain = numpy.exp(0.3 * x + 0.2 * y * z - 0.25 * squares)
    image = (tissues + rng.normal(0, 4, shape)) * gain
    return image.astype(numpy.float32), (squares < 0.8).astype(numpy.uint8), gain


def by_n4ax(image: Any, mask: Any) -> Callable[[], Any]:
    n4ax, given = importlib.import_module("n4ax"), importlib.import_module("jax.numpy").asarray
    image, mask = given(image), given(mask)
    return lambda: n4ax.n4(image, mask).block_until_ready()


def by_itk(image: Any, mask: Any) -> Callable[[], Any]:
    sitk = importlib.import_module("SimpleITK")
    image, mask = sitk.GetImageFromArray(image), sitk.GetImageFromArray(mask)
    return lambda: sitk.GetArrayFromImage(sitk.N4BiasFieldCorrection(image, mask))


def real_row(path: Path) -> str:
    """With Otsu's mask and the defaults, from arrays to arrays."""
    sitk = importlib.import_module("SimpleITK")
    image = sitk.ReadImage(path, sitk.sitkFloat32)
    mask, n4 = sitk.OtsuThreshold(image, 0, 1), sitk.N4BiasFieldCorrectionImageFilter()
    ours = median_ms(lambda: numpy.asarray(clvox.n4(image, mask=mask).image))
    theirs = median_ms(lambda: n4.Execute(image, mask))
    field = numpy.exp(sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(image)))
    apart = numpy.abs(numpy.asarray(clvox.n4(image, mask=mask).field) / field - 1).max()
    return f"{path.name}: {ours:.4g} ms, ITK {theirs:.4g} ms, fields at most {apart:.2%} apart"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shrink", type=int, default=1, help="divides each side of 256 × 176 × 256")
    parser.add_argument("files", nargs="*", type=Path, help="volumes to take instead, beside ITK")
    arguments = parser.parse_args()
    if arguments.files:
        print(clvox.Context.shared().device.name, *map(real_row, arguments.files), sep="\n")
        return
    shrink = arguments.shrink
    pixels, inside, gain = biased_head((256 // shrink, 176 // shrink, 256 // shrink))
    image, mask = clvox.Image(pixels), clvox.Image(inside)
    device = image.context.device
    print(f"{device.name}\n\n| | ms | Gain that is left, as a coefficient of variation |\n|---|---|---|")

    def row(name: str, work: Callable[[], Any]) -> None:
        results: dict[str, Any] = {}
        ms = median_ms(lambda: results.update(last=work()))
        left = (numpy.asarray(results["last"]) * gain / pixels)[inside > 0]
        print(f"| {name} | {ms:.4g} | {left.std() / left.mean():.4f} |", flush=True)

    row("clvox", lambda: clvox.n4(image, mask=mask).image.wait())
    row(*(("ITK", by_itk(pixels, inside)) if device.type == "cpu" else ("n4ax", by_n4ax(pixels, inside))))


if __name__ == "__main__":
    main()
