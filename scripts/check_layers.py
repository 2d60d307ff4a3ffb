"""Checks who includes whom in src and kernels, and that no folder is too large. ARCHITECTURE.md has the layers."""

import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

MOST_FILES = 32

# A layer may include those before it. Those in one group may not include each other.
LAYERS = [
    {"base", "common", "clvox"},
    {"geometry"},
    {"runtime"},
    {"image"},
    {"plan"},
    {"expr"},
    {"options"},
    {"engines"},
    {"binding"},
    {"filters", "registration", "tomo"},
    {"operations"},
    {"reference"},
    {"tune", "selftest"},
    {"io"},
    {"itk", "cli"},
]
RANKS = {layer: rank for rank, group in enumerate(LAYERS) for layer in group}
# They check arguments, and fit them to the device.
SHARED = {"image/checks.hpp", "image/doubles.hpp"}
# It gives kernels' structs the host's types.
EXEMPT = {"common/structs.h"}


def part_of(path: str) -> str:
    """The layer, or for a filter its family, since the families do not see each other either."""
    folders = path.split("/")
    return "/".join(folders[:2]) if folders[0] == "filters" else folders[0]


def rank_of(path: str) -> int:
    return RANKS[path.split("/")[0]]


def forbidden_includes(files: list[Path]) -> Iterator[str]:
    for file in files:
        if file.parts[0] not in ("src", "kernels") or file.suffix not in (".cpp", ".hpp", ".cl", ".h"):
            continue
        name = file.relative_to(file.parts[0]).as_posix()
        if name in EXEMPT:
            continue
        for included in re.findall(r'^#include "(.*)"', file.read_text(), re.MULTILINE):
            if included.startswith("clvox/") or included in SHARED or part_of(included) == part_of(name):
                continue
            if rank_of(included) >= rank_of(name):
                yield f"{file} may not include {included}"


def crowded_folders(files: list[Path]) -> Iterator[str]:
    for folder, count in Counter(file.parent for file in files).items():
        if count > MOST_FILES:
            yield f"{folder} has {count} files, but a folder may have {MOST_FILES}"


def main() -> None:
    listed = subprocess.check_output(["git", "ls-files", "--cached", "--others", "--exclude-standard"], text=True)
    files = [Path(name) for name in listed.splitlines() if Path(name).exists()]
    if faults := [*forbidden_includes(files), *crowded_folders(files)]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
