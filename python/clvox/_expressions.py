"""Functions of each value. With the operators they make expressions, which run as one kernel."""

import operator
from collections.abc import Callable

from . import _core
from ._image import Image, ImageLike, wrap

# fmt: off
__all__ = [
    "abs", "acos", "asin", "atan", "atan2", "cbrt", "ceil", "clamp", "cos", "cosh", "erf", "evaluate", "exp", "exp2",
    "expm1", "floor", "hypot", "isfinite", "isinf", "isnan", "log", "log1p", "log2", "log10", "maximum", "minimum",
    "pow", "random_normal", "random_poisson", "random_uniform", "round", "sin", "sinh", "sqrt", "tan", "tanh",
    "trunc", "where",
]
# fmt: on


def _as_image(x: ImageLike) -> Image:
    return x if isinstance(x, Image) else Image(x)


def _apply(name: str, *operands: ImageLike) -> Image:
    for x in operands:
        if isinstance(x, Image):
            return x._combine(name, *operands)
    # The first with a geometry lends it to the arrays.
    first = max(operands, key=lambda x: (hasattr(x, "GetSpacing"), getattr(x, "ndim", isinstance(x, list))))
    image = Image(first)
    return image._combine(name, *(image if x is first else x for x in operands))


def _unary(name: str, meaning: str) -> Callable[[ImageLike], Image]:
    def function(x: ImageLike, /) -> Image:
        return _apply(name, x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{meaning}, value by value."
    return function


abs = _unary("abs", "The magnitude")
acos = _unary("acos", "The inverse cosine")
asin = _unary("asin", "The inverse sine")
atan = _unary("atan", "The inverse tangent")
cbrt = _unary("cbrt", "The cube root")
ceil = _unary("ceil", "The least whole number that is not below x")
cos = _unary("cos", "The cosine")
cosh = _unary("cosh", "The hyperbolic cosine")
erf = _unary("erf", "The error function")
exp = _unary("exp", "e to the power of x")
exp2 = _unary("exp2", "2 to the power of x")
expm1 = _unary("expm1", "exp(x) - 1")
floor = _unary("floor", "The greatest whole number that is not above x")
isfinite = _unary("isfinite", "Whether x is neither infinite nor NaN")
isinf = _unary("isinf", "Whether x is infinite")
isnan = _unary("isnan", "Whether x is NaN")
log = _unary("log", "The natural logarithm")
log10 = _unary("log10", "The logarithm to base 10")
log1p = _unary("log1p", "log(1 + x)")
log2 = _unary("log2", "The logarithm to base 2")
round = _unary("round", "The nearest whole number, with halves away from zero")
sin = _unary("sin", "The sine")
sinh = _unary("sinh", "The hyperbolic sine")
sqrt = _unary("sqrt", "The square root")
tan = _unary("tan", "The tangent")
tanh = _unary("tanh", "The hyperbolic tangent")
trunc = _unary("trunc", "The whole part")


def evaluate(image: Image) -> Image:
    """Starts to compute an expression now, and returns it. Expressions that are made from it then read its pixels."""
    image._pixels.evaluate()
    return image


def where(condition: ImageLike, a: ImageLike, b: ImageLike, /) -> Image:
    """`a` where the condition is not zero, else `b`."""
    return _apply("where", condition, a, b)


def minimum(a: ImageLike, b: ImageLike, /) -> Image:
    """The lesser, value by value. NaN if either is."""
    return _apply("minimum", a, b)


def maximum(a: ImageLike, b: ImageLike, /) -> Image:
    """The greater, value by value. NaN if either is."""
    return _apply("maximum", a, b)


def clamp(x: ImageLike, /, low: ImageLike, high: ImageLike) -> Image:
    """`minimum(maximum(x, low), high)`."""
    return _apply("clamp", x, low, high)


def pow(base: ImageLike, exponent: ImageLike, /) -> Image:
    """`base ** exponent`."""
    return _apply("pow", base, exponent)


def atan2(y: ImageLike, x: ImageLike, /) -> Image:
    """The angle of the point (x, y), value by value."""
    return _apply("atan2", y, x)


def hypot(x: ImageLike, y: ImageLike, /) -> Image:
    """`sqrt(x * x + y * y)` without overflow."""
    return _apply("hypot", x, y)


def _random(distribution: str, like: ImageLike, seed: int) -> Image:
    return wrap(_core.random(_as_image(like)._pixels, distribution, operator.index(seed) % 2**64))


def random_uniform(like: ImageLike, seed: int) -> Image:
    """float32 values from 0 up to but without 1, on the grid of `like`. The same seed gives the same values."""
    return _random("uniform", like, seed)


def random_normal(like: ImageLike, seed: int) -> Image:
    """float32 values with mean 0 and variance 1, on the grid of `like`."""
    return _random("normal", like, seed)


def random_poisson(mean: ImageLike, seed: int) -> Image:
    """Poisson counts, as float32. A mean that is negative or NaN gives NaN."""
    return _random("poisson", mean, seed)
