"""Builds and launches the kernels for AMD's and Intel's GPUs, writes what they use, and holds them to limits."""

import argparse
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from gpu_drivers import DRIVERS, Launch, faults_of, forget_launches, read_launches, runs_matching
from kernel_limits import Row, advice_for, breaches
from offline_compilers import AMD, CDNA, INTEL, NO_DOUBLES, RDNA, CompileError, Compilers, waves_of
from recorded_programs import CORES, FULL, LARGE_GPU, Program, read_programs

MOST_LOCAL = 32 << 10
# Clang compiles the variants that clvox chose under Mesa, as ROCm would.
CLANG_TARGETS = {"radeon": RDNA, "vega": CDNA}


def sample(targets: list[str], program: Program) -> list[str]:
    """By its file and macros, so that a program keeps its target when its code changes."""
    return targets if FULL else [targets[zlib.crc32(f"{program.name} {program.macros}".encode()) % len(targets)]]


def drivers_for(arguments: list[str]) -> list[str]:
    """Vega and the Iris Xe have the least room, so they take every run. The others take a third, or all."""
    return (
        DRIVERS if FULL or zlib.crc32(" ".join(arguments).partition("/")[0].encode()) % 3 == 0 else ["vega", "iris-xe"]
    )


def launch_everything(build: Path, wanted: str, pool: ThreadPoolExecutor) -> list[str]:
    forget_launches(build)
    runs = [(driver, arguments) for arguments in runs_matching(build, wanted) for driver in drivers_for(arguments)]
    return [fault for faults in pool.map(lambda run: faults_of(build, *run), runs) for fault in faults]


def rows_of(compilers: Compilers, driver: str, launch: Launch) -> list[Row]:
    program, kernel, items = launch.program, launch.kernel, launch.items
    rows = [Row(program.name, kernel, driver, launch.scratch, None, "", 0, items, program.macros)]
    for target in sample(CLANG_TARGETS[driver], program) if driver in CLANG_TARGETS else []:
        usage = next(usage for usage in compilers.usages(program, target) if usage.kernel == kernel)
        local = usage.local + launch.local_arguments
        waves = waves_of(target, usage, local, items)
        rows.append(
            Row(program.name, kernel, target, usage.scratch, waves, usage.registers, local, items, program.macros)
        )
    return rows


def faults_in(compilers: Compilers, program: Program, must_fit: bool) -> list[str]:
    """For a program of the simulator or the tests, which may be for a CPU, have doubles or be no default."""
    targets = [] if program.wants_doubles else [NO_DOUBLES]
    if not program.for_cpu:
        targets += sample(AMD, program)
        if FULL or program.wants_doubles:
            targets += INTEL[:1] if program.wants_doubles else INTEL
    usages = [usage for target in targets for usage in compilers.usages(program, target)]
    too_large = {usage.kernel for usage in usages if must_fit and usage.local > MOST_LOCAL}
    return [f"{program.name} {name} has more than 32 KiB of local memory with {program.macros}" for name in too_large]


def compile_recorded(compilers: Compilers, folders: list[Path], pool: ThreadPoolExecutor) -> list[str]:
    """The first folder has the simulator's, by device."""
    programs: set[Program] = set()
    for folder in folders:
        programs |= read_programs(folder) or sys.exit(f"compile-offline: {folder} holds no recorded program of clvox")
    small = [read_programs(device) for device in folders[0].iterdir() if device.is_dir() and device.name != LARGE_GPU]
    found = pool.map(lambda program: faults_in(compilers, program, any(program in each for each in small)), programs)
    return sorted(fault for faults in found for fault in faults)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/compile-offline")
    parser.add_argument("build", type=Path)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--only")
    options = parser.parse_args()
    build = options.build.resolve()
    compilers = Compilers(build)
    with ThreadPoolExecutor(CORES) as pool:
        faults = launch_everything(build, options.only or "", pool)
        launches = [(driver, launch) for driver in DRIVERS for launch in read_launches(build, driver)]
        rows = sorted({row for found in pool.map(lambda job: rows_of(compilers, *job), launches) for row in found})
        if options.only is None:
            faults += compile_recorded(compilers, [build / "recorded", *options.folders], pool)
    faults += [
        f"nothing was launched on {driver}"
        for driver in ("vega", "iris-xe")
        if all(row.target != driver for row in rows)
    ]
    report = build / "offline" / "report.txt"
    report.write_text("".join(f"{row}\n" for row in rows))
    over = breaches(rows)
    print(*faults, *over, *([advice_for(over)] if over else []), sep="\n")
    print(f"compile-offline: {len(launches)} variants of kernels were launched; see {report}")
    if faults or over:
        sys.exit(f"compile-offline: {len(faults)} faults, and {len(over)} kernels beyond the limits")


if __name__ == "__main__":
    try:
        main()
    except CompileError as error:
        sys.exit(f"compile-offline: {error}")
