"""The types that operations take and give, beside images, grids, geometries and transforms."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from . import _core
from ._calls import beside, borrow, centered
from ._image import Image, ImageLike

__all__ = ["DetectorBox", "Iteration", "PaganinOptions"]


class DetectorBox(NamedTuple):
    """Pixels of the detector, counted from its first: column, then row."""

    first: tuple[int, int]
    size: tuple[int, int]


class PaganinOptions(NamedTuple):
    """Phase retrieval for one material. The energy is in keV, and the distance, by default the cone beam's, in mm."""

    delta_over_beta: float
    energy: float
    distance: float | None = None


@dataclass(frozen=True)
class Iteration:
    """The state after an iteration: its number from 1, the root of the sum of weight * (b - Ax)**2, and x."""

    number: int
    residual: float
    image: Image


def borrow_all(images: Iterable[ImageLike]) -> list[_core.Pixels]:
    """Bare arrays lie on the first image's grid."""
    taken: list[_core.Pixels] = []
    for image in images:
        if (pixels := beside(image, taken[0]) if taken else borrow(image)) is None:
            raise TypeError("None is no image")
        taken.append(pixels)
    return taken


def flattened(options: Mapping[str, Any], frames: _core.Pixels) -> dict[str, Any]:
    """The keywords of a scan's operation, as the compiled module takes them."""
    flat = {name: value for name, value in options.items() if value is not None}
    for name in flat.keys() & {"flats", "darks", "bad_pixels"}:
        flat[name] = borrow(flat[name], centered, frames.context())
    if flat.get("outlier_threshold") == 0:
        flat.setdefault("remove_zingers", False)
    if "paganin" in flat:
        flat["paganin"] = PaganinOptions(*flat["paganin"])
    return flat
