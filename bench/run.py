"""Times clvox beside the device's copy rate and the peers that are installed, and prints a table."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from peers import PEERS

GROUPS = ("filters", "tomo", "runtime")


@dataclass
class Row:
    times: dict[str, float] = field(default_factory=dict)
    scratch: int | None = None

    def comparisons(self) -> str:
        ours = self.times["clvox"]
        parts = []
        for who, ms in self.times.items():
            if who == "copy":
                parts.append(f"{ours / ms:.2f} copies of {ms:.3g} ms")
            elif who[0].isupper():
                parts.append(f"{ms / ours:.1f}× as fast as {who} ({ms:.4g} ms)")
            elif who != "clvox":
                parts.append(f"{ours / ms:.2f}× the {who} ({ms:.3g} ms)")
        return "; ".join(parts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[1] / "build/bin/clvox_bench")
    arguments = parser.parse_args()
    groups = arguments.groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"there is no group {unknown.pop()}")

    run = subprocess.run([arguments.program, *groups], stdout=subprocess.PIPE, text=True, check=False)
    if run.returncode != 0:
        return 1
    device, *lines = map(json.loads, run.stdout.splitlines())
    rows: dict[str, Row] = {}
    for line in lines:
        row = rows.setdefault(line["row"], Row())
        if "ms" in line:
            row.times[line["who"]] = line["ms"]
        else:
            row.scratch = line["scratch"]

    for (kind, group), (name, measure) in PEERS.items():
        if kind != device["type"] or group not in groups:
            continue
        if kind == "gpu" and "NVIDIA" not in device["driver"]:
            print(f"{name} is left out: it cannot run on this device", file=sys.stderr)
            continue
        try:
            for title, ms in measure():
                rows[title].times[name] = ms
        except ImportError as error:
            print(f"{name} is left out: {error}", file=sys.stderr)

    print(f"{device['device']}, {device['units']} compute units, {device['driver']}\n")
    print("| Work | ms | Beside | Scratch, MiB |\n|---|---|---|---|")
    for title, row in rows.items():
        scratch = "" if row.scratch is None else f"{row.scratch / 2**20:.0f}"
        print(f"| {title} | {row.times['clvox']:.4g} | {row.comparisons()} | {scratch} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
