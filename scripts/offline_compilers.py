"""Compiles a program for a GPU that is not there, and reads what its kernels use."""

import hashlib
import json
import math
import re
import subprocess
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from recorded_programs import DOUBLES_PRAGMA, Program

RDNA = ["gfx1030", "gfx1100", "gfx1201"]
CDNA = ["gfx90a", "gfx942"]
AMD = ["gfx906", *RDNA, *CDNA]
INTEL = ["skl", "acm-g10"]  # Gen9 has doubles, and Arc A has none.
NO_DOUBLES = "no-doubles"  # No device: it only parses, and takes 0.1 for 0.1f as an error.
CLANG = ["clang-22", "-x", "cl", "-cl-std=CL1.2", "-D__IMAGE_SUPPORT__=1", "-fno-caret-diagnostics"]


@dataclass(frozen=True)
class Usage:
    kernel: str
    registers: str
    scratch: int  # Bytes of private and spilled values in memory: of a work-item on AMD, of a thread on Intel.
    local: int  # Bytes that the kernel declares. Its arguments may add more.
    waves: int = 0  # On a SIMD of AMD's, as far as Clang can tell.


class CompileError(Exception):
    pass


def number(label: str, text: str) -> int:
    found = re.search(rf"\b{label}[^:\n]*: +(\d+)", text)
    if not found:
        raise CompileError(f"the compiler did not report {label}:\n{text}")
    return int(found[1])


def run(command: list[str], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise CompileError(f"{done.stdout}{command[0]} ended with the status {done.returncode}")
    return done.stdout


def for_amd(target: str, options: list[str], folder: Path, libraries: Path) -> list[Usage]:
    flags = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={target}", "-O3", f"--rocm-device-lib-path={libraries}"]
    remarks = run([*CLANG, *flags, *options, "-Rpass-analysis=kernel-resource-usage", "k.cl", "-o", "k.hsaco"], folder)
    return [
        Usage(
            text.split()[0],
            f"{number('VGPRs', text)} VGPRs",
            *(number(label, text) for label in ("ScratchSize", "LDS Size", "Occupancy")),
        )
        for text in remarks.split("Function Name: ")[1:]
        if "LDS Size" in text  # Or else it is a function that was not inlined.
    ]


def waves_of(target: str, usage: Usage, local: int, items: int) -> int:
    """On each SIMD, for groups of `items` that take `local` bytes in all. Four SIMDs share a core's local memory."""
    memory, width = (128 << 10, 32) if target in RDNA else (64 << 10, 64)
    return min(usage.waves, memory // local * math.ceil(items / width) // 4) if local and items else usage.waves


def for_intel(target: str, options: list[str], folder: Path) -> list[Usage]:
    flags = ["-device", target, "--format", "zebin", "-options", " ".join(["-cl-std=CL1.2", *options])]
    run(["ocloc", "compile", "-file", "k.cl", *flags], folder)
    # The binary has a section of YAML. It gives the size of the register file, but not how much is used.
    binary = next(folder.glob("*.bin")).read_text(encoding="latin-1")
    section = re.search(r"^kernels:\n((?: .*\n)*)", binary, re.MULTILINE)
    usages = []
    for text in re.split(r"^  - name: +", section[1] if section else "", flags=re.MULTILINE)[1:]:
        buffers = re.findall(r"usage: +(?:private|spill_fill|single)_space\n +size: +(\d+)", text)
        local = number("slm_size", text) if "slm_size" in text else 0
        usages.append(Usage(text.split()[0], f"SIMD {number('simd_size', text)}", sum(map(int, buffers)), local))
    return [usage for usage in usages if not usage.kernel.startswith("Intel_Symbol_Table")]


class Compilers:
    """Results are kept in the build folder, by all that they depend on."""

    def __init__(self, build: Path) -> None:
        self.libraries = build / "rocm" / "lib" / "amdgcn" / "bitcode"
        self.cache = build / "offline" / "cache"
        self.cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            versions = run([CLANG[0], "--version"], Path(folder))
            versions += run(["ocloc", "query", "OCL_DRIVER_VERSION"], Path(folder))
        self.tools = versions.encode() + (self.libraries / "ocml.bc").read_bytes() + Path(__file__).read_bytes()

    def usages(self, program: Program, target: str) -> list[Usage]:
        key = hashlib.sha256(self.tools + f"{target}\n{program.options}\n{program.source}".encode())
        kept = self.cache / f"{key.hexdigest()}.json"
        if not kept.exists():
            with tempfile.TemporaryDirectory(dir=self.cache) as name:
                result = Path(name) / "result.json"
                try:
                    usages = self.compile(program, target, Path(name))
                except CompileError as error:
                    cause = f"{program.name} does not compile for {target} with {program.macros}:\n{error}"
                    raise CompileError(cause) from error
                result.write_text(json.dumps([asdict(usage) for usage in usages]))
                result.replace(kept)
        return [Usage(**fields) for fields in json.loads(kept.read_text())]

    def compile(self, program: Program, target: str, folder: Path) -> list[Usage]:
        (folder / "k.cl").write_text(program.source.replace("" if program.wants_doubles else DOUBLES_PRAGMA, ""))
        options = program.options.split()
        if target == NO_DOUBLES:
            defines = [option for option in options if option.startswith("-D")]
            flags = ["-target", "spir64", "-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64", "-fsyntax-only"]
            log = run([*CLANG, *flags, *defines, "k.cl"], folder)
            if "double precision" in log:
                raise CompileError(log)
            if not program.for_cpu:  # NVIDIA's compiler takes a pointer with no address space as generic, as 2.0 does.
                run([*CLANG, *flags, "-cl-std=CL2.0", *defines, "k.cl"], folder)
            return []
        usages = (
            for_amd(target, options, folder, self.libraries) if target in AMD else for_intel(target, options, folder)
        )
        if not usages:
            raise CompileError("the compiler reported no kernel")
        return usages
