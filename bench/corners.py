"""Looks for slow corners: times operations on seeded sizes, types, radii and data, and ranks them by their gaps.

It needs the Python package. On a CPU the gap to the peers is from NumPy to NumPy, and on a GPU with the data on the
device. With --program it also times C++ and the command, and the ITK class if clvox_bench_itk_corners is built.
"""

import argparse
import importlib
import json
import math
import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from corner_work import MODULES, ON_GPU, WORK, Work, on_gpu
from filter_inputs import write_metaimage
from timing import median_ms

clvox: Any = importlib.import_module("clvox")
numpy: Any = importlib.import_module("numpy")


@dataclass
class Case:
    name: str
    shape: tuple[int, ...]
    kind: str  # A pixel type, or what a mask is like.
    parameter: int
    seed: int
    times: dict[str, float] = field(default_factory=dict)  # clvox's, by interface.
    peers: dict[str, float] = field(default_factory=dict)
    gaps: dict[str, float] = field(default_factory=dict)

    @property
    def work(self) -> Work:
        return WORK[self.name]

    def title(self) -> str:
        size = " × ".join(map(str, self.shape[::-1]))
        return f"{self.name}{f' {self.parameter}' if self.parameter else ''}, {size} {self.kind}"

    def pixels(self) -> Any:
        noise = numpy.random.default_rng(self.seed).random(self.shape, numpy.float32)
        if self.work.data == "grey":
            return noise if self.kind == "float32" else (noise * numpy.iinfo(self.kind).max).astype(self.kind)
        if self.kind != "specks":
            noise = numpy.asarray(clvox.gaussian(noise, 3.0))
        share = {"specks": 0.3, "sparse": 0.02, "blobs": 0.3, "dense": 0.6}[self.kind]
        mask = (noise < numpy.quantile(noise.flat[::7], share)).astype(numpy.uint8)
        return mask if self.work.data == "mask" else numpy.asarray(clvox.connected_components(mask))

    def on_host(self, pixels: Any) -> object:
        result = self.work.call(clvox, pixels, self.parameter)
        return numpy.asarray(result, copy=False) if isinstance(result, clvox.Image) else result


def draw(name: str, seed: int, most_pixels: float) -> Case:
    dice, work = random.Random(f"{name} {seed}"), WORK[name]
    axes = dice.choice((2, 3))
    side = math.exp(dice.uniform(math.log(4096), math.log(most_pixels)) / axes)
    stretch = dice.uniform(1, 2)
    shape = tuple(round(side * factor) for factor in (1 / stretch, *(1,) * (axes - 2), stretch))
    kind = dice.choice(("uint8", "uint16", "float32") if work.data == "grey" else ("sparse", "dense", "specks"))
    largest = work.largest[axes - 2]
    return Case(name, shape, kind, largest and round(largest ** dice.random()), seed)


def time_peers(case: Case, pixels: Any, gpu: bool) -> Iterator[tuple[str, float]]:
    for name, peer in case.work.peers.items():
        if (name in ON_GPU) != gpu:
            continue
        try:
            work = partial(
                peer, importlib.import_module(MODULES[name]), on_gpu(pixels) if gpu else pixels, case.parameter
            )
            wait = importlib.import_module("cupy").cuda.Device().synchronize if gpu else lambda: None
            yield name, median_ms(work, wait)
        except Exception as error:  # Each peer has its own way to say that it lacks the work.
            print(f"{name} is left out: {' '.join(str(error).split())[:90]}", file=sys.stderr)


def time_programs(case: Case, pixels: Any, program: Path) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "in.mha")
        write_metaimage(pixels, source)
        words = case.work.words.format(case.parameter).split()
        row = json.dumps({"row": "", "input": str(source), "words": words}) + "\n"
        lines = map(json.loads, subprocess.check_output([program, "filters"], input=row, text=True).splitlines())
        yield "C++", next(line["ms"] for line in lines if line.get("who") == "clvox")
        result = source.with_name("out.csv" if case.name == "Label table" else "out.mha")
        command: list[Any] = [program.with_name("clvox"), words[0], source, result, *words[1:], "--quiet", "--force"]
        yield "command", median_ms(lambda: subprocess.check_call(command))
    itk_program = program.with_name("clvox_bench_itk_corners")
    if itk_program.exists() and case.name != "Label table":
        size = (*pixels.shape[::-1], 1)[:3]
        command = [itk_program, case.name, str(case.parameter), pixels.dtype.name, *map(str, size)]
        yield "ITK class", float(subprocess.check_output(command, input=pixels.tobytes()))


