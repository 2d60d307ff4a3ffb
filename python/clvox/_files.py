"""Files of images, transforms and geometries."""

import functools
import os
from collections.abc import Callable
from typing import Literal

import numpy as np

from . import _core
from ._calls import borrow
from ._context import Context, FilePath, context_handle
from ._geometry import Geometry, geometry_handle
from ._grid import Lengths, Numbers
from ._image import Image, ImageLike, wrap
from ._output import OutputFile, writing
from ._series import Layout, Series, computed
from ._transform import Transform

__all__ = [
    "open_image",
    "read_angles",
    "read_geometry",
    "read_image",
    "read_transform",
    "write_geometry",
    "write_image",
    "write_transform",
]


def read_image(
    path: FilePath,
    context: Context | None = None,
    *,
    channel: int | None = None,
    time: int | None = None,
    series: int | str = "",
    spacing: Numbers | Lengths | None = None,
    axes: str = "",
) -> Image:
    """Reads a file or a folder in the format that its name gives. Several channels or times make a `Series`.

    Args:
        channel: Only this channel, or else this one of each pixel's components, from 0.
        time: Only this time, from 0.
        series: Where there are several: a DICOM series by number or UID, or an OME-TIFF's image, from 0.
        spacing: For a file that has none, or a wrong one.
        axes: For TIFF, HDF5 and folders that do not name their axes, or name them wrongly: such as "TZYX".
    """
    return _image_in(_open(path, context, channel, time, series, spacing, axes), whole=True)


def open_image(
    path: FilePath,
    context: Context | None = None,
    *,
    channel: int | None = None,
    time: int | None = None,
    series: int | str = "",
    spacing: Numbers | Lengths | None = None,
    axes: str = "",
) -> Image:
    """Like `read_image`, but each operation reads the parts that it needs. The file must not change meanwhile."""
    return _image_in(_open(path, context, channel, time, series, spacing, axes), whole=False)


def _open(
    path: FilePath,
    context: Context | None,
    channel: int | None = None,
    time: int | None = None,
    series: int | str = "",
    spacing: Numbers | Lengths | None = None,
    axes: str = "",
) -> _core.InputFile:
    given = [] if spacing is None else ",".join(map(str, np.asarray(spacing, object).flat)).split(",")
    return _core.InputFile.open(context_handle(context), path, channel, time, str(series), given, axes)


def _image_in(file: _core.InputFile, *, whole: bool) -> Image:
    like, channels, times, names = file.describe()
    if channels == times == 1:
        return wrap(file.volume(0, whole))
    layout = Layout("T" * (times > 1) + "C" * (channels > 1), channels, times, tuple(names))

    def volume_at(channel: int, time: int) -> Image:
        return wrap(file.volume(time * channels + channel, whole))

    if whole:
        return computed(layout, volume_at, lazy=False)
    return Series._made(layout, wrap(like), functools.lru_cache(maxsize=1)(volume_at), lazy=True)


class _Unopened(Image):
    """An image whose file is opened when it is first used."""

    __slots__ = ("_opener",)
    _opener: Callable[[], _core.InputFile]

    def __getattr__(self, name: str) -> _core.Pixels:
        if name != "_pixels":
            raise AttributeError(f"'Image' object has no attribute {name!r}")
        self._pixels = self._opener().volume(0, False)
        return self._pixels


def opened_later(path: FilePath, like: Image, layout: Layout) -> Image:
    """What has just been written to the file. It takes no memory unless it is used."""
    opener = functools.cache(functools.partial(_open, os.path.join(os.getcwd(), os.fsdecode(path)), like.context))
    if layout.axes:
        return Series._made(
            layout,
            like,
            lambda channel, time: wrap(opener().volume(time * layout.channels + channel, False)),
            lazy=True,
        )
    image = object.__new__(_Unopened)
    image._opener = opener
    return image


def write_image(
    image: ImageLike,
    path: FilePath,
    *,
    axes: str | None = None,
    force: bool = False,
    compress: bool = False,
    keep_patient: bool = False,
    zarr_format: Literal[2, 3] = 3,
) -> None:
    """Writes an image, or a series volume by volume, in the format that the name gives.

    The file appears only when it is complete.

    Args:
        axes: Those of an array, as `Series` takes them.
        force: Replace whatever has the output's names. Without it, only an earlier image of the same name is replaced,
            and not a file of another kind, another header's .raw, other HDF5 datasets or another program's slices.
        compress: Compress MetaImage, NRRD, TIFF and HDF5 without loss. PNG, .nii.gz and Zarr always are.
        keep_patient: From DICOM to DICOM, keep the patient, the study and the frame of reference.
        zarr_format: 3 for OME-Zarr 0.5, or 2 for OME-Zarr 0.4.
    """
    if axes is not None:
        image = Image(image, axes=axes, lazy=True)
    file = OutputFile(path, force=force, compress=compress, keep_patient=keep_patient, zarr_format=zarr_format)
    layout, volumes = (image._layout, image.volumes()) if isinstance(image, Series) else (Layout(""), [image])
    with writing(file, layout) as out:
        for volume in volumes:
            out.handle.append(borrow(volume))


def read_transform(path: FilePath, context: Context | None = None) -> Transform:
    """Reads a transform of ITK or ANTs: .tfm, .txt, .mat, or an image of displacements."""
    return Transform._of(_core.Transform.read(context_handle(context), path))


def write_transform(transform: Transform, path: FilePath, *, force: bool = False) -> None:
    """Writes a transform for ITK and ANTs: .tfm, .txt, .h5, or if it is linear .mat.

    It replaces a file of another kind only with `force`. For an image, write its `displacement_field`.
    """
    Transform._handle_of(transform).write(path, force)


def read_geometry(
    path: FilePath, rows: Literal["automatic", "cone_vec", "parallel3d_vec", "matrices"] = "automatic"
) -> Geometry:
    """Reads RTK's XML, a Nikon .xtekct, or a table of 12 numbers per view, which are what `rows` says."""
    return Geometry._of(_core.Geometry.read(path, rows))


def write_geometry(geometry: Geometry, path: FilePath, *, force: bool = False) -> None:
    """Writes RTK's XML. It replaces a file of another kind only with `force`."""
    geometry_handle(geometry).write(path, force)


def read_angles(path: FilePath, *, unit: Literal["automatic", "degrees", "radians"] = "automatic") -> list[float]:
    """Reads a list of angles, and returns them in degrees.

    They stand alone, each after its view's number, or in the column of a table whose heading names them.

    Args:
        unit: Of the numbers in the file. "automatic" is radians if the heading says so, and else degrees.
    """
    return _core.read_angles(path, unit)
