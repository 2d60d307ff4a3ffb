"""The report of `clvox benchmark`."""

import json
import subprocess

import pytest
from support import COMMAND

pytestmark = pytest.mark.skipif(not COMMAND, reason="set CLVOX to the command, or put it on PATH")


def benchmark(*words):
    return subprocess.run([COMMAND, "benchmark", *words], capture_output=True, text=True, check=False)


def test_each_row_stands_beside_the_copy_rate():
    report = json.loads(benchmark("--only", "STATISTICS", "--size", "32", "--json").stdout)
    copy, (row,) = report["copy"], report["rows"]
    assert copy["gb_per_second"] == pytest.approx(2 * 4 * 32**3 / copy["ms"] / 1e6)
    assert (row["name"], row["size"], row["cause"]) == ("Statistics", 32, None)
    assert row["copies"] == pytest.approx(row["ms"] / copy["ms"])

    text = benchmark("--only", "statistics", "--size", "32").stdout
    assert report["device"]["driver"] in text and "GB/s" in text
    table = [line for line in text.splitlines() if line.startswith("|")]
    assert len(table) == 3 and len({len(line) for line in table}) == 1 and table[2].startswith("| Statistics ")


def test_wrong_flags_are_refused():
    assert "no row has" in benchmark("--only", "abacus").stderr
    assert "from 16 to 1024" in benchmark("--size", "0").stderr
