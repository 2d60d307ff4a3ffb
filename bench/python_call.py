"""What a Python call on a device image costs beside the same call in C++. The target is at most 10 µs more.

With nanobind and NumPy in the interpreter:
    cmake -S . -B build-python -DCLVOX_BUILD_PYTHON=ON -DCLVOX_WITH_ITK=OFF -DPython_EXECUTABLE=$(which python3)
    cmake --build build-python --target clvox_bench_python
    python3 bench/python_call.py build-python

Each call is timed from its start until its result is let go, and the device then finishes outside the clock.
"""

import contextlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TARGET_US = 10
TURNS = 41
CALLS = 100


def python_calls(clvox: Any) -> dict[str, Callable[[], object]]:
    """Those of python_call.cpp."""
    a = clvox.draw_phantom(clvox.shepp_logan(8), clvox.Grid.centered((16, 16, 16)))
    b = a + 0
    orbit = clvox.Geometry.circle(4, clvox.CircularView(100, 150))
    detector = clvox.Grid.centered((16, 16), 2.0)
    return {
        "gaussian": lambda: clvox.gaussian(a, sigma=1.0),
        "gaussian_per_axis": lambda: clvox.gaussian(a, sigma=(1.0, 1.0, 0.5)),
        "binary_threshold": lambda: clvox.binary_threshold(a, lower=1, upper=1.5, dtype="uint8"),
        "mask_filter": lambda: clvox.mask_filter(a, b),
        "expression": lambda: clvox.evaluate(a * 2.0 + b),
        "forward_project": lambda: clvox.forward_project(a, orbit, detector),
    }


def python_us(call: Callable[[], object], finish: Callable[[], None]) -> float:
    samples = []
    for _ in range(CALLS):
        begun = time.perf_counter()
        call()
        samples.append(time.perf_counter() - begun)
        finish()
    return statistics.median(samples) * 1e6


def cpp_us(program: "subprocess.Popen[str]", name: str) -> float:
    assert program.stdin is not None and program.stdout is not None
    print(name, CALLS, file=program.stdin, flush=True)
    return statistics.median(map(float, program.stdout.readline().split())) * 1e6


def keep_to_one_core() -> None:
    """Waking a driver's thread on another core varies by more than the target. The C++ program inherits this."""
    if sys.platform == "linux":
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
        with contextlib.suppress(OSError):  # Some containers refuse.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def main(build: Path) -> int:
    keep_to_one_core()
    sys.path.insert(0, str(build / "python"))
    import clvox

    context = clvox.Context.shared()
    print(f"{context.device.name}, Python {sys.version.split()[0]}, 16³ pixels; medians of {TURNS} turns of {CALLS}\n")
    print("| Call | C++, µs | Python, µs | More, µs |\n|---|---|---|---|")
    worst = 0.0
    command = [build / "bin" / "clvox_bench_python"]
    # An OpenCL loader may cut up the process's own OCL_ICD_FILENAMES, which os.environ still has whole.
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ) as program:
        for name, call in python_calls(clvox).items():
            turns = [(cpp_us(program, name), python_us(call, context.finish)) for _ in range(TURNS + 1)][1:]
            cpp, python = map(statistics.median, zip(*turns, strict=True))
            print(f"| {name} | {cpp:.1f} | {python:.1f} | {python - cpp:.1f} |", flush=True)
            worst = max(worst, python - cpp)
    print(f"\nThe target of {TARGET_US} µs is {'met' if worst <= TARGET_US else 'MISSED'}.")
    return 0 if worst <= TARGET_US else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else "usage: bench/python_call.py BUILD_FOLDER")
