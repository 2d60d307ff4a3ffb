"""The OpenCL programs that tests/layer recorded."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

FULL = bool(os.environ.get("CLVOX_TEST_FULL"))
CORES = len(os.sched_getaffinity(0))
LARGE_GPU = "large-gpu"  # The one simulated device with more than 32 KiB of local memory.
INTEL_GPU = "intel-gpu"  # The one that gets Intel's variants of the Gaussian.
DOUBLES_PRAGMA = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
ALWAYS_IN_DOUBLES = ("engines/exact/", "filters/measure/label_columns.cl")  # Only devices with doubles get these.


@dataclass(frozen=True, order=True)
class Program:
    source: str
    options: str

    @staticmethod
    def read(path: Path) -> "Program":
        return Program(path.read_text(), path.with_suffix(".options").read_text())

    @property
    def is_ours(self) -> bool:
        """Whether clvox built it, and not VkFFT or CLBlast."""
        return self.source.startswith("#define CLVOX_CPU")

    @property
    def for_cpu(self) -> bool:
        return self.source.startswith("#define CLVOX_CPU 1")

    @property
    def files(self) -> list[str]:
        """Those of kernels/, the outermost first."""
        return re.findall(r'^#line 1 "(.*\.cl)"$', self.source, re.MULTILINE)

    @property
    def name(self) -> str:
        """Its file, if it is nothing but one."""
        whole_file = re.search(
            r'^#line 1 "clvox"\n(#(ifndef|define) CLVOX_ONCE.*\n)*#line 1 ', self.source, re.MULTILINE
        )
        return self.files[0] if whole_file and self.source.endswith('#line 2 "clvox"\n') else "generated"

    @property
    def macros(self) -> str:
        defines = re.findall(r"^#define (\w+) (.*)$", self.source.partition("#line")[0], re.MULTILINE)
        return " ".join(f"{name}={value[:12]}" for name, value in defines[1:])

    @property
    def wants_doubles(self) -> bool:
        """Whether its file needs them, or the host asked for them, by a macro or in the code that it generated."""
        by_host = re.sub(r'^#line \d+ "[^"]*\.(?:cl|h)"\n(?:(?!#line).*\n)*', "", self.source, flags=re.MULTILINE)
        return DOUBLES_PRAGMA in self.source and ("double" in by_host or self.name.startswith(ALWAYS_IN_DOUBLES))


def read_programs(folder: Path) -> set[Program]:
    """Ours, below a folder."""
    return {program for program in map(Program.read, folder.rglob("*.cl")) if program.is_ours}
