"""Draws clvox's gains over its peers as an SVG, from the files that `run.py --json` writes."""

import argparse
import math
from collections.abc import Iterator
from html import escape
from pathlib import Path

from filter_targets import COMMON_FILTERS
from rows import Row, gains, read_run

COLOURS = {"CuPy": "#2a7f3f", "ASTRA": "#2a7f3f", "ITK": "#2b62b0", "RTK": "#2b62b0"}
TOMOGRAPHY_PEERS = ("ASTRA", "RTK")
LABELS, PANEL, LINE, TOP = 210, 290, 17, 44  # In pixels.

Bars = dict[str, tuple[str, float]]  # The peer and the gain, by the row's title.


def bars_of(rows: dict[str, Row]) -> Bars:
    """Of the common filters, and of all tomography."""
    return {
        title: (peer, gain)
        for peer in COLOURS
        for title, gain in gains(rows, peer).items()
        if title in COMMON_FILTERS or peer in TOMOGRAPHY_PEERS
    }


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{escape(words)}</text>'


def panel(left: int, device: str, bars: Bars, titles: list[str]) -> Iterator[str]:
    """The scale is logarithmic, and bars start at a gain of 1: those of losses point left."""
    logs = [0, 1, *(math.log10(gain) for _, gain in bars.values())]

    def place(gain: float) -> float:
        return left + (math.log10(gain) - min(logs)) / (max(logs) - min(logs)) * (PANEL - 60)

    yield text(left, 14, device if len(device) <= 40 else f"{device[:39]}…")
    yield text(left, 30, "times as fast as " + " or ".join(dict.fromkeys(peer for peer, _ in bars.values())))
    bottom = TOP + LINE * len(titles)
    for gain in (10**power for power in range(int(max(logs)) + 1)):
        yield f'<path d="M{place(gain):.0f} {TOP - 4}V{bottom}" stroke="#ccc"/>'
        yield text(place(gain), bottom + 14, f"{gain}×", "middle")
    for title, (peer, gain) in bars.items():
        y = TOP + LINE * titles.index(title)
        start, end = sorted((place(1), place(gain)))
        yield f'<rect x="{start:.0f}" y="{y}" width="{end - start:.0f}" height="{LINE - 5}" fill="{COLOURS[peer]}"/>'
        yield text(end + 4, y + 10, f"{gain:.1f}" if gain < 10 else f"{gain:.0f}")


def chart(devices: dict[str, Bars]) -> Iterator[str]:
    found = dict.fromkeys(title for bars in devices.values() for title in bars)
    titles = [title for title in dict.fromkeys([*COMMON_FILTERS, *found]) if title in found]
    size = f'width="{LABELS + PANEL * len(devices)}" height="{TOP + LINE * len(titles) + 22}"'
    yield f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    yield f'<rect {size} fill="white"/>'
    for line, title in enumerate(titles):
        yield text(LABELS - 14, TOP + LINE * line + 10, title, "end")
    for column, (device, bars) in enumerate(devices.items()):
        yield from panel(LABELS + PANEL * column, device, bars, titles)
    yield "</svg>\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="those of one device share a panel")
    parser.add_argument("--out", type=Path, required=True, metavar="SVG")
    arguments = parser.parse_args()
    devices: dict[str, Bars] = {}
    for file in arguments.runs:
        device, rows = read_run(file)
        if not (bars := bars_of(rows)):
            parser.error(f"{file} has no time of a peer to draw")
        name = f"{device['units']} CPU cores" if device["type"] == "cpu" else device["device"]
        devices.setdefault(name, {}).update(bars)
    arguments.out.write_text("\n".join(chart(devices)), encoding="utf-8")


if __name__ == "__main__":
    main()
