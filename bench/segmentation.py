"""Times the operations of segmentation beside the peers that are installed, with all images already in place.

usage: segmentation.py [--rows REGEX] [--large] [--no-peers]

The peers are scikit-image, SimpleITK, DIPlib, OpenCV and, on NVIDIA's GPUs, cuCIM. The last line is the geometric mean
of the ratios to the best of them.
"""

import argparse
import importlib
import importlib.util
import re
import statistics
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import clvox
import numpy as np
from timing import median_ms

# A row's name, our call, and for each peer's module a call that is given it.
Row = tuple[str, Callable[[], object], dict[str, Callable[[Any], object]]]
ITK, DIP, CV = "SimpleITK", "diplib", "cv2"


class Inputs:
    """Seeded images of one shape, each made when a row first needs it."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape
        self.noise = np.random.default_rng(1).random(shape, np.float32)
        self.copies: dict[tuple[str, str], Any] = {}

    @cached_property
    def blobs(self) -> Any:
        smooth = np.asarray(clvox.gaussian(self.noise, 4))
        return (smooth - smooth.mean()) / smooth.std()

    @cached_property
    def bytes(self) -> Any:
        return (self.blobs * 25 + self.noise * 20 + 110).clip(0, 255).astype(np.uint8)

    @cached_property
    def mask(self) -> Any:
        return (self.blobs > 0.5).astype(np.uint8)

    @cached_property
    def seeds(self) -> Any:
        dice = np.random.default_rng(2).random(self.shape, np.float32)
        return np.asarray(clvox.connected_components(dice < 1e-4))

    @cached_property
    def labels(self) -> Any:
        return np.asarray(clvox.split_objects(self.mask))

    @cached_property
    def spiral(self) -> Any:
        """A corridor of zeros that winds inwards from the first pixel of each slice."""
        side = self.shape[-1]
        y, x = np.indices((side, side))
        ring = np.minimum(np.minimum(x, y), side - 1 - np.maximum(x, y))
        wall = (ring % 2 == 1) ^ ((y == x + 1) & (ring == x) & (x < side // 2))
        return np.broadcast_to(wall, self.shape).astype(np.float32)

    @cached_property
    def corner(self) -> Any:
        return (np.arange(self.noise.size) == 0).reshape(self.shape).astype(np.uint32)

    @cached_property
    def flat(self) -> Any:
        return np.zeros_like(self.noise)

    @cached_property
    def ball(self) -> Any:
        axes = np.ogrid[tuple(slice(side) for side in self.shape)]
        return np.asarray(sum((axis / self.shape[0] - 0.5) ** 2 for axis in axes) < 0.2, np.uint8)

    @cached_property
    def moved_ball(self) -> Any:
        return np.roll(self.ball, 3, 0)

    def held(self, name: str, holder: str, convert: Callable[[Any], Any]) -> Any:
        if (name, holder) not in self.copies:
            self.copies[name, holder] = convert(getattr(self, name))
        return self.copies[name, holder]

    def ours(self, name: str) -> Any:
        return self.held(name, "clvox", clvox.Image)

    def itk(self, name: str) -> Any:
        return self.held(name, ITK, importlib.import_module(ITK).GetImageFromArray)

    def like_skimage(self, module: str, image: str, call: Callable[[Any, Any], object]) -> dict[str, Any]:
        """The call for scikit-image, and for cuCIM, which has its interface."""

        def on_gpu(peer: Any) -> None:
            cupy = importlib.import_module("cupy")
            call(peer, self.held(image, "cupy", cupy.asarray))
            cupy.cuda.Device().synchronize()

        return {f"skimage.{module}": lambda peer: call(peer, getattr(self, image)), f"cucim.skimage.{module}": on_gpu}


def watershed_row(of: Inputs, relief: str, seeds: str) -> Row:
    return (
        f"watershed, {relief}",
        lambda: clvox.watershed(of.ours(relief), of.ours(seeds)),
        {
            ITK: lambda m: m.MorphologicalWatershedFromMarkers(of.itk(relief), of.itk(seeds), False),
            DIP: lambda m: m.SeededWatershed(
                getattr(of, relief), getattr(of, seeds), None, 1, -1, 0, {"labels", "no gaps"}
            ),
        },
    )


def h_maxima_row(of: Inputs, relief: str) -> Row:
    return (
        f"h-maxima, {relief}",
        lambda: clvox.h_maxima(of.ours(relief), 0.5),
        {ITK: lambda m: m.HMaxima(of.itk(relief), 0.5), DIP: lambda m: m.HMaxima(getattr(of, relief), 0.5, 1)}
        | of.like_skimage("morphology", relief, lambda m, x: m.reconstruction(x - 0.5, x)),
    )


def split_with_itk(itk: Any, mask: Any) -> object:
    return itk.Mask(itk.MorphologicalWatershed(itk.SignedMaurerDistanceMap(mask, False, False), 0.75, False), mask)


def flood_rows(of: Inputs) -> Iterator[Row]:
    for relief, seeds in ("blobs", "seeds"), ("noise", "seeds"), ("flat", "seeds"), ("spiral", "corner"):
        yield watershed_row(of, relief, seeds)
    for relief in "blobs", "noise", "spiral":
        yield h_maxima_row(of, relief)
    yield (
        "split-objects",
        lambda: clvox.split_objects(of.ours("mask")),
        {ITK: lambda m: split_with_itk(m, of.itk("mask"))},
    )


def threshold_rows(of: Inputs) -> Iterator[Row]:
    plane = len(of.shape) == 2
    yield (
        "Li's threshold",
        lambda: clvox.li_threshold(of.ours("bytes")),
        {ITK: lambda m: m.LiThreshold(of.itk("bytes"))}
        | of.like_skimage("filters", "bytes", lambda m, x: x > m.threshold_li(x)),
    )
    yield (
        "multi-Otsu",
        lambda: clvox.multi_otsu_threshold(of.ours("blobs")),
        {ITK: lambda m: m.OtsuMultipleThresholds(of.itk("blobs"), 2, 0, 256)}
        | of.like_skimage("filters", "blobs", lambda m, x: (x[..., None] > m.threshold_multiotsu(x)).sum(-1)),
    )
    yield (
        "Sauvola",
        lambda: clvox.sauvola_threshold(of.ours("bytes"), range=128),
        of.like_skimage("filters", "bytes", lambda m, x: x > m.threshold_sauvola(x)),
    )
    yield (
        "hysteresis",
        lambda: clvox.hysteresis_threshold(of.ours("blobs"), 0.5, 2),
        {DIP: lambda m: m.HysteresisThreshold(of.blobs, 0.5, 2)}
        | of.like_skimage("filters", "blobs", lambda m, x: m.apply_hysteresis_threshold(x, 0.5, 2)),
    )
    yield (
        "Canny",
        lambda: clvox.canny(of.ours("blobs"), 1, lower=0.1, upper=0.3),
        {ITK: lambda m: m.CannyEdgeDetection(of.itk("blobs"), 0.1, 0.3, [1] * 3), DIP: lambda m: m.Canny(of.blobs)}
        | (of.like_skimage("feature", "blobs", lambda m, x: m.canny(x, 1, 0.8, 2.4)) if plane else {}),
    )


def label_rows(of: Inputs) -> Iterator[Row]:
    yield (
        "components of labels",
        lambda: clvox.connected_components(of.ours("labels"), labeled=True),
        of.like_skimage("measure", "labels", lambda m, x: m.label(x, connectivity=1)),
    )
    yield (
        "outlines",
        lambda: clvox.label_outlines(of.ours("labels")),
        {ITK: lambda m: m.LabelContour(of.itk("labels"))}
        | of.like_skimage("segmentation", "labels", lambda m, x: m.find_boundaries(x, mode="inner")),
    )
    yield (
        "expand labels by 5",
        lambda: clvox.expand_labels(of.ours("labels"), 5),
        of.like_skimage("segmentation", "labels", lambda m, x: m.expand_labels(x, 5)),
    )
    yield (
        "Hausdorff",
        lambda: clvox.compare_labels(of.ours("ball"), of.ours("moved_ball")),
        {ITK: lambda m: m.HausdorffDistanceImageFilter().Execute(of.itk("ball"), of.itk("moved_ball"))},
    )


def contrast_rows(of: Inputs) -> Iterator[Row]:
    plane = len(of.shape) == 2
    yield (
        "percentiles",
        lambda: clvox.percentiles(of.ours("blobs"), [1, 99]),
        {
            "numpy": lambda m: m.percentile(of.blobs, [1, 99]),
            DIP: lambda m: [m.Percentile(of.blobs, None, p) for p in (1, 99)],
        },
    )
    yield (
        "match histogram",
        lambda: clvox.match_histogram(of.ours("blobs"), of.ours("noise")),
        {ITK: lambda m: m.HistogramMatching(of.itk("blobs"), of.itk("noise"), 1024, 100, False)},
    )
    yield (
        "CLAHE",
        lambda: clvox.clahe(of.ours("bytes")),
        of.like_skimage("exposure", "bytes", lambda m, x: m.equalize_adapthist(x))
        | ({CV: lambda m: m.createCLAHE(3).apply(of.bytes)} if plane else {}),
    )
    if plane:
        yield (
            "non-local means",
            lambda: clvox.non_local_means(of.ours("bytes"), 6),
            {CV: lambda m: m.fastNlMeansDenoising(of.bytes, None, 6, 5, 13)},
        )
        yield (
            "rolling ball of 15",
            lambda: clvox.rolling_ball(of.ours("bytes"), 15),
            {"skimage.restoration": lambda m: m.rolling_ball(of.bytes, radius=15)},
        )


def best_peer(peers: dict[str, Callable[[Any], object]]) -> tuple[float, str] | None:
    def time_of(name: str) -> float:
        module = importlib.import_module(name)
        return median_ms(lambda: peers[name](module))

    installed = [name for name in peers if importlib.util.find_spec(name.partition(".")[0])]
    return min(((time_of(name), name) for name in installed), default=None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="", help="only the rows that match, such as 'watershed.*512'")
    parser.add_argument("--large", action="store_true", help="2048², 250³ and 512³ in place of 1024² and 100³")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    context, ratios = clvox.Context.shared(), []
    print(f"{context.device.name}\n\n| Work | clvox, ms | Best peer | Its ms | Ratio |\n|---|---|---|---|---|")
    for shape in [(2048,) * 2, (250,) * 3, (512,) * 3] if arguments.large else [(1024,) * 2, (100,) * 3]:
        inputs = Inputs(shape)
        for name, work, peers in (
            row for rows in (flood_rows, threshold_rows, label_rows, contrast_rows) for row in rows(inputs)
        ):
            title = f"{name}, {shape[0]}{'²³'[len(shape) - 2]}"
            if not re.search(arguments.rows, title):
                continue
            ours, peer = median_ms(work, context.finish), None if arguments.no_peers else best_peer(peers)
            ratios += [peer[0] / ours] if peer else []
            print(
                f"| {title} | {ours:.2f} |",
                f"{peer[1]} | {peer[0]:.1f} | {ratios[-1]:.1f}× |" if peer else "| | |",
                flush=True,
            )
    if ratios:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}×")


if __name__ == "__main__":
    main()