def measure(case: Case, context: Any, gpu: bool, program: Path | None) -> None:
    pixels = case.pixels()
    image = clvox.Image(pixels).wait()

    def resident(parameter: int) -> float:
        return median_ms(lambda: case.work.call(clvox, image, parameter), context.finish)

    own = case.times["Python"] = resident(case.parameter)
    case.times["NumPy"] = median_ms(partial(case.on_host, pixels))
    if program and case.work.words:
        case.times |= time_programs(case, pixels, program)
    case.peers = dict(time_peers(case, pixels, gpu))
    if "ITK class" in case.times:
        case.gaps["class"] = case.times["ITK class"] / case.times["NumPy"]
    if case.peers:
        case.gaps["peer"] = case.times["Python" if gpu else "NumPy"] / min(case.peers.values())
    case.gaps["copy"] = own / median_ms(lambda: clvox.flip(image, 1), context.finish)
    if case.parameter > 1:
        growth = case.work.growth(case.parameter, pixels.ndim) / case.work.growth(case.parameter - 1, pixels.ndim)
        case.gaps["below"] = own / resident(case.parameter - 1) / growth


def print_ranking(cases: list[Case], gap: str, heading: str, rows: int) -> None:
    print(f"\n| {heading} | Ratio | clvox, ms | Peers, ms |\n|---|---|---|---|")
    for case in sorted((case for case in cases if gap in case.gaps), key=lambda case: -case.gaps[gap])[:rows]:
        ours, theirs = (", ".join(f"{who} {ms:.3g}" for who, ms in times.items()) for times in (case.times, case.peers))
        print(f"| {case.title()} | {case.gaps[gap]:.2f} | {ours} | {theirs} |")


def print_gains(cases: list[Case]) -> None:
    if gains := [1 / case.gaps["peer"] for case in cases if "peer" in case.gaps]:
        mean, lost = statistics.geometric_mean(gains), sum(gain < 1 for gain in gains)
        print(f"\n{mean:.1f}× the best peer in the geometric mean of {len(gains)}, from {min(gains):.2f}× to", end=" ")
        print(f"{max(gains):.0f}×; slower in {lost}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="just the operations whose names match")
    parser.add_argument("--seed", type=int, default=1, help="that of the first draw")
    parser.add_argument("--draws", type=int, default=4, help="for each operation")
    parser.add_argument("--pixels", type=float, help="the most in an image; 4 million on a CPU, and 64 on a GPU")
    parser.add_argument("--rows", type=int, default=10, help="of each ranking")
    parser.add_argument("--program", type=Path, help="clvox_bench, with the command beside it")
    arguments = parser.parse_args()
    context = clvox.Image(numpy.zeros(1, numpy.uint8)).context
    gpu = context.device.type != "cpu"
    seeds = range(arguments.seed, arguments.seed + arguments.draws)
    most = arguments.pixels or (64e6 if gpu else 4e6)
    cases = [draw(name, seed, most) for seed in seeds for name in WORK if re.search(arguments.only, name)]
    for case in cases:
        measure(case, context, gpu, arguments.program)
        print(case.title(), *(f"{gap} {ratio:.2f}" for gap, ratio in case.gaps.items()), sep="; ", file=sys.stderr)
    print(context.device.name)
    print_ranking(cases, "peer", "Time over the best peer's", arguments.rows)
    print_ranking(cases, "copy", "Time over that of a copy of the input", arguments.rows)
    print_ranking(cases, "below", "Time over that of the radius below, beyond the work's growth", arguments.rows)
    print_ranking(cases, "class", "Time of the ITK class over that from NumPy to NumPy", arguments.rows)
    print_gains(cases)


if __name__ == "__main__":
    main()
