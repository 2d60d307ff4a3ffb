"""Lists what a build folder compiles, for clang-tidy. It fails if that leaves out a source file of the project."""

import json
import re
import subprocess
import sys
from pathlib import Path


def sources_of(unit: Path) -> set[Path]:
    return {Path(name) for name in re.findall(r'#include "(.*\.cpp)"', unit.read_text())} or {unit}


def main() -> None:
    commands = json.loads((Path(sys.argv[1]) / "compile_commands.json").read_text())
    files = [Path(command["file"]) for command in commands]
    units = {unit: sources_of(unit) for unit in files if unit.exists()}  # Some are written only by a build.
    tracked = subprocess.check_output(["git", "ls-files", "*.cpp"], text=True).splitlines()
    wanted = {Path(name).resolve() for name in tracked}
    if missing := wanted - {source.resolve() for sources in units.values() for source in sources}:
        sys.exit(f"{min(missing)} is not part of the build, so it cannot be linted")
    for unit in sorted(units, key=lambda unit: -len(units[unit])):
        if any(source.resolve() in wanted for source in units[unit]):
            print(unit, end="\0")


if __name__ == "__main__":
    main()
