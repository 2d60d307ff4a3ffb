"""Times the operations of segmentation beside the peers that are installed, with all images already in place.

usage: segmentation.py [--rows REGEX] [--large] [--peers REGEX]

The peers are scikit-image, SimpleITK, DIPlib, OpenCV and, on NVIDIA's GPUs, cuCIM. The last line has the geometric mean
and the median of the ratios to the best of them.
"""

import argparse
import importlib
import importlib.util
import re
import statistics
import timeit
from collections.abc import Callable, Iterator
from functools import cached_property, partial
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
    def moved_labels(self) -> Any:
        return np.roll(self.labels, 2, 0)

    @cached_property
    def shifted_labels(self) -> Any:
        return np.roll(self.labels, 2, -1)

    @cached_property
    def short_labels(self) -> Any:
        return (self.labels % 256).astype(np.uint8)

    @cached_property
    def sparks(self) -> Any:
        return np.where(self.seeds > 0, self.blobs, self.blobs.min())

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
    def speed(self) -> Any:
        return 1 / (1 + 4 * self.blobs**2)

    @cached_property
    def even_speed(self) -> Any:
        return self.flat + 1

    @cached_property
    def spiral_speed(self) -> Any:
        return 1 - self.spiral

    @cached_property
    def level_set(self) -> Any:
        return np.asarray(clvox.distance_map(self.seeds)) - 3.2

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

    def like_skimage(self, module: str, images: str, call: Callable[..., object]) -> dict[str, Any]:
        """The call for scikit-image, and for cuCIM, which has its interface. It is given the module and the images."""
        names = images.split()

        def on_gpu(peer: Any) -> None:
            cupy = importlib.import_module("cupy")
            call(peer, *(self.held(name, "cupy", cupy.asarray) for name in names))
            cupy.cuda.Device().synchronize()

        return {
            f"skimage.{module}": lambda peer: call(peer, *(getattr(self, name) for name in names)),
            f"cucim.skimage.{module}": on_gpu,
        }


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


def split_with_diplib(dip: Any, mask: Any) -> object:
    inside = dip.Image(mask.view(bool))
    return dip.Watershed(dip.EuclideanDistanceTransform(inside, "object"), inside, 1, 0.75, 0, {"high first", "labels"})


def flood_rows(of: Inputs) -> Iterator[Row]:
    for relief, seeds in ("blobs", "seeds"), ("noise", "seeds"), ("flat", "seeds"), ("spiral", "corner"):
        yield watershed_row(of, relief, seeds)
    for relief in "blobs", "noise", "spiral":
        yield h_maxima_row(of, relief)
    yield (
        "h-minima, uint8",
        lambda: clvox.h_minima(of.ours("bytes"), 10),
        {ITK: lambda m: m.HMinima(of.itk("bytes"), 10), DIP: lambda m: m.HMinima(of.bytes, 10, 1)},
    )
    yield (
        "reconstruction from seeds",
        lambda: clvox.reconstruct_by_dilation(of.ours("sparks"), of.ours("blobs")),
        {
            ITK: lambda m: m.ReconstructionByDilation(of.itk("sparks"), of.itk("blobs")),
            DIP: lambda m: m.MorphologicalReconstruction(of.sparks, of.blobs, 1),
        }
        | of.like_skimage("morphology", "sparks blobs", lambda m, x, y: m.reconstruction(x, y)),
    )
    yield (
        "split-objects",
        lambda: clvox.split_objects(of.ours("mask")),
        {ITK: lambda m: split_with_itk(m, of.itk("mask")), DIP: lambda m: split_with_diplib(m, of.mask)},
    )


def marching_row(of: Inputs, name: str, speed: str, seeds: str) -> Row:
    def with_itk(itk: Any) -> object:
        return itk.FastMarching(of.itk(speed), of.held(seeds, "list", lambda x: np.argwhere(x)[:, ::-1].tolist()))

    def with_diplib(dip: Any) -> object:
        slowness = of.held(speed, DIP, lambda x: 1 / np.maximum(x, 1e-9))
        inside = of.held(speed, "mask", lambda x: x > 0)
        return dip.GreyWeightedDistanceTransform(slowness, of.held(seeds, DIP, lambda x: x == 0), inside)

    return (
        f"fast marching, {name}",
        lambda: clvox.fast_marching(of.ours(speed), of.ours(seeds)),
        {ITK: with_itk, DIP: with_diplib},
    )


