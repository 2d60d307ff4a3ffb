"""Image filters and CT reconstruction on any OpenCL device, with ITK's and RTK's numbers.

Functions take NumPy arrays, ITK and SimpleITK images and `Image`s, and return `Image`s, which stay on the device until
`numpy.asarray` asks for them.

Arrays are indexed [z, y, x]. All else that goes by axis is x first, as in ITK: `sigma=(x, y, z)`, and `axis=0` is x.
"""

# ruff: noqa: F403

import typing

from . import _core
from ._calls import *
from ._context import *
from ._errors import *
from ._expressions import *
from ._fdk import *
from ._files import *
from ._filters import *
from ._geometry import *
from ._grid import *
from ._image import *
from ._label_table import *
from ._metadata import *
from ._operations import *
from ._option_types import *
from ._output import *
from ._phantoms import *
from ._projectors import *
from ._registration import *
from ._scans import *
from ._series import *
from ._solvers import *
from ._transform import *

__version__: str = _core.version

if not typing.TYPE_CHECKING:
    del typing
    __all__ = sorted(name for name in dir() if not name.startswith("_"))
    # Tracebacks and pickles then name no private module.
    for _public in map(globals().get, __all__):
        if isinstance(_public, type) and issubclass(_public, Exception):
            _public.__module__ = __name__
