"""What a run measures, and the file that keeps it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

PEERS = ("CuPy", "ITK", "pyclesperanto", "ASTRA", "RTK")


@dataclass
class Row:
    times: dict[str, float] = field(default_factory=dict)  # In ms: of clvox, the peers, and what else it is beside.
    scratch: int | None = None

    def gain(self, peer: str) -> float:
        return self.times[peer] / self.times["clvox"]

    def comparisons(self) -> str:
        ours = self.times["clvox"]
        parts = []
        for who, ms in self.times.items():
            if who == "copy":
                parts.append(f"{ours / ms:.2f} copies of {ms:.3g} ms")
            elif who in PEERS or who[0].isupper():
                parts.append(f"{ms / ours:.1f}× as fast as {who} ({ms:.4g} ms)")
            elif who != "clvox":
                parts.append(f"{ours / ms:.2f}× the {who} ({ms:.3g} ms)")
        return "; ".join(parts)


def gains(rows: dict[str, Row], peer: str) -> dict[str, float]:
    return {title: row.gain(peer) for title, row in rows.items() if peer in row.times}


def write_run(file: Path, device: dict[str, Any], rows: dict[str, Row]) -> None:
    run = {"device": device, "rows": {title: asdict(row) for title, row in rows.items()}}
    file.write_text(json.dumps(run, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def read_run(file: Path) -> tuple[dict[str, Any], dict[str, Row]]:
    run = json.loads(file.read_text(encoding="utf-8"))
    return run["device"], {title: Row(**row) for title, row in run["rows"].items()}