def front_rows(of: Inputs) -> Iterator[Row]:
    yield marching_row(of, "blobs", "speed", "seeds")
    yield marching_row(of, "noise", "noise", "seeds")
    yield marching_row(of, "blobs from a corner", "speed", "corner")
    yield marching_row(of, "flat from a corner", "even_speed", "corner")
    yield marching_row(of, "spiral", "spiral_speed", "corner")
    yield (
        "active contour, 100 iterations",
        lambda: clvox.geodesic_active_contour(
            of.ours("level_set"), of.ours("speed"), advection=1, iterations=100, tolerance=0, level_set=True
        ),
        {ITK: lambda m: m.GeodesicActiveContourLevelSet(of.itk("level_set"), of.itk("speed"), 0, 1, 1, 1, 100)},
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
        "Li's threshold in a mask",
        lambda: clvox.li_threshold(of.ours("bytes"), mask=of.ours("mask")),
        {ITK: lambda m: m.LiThreshold(of.itk("bytes"), of.itk("mask"), 0, 1, 256, True, 1)}
        | of.like_skimage("filters", "bytes mask", lambda m, x, y: (x > m.threshold_li(x[y > 0])) & y),
    )
    yield (
        "triangle threshold",
        lambda: clvox.triangle_threshold(of.ours("bytes")),
        {
            ITK: lambda m: m.TriangleThreshold(of.itk("bytes")),
            DIP: lambda m: m.TriangleThreshold(of.bytes),
            CV: lambda m: m.threshold(of.bytes.reshape(-1, of.shape[-1]), 0, 1, m.THRESH_TRIANGLE),
        }
        | of.like_skimage("filters", "bytes", lambda m, x: x > m.threshold_triangle(x)),
    )
    yield (
        "Yen's threshold",
        lambda: clvox.yen_threshold(of.ours("blobs")),
        {ITK: lambda m: m.YenThreshold(of.itk("blobs"))}
        | of.like_skimage("filters", "blobs", lambda m, x: x > m.threshold_yen(x)),
    )
    yield (
        "local mean threshold",
        lambda: clvox.local_mean_threshold(of.ours("bytes")),
        {DIP: lambda m: m.Uniform(of.bytes, m.Kernel(31, "rectangular")) < of.bytes}
        | of.like_skimage("filters", "bytes", lambda m, x: x > m.threshold_local(x, 31, "mean"))
        | ({CV: lambda m: m.adaptiveThreshold(of.bytes, 1, m.ADAPTIVE_THRESH_MEAN_C, 0, 31, 0)} if plane else {}),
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
    if plane:
        yield (
            "Canny, uint8",
            lambda: clvox.canny(of.ours("bytes"), 1, lower=2.5, upper=7.5),
            {CV: lambda m: m.Canny(m.GaussianBlur(of.bytes, (0, 0), 1), 20, 60, L2gradient=True)},
        )


def erode_with_diplib(dip: Any, labels: Any) -> object:
    box = dip.SE(3, "rectangular")
    return (dip.Erosion(labels, box) == dip.Dilation(labels, box)) * labels


def label_rows(of: Inputs) -> Iterator[Row]:
    yield (
        "components of labels",
        lambda: clvox.connected_components(of.ours("labels"), labeled=True),
        {ITK: lambda m: m.ScalarConnectedComponent(of.itk("labels"))}
        | of.like_skimage("measure", "labels", lambda m, x: m.label(x, connectivity=1)),
    )
    yield (
        "distances in labels",
        lambda: clvox.distance_map(of.ours("labels"), labeled=True),
        {ITK: lambda m: m.SignedMaurerDistanceMap(m.LabelContour(of.itk("labels"), True), False, False)},
    )
    yield (
        "erode labels",
        lambda: clvox.erode_labels(of.ours("labels")),
        {DIP: lambda m: erode_with_diplib(m, of.labels)},
    )
    yield "holes of labels", lambda: clvox.fill_holes(of.ours("labels"), labeled=True), {}
    cube = np.ones((3,) * len(of.shape), bool)
    yield (
        "majority",
        lambda: clvox.majority_filter(of.ours("short_labels")),
        {"skimage.filters.rank": lambda m: m.majority(of.short_labels, cube)},
    )
    votes = "labels", "moved_labels", "shifted_labels"
    yield (
        "voting of three",
        lambda: clvox.label_voting([of.ours(name) for name in votes]),
        {ITK: lambda m: m.LabelVoting([of.itk(name) for name in votes])},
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


def shapes_with_itk(itk: Any, labels: Any) -> None:
    shapes = itk.LabelShapeStatisticsImageFilter()
    shapes.ComputeFeretDiameterOn()
    shapes.Execute(labels)


def measure_rows(of: Inputs) -> Iterator[Row]:
    plane = len(of.shape) == 2
    features = ["Size", "Center", "Inertia", "MajorAxes", "Perimeter", "Feret"]
    columns = ["area", "centroid", "inertia_tensor_eigvals", "feret_diameter_max", "perimeter_crofton"]
    yield (
        "shapes of labels",
        lambda: clvox.label_statistics(of.ours("labels"), shape=True),
        {ITK: lambda m: shapes_with_itk(m, of.itk("labels"))}
        | ({DIP: lambda m: m.MeasurementTool.Measure(of.labels, None, features)} if plane else {})
        | (of.like_skimage("measure", "labels", lambda m, x: m.regionprops_table(x, None, columns)) if plane else {}),
    )
    yield (
        "medians of labels",
        lambda: clvox.label_statistics(of.ours("labels"), intensity=of.ours("blobs"), percentiles=[50]),
        {ITK: lambda m: m.LabelStatisticsImageFilter().Execute(of.itk("blobs"), of.itk("labels"))},
    )
    yield "local thickness", lambda: clvox.local_thickness(of.ours("mask")), {}
    yield (
        "skeleton",
        lambda: clvox.skeleton(of.ours("mask")),
        {
            "skimage.morphology": lambda m: m.skeletonize(of.mask),
            DIP: lambda m: m.EuclideanSkeleton(of.mask.view(bool)),
        }
        | (of.like_skimage("morphology", "mask", lambda m, x: m.thin(x)) if plane else {}),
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
        "normalize by percentiles",
        lambda: clvox.normalize_percentiles(of.ours("blobs"), clip=True),
        {DIP: lambda m: m.ContrastStretch(of.blobs, 1, 99, 0, 1)},
    )
    yield (
        "match histogram",
        lambda: clvox.match_histogram(of.ours("blobs"), of.ours("noise")),
        {ITK: lambda m: m.HistogramMatching(of.itk("blobs"), of.itk("noise"), 1024, 100, False)}
        | {DIP: lambda m: m.HistogramMatching(of.blobs, m.Histogram(of.noise))}
        | of.like_skimage("exposure", "blobs noise", lambda m, x, y: m.match_histograms(x, y)),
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
            of.like_skimage("restoration", "bytes", lambda m, x: m.rolling_ball(x, radius=15)),
        )
    else:
        yield (
            "non-local means",
            lambda: clvox.non_local_means(of.ours("bytes"), 6, patch_radius=1, search_radius=2),
            {"skimage.restoration": lambda m: m.denoise_nl_means(of.bytes, 3, 2, 6, preserve_range=True)},
        )
        yield (
            "rolling ball of 3",
            lambda: clvox.rolling_ball(of.ours("bytes"), 3),
            of.like_skimage("restoration", "bytes", lambda m, x: m.rolling_ball(x, radius=3)),
        )


def best_peer(peers: dict[str, Callable[[Any], object]], only: str) -> tuple[float, str] | None:
    """A slow peer whose first call takes twice as long as the best gets no second try, unless it compiles."""
    installed = [name for name in peers if re.search(only, name) and importlib.util.find_spec(name.partition(".")[0])]
    calls = {name: partial(peers[name], importlib.import_module(name)) for name in installed}
    firsts = {name: timeit.timeit(call, number=1) for name, call in calls.items()}
    near = [name for name in calls if firsts[name] < max(2 * min(firsts.values()), 0.1) or "cucim" in name]
    return min(((median_ms(calls[name]), name) for name in near), default=None)


def all_rows(of: Inputs) -> Iterator[Row]:
    for rows in contrast_rows, threshold_rows, flood_rows, front_rows, label_rows, measure_rows:
        yield from rows(of)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", default="", help="only the rows that match, such as 'watershed.*512'")
    parser.add_argument("--large", action="store_true", help="2048², 250³ and 512³ in place of 1024² and 100³")
    parser.add_argument("--peers", default="", help="only the peers that match, such as 'cucim' or 'none'")
    arguments = parser.parse_args()
    context, ratios = clvox.Context.shared(), []
    print(f"{context.device.name}\n\n| Work | clvox, ms | Best peer | Its ms | Ratio |\n|---|---|---|---|---|")
    for shape in [(2048,) * 2, (250,) * 3, (512,) * 3] if arguments.large else [(1024,) * 2, (100,) * 3]:
        inputs = Inputs(shape)
        for name, work, peers in all_rows(inputs):
            title = f"{name}, {shape[0]}{'²³'[len(shape) - 2]}"
            if not re.search(arguments.rows, title):
                continue
            ours, peer = median_ms(work, context.finish), best_peer(peers, arguments.peers)
            ratios += [peer[0] / ours] if peer else []
            print(
                f"| {title} | {ours:.2f} |",
                f"{peer[1]} | {peer[0]:.1f} | {ratios[-1]:.1f}× |" if peer else "| | |",
                flush=True,
            )
    if ratios:
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}×; median: {statistics.median(ratios):.1f}×")


if __name__ == "__main__":
    main()
