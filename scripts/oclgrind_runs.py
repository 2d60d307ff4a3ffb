"""Runs clvox selftest under Oclgrind. It fails on any report about a kernel of ours, and if one was never launched.

A filter that the self-test does not check is run by its command instead, which has the name of its kernel file.
"""

import os
import random
import re
import shutil
import struct
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from recorded_programs import CORES, FULL, INTEL_GPU, LARGE_GPU, read_programs

KERNELS = Path(__file__).parent.parent / "kernels"
SIMULATOR = "/usr/lib/oclgrind/liboclgrind-rt-icd.so"

# The layer's settings, and the checks to run.
DEVICES = {
    "gpu": ("type=gpu,unified=0,group=256,doubles=0", ""),
    LARGE_GPU: ("type=gpu,unified=0", "doubles|^exact/|reductions|gaussian/radius-3|fdk/volume"),
    INTEL_GPU: ("type=gpu,unified=0,group=256,vendor=intel", "^gaussian/"),
    "cpu": ("type=cpu,unified=1", ""),
} | ({"narrow-gpu": ("type=gpu,unified=1,group=64,doubles=0,images=0", "")} if FULL else {})


def reports_in(log: Path) -> list[str]:
    """VkFFT's barriers fence only local memory, so its races are left out."""
    reports = re.split(r"^(?=\S)", log.read_text(errors="replace"), flags=re.MULTILINE) if log.exists() else []
    return [text for text in reports if text.strip() and not re.match(r".*data race.*\n\s*Kernel: VkFFT_main", text)]


def simulate(build: Path, device: str, family: str, arguments: list[str]) -> bool:
    """Runs clvox with the arguments. `family` names the log."""
    folder = build / "recorded" / device
    log = folder / f"{family}.log"
    # The oclgrind command would bypass the layer.
    settings = {
        "OCL_ICD_VENDORS": str(build / "recorded" / "oclgrind.icd"),
        "OPENCL_LAYERS": str(build / "bin" / "libclvox_layer.so"),
        "CLVOX_LAYER": f"{DEVICES[device][0]},record={folder}",
        "CLVOX_POISON": "1",
        "CLVOX_VERIFY": "off",
        "OCLGRIND_BUILD_OPTIONS": "-Drestrict=",  # Inlining turns it into a hint that Oclgrind cannot run.
        "OCLGRIND_CHECK_API": "1",
        "OCLGRIND_DATA_RACES": "1",
        "OCLGRIND_LOCAL_MEM_SIZE": str(64 << 10 if device == LARGE_GPU else 32 << 10),
        "OCLGRIND_LOG": str(log),
        "OCLGRIND_MAX_ERRORS": "100000000",
        "OCLGRIND_NUM_THREADS": "1",
    }
    command = [str(build / "bin" / "clvox"), *arguments, "--device", "oclgrind"]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    reports = reports_in(log)
    if done.returncode == 0 and not reports:
        print(f"{device:<12} {family:<13} {(done.stdout.splitlines() or ['ok'])[-1]}", flush=True)
        return True
    print(f"{device} {family}: exit status {done.returncode}, and {len(reports)} reports in {log}")
    print(done.stdout + done.stderr + "".join(reports[:5]), flush=True)
    return False


def simulate_checks(build: Path, device: str, family: str, checks: list[str]) -> bool:
    return simulate(build, device, family, ["selftest", "--small", "--only", "|".join(checks)])


def simulate_filter(build: Path, device: str, command: str) -> bool:
    """Runs a filter at its defaults on a small volume of noise."""
    folder, size = build / "recorded" / device, (35, 9, 7)
    header = "NDims = 3\nDimSize = {} {} {}\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n".format(*size)
    noise = random.Random(1)
    pixels = b"".join(struct.pack("<f", noise.random()) for _ in range(size[0] * size[1] * size[2]))
    (folder / "noise.mha").write_bytes(header.encode() + pixels)
    return simulate(build, device, command, [command, str(folder / "noise.mha"), str(folder / f"{command}.mha")])


def kernels_in(source: str) -> list[str]:
    """Those written out, and those that the macros NAME and NAMED make."""
    code = re.sub(r"//.*|#define (.*\\\n)*.*", "", source)
    names = re.findall(r"\b(?:(?:__)?kernel\b[^;{]*?\bvoid|\w+_KERNEL)\s+(?!NAMED?\b)(\w+)\s*\(", code)
    names += re.findall(r"^#define NAME (\w+)", source, re.MULTILINE)
    return names + [name + end for name in re.findall(r"\bNAMED\((\w+)", code) for end in ("", "_short")]


def never_launched(recorded: Path) -> list[str]:
    """Files share some names of kernels, so the file must have been built on the device that launched the name."""
    reached: set[tuple[str, str]] = set()
    for launched in recorded.glob("*/launched"):
        files = {file for program in read_programs(launched.parent) for file in program.files}
        reached |= {(file, line.split()[1]) for file in files for line in launched.read_text().splitlines()}
    missing = []
    for path in sorted(KERNELS.rglob("*.cl")):
        file = path.relative_to(KERNELS).as_posix()
        missing += [f"{file}: {name}" for name in kernels_in(path.read_text()) if (file, name) not in reached]
    return missing


def main() -> None:
    build = Path(sys.argv[1]).resolve()
    recorded = build / "recorded"
    shutil.rmtree(recorded, ignore_errors=True)
    names = subprocess.check_output([build / "bin" / "clvox", "selftest", "--list"], text=True).split()
    runs: dict[tuple[str, str], list[str]] = {}
    for device, (_, wanted) in DEVICES.items():
        (recorded / device).mkdir(parents=True)
        for name in filter(re.compile(wanted).search, names):
            runs.setdefault((device, name.partition("/")[0]), []).append(f"^{name}$")
    (recorded / "oclgrind.icd").write_text(SIMULATOR + "\n")
    with ThreadPoolExecutor(CORES) as pool:
        failed = list(pool.map(lambda run: simulate_checks(build, run[0], run[1], runs[run]), runs)).count(False)
    unchecked = {Path(kernel.partition(":")[0]) for kernel in never_launched(recorded) if kernel.startswith("filters/")}
    for file in sorted(unchecked):
        failed += sum(not simulate_filter(build, device, file.stem.replace("_", "-")) for device in ("gpu", "cpu"))
    missing = never_launched(recorded)
    for kernel in missing:
        print(f"{kernel} was never launched; give it a check in src/selftest")
    if failed or missing:
        sys.exit(f"oclgrind: {failed} runs failed, and {len(missing)} kernels were never launched")
    print("oclgrind: clean, and every kernel was launched")


if __name__ == "__main__":
    main()
