"""Maps between physical points."""

from numpy.typing import ArrayLike

from . import _core
from ._calls import borrow
from ._grid import Numbers, reals
from ._image import ImageLike

__all__ = ["Transform"]


class Transform:
    """A map between physical points, x first. As in ITK, `resample` takes it from the output's points to the input's.

    `Transform()` is the identity, and `read_transform` reads the files of ITK and ANTs.
    """

    __slots__ = ("_handle",)

    def __init__(self) -> None:
        self._handle = _core.Transform.identity()

    @staticmethod
    def _of(handle: _core.Transform) -> "Transform":
        transform = Transform()
        transform._handle = handle
        return transform

    @staticmethod
    def _handle_of(transform: "Transform") -> _core.Transform:
        if not isinstance(transform, Transform):
            raise TypeError(f"the transform is a {type(transform).__name__}; it must be a clvox.Transform")
        return transform._handle

    @staticmethod
    def translation(offset: Numbers) -> "Transform":
        """x + offset."""
        return Transform._of(_core.Transform.translation(reals(offset)))

    @staticmethod
    def affine(matrix: ArrayLike, offset: Numbers = (), center: Numbers = ()) -> "Transform":
        """matrix @ (x - center) + center + offset, as itk::AffineTransform."""
        return Transform._of(_core.Transform.affine(reals(matrix), reals(offset), reals(center)))

    @staticmethod
    def displacement_field(field: ImageLike) -> "Transform":
        """x + field(x), as itk::DisplacementFieldTransform. Each pixel is a physical vector, as `demons` gives it."""
        return Transform._of(_core.Transform.displacement_field(borrow(field)))

    @staticmethod
    def bspline(coefficients: ImageLike) -> "Transform":
        """x plus a cubic B-spline, as itk::BSplineTransform. Each pixel is a control point's physical vector."""
        return Transform._of(_core.Transform.bspline(borrow(coefficients)))

    def then(self, next: "Transform") -> "Transform":
        """The map that takes x to next(self(x))."""
        return Transform._of(self._handle.then(Transform._handle_of(next)))

    @property
    def axes(self) -> int:
        """The number of axes, or 0 for the identity."""
        return self._handle.axes()
