"""Exceptions, warnings and notices."""

import logging
import sys
import warnings
from types import FrameType

__all__ = [
    "BuildError",
    "Cancelled",
    "DeviceError",
    "Error",
    "InvalidArgument",
    "IoError",
    "OutOfMemory",
    "ResultWarning",
]


class Error(Exception):
    """The base of clvox's exceptions. The types are part of the interface; the wording is not."""


class InvalidArgument(Error, ValueError):
    """A call was refused before it changed anything."""


class OutOfMemory(Error, MemoryError):
    """The budget, the device or the host has no room. The context stays usable."""


class BuildError(Error):
    """A kernel did not compile. The message ends with the compiler's log."""


class DeviceError(Error):
    """There is no device, the driver refused a call, a command failed, or the process was forked."""


class IoError(Error, OSError):
    """A file is missing, damaged or of an unsupported kind, or could not be written."""


class Cancelled(Error):
    """The progress callback asked to stop."""


class ResultWarning(UserWarning):
    """A reason to doubt a result."""


def announce(text: str, is_warning: bool) -> None:
    """Passes on a notice of the compiled module. A warning points at the line that called clvox."""
    if not is_warning:
        logging.getLogger("clvox").info("%s", text)
        return
    level = 1
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(text, ResultWarning, stacklevel=level)
