"""From what a scanner wrote to a volume."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, Unpack

import numpy as np

from . import _core
from ._calls import Progress, call_options
from ._context import Context, FilePath, context_handle
from ._errors import InvalidArgument
from ._fdk import field_of_view
from ._geometry import Geometry, geometry_handle
from ._grid import Grid, Numbers, reals
from ._image import Image, wrap
from ._operations import FdkOptions, PreprocessOptions, Projections
from ._operations import fdk as filtered_backprojection
from ._option_types import flattened

__all__ = ["Scan", "ScanSettings", "open_scan", "reconstruct"]

FrameKind = Literal["view", "flat", "dark", "left_out"]
_KINDS: tuple[FrameKind, ...] = ("view", "flat", "dark", "left_out")
_KEYWORDS = {"flat": "flats or flat_level", "dark": "darks or dark_level", "energy": "its energy"}


class ScanSettings(PreprocessOptions, total=False):
    """Amendments to what a scan's files say. They mean what the command's flags of these names do.

    The keywords of `preprocess` are among them. In `paganin`, an energy of 0 and no distance stand for the scan's.
    """

    geometry: Geometry | None
    sid: float | None
    sdd: float | None
    parallel: bool
    angles: Numbers | None
    radians: bool
    arc: float | None
    inclusive: bool
    first_angle: float | None
    reverse: bool
    offset_x: float | None
    offset_y: float | Literal["auto"] | None
    in_plane: float | None
    out_of_plane: float | None
    flip_u: bool
    flip_v: bool
    pixel: Numbers | None
    center: float | Literal["auto"] | None
    tilt: float | Literal["auto"] | None
    drift: bool


@dataclass(frozen=True, eq=False)
class Scan:
    """All that a scan's files say. Lengths are millimetres, and lists by view hold the views that were picked.

    Attributes:
        format: Such as "NXtomo" or "Bruker". It is empty for images that say nothing of a scan.
        projections: The views, indexed [view, v, u]. They stay in their files until they are needed.
        flats: Frames of the open beam.
        darks: Frames without the beam.
        frames: What each frame is used as.
        geometry: The orbit as the files give it, before the axis is found.
        flat_level: The counts of the open beam, where there are no flats.
        flat_times: As in `PreprocessOptions`, like `flat_angles`, `exposures` and `hardening`.
        energy: In keV.
        voltage: The tube's, in kV.
        distance: From the object to the detector.
    """

    format: str
    projections: Image
    flats: Image | None
    darks: Image | None
    frames: list[FrameKind] = field(repr=False)
    geometry: Geometry | None
    flat_level: float | None
    flat_times: list[float] = field(repr=False)
    flat_angles: list[float] = field(repr=False)
    exposures: list[float] = field(repr=False)
    hardening: list[float]
    energy: float | None
    voltage: float | None
    distance: float | None
    _handle: _core.Scan = field(repr=False)

    def line_integrals(self, *, progress: Progress | None = None, **settings: Unpack[ScanSettings]) -> Projections:
        """The line integrals and their geometry, for `fdk` or a solver. It checks the orbit and finds the axis."""
        given = flattened(settings, self.projections._pixels)
        for name, flag in ("center", "find_center"), ("tilt", "find_tilt"), ("offset_y", "find_offset"):
            if isinstance(given.get(name), str) and given[name] == "auto":
                given[flag] = bool(given.pop(name))
        for name in given.keys() & {"pixel", "angles"}:
            given[name] = reals(given[name])
        if "angles" in given and given.get("radians"):
            given["angles"] = np.degrees(given["angles"]).tolist()
        geometry = geometry_handle(given.pop("geometry")) if "geometry" in given else None
        try:
            lines, orbit = self._handle.line_integrals(geometry, given, call_options(None, progress))
        except InvalidArgument as error:
            text = re.sub(r"--([a-z-]+)", lambda flag: _KEYWORDS.get(flag[1], flag[1].replace("-", "_")), str(error))
            raise InvalidArgument(text) from None
        return Projections(wrap(lines), Geometry._of(orbit))


def _open_scan(path: FilePath, context: Context | None, views: slice | None, count: int | None) -> Scan:
    pick = slice(None) if views is None else views
    if not isinstance(pick, slice):
        raise TypeError(f"views is {views!r}; it must be a slice, such as slice(None, None, 4) for every fourth")
    step = 1 if pick.step is None else pick.step
    handle = _core.Scan.open(context_handle(context), path, pick.start or 0, pick.stop, step, count)
    members: dict[str, Any] = handle.describe()
    for name in "projections", "flats", "darks":
        members[name] = None if members[name] is None else wrap(members[name])
    members["geometry"] = None if members["geometry"] is None else Geometry._of(members["geometry"])
    members["frames"] = [_KINDS[kind] for kind in members["frames"]]
    return Scan(**members, _handle=handle)


def open_scan(path: FilePath, context: Context | None = None, *, views: slice | None = None) -> Scan:
    """Opens what a scanner wrote, or its folder. It also opens a stack, a sinogram, or a folder or pattern of frames.

    Args:
        views: The views to take, counted from 0. The others are left out.
    """
    return _open_scan(path, context, views, None)


def reconstruct(
    path: FilePath,
    volume: Grid | None = None,
    *,
    context: Context | None = None,
    views: slice | None = None,
    fdk: FdkOptions | None = None,
    progress: Progress | None = None,
    **settings: Unpack[ScanSettings],
) -> Image:
    """`open_scan`, `Scan.line_integrals` and `fdk` in one call, as the command `clvox fdk` makes them.

    Args:
        volume: The result's grid. By default `field_of_view`.
        fdk: The keywords of `fdk`.
        progress: Is told the fraction done, and cancels by returning False.
    """
    options: FdkOptions = {**(fdk or FdkOptions()), "line_integrals": True}
    if plain := options.get("plain", False):
        settings["as_is"] = True
    geometry, angles = settings.get("geometry"), settings.get("angles")
    count = len(geometry) if geometry is not None else None if angles is None else len(reals(angles))

    def part(start: float, share: float) -> Progress | None:
        return None if progress is None else lambda done: progress(start + share * done)

    lines, orbit = _open_scan(path, context, views, count).line_integrals(progress=part(0, 0.2), **settings)
    grid = field_of_view(lines.grid, orbit, plain=plain) if volume is None else volume
    return filtered_backprojection(lines, orbit, grid, progress=part(0.2, 0.8), **options)
