"""Times a beamline's whole job, from frames in HDF5 to TIFF slices, beside reading and writing those files alone.

    python3 bench/scan_pipeline.py FOLDER [--size 2048,512,1800] [--metaimage]

Both are timed twice: in the system's cache alone, and from the disk until the result is on the disk.
The folder needs 13 GB at the full size. With --metaimage, for a build without HDF5 or libtiff, both files are .mha.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

FLAT = 30000
PIXEL = 0.0016  # In millimetres.
ATTENUATION = 0.3  # Of the large rod, per millimetre.
STEPS = "--stripes 10 --paganin 500 --energy 25 --distance 100 --axial --host-memory 8G"


def sinogram(columns: int, views: int) -> Any:
    """The counts behind two rods, with the axis 3 pixels off the middle, and a stripe."""
    u, angles = np.arange(columns) - (columns - 1) / 2 - 3, np.radians(180 * np.arange(views) / views)[:, None]
    lines = np.zeros((views, columns))
    for x, radius in (0.03 * columns, 0.4 * columns), (0.25 * columns, 0.05 * columns):
        lines += 2 * ATTENUATION * PIXEL * np.sqrt(np.maximum(radius**2 - (u - x * np.cos(angles)) ** 2, 0))
    lines[:, columns // 3] += 0.02
    return np.round(FLAT * np.exp(-lines)).astype(np.uint16)


def write_scan(folder: Path, size: list[int], metaimage: bool) -> list[str]:
    """Returns the scan's name, and the flags that its file does not make needless."""
    columns, rows, views = size
    counts = sinogram(columns, views)
    flats = np.full((10, rows, columns), FLAT, np.uint16)
    if not metaimage:
        import h5py

        with h5py.File(folder / "scan.h5", "w") as file:
            frames = file.create_dataset("exchange/data", (views, rows, columns), np.uint16)
            for view, row in enumerate(counts):
                frames[view] = np.tile(row, (rows, 1))
            file["exchange/data_white"], file["exchange/data_dark"] = flats, 0 * flats
            file["exchange/theta"] = 180 * np.arange(views) / views
        return [str(folder / "scan.h5")]
    for name, stack in ("scan.mha", counts), ("flats.mha", flats[:, 0]):
        with open(folder / name, "wb") as file:
            header = f"NDims = 3\nDimSize = {columns} {rows} {len(stack)}\nElementType = MET_USHORT\n"
            file.write(f"{header}ElementDataFile = LOCAL\n".encode())
            file.writelines(np.tile(row, rows).tobytes() for row in stack)
    return [str(folder / "scan.mha"), "--flat", str(folder / "flats.mha"), "--parallel", "--arc", "180"]


def move_files_alone(scan: str, folder: Path, size: list[int], one_file: bool) -> None:
    """Reads the scan, and then writes as many bytes as the volume has, each on all cores."""
    block, pixels = 4 << 20, np.ones(size[0] ** 2, np.float32).tobytes()

    def write_slice(number: int) -> None:
        file = os.open(folder / str(0 if one_file else number), os.O_WRONLY | os.O_CREAT)
        os.pwrite(file, pixels, number * len(pixels) if one_file else 0)
        os.close(file)

    with open(scan, "rb") as file, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sum(pool.map(lambda at: len(os.pread(file.fileno(), block, at)), range(0, os.path.getsize(scan), block)))
        list(pool.map(write_slice, range(size[1])))


def seconds(work: Callable[[], object], scan: str, out: Path, on_disk: bool) -> float:
    """The work writes into the empty folder `out`."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    if on_disk:
        os.sync()
        with open(scan, "rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    start = time.perf_counter()
    work()
    if on_disk:
        os.sync()
    return time.perf_counter() - start


def run_job(words: list[str]) -> None:
    """Prints the command's notices, and the most memory that it held."""
    job = subprocess.Popen([os.environ.get("CLVOX", "clvox"), "fdk", *words])
    _, status, usage = os.wait4(job.pid, 0)
    job.returncode = os.waitstatus_to_exitcode(status)
    if job.returncode != 0:
        sys.exit("the job failed")
    print(f"its peak of resident memory: {usage.ru_maxrss / 2**20:.2f} GiB", flush=True)


def middle_of_first_slice(out: Path, columns: int, rows: int) -> float:
    """Both formats end in their pixels."""
    file, slices = (out, rows) if out.is_file() else (min(out.iterdir()), 1)
    start = file.stat().st_size - 4 * slices * columns**2
    pixels = np.fromfile(file, np.float32, columns**2, offset=start).reshape(columns, columns)
    return float(np.median(pixels[columns // 3 : -columns // 3, columns // 3 : -columns // 3]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument("--size", default="2048,512,1800", help="columns, rows and views")
    parser.add_argument("--metaimage", action="store_true")
    arguments = parser.parse_args()
    size = [int(number) for number in arguments.size.split(",")]
    with tempfile.TemporaryDirectory(dir=arguments.folder) as name:
        folder = Path(name)
        scan, *flags = write_scan(folder, size, arguments.metaimage)
        out = folder / "out"
        result = f"{out}/volume.mha" if arguments.metaimage else f"{out}/slices/"
        job = partial(run_job, [scan, result, *flags, "--pixel", str(PIXEL), *STEPS.split()])
        print(f"a first run, which may compile the kernels: {seconds(job, scan, out, False):.2f} s", flush=True)
        print(f"density x{middle_of_first_slice(Path(result), size[0], size[1]) / ATTENUATION:.3f}", flush=True)
        for on_disk in False, True:
            alone = seconds(partial(move_files_alone, scan, out, size, arguments.metaimage), scan, out, on_disk)
            whole = seconds(job, scan, out, on_disk)
            place = "on the disk" if on_disk else "in the cache"
            print(f"{place}: the files alone {alone:.2f} s, the job {whole:.2f} s, x{whole / alone:.2f}", flush=True)


if __name__ == "__main__":
    main()
