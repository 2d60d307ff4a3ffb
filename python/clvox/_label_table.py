"""The result of `label_statistics`, by rows and by columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._operations import Statistics

__all__ = ["LabelRow", "LabelTable"]

_INTENSITY = "minimum", "maximum", "sum", "mean", "variance"
# It mirrors LabelRow in clvox/filters/label_statistics.hpp.
_RECORD = np.dtype(
    [
        *[("label", "i8"), ("size", "i8"), ("physical_size", "f8")],
        *[("centroid", "f8", 3), ("first", "i8", 3), ("last", "i8", 3), ("count", "i8")],
        *[(name, "f8") for name in _INTENSITY],
    ]
)


@dataclass(frozen=True)
class LabelRow:
    """One label's size in pixels and physical units, its physical centroid, and its least and greatest index."""

    label: int
    size: int
    physical_size: float
    centroid: tuple[float, ...]
    first: tuple[int, ...]
    last: tuple[int, ...]
    intensity: "Statistics | None"
    more: dict[str, float] = field(default_factory=dict, hash=False)  # The columns of `shape` and `percentiles`.


class LabelTable(Sequence[LabelRow]):
    """A `LabelRow` for each label, in rising order. `pandas.DataFrame(table.columns)` takes it with no loop."""

    _records: NDArray[np.void]
    _axes: int
    _has_intensity: bool
    _more: dict[str, NDArray[np.float64]]

    @staticmethod
    def _of(memory: NDArray[np.uint8], axes: int, has_intensity: bool, more: dict[str, bytes]) -> "LabelTable":
        table = LabelTable()
        table._records, table._axes, table._has_intensity = memory.view(_RECORD), axes, has_intensity
        table._more = {name: np.frombuffer(values, np.float64) for name, values in more.items()}
        return table

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """A read-only array for each column of the command's CSV, such as "size" and "centroid_x"."""
        records = self._records
        columns = {name: records[name] for name in ("label", "size", "physical_size")}
        for name in "centroid", "first", "last":
            columns |= {f"{name}_{axis}": records[name][:, i] for i, axis in enumerate("xyz"[: self._axes])}
        return columns | {name: records[name] for name in _INTENSITY if self._has_intensity} | self._more

    def _rows(self, part: slice) -> list[LabelRow]:
        from ._operations import Statistics  # That module imports this one.

        records = self._records[part]
        sizes = [records[name].tolist() for name in ("label", "size", "physical_size")]
        places = [map(tuple, records[name][:, : self._axes].tolist()) for name in ("centroid", "first", "last")]
        values = zip(*(records[name].tolist() for name in ("count", *_INTENSITY)), strict=True)
        intensities = (Statistics(*each) if self._has_intensity else None for each in values)
        further = {name: values[part].tolist() for name, values in self._more.items()}
        more = ({name: values[i] for name, values in further.items()} for i in range(len(records)))
        return list(map(LabelRow, *sizes, *places, intensities, more))

    def __len__(self) -> int:
        return len(self._records)

    @overload
    def __getitem__(self, index: int) -> LabelRow: ...
    @overload
    def __getitem__(self, index: slice) -> list[LabelRow]: ...
    def __getitem__(self, index: int | slice) -> LabelRow | list[LabelRow]:
        if isinstance(index, slice):
            return self._rows(index)
        place = range(len(self))[index]
        return self._rows(slice(place, place + 1))[0]

    def __iter__(self) -> Iterator[LabelRow]:
        for first in range(0, len(self), 4096):
            yield from self._rows(slice(first, first + 4096))

    def __eq__(self, other: object) -> bool:
        return list(self) == list(other) if isinstance(other, LabelTable | list) else NotImplemented

    __hash__ = None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<clvox.LabelTable of {len(self)} labels, with the columns {', '.join(self.columns)}>"
