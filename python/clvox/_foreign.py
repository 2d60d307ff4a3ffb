"""The pixels of other libraries. None of them is imported unless its objects are asked for."""

import functools
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._errors import InvalidArgument
from ._grid import Grid
from ._lazy import LazyArray, slices_like_an_array, without_mask

_NAMES = "bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float32 float64"
PIXEL_TYPES = {np.dtype(name): name for name in _NAMES.split()}
DLPACK_HOST = (1, 0)  # The kind of device, and its number.


def type_name(dtype: DTypeLike) -> str:
    name = PIXEL_TYPES.get(np.dtype(dtype))
    if name is None:
        raise TypeError(f"pixels cannot be of type {np.dtype(dtype)}; the types are {', '.join(PIXEL_TYPES.values())}")
    return name


def _from_dlpack(tensor: Any) -> NDArray[Any]:
    """A view of a tensor on the host, or a copy of one on another device."""
    if (torch := sys.modules.get("torch")) and isinstance(tensor, torch.Tensor):
        tensor = tensor.detach().cpu()
        tensor = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    try:
        if tensor.__dlpack_device__() == DLPACK_HOST:
            return np.from_dlpack(tensor)
        return np.from_dlpack(tensor, device="cpu")
    except (BufferError, RuntimeError, TypeError):
        if not hasattr(tensor, "__array__"):
            raise
    return np.asarray(tensor)  # JAX gives bfloat16, and arrays that lie on several devices, only in this way.


def unpack(data: Any) -> tuple[NDArray[Any] | LazyArray, Grid | None]:
    """An array of the pixels, without a copy where there can be none, and their grid if they have one."""
    if isinstance(data, np.ndarray):
        return without_mask(data), None
    if (sitk := sys.modules.get("SimpleITK")) and isinstance(data, sitk.Image):
        grid = Grid(data.GetSize(), data.GetSpacing(), data.GetOrigin(), data.GetDirection())
        return sitk.GetArrayViewFromImage(data), grid
    if (itk := sys.modules.get("itk")) and hasattr(data, "GetBufferedRegion"):
        view = itk.array_view_from_image(data)  # It updates the pipeline, and so comes first.
        region = data.GetBufferedRegion()
        direction = itk.array_from_matrix(data.GetDirection())
        size, start = tuple(region.GetSize()), tuple(region.GetIndex())
        return view, Grid(size, tuple(data.GetSpacing()), tuple(data.GetOrigin()), direction, start)
    array: NDArray[Any] | LazyArray
    if hasattr(data, "__dlpack__"):
        array = _from_dlpack(data)
    else:
        array = LazyArray(data) if slices_like_an_array(data) else np.asarray(data)
    if array.dtype.kind in "OSU":
        raise TypeError(f"a {type(data).__name__} is no image; give an array, or an image of clvox, ITK or SimpleITK")
    return array, None


def components_on(grid: Grid, shape: tuple[int, ...]) -> int:
    """The components of an array on the grid: its last axis, if it has one more than the grid."""
    if shape[: grid.axes] != grid.shape or len(shape) > grid.axes + 1:
        raise InvalidArgument(
            f"an array of shape {shape} does not fit a grid of size {grid.size}, whose shape is {grid.shape}"
        )
    return shape[-1] if len(shape) > grid.axes else 1


@functools.lru_cache(maxsize=64)
def plain_grid(shape: tuple[int, ...]) -> Grid:
    if not 1 <= len(shape) <= 3 or 0 in shape:
        hint = (
            '; name them, as in axes="TZYX", or if the last holds components pass clvox.Image(array, vector=True)'
            * (len(shape) > 3)
        )
        raise InvalidArgument(f"the array has shape {shape}, but an image has 1 to 3 axes and is not empty{hint}")
    return Grid(shape[::-1])


def borrow_array(
    array: NDArray[Any] | LazyArray, grid: Grid, context: _core.Context, lasting: bool = False
) -> _core.Pixels:
    """Pixels in the array's own memory if it is laid out as an image is, else in a copy.

    Those of a lazy array stay in it, beyond the call if they are `lasting`.
    """
    components = components_on(grid, array.shape)
    is_half = array.dtype.char in "eE"  # float16, or the bfloat16 of ml_dtypes.
    dtype = np.dtype(np.float32) if is_half else array.dtype.newbyteorder("=")
    layout = grid._handle, type_name(dtype), components

    def as_bytes(values: NDArray[Any]) -> NDArray[np.uint8]:
        values = np.ascontiguousarray(values, dtype)
        return (values if values.flags.aligned else values.copy()).reshape(-1).view(np.uint8)

    if not isinstance(array, LazyArray):
        return _core.Pixels.borrow(context, as_bytes(array), *layout)

    def read(start: list[int], size: list[int]) -> NDArray[np.uint8]:
        return as_bytes(array.box(start[: grid.axes], size[: grid.axes]))

    return _core.Pixels.sliced(context, read, *layout, array.chunk(grid.axes), not lasting)


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    return array.view(np.uint8) if array.dtype == np.bool_ else array


def simpleitk_image(array: NDArray[Any], grid: Grid) -> Any:
    import SimpleITK

    image = SimpleITK.GetImageFromArray(_numbers(array), isVector=array.ndim > grid.axes)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.point(grid.start))  # Its indices always start at 0.
    image.SetDirection(grid.direction)
    return image


def itk_image(array: NDArray[Any], grid: Grid) -> Any:
    import itk

    image = itk.image_from_array(_numbers(array), is_vector=array.ndim > grid.axes)
    region = itk.ImageRegion[grid.axes]()
    region.SetIndex(grid.start)
    region.SetSize(grid.size)
    image.SetRegions(region)
    image.SetSpacing(grid.spacing)
    image.SetOrigin(grid.origin)
    image.SetDirection(itk.matrix_from_array(np.reshape(grid.direction, (grid.axes, grid.axes))))
    return image
