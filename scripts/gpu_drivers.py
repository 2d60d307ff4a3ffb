"""Runs the self-test, and commands at real sizes, on GPU drivers that have no GPU, and reads what they launched."""

import math
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from recorded_programs import Program

ON_DRIVER = Path(__file__).parent / "on-driver"
DRIVERS = ["radeon", "vega", "iris-xe", "arc"]
MOST_SECONDS = 300
UNWRITTEN = "This driver leaves every result unwritten, so the host must not crash or loop for ever on zeros."

# The inputs hold zeros: their sizes, type and bytes per pixel.
INPUTS = {
    "volume.mha": ((512, 512, 64), "MET_FLOAT", 4),
    "short.mha": ((511, 509, 64), "MET_SHORT", 2),
    "picture.mha": ((2048, 2048), "MET_UCHAR", 1),
    "scan.mha": ((768, 64, 90), "MET_FLOAT", 4),
    "taps-3.mha": ((3, 3, 3), "MET_FLOAT", 4),
    "taps-5.mha": ((5, 5, 5), "MET_FLOAT", 4),
    "taps-7.mha": ((7, 7, 7), "MET_FLOAT", 4),
}
SCAN = "scan.mha out.mha --sid 1000 --sdd 1500 --pixel 1 --center 383.5 --line-integrals --as-is"

# The self-test launches every kernel. These add the variants that real sizes and usual settings choose.
COMMANDS = [
    *(f"gaussian volume.mha out.mha --sigma {sigma}" for sigma in (1, 2, 3, 4, 8, 16)),
    "gaussian short.mha out.mha --sigma 1",
    "gaussian picture.mha out.mha --sigma 2",
    *(
        f"{command} volume.mha out.mha --sigma 2"
        for command in ("smoothing-recursive-gaussian", "gaussian-gradient-magnitude", "unsharp-mask", "objectness")
    ),
    *(f"convolve volume.mha out.mha --kernel taps-{side}.mha" for side in (3, 5, 7)),
    *(f"median {name} out.mha --radius {radius}" for name in ("volume.mha", "picture.mha") for radius in (1, 2)),
    "mean volume.mha out.mha --radius 2",
    "bilateral volume.mha out.mha --domain-sigma 1 --range-sigma 30",
    *(f"dilate volume.mha out.mha --element {element} --radius 2" for element in ("box", "ball")),
    *(f"fdk {SCAN} --size {size},32,{size} --spacing {512 / size}" for size in (256, 512)),
    f"solve {SCAN} --size 512,32,512 --spacing 1 --iterations 1 --plain",
]


@dataclass(frozen=True, order=True)
class Launch:
    program: Program
    kernel: str
    items: int  # Of a group, or 0 if the driver chooses.
    local_arguments: int  # Bytes.
    scratch: int  # Bytes, as the driver reports them: of a work-item under Mesa, and of a thread on Intel.


def write_inputs(folder: Path) -> None:
    for name, (size, element, bytes_each) in INPUTS.items():
        sides = " ".join(map(str, size))
        header = f"NDims = {len(size)}\nDimSize = {sides}\nElementType = {element}\nElementDataFile = LOCAL\n"
        with (folder / name).open("wb") as file:
            file.write(header.encode())
            file.truncate(len(header) + bytes_each * math.prod(size))


def run_clvox(build: Path, driver: str, arguments: list[str], folder: Path) -> subprocess.CompletedProcess[str]:
    """clvox's own cache stays empty, so that the layer sees every source. The drivers' caches are kept."""
    cache = build / "offline" / driver
    cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as empty:
        settings = {
            "OPENCL_LAYERS": str(build / "bin" / "libclvox_layer.so"),
            "CLVOX_LAYER": f"record={build / 'launched' / driver},scratch=1",
            "XDG_CACHE_HOME": empty,
            "MESA_SHADER_CACHE_DIR": str(cache),
            "MALLOC_PERTURB_": "255",  # Unwritten results are then zeros in every run.
            "cl_cache_dir": str(cache),
        }
        command = [
            "timeout",
            "--verbose",
            str(MOST_SECONDS),
            str(ON_DRIVER),
            driver,
            str(build / "bin" / "clvox"),
            *arguments,
        ]
        return subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True, text=True)


def refusals(output: str) -> list[str]:
    """The results are unwritten, so checks fail and operations may object to them. Only the driver's errors count."""
    return re.findall(
        r"^.*(?:\bCL_[A-Z_]{6,}|does not compile|VkFFT (?:failed|could not)).*(?:\n    .*)*", output, re.M
    )


def faults_of(build: Path, driver: str, arguments: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        done = run_clvox(build, driver, arguments, Path(folder))
    output = done.stdout + done.stderr
    ended = re.search(r"^(PASSED|FAILED): ", output, re.M) if arguments[0] == "selftest" else done.returncode == 0
    found = refusals(output) if ended else [f"{output[-2000:]}\nThe status was {done.returncode}. {UNWRITTEN}"]
    return [f"scripts/on-driver {driver} clvox {' '.join(arguments)}\n{text}" for text in found]


def runs_matching(build: Path, wanted: str) -> list[list[str]]:
    """The arguments of clvox: a family of the self-test's checks at a time, and then the commands."""
    families: dict[str, list[str]] = {}
    for name in subprocess.check_output([build / "bin" / "clvox", "selftest", "--list"], text=True).split():
        if re.search(wanted, name):
            families.setdefault(name.partition("/")[0], []).append(f"^{name}$")
    checks = [["selftest", "--only", "|".join(names)] for names in families.values()]
    return checks + [command.split() for command in COMMANDS if re.search(wanted, command)]


def forget_launches(build: Path) -> None:
    shutil.rmtree(build / "launched", ignore_errors=True)


def read_launches(build: Path, driver: str) -> set[Launch]:
    """Those of clvox's own kernels."""
    folder, launches = build / "launched" / driver, set()
    for line in (folder / "launched").read_text().splitlines() if (folder / "launched").exists() else []:
        name, kernel, *numbers = line.split()
        if name != "-" and (program := Program.read(folder / f"{name}.cl")).is_ours:
            launches.add(Launch(program, kernel, *map(int, numbers)))
    return launches
