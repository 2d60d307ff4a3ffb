"""Registration, and what can be worked out from a transform."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypedDict, Unpack, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._calls import Progress, beside, borrow, call_options, goes_on, grid_handle
from ._context import Context, context_handle
from ._errors import Error, InvalidArgument
from ._filters import resample
from ._grid import Grid, Integers
from ._image import Image, ImageLike, wrap
from ._operators import SeveralVolumes
from ._series import Series, computed
from ._transform import Transform

__all__ = [
    "RegisterOptions",
    "Registration",
    "RegistrationLevel",
    "SeriesRegistration",
    "displacement_field",
    "jacobian_determinant",
    "map_points",
    "register",
    "register_series",
]

Stage = Literal["translation", "rigid", "similarity", "affine", "deformable"]
_STAGES: tuple[Stage, ...] = get_args(Stage)


class RegisterOptions(TypedDict, total=False):
    """The keywords of `register` and `register_series`.

    Attributes:
        metric: How likeness is measured. "automatic" is mutual information, and local correlation for the deformable
            stage.
        fixed_mask: Compare only where this is not 0 in the fixed image.
        moving_mask: Compare only where this is not 0 in the moving image.
        initial: The transform to start from, which the result includes.
        search: Try many shifts and rotations for the start. By default, unless there is an initial transform.
        iterations: The most at each deformable level, the finest last. By default 100 at each level that suits the
            image, and 20 at the finest.
        tolerance: A deformable level ends when five iterations gain less than this share. 0: it never ends early.
        smoothness: More gives a stiffer field. By default 1.
        fit_memory: Stop at the finest level that fits on the device, and do not refuse images that are too large.
    """

    metric: Literal["automatic", "mean_squares", "correlation", "local_correlation", "mutual_information"]
    fixed_mask: ImageLike | None
    moving_mask: ImageLike | None
    initial: Transform | None
    search: bool | None
    iterations: Integers
    tolerance: float
    smoothness: float
    fit_memory: bool


@dataclass(frozen=True)
class RegistrationLevel:
    """How one level of the pyramid ended. Mean squares fall as the images match better, and the other metrics rise."""

    stage: Stage
    spacing: float
    iterations: int
    metric: float


@dataclass(frozen=True)
class Registration:
    """The result of `register`.

    Attributes:
        transform: From the fixed image's points to the moving one's, as `resample` takes it.
        levels: In the order in which they ran.
        overlap: The share of the fixed image, or of its mask, that falls in the moving one, or its mask.
        least_jacobian: The least factor by which the transform changes a volume in the fixed image.
    """

    transform: Transform
    levels: list[RegistrationLevel]
    overlap: float
    least_jacobian: float


@dataclass(frozen=True)
class SeriesRegistration:
    """The result of `register_series`: the corrected series, and a registration for each time or channel."""

    series: Series
    registrations: list[Registration]


def _numbers_of(stages: str | Iterable[Stage]) -> list[int]:
    names = [name.strip() for name in stages.split(",")] if isinstance(stages, str) else list(stages)
    if not names or not set(names) <= set(_STAGES):
        raise InvalidArgument(f"register: stages is {stages!r}; it must be some of {', '.join(_STAGES)}")
    return [_STAGES.index(name) for name in names]


def register(
    fixed: ImageLike,
    moving: ImageLike,
    stages: str | Iterable[Stage] = ("rigid", "affine", "deformable"),
    *,
    progress: Progress | None = None,
    **options: Unpack[RegisterOptions],
) -> Registration:
    """Finds the transform that brings one image onto another. They may differ in grid, pixel type and contrast.

    Args:
        fixed: The image that stays in place.
        moving: The other. A bare array of the fixed image's shape lies on its grid.
        stages: Some of "translation", "rigid", "similarity", "affine" and "deformable", in that order.
        progress: Is told the fraction done, and cancels by returning False.
        options: See `RegisterOptions`.
    """
    try:
        first = borrow(fixed)
        second = beside(moving, first)
    except SeveralVolumes:
        raise InvalidArgument("register: an image is a series; pick a volume, or use register_series") from None
    if second is None:
        raise TypeError("register: moving is None; it must be an image")
    initial = options.get("initial")
    keywords = dict(options) | {
        "stages": _numbers_of(stages),
        "fixed_mask": beside(options.get("fixed_mask"), first),
        "moving_mask": beside(options.get("moving_mask"), second),
        "initial": None if initial is None else Transform._handle_of(initial),
    }
    transform, *columns, overlap, least = _core.apply(
        "register", (first, second), keywords, call_options(None, progress)
    )
    levels = [RegistrationLevel(_STAGES[stage], *rest) for stage, *rest in zip(*columns, strict=True)]
    return Registration(Transform._of(transform), levels, overlap, least)


def register_series(
    series: ImageLike,
    reference: int = 0,
    stages: str | Iterable[Stage] = ("rigid",),
    *,
    guide: int = 0,
    axes: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[RegisterOptions],
) -> SeriesRegistration:
    """Corrects motion or drift by registering each time of a series to one, or each channel if it has one time.

    Args:
        series: A `Series`, or an array with its `axes`.
        reference: The volume that stays in place, from 0.
        stages: As in `register`.
        guide: The channel whose motion all channels follow.
        axes: Those of an array, such as "TZYX".
        progress: Is told the fraction done, and cancels by returning False.
        options: See `RegisterOptions`.
    """
    source = Series(series, axes=axes, lazy=getattr(series, "_lazy", False))
    by_time = source.times > 1
    count = source.times if by_time else source.channels
    if not (count > 1 and 0 <= reference < count and 0 <= guide < source.channels):
        raise InvalidArgument(
            f"register_series: {source!r} has no volumes beside reference {reference} of guide {guide}"
        )

    def volume(number: int) -> Image:
        return source.volume(guide, number) if by_time else source.volume(number)

    def registered(number: int) -> Registration:
        if number == reference:
            return Registration(Transform.translation([0.0] * source.grid.axes), [], 1.0, 1.0)
        told = None if progress is None else lambda done: goes_on(progress((number + done) / count))
        try:
            return register(fixed, volume(number), stages, progress=told, **options)
        except Error as error:
            error.add_note(f"This is volume {number}.")
            raise

    def corrected(channel: int, time: int) -> Image:
        transform = found[time if by_time else channel].transform
        return resample(source.volume(channel, time), transform, antialias=False)

    fixed, stages = volume(reference), stages if isinstance(stages, str) else list(stages)
    found = [registered(number) for number in range(count)]
    return SeriesRegistration(computed(source._layout, corrected, lazy=source._lazy), found)


def map_points(transform: Transform, points: ArrayLike) -> NDArray[np.float64]:
    """Where the transform takes physical points. Their last axis has the coordinates, x first."""
    handle, given = Transform._handle_of(transform), np.asarray(points, np.float64)
    if transform.axes and given.shape[-1:] != (transform.axes,):
        raise InvalidArgument(f"map_points: the points' shape is {given.shape}; it must end in {transform.axes}")
    (mapped,) = _core.apply("map_points", (handle,), {"points": given.ravel().tolist()}, call_options(None, None))
    return np.array(mapped, np.float64).reshape(given.shape)


def _on_grid(function: str, transform: Transform, like: Grid | ImageLike, context: Context | None) -> Image:
    context = like.context if context is None and isinstance(like, Image) else context
    inputs = (Transform._handle_of(transform), grid_handle(like), context_handle(context))
    return wrap(_core.apply(function, inputs, {}, call_options(None, None))[0])


def displacement_field(transform: Transform, like: Grid | ImageLike, *, context: Context | None = None) -> Image:
    """The whole transform as a field on the grid of `like`, as itk::TransformToDisplacementFieldFilter gives it."""
    return _on_grid("displacement_field", transform, like, context)


def jacobian_determinant(
    transform: Transform | ImageLike, like: Grid | ImageLike | None = None, *, context: Context | None = None
) -> Image:
    """The factor by which a transform, or a displacement field, changes volumes. It is 0 or less at a fold.

    Args:
        transform: A `Transform`, or an image of displacements.
        like: The result's grid. By default that of the image.
        context: That of the transform's fields, if it is not that of `like` or the default one.
    """
    if not isinstance(transform, Transform):
        like, transform = transform if like is None else like, Transform.displacement_field(transform)
    if like is None:
        raise TypeError("jacobian_determinant: a Transform needs the grid `like`")
    return _on_grid("jacobian_determinant", transform, like, context)
