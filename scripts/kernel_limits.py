"""What a kernel may use of a GPU, and the kernels that are excused."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

LEAST_WAVES = 3
EXCEPTIONS = Path(__file__).parent / "kernel_exceptions.toml"

ADVICE = f"""
A default kernel must have no scratch memory, and leave room for {LEAST_WAVES} waves on each SIMD of an AMD GPU.
  scratch   Index private arrays only by constants, as in an UNROLL loop, and fill them by assignments, not braces.
            On radeon and vega, which are Mesa, see UNROLL, LANE_OF and INLINE in kernels/common/macros.cl.
            If registers spill, give a work-item less to hold: see has_few_registers().
  waves     Stay within 168 registers, and a group within local_memory_for().
To try a change, run scripts/compile-offline --only REGEX, which matches the self-test's checks and the commands.
If the kernel is better as it is, add this to scripts/{EXCEPTIONS.name}:
"""


@dataclass(frozen=True, order=True)
class Row:
    """A kernel as it was launched, on one target."""

    file: str
    kernel: str
    target: str
    scratch: int
    waves: int | None  # Only Clang tells enough to know.
    registers: str
    local: int
    items: int
    macros: str

    def __str__(self) -> str:
        text = f"{self.file} {self.kernel} on {self.target}: {self.scratch} bytes of scratch"
        if self.waves is not None:
            text += f", {self.waves} waves ({self.registers}, {self.local} local bytes for {self.items} work-items)"
        return f"{text}; {self.macros}"


@dataclass(frozen=True)
class Excuse:
    """An entry of the file of exceptions, which describes the members."""

    kernel: str
    reason: str
    targets: str = ".*"
    macros: str = ""
    scratch: int = 0
    waves: int = LEAST_WAVES

    def covers(self, row: Row) -> bool:
        return bool(
            re.fullmatch(self.kernel, row.kernel)
            and re.fullmatch(self.targets, row.target)
            and re.search(self.macros, row.macros)
        )


def breaches(rows: list[Row]) -> list[Row]:
    excuses = [Excuse(**entry) for entry in tomllib.loads(EXCEPTIONS.read_text())["exception"]]

    def is_within_limits(row: Row) -> bool:
        own = [excuse for excuse in excuses if excuse.covers(row)]
        enough_waves = row.waves is None or row.waves >= min([LEAST_WAVES, *(excuse.waves for excuse in own)])
        return enough_waves and row.scratch <= max([0, *(excuse.scratch for excuse in own)])

    return [row for row in rows if not is_within_limits(row)]


def advice_for(rows: list[Row]) -> str:
    """What to do about breaches, with the entries that would excuse them."""
    text = ADVICE
    for kernel in sorted({row.kernel for row in rows}):
        own = [row for row in rows if row.kernel == kernel]
        scratch = max(row.scratch for row in own)
        waves = min(LEAST_WAVES if row.waves is None else row.waves for row in own)
        targets = "|".join(sorted({row.target for row in own}))
        text += f'\n[[exception]]\nkernel = "{kernel}"\ntargets = "{targets}"\n'
        text += (f"scratch = {scratch}\n" if scratch else "") + (f"waves = {waves}\n" if waves < LEAST_WAVES else "")
        text += 'reason = "..."\n'
    return text
