"""The result of `label_statistics`, by rows and by columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._image import Image
    from ._operations import Statistics

__all__ = ["LabelRow", "LabelTable"]

_INTENSITY = "count", "minimum", "maximum", "sum", "mean", "variance"
_PLACES = "centroid", "first", "last"
_WHOLE = "label", "size", "first_", "last_", "count"

Columns = dict[str, NDArray[Any]]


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
    """A `LabelRow` for each label, in rising order. `pandas.DataFrame(table.columns)` takes it with no loop.

    It stays on the device until it is first read, and rows are made only when they are asked for.
    """

    _held: "Image | Columns"  # The image is that of src/filters/measure/label_columns.hpp.
    _length: int

    @staticmethod
    def _of(image: "Image") -> "LabelTable":
        table = LabelTable()
        table._held, table._length = image, image.shape[1] - 1
        return table

    def _fetched(self) -> Columns:
        held = self._held
        if not isinstance(held, dict):
            whole = held._view()[:, :-1]
            both = zip(held.metadata.channel_names, whole, whole.view(np.float64), strict=True)
            held = self._held = {name: ints if name.startswith(_WHOLE) else reals for name, ints, reals in both}
        return held

    def wait(self) -> "LabelTable":
        """Returns the table when the device has computed it. Nothing is downloaded."""
        if not isinstance(self._held, dict):
            self._held.wait()
        return self

    @property
    def columns(self) -> Columns:
        """A read-only array for each column of the command's CSV, such as "size" and "centroid_x"."""
        return {name: values for name, values in self._fetched().items() if name != "count"}

    def _rows(self, part: slice) -> list[LabelRow]:
        from ._operations import Statistics  # That module imports this one.

        left = {name: values[part].tolist() for name, values in self._fetched().items()}
        sizes = [left.pop(name) for name in ("label", "size", "physical_size")]
        axes = [axis for axis in "xyz" if f"first_{axis}" in left]
        places = [zip(*[left.pop(f"{name}_{axis}") for axis in axes], strict=True) for name in _PLACES]
        intensities = map(Statistics, *map(left.pop, _INTENSITY)) if "count" in left else repeat(None)
        more = ({name: values[i] for name, values in left.items()} for i in range(len(sizes[0])))
        return list(map(LabelRow, *sizes, *places, intensities, more))

    def __len__(self) -> int:
        return self._length

    def __getstate__(self) -> dict[str, object]:
        return {"_held": self._fetched(), "_length": self._length}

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
