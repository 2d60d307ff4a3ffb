"""Filtered backprojection."""

from typing import Literal, TypedDict, Unpack

from . import _core
from ._calls import Progress, borrow, centered, grid_handle, wishes
from ._context import Context, context_handle
from ._geometry import Geometry, geometry_handle
from ._grid import Grid
from ._image import Image, ImageLike, wrap

__all__ = ["FdkAccumulator", "FdkOptions", "fdk", "field_of_view"]


class FdkOptions(TypedDict, total=False):
    """The keywords of `fdk`, which describes them."""

    short_scan_weights: bool
    displaced_detector_weights: bool
    window: Literal["ram_lak", "shepp_logan", "cosine", "hamming", "hann"]
    cutoff: float
    truncation_padding: float
    mask: bool


def field_of_view(projections: Grid, geometry: Geometry) -> Grid:
    """The centred grid that covers the scan's field of view at the detector's resolution."""
    return Grid._of(geometry_handle(geometry).field_of_view(grid_handle(projections)))


def fdk(
    projections: ImageLike,
    geometry: Geometry,
    volume: Grid | None = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[FdkOptions],
) -> Image:
    """Reconstructs attenuation per unit length, as RTK's FDK does. With parallel rays, or one row, that is plain FBP.

    Args:
        projections: Line integrals, indexed [view, v, u]. A bare array is a centred detector whose pixels have the
            geometry's `pixel_size`, else 1.
        geometry: A circular orbit about y.
        volume: The result's grid. By default `field_of_view`.
        progress: Is told the fraction done, and cancels by returning False.
        short_scan_weights: Parker's, if the views leave a gap of 20 degrees or more. By default True.
        displaced_detector_weights: If the axis is well off the detector's middle. By default True.
        window: What the ramp is multiplied by. By default "ram_lak", which is nothing.
        cutoff: Where the window ends, as a part of the highest frequency. By default 1.
        truncation_padding: For an object wider than the detector: the part of a row, 0 to 1, over which it fades.
        mask: Sets voxels outside the field of view to 0.
    """
    views, orbit = borrow(projections, centered), geometry_handle(geometry)
    grid = orbit.field_of_view(views.grid()) if volume is None else grid_handle(volume)
    return wrap(_core.fdk(views, orbit, grid, dict(options), wishes(None, progress)))


class FdkAccumulator:
    """`fdk` for views that arrive in batches. The geometry is that of the whole scan."""

    __slots__ = ("_context", "_handle")

    def __init__(
        self,
        detector: Grid,
        geometry: Geometry,
        volume: Grid,
        *,
        context: Context | None = None,
        **options: Unpack[FdkOptions],
    ) -> None:
        self._context = context_handle(context)
        self._handle = _core.FdkAccumulator.begin(
            self._context, grid_handle(detector), geometry_handle(geometry), grid_handle(volume), dict(options)
        )

    def add(self, views: ImageLike, first_view: int, *, progress: Progress | None = None) -> None:
        """Adds the views from number `first_view` on. Batches may come in any order."""
        self._handle.add(borrow(views, centered, self._context), first_view, wishes(None, progress))

    @property
    def missing_views(self) -> int:
        """How many have yet to be added."""
        return self._handle.missing_views()

    def volume(self) -> Image:
        """A copy of the sum so far."""
        return wrap(self._handle.volume())
