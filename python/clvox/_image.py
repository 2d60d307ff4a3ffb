"""Images."""

import dataclasses
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._axes import checked_axes, inner_axes, require_no_colours
from ._context import Context, context_handle
from ._errors import InvalidArgument
from ._foreign import (
    DLPACK_HOST,
    borrow_array,
    components_on,
    itk_image,
    plain_grid,
    simpleitk_image,
    type_name,
    unpack,
)
from ._grid import Grid, Lengths, Numbers, reals
from ._metadata import Metadata, described, metadata_of
from ._operators import Arithmetic, shape_of
from ._part import Part, narrowed

__all__ = ["Image", "ImageLike"]


class _HasGeometry(Protocol):
    """An image of ITK or SimpleITK."""

    def GetSpacing(self) -> Any: ...


class Image(Arithmetic):
    """Pixels on a grid, which live on the device. `numpy.asarray(image)` copies them out.

    Args:
        data: An array of any stride, indexed [z, y, x], a tensor of PyTorch or JAX, or an image of clvox, ITK or
            SimpleITK. It is copied.
        grid: Where the pixels lie. An array with one axis more has its components along the last. By default the grid
            of `data`, and for an array spacing 1 and origin 0.
        spacing: Replaces the grid's. This and the origin are x first.
        origin: Replaces the grid's.
        vector: For an array with no grid: its last axis holds each pixel's components.
        context: By default that of `data`, else `Context.shared()`.
        lazy: For an array of zarr, h5py, dask or the like: leaves the pixels in it, so that each operation reads only
            what it needs. The array must stay open and unchanged while the image lives.
        axes: A letter for each axis of an array, as `Series` takes them. With T or C, or in another order than "ZYXS",
            the result is a `Series`. An array that may be a colour picture, such as (h, w, 3), needs them.
    """

    __slots__ = ()

    def __new__(
        cls,
        data: "ImageLike",
        grid: Grid | None = None,
        *,
        spacing: Numbers | Lengths | None = None,
        origin: Numbers | Lengths | None = None,
        vector: bool = False,
        context: Context | None = None,
        lazy: bool = False,
        axes: str | None = None,
    ) -> "Image":
        # Editors and help() show these parameters, so they repeat those of __init__.
        beyond_a_volume = axes is not None and axes.upper() != inner_axes(axes.upper())
        if beyond_a_volume or isinstance(data, Image):
            from ._series import Series

            if beyond_a_volume or isinstance(data, Series):
                return object.__new__(Series)
        return object.__new__(cls)

    def __init__(
        self,
        data: "ImageLike",
        grid: Grid | None = None,
        *,
        spacing: Numbers | Lengths | None = None,
        origin: Numbers | Lengths | None = None,
        vector: bool = False,
        context: Context | None = None,
        lazy: bool = False,
        axes: str | None = None,
    ) -> None:
        array, own = (data, data.grid) if isinstance(data, Image) else unpack(data)
        if axes is not None:
            vector = checked_axes(axes, tuple(array.shape)).endswith("S")
        elif not (
            grid or own or vector or (spacing is not None and len(reals(spacing)) == 3) or isinstance(array, Image)
        ):
            require_no_colours(array)
        grid = grid or own or plain_grid(array.shape[:-1] if vector else array.shape)
        if spacing is not None or origin is not None:
            spacing, origin = grid.spacing if spacing is None else spacing, grid.origin if origin is None else origin
            grid = Grid(grid.size, spacing, origin, grid.direction, grid.start)
        if isinstance(array, Image) and context in (None, array.context) and grid.size == array.grid.size:
            self._pixels = array._pixels.on_grid(grid._handle)
        else:
            home = context_handle(context or (array.context if isinstance(array, Image) else None))
            values = np.asarray(array) if isinstance(array, Image) else array
            self._pixels = borrow_array(values, grid, home, lasting=lazy).snapshot()

    @staticmethod
    def zeros(
        grid: Grid, dtype: DTypeLike = np.float32, components: int = 1, context: Context | None = None
    ) -> "Image":
        """An image of zeros. It takes no memory until it is needed, and none as a part of an expression."""
        return wrap(_core.zeros(context_handle(context), grid._handle, components)).astype(dtype)

    @property
    def grid(self) -> Grid:
        """Where the pixels lie."""
        return Grid._of(self._pixels.grid())

    @property
    def components(self) -> int:
        """The number of values in each pixel."""
        return self._pixels.components()

    @property
    def shape(self) -> tuple[int, ...]:
        """That of its array: (z, y, x), and then the components if there are several."""
        return shape_of(self._pixels)

    @property
    def ndim(self) -> int:
        """The length of `shape`."""
        return len(self.shape)

    @property
    def context(self) -> Context:
        """The context that holds the pixels."""
        return Context._of(self._pixels.context())

    @property
    def metadata(self) -> Metadata:
        """What is known of the image beside its grid and its pixels."""
        return metadata_of(self._pixels)

    def with_metadata(self, **changes: Any) -> "Image":
        """The same pixels, with these members of `Metadata` replaced: `with_metadata(content="labels")`."""
        return wrap(described(self._pixels, dataclasses.replace(self.metadata, **changes)))

    def _holding(self, values: Any) -> "Image":
        """An image like this one, with a copy of other values."""
        image = Image(values, self.grid, context=self.context)
        return wrap(described(image._pixels, self.metadata))

    def astype(self, dtype: DTypeLike) -> "Image":
        """Converts, as a part of an expression. To an integer type it truncates and saturates, and NaN gives 0."""
        return wrap(_core.convert(self._pixels, self._pixels, type_name(dtype)))

    def copy(self) -> "Image":
        """An image that later assignments to this one do not change. It takes no memory of its own."""
        return wrap(self._pixels.snapshot())

    def wait(self) -> "Image":
        """Returns the image when the device has computed it. Nothing is downloaded."""
        self._pixels.wait()
        return self

    def to_itk(self) -> Any:
        """A copy with its geometry, as an `itk.Image`."""
        return itk_image(np.asarray(self), self.grid)

    def to_simpleitk(self) -> Any:
        """A copy with its geometry, as a `SimpleITK.Image`."""
        return simpleitk_image(np.asarray(self), self.grid)

    @staticmethod
    def from_pyopencl(array: Any, grid: Grid | None = None) -> "Image":
        """An image in the memory of a `pyopencl.array.Array`. Both see each other's writes, in the order of the calls.

        It belongs to `Context.from_pyopencl(array.queue)`. Use the array on that queue only.
        """
        import pyopencl

        if array.queue is None or not array.flags.c_contiguous:
            raise InvalidArgument("from_pyopencl: the array must have a queue, and be contiguous in C's order")
        grid = grid or plain_grid(array.shape)
        layout = grid._handle, type_name(array.dtype), components_on(grid, array.shape)
        memory = pyopencl.Buffer.from_int_ptr(array.base_data.int_ptr)
        if memory.size != array.nbytes:  # A slice, or a block of a pool.
            memory = memory.get_sub_region(array.offset, array.nbytes)
        pyopencl.enqueue_barrier(array.queue, wait_for=array.events)
        context = Context.from_pyopencl(array.queue)._handle
        return wrap(_core.Pixels.adopt(context, array.queue.int_ptr, memory.int_ptr, *layout, array))

    def to_pyopencl(self) -> Any:
        """A `pyopencl.array.Array` in this image's memory, on the terms of `from_pyopencl`. A mask becomes uint8."""
        import pyopencl.array

        self._pixels, memory = self._pixels.lend(self._pixels.context().native_queue())
        queue = pyopencl.CommandQueue.from_int_ptr(self._pixels.lent_to())
        return pyopencl.array.Array(queue, self.shape, self.dtype, data=pyopencl.Buffer.from_int_ptr(memory))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        """A new array. With `copy=False` it is a read-only view instead, which keeps the image's memory in use."""
        if copy is False:
            if self._pixels.lent_to() or (dtype is not None and dtype != self.dtype):
                raise ValueError("an image that PyOpenCL shares, or another type, cannot be had without a copy")
            return self._view()
        array = np.empty(self.shape, self.dtype)
        self._pixels.copy_into(array.reshape(-1).view(np.uint8))
        return array if dtype is None else array.astype(dtype, copy=False)

    def _view(self) -> NDArray[Any]:
        return np.ndarray(self.shape, self.dtype, self._pixels.view())

    def __dlpack__(self, *, copy: bool | None = None, **options: Any) -> Any:
        """The pixels on the host, for `torch.from_dlpack` and its like. They are a copy, as for `numpy.asarray`."""
        return self.__array__(copy=copy).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return DLPACK_HOST

    def __getitem__(self, key: Any) -> Any:
        """A copy of what NumPy's indexing gives. The image is downloaded, once; of a file, only that part is read."""
        if self._pixels.is_stored():
            box, within = narrowed(_index(key), self.shape, self.grid.axes)
            held = np.empty((*map(len, box), *self.shape[len(box) :]), self.dtype)
            x_first = [*box[::-1], range(1), range(1)][:3]
            start, size = [each.start for each in x_first], [len(each) for each in x_first]
            self._pixels.copy_box_into(start, size, held.reshape(-1).view(np.uint8))
            part = held[within]
        else:
            part = self._view()[_index(key)]
        return Part.copy_of(part) if isinstance(part, np.ndarray) else part

    def __setitem__(self, key: Any, value: Any) -> None:
        """`image[...] = value` and `image[mask] = number` run on the device. Other keys take the image to the host."""
        if key is Ellipsis or (isinstance(key, slice) and key == slice(None)):
            self._assign(value)
        elif isinstance(key, Image) and key.dtype == bool and key.shape == self.shape and np.isscalar(value):
            filled = wrap(_core.convert(self._pixels, np.asarray(value).item(), self._pixels.type()))
            self._assign(self._combine("where", key, filled, self))
        else:
            self._assign_part(_index(key), np.asarray(value) if isinstance(value, Image) else value)

    def _assign_part(self, key: Any, value: Any) -> None:
        edited: Any = self._pixels.edit()
        if edited is None:
            array = np.asarray(self)
            array[key] = value
            self._assign(array)
            return
        self._pixels, memory = edited
        try:
            memory.view(self.dtype).reshape(self.shape)[key] = value
        finally:
            del edited, memory  # A traceback would keep the pixels open.

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        """Read-only slices, since writing to one could not change the image."""
        if self.ndim > 1 and self._pixels.is_stored():
            return (np.broadcast_to(part, part.shape) for part in map(self.copy().__getitem__, range(len(self))))
        return iter(self._view())

    def __reduce__(self) -> tuple[Any, ...]:
        return Image, (np.asarray(self), self.grid)

    def __copy__(self) -> "Image":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Image":
        return self.copy()

    def __repr__(self) -> str:
        return f"<clvox.Image of shape {self.shape} and type {self.dtype}, spacing {self.grid.spacing}>"


def _index(key: Any) -> Any:
    return np.asarray(key) if isinstance(key, Image) else key


ImageLike = Image | ArrayLike | _HasGeometry
wrap = Image._of
