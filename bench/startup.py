"""What a whole run of `clvox gaussian` on a small file takes, beside a program that only starts the driver."""

import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

# Ours and PoCL's, then those of the drivers of NVIDIA, Intel, AMD and Mesa.
CACHES = (
    "XDG_CACHE_HOME",
    "POCL_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "NEO_CACHE_DIR",
    "AMD_COMGR_CACHE_DIR",
    "MESA_SHADER_CACHE_DIR",
)


def run_ms(command: list[str | Path], cache: Path) -> float:
    cache.mkdir(exist_ok=True)
    environment = os.environ | dict.fromkeys(CACHES, str(cache))
    start = time.perf_counter()
    subprocess.run(command, env=environment, check=True)
    return (time.perf_counter() - start) * 1e3


def startup_rows(programs: Path, device: str) -> Iterator[tuple[str, dict[str, float]]]:
    """The medians of both, which take turns. `programs` is the folder of clvox and clvox_bench_startup."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        header = "NDims = 3\nDimSize = 64 64 64\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n"
        (folder / "in.mha").write_bytes(header.encode() + bytes(4 * 64**3))
        commands: dict[str, list[str | Path]] = {
            "clvox": [programs / "clvox", "gaussian", folder / "in.mha", folder / "out.mha", "--sigma", "2", "--quiet"],
            "driver's start": [programs / "clvox_bench_startup", device],
        }
        for state, caches in (("cold", "abc"), ("warm", "ccccc")):
            turns = [{who: run_ms(command, folder / cache) for who, command in commands.items()} for cache in caches]
            yield f"Start-up, {state} caches", {who: statistics.median(turn[who] for turn in turns) for who in commands}
