"""Times clvox beside the device's copy rate and the peers that are installed, and prints a table."""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filter_clesperanto import clesperanto_filters
from filter_inputs import Inputs
from filter_peers import cupy_filters, itk_filters
from filter_targets import print_filter_targets
from filter_workloads import Workload, workloads
from rows import Row, gains, write_run
from startup import startup_rows
from timing import Timings
from tomo_peers import astra_tomo, rtk_tomo, tomobar_tomo

GROUPS = ("filters", "tomo", "runtime", "scaling", "disk", "startup")


def run_program(command: list[Any], given: str = "") -> list[Any]:
    run = subprocess.run(command, input=given, stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        sys.exit(1)
    return [json.loads(line) for line in run.stdout.splitlines()]


def describe(workload: Workload, inputs: Inputs) -> str:
    words = [inputs.path(word[1:]) if word.startswith("@") else word for word in workload.words.split()]
    return json.dumps({"row": workload.title, "input": inputs.path(workload.input), "words": words}) + "\n"


def time_clvox(program: Path, groups: list[str], filters: list[Workload], inputs: Inputs) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for line in run_program([program, *groups], "".join(describe(each, inputs) for each in filters))[1:]:
        row = rows.setdefault(line["row"], Row())
        if "ms" in line:
            row.times[line["who"]] = line["ms"]
        else:
            row.scratch = line["scratch"]
    return rows


def add_peer(rows: dict[str, Row], name: str, measure: Callable[[], Timings]) -> None:
    try:
        for title, ms in measure():
            rows[title].times[name] = ms
    except ImportError as error:
        print(f"{name} is left out: {error}", file=sys.stderr)


def print_table(rows: dict[str, Row]) -> None:
    print("| Work | ms | Beside | Scratch, MiB |\n|---|---|---|---|")
    for title, row in rows.items():
        scratch = "" if row.scratch is None else f"{row.scratch / 2**20:.0f}"
        print(f"| {title} | {row.times['clvox']:.4g} | {row.comparisons()} | {scratch} |")
    for peer in ("CuPy", "ITK", "pyclesperanto"):
        if found := gains(rows, peer).values():
            mean = statistics.geometric_mean(found)
            print(f"\n{mean:.1f}× as fast as {peer} in the geometric mean of {len(found)}, {min(found):.1f}× at least")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--only", default="", metavar="PATTERN", help="just the filters whose titles match")
    parser.add_argument("--no-peers", action="store_true", help="time clvox alone")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write all rows there, for chart.py")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/bin/clvox_bench")
    arguments = parser.parse_args()
    groups = arguments.groups or list(GROUPS)
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")

    (device,) = run_program([arguments.program])
    on_cpu = device["type"] == "cpu"
    with tempfile.TemporaryDirectory() as folder:
        inputs = Inputs(256 if on_cpu else 512, Path(folder))
        filters = [each for each in workloads(on_cpu) if "filters" in groups and re.search(arguments.only, each.title)]
        rows = time_clvox(arguments.program, groups, filters, inputs)
        if "startup" in groups:
            rows |= {title: Row(times) for title, times in startup_rows(arguments.program.parent, device["device"])}
        if not arguments.no_peers and (on_cpu or "NVIDIA" in device["driver"]):
            if filters:
                name, measure = ("ITK", itk_filters) if on_cpu else ("CuPy", cupy_filters)
                add_peer(rows, name, lambda: measure(filters, inputs))
            if "tomo" in groups:
                add_peer(rows, "RTK" if on_cpu else "ASTRA", rtk_tomo if on_cpu else astra_tomo)
                if not on_cpu:
                    add_peer(rows, "ToMoBAR", tomobar_tomo)
        if filters and not arguments.no_peers:
            add_peer(rows, "pyclesperanto", lambda: clesperanto_filters(filters, inputs, device))
    if arguments.json:
        write_run(arguments.json, device, rows)
    print(f"{device['device']}, {device['units']} compute units, {device['driver']}\n")
    print_table(rows)
    print_filter_targets(rows, on_cpu)


if __name__ == "__main__":
    main()
