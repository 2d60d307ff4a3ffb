"""Times 25 everyday jobs from NumPy to NumPy, beside the best of the peers for CPUs that are installed.

It needs the Python package. The peers are OpenCV, DIPlib, edt, cc3d, SciPy and SimpleITK.
"""

import argparse
import re
from functools import partial

from corners import Case, print_gains, time_peers
from timing import median_ms

# The operation, the array's shape, its kind of pixels, and the radius or sigma.
ROWS: list[tuple[str, tuple[int, ...], str, int]] = [
    ("Gaussian", (256, 256), "uint8", 2),
    ("Gaussian", (4096, 4096), "uint8", 2),
    ("Gaussian", (2048, 2048), "float32", 20),
    ("Median", (4096, 4096), "uint8", 1),
    ("Median", (2048, 2048), "uint16", 2),
    ("Median", (1024, 1024), "uint8", 15),
    ("Median", (1024, 1024), "uint16", 10),
    ("Dilate, box", (4096, 4096), "uint8", 2),
    ("Top hat, ball", (2048, 2048), "uint16", 25),
    ("Bilateral", (2048, 2048), "uint8", 5),
    ("Affine, linear", (2048, 2048), "float32", 0),
    ("Label", (4096, 4096), "blobs", 0),
    ("Distance map", (2048, 2048), "blobs", 0),
    ("Gaussian", (64, 64, 64), "float32", 1),
    ("Gaussian", (100, 512, 512), "uint16", 2),
    ("Mean", (256, 256, 256), "float32", 2),
    ("Median", (128, 256, 256), "uint16", 1),
    ("Median", (128, 128, 128), "uint16", 3),
    ("Binary dilate, ball", (192, 192, 192), "blobs", 10),
    ("Affine, linear", (192, 192, 192), "float32", 0),
    ("FFT convolution", (128, 256, 256), "float32", 12),
    ("Label", (256, 256, 256), "blobs", 0),
    ("Distance map", (256, 256, 256), "blobs", 0),
    ("Fill holes", (256, 256, 256), "blobs", 0),
    ("Label table", (256, 256, 256), "blobs", 0),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="PATTERN", help="just the rows whose titles match")
    only = parser.parse_args().only
    cases = [case for case in (Case(*row, seed=1) for row in ROWS) if re.search(only, case.title())]
    print("| Work | clvox, ms | Over the best peer |\n|---|---|---|")
    for case in cases:
        pixels = case.pixels()
        own, gain = median_ms(partial(case.on_host, pixels)), ""
        if peers := sorted((ms, name) for name, ms in time_peers(case, pixels, gpu=False)):
            case.gaps["peer"] = own / peers[0][0]
            gain = f"{peers[0][0] / own:.2f}× {peers[0][1]}"
        print(f"| {case.title()} | {own:.3g} | {gain} |", flush=True)
    print_gains(cases)


if __name__ == "__main__":
    main()
