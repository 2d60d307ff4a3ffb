"""The speeds that the filters are meant to reach, each beside what a run measured."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

from rows import Row, gains

# The filters that users of CuPy reach for most.
COMMON_FILTERS = (
    *(f"Gaussian, sigma {sigma}" for sigma in (1, 2, 4, 8, 16)),
    "Gaussian gradient magnitude",
    "Laplacian of Gaussian",
    "Mean 5³",
    "Dilate, box of radius 2",
    "Median 3³",
    "Median 5³",
    "Affine resample, linear",
    "Affine resample, cubic",
    "Distance map",
    "Label",
)

GAUSSIAN_COPIES = {1: 1.3, 2: 2, 4: 3.5, 8: 6}

# Bytes read and written per pixel, of which a copy has 8. The input counts once for each pass that needs the result of
# the one before: Otsu's method finds the range, then the histogram, and then marks the pixels.
TRAFFIC = {
    "Shift and scale": 8,
    "Add": 12,
    "Binary threshold": 5,
    "Rescale to bytes": 9,
    "Otsu": 13,
    "Statistics": 4,
    "Histogram": 8,
    "Maximum projection": 4,
    "Mean projection": 4,
}


@dataclass(frozen=True)
class Target:
    what: str
    figure: float
    unit: str
    least: float | None = None
    most: float | None = None

    def line(self) -> str:
        met = (self.least is None or self.figure >= self.least) and (self.most is None or self.figure <= self.most)
        limit = f"at least {self.least}" if self.most is None else f"at most {self.most}"
        return f"| {self.what} | {self.figure:.3g}{self.unit} | {limit} | {'met' if met else 'MISSED'} |"


def lowest(rows: dict[str, Row], peer: str, which: str, least: float) -> Iterator[Target]:
    if found := gains(rows, peer):
        title = min(found, key=found.__getitem__)
        yield Target(f"The least gain among {len(found)} {which} filters: {title}", found[title], f"× {peer}", least)


def common_filters(rows: dict[str, Row], peer: str, least: float) -> Iterator[Target]:
    found = gains(rows, peer)
    if all(title in found for title in COMMON_FILTERS):
        mean = statistics.geometric_mean(found[title] for title in COMMON_FILTERS)
        yield Target(f"The geometric mean of the {len(COMMON_FILTERS)} common filters", mean, f"× {peer}", least)


def gpu_targets(rows: dict[str, Row]) -> Iterator[Target]:
    copies = {title: 1 / share for title, share in gains(rows, "copy").items()}
    for sigma, most in GAUSSIAN_COPIES.items():
        if (title := f"Gaussian, sigma {sigma}") in rows:
            yield Target(title, copies[title], " copies", most=most)
            for variant in (f"{title}, awkward", f"{title}, int16"):
                if variant in rows:
                    ratio = rows[variant].times["clvox"] / rows[title].times["clvox"]
                    yield Target(variant, ratio, "× that time", most=1.25)
    for title in rows:
        if title.startswith("Recursive Gaussian, sigma"):
            yield Target(title, copies[title], " copies", most=6)
    yield from common_filters(rows, "CuPy", 8)
    yield from lowest({title: rows[title] for title in COMMON_FILTERS if title in rows}, "CuPy", "common", 1.5)
    for title, traffic in TRAFFIC.items():
        if title in rows:
            yield Target(title, 100 * traffic / 8 / copies[title], "% of the copy's bandwidth", 85)


def cpu_targets(rows: dict[str, Row]) -> Iterator[Target]:
    for title, gain in gains(rows, "ITK").items():
        if title.startswith("Gaussian, sigma"):
            yield Target(title, gain, "× ITK", 60)
    yield from common_filters(rows, "ITK", 15)
    yield from lowest(rows, "ITK", "shared", 1)


def print_filter_targets(rows: dict[str, Row], on_cpu: bool) -> None:
    """It leaves out those whose rows were not all timed."""
    targets = [*(cpu_targets if on_cpu else gpu_targets)(rows), *lowest(rows, "pyclesperanto", "shared", 1)]
    if targets:
        print("\n| Target | Measured | Limit | |\n|---|---|---|---|", *(target.line() for target in targets), sep="\n")
