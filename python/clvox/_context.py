"""Devices and contexts."""

import atexit
import os
import threading
from dataclasses import dataclass
from typing import Any, Literal

from . import _core

__all__ = ["Context", "DeviceInfo", "MemoryStats", "list_devices"]

FilePath = str | os.PathLike[str]


@dataclass(frozen=True)
class DeviceInfo:
    """What a device reports about itself. Sizes of memory are in bytes."""

    name: str
    vendor: str
    platform: str
    driver: str
    type: Literal["gpu", "cpu", "accelerator"]
    compute_units: int
    memory: int
    largest_buffer: int
    shares_host_memory: bool
    has_doubles: bool
    product: str = ""  #: The name that it is sold under, where `name` may be a code such as "gfx1100".
    driver_name: str = ""  #: Such as "PoCL" or "rusticl". `driver` is its version.
    passed_over: str = ""  #: Why any other device is preferred. Empty for a device in good standing.


@dataclass(frozen=True)
class MemoryStats:
    """A context's device memory in bytes, and how often pixels have passed between the host and the device."""

    budget: int
    in_use: int
    peak_in_use: int
    cached: int
    uploads: int
    downloads: int
    uploaded_bytes: int
    downloaded_bytes: int
    copied_bytes: int = 0


def list_devices() -> list[DeviceInfo]:
    """Every device of every installed driver, in the order that indices refer to."""
    return [DeviceInfo(*members) for members in _core.list_devices()]


class Context:
    """One device, with its memory pool and its compiled kernels. Any number of threads may use it.

    Args:
        device: An index into `list_devices()`, "gpu", "cpu", or part of a name. By default the variable CLVOX_DEVICE,
            else the best. A comma-separated list, or "all", shares large operations among several.
        memory_budget: Bytes of device memory that may be held at once. Larger work is split. 0 is all that it has.
        cache_directory: Where compiled kernels are kept. By default the user's cache folder, and "" is nowhere.
        host_memory_budget: Bytes of images in host memory; others live in files. 0 is three quarters of the machine's.
        scratch_directory: The folder for those files. By default the system's for temporary ones.
        time_limit: An operation that is estimated to take more seconds is refused before it starts. 0 is no limit.
    """

    __slots__ = ("_handle",)

    def __init__(
        self,
        device: int | str = "",
        *,
        memory_budget: int = 0,
        cache_directory: FilePath | None = None,
        host_memory_budget: int = 0,
        scratch_directory: FilePath = "",
        time_limit: float = 3600,
    ) -> None:
        self._handle = _core.Context.open(
            str(device), memory_budget, cache_directory, host_memory_budget, scratch_directory, time_limit
        )

    @staticmethod
    def _of(handle: _core.Context) -> "Context":
        context = object.__new__(Context)
        context._handle = handle
        return context

    @staticmethod
    def shared() -> "Context":
        """The context of every call that is given none. Its first use opens it."""
        global _shared
        with _opening:
            if _shared is None:
                _shared = Context()
            return _shared

    @staticmethod
    def from_pyopencl(queue: Any) -> "Context":
        """The context that works in the OpenCL context, and on the device, of a `pyopencl.CommandQueue`."""
        return Context._of(_core.Context.adopt(queue.context.int_ptr, queue.device.int_ptr))

    def to_pyopencl(self) -> Any:
        """The context's own queue, as a `pyopencl.CommandQueue`."""
        import pyopencl

        return pyopencl.CommandQueue.from_int_ptr(self._handle.native_queue())

    @property
    def device(self) -> DeviceInfo:
        """The device that holds the images."""
        return self.devices[0]

    @property
    def devices(self) -> list[DeviceInfo]:
        """That device, and then the others that share the work."""
        return [DeviceInfo(*members) for members in self._handle.devices()]

    def finish(self) -> None:
        """Waits for all work that has been started."""
        self._handle.finish()

    def memory_stats(self) -> MemoryStats:
        """What is held now, and what has been moved so far."""
        return MemoryStats(*self._handle.memory_stats())

    def trim(self) -> None:
        """Gives the memory that is kept for reuse back to the driver."""
        self._handle.trim()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self._handle.identity() == other._handle.identity()

    def __hash__(self) -> int:
        return self._handle.identity()

    def __repr__(self) -> str:
        return f"<clvox.Context on {self.device.name}>"


def context_handle(context: Context | None) -> _core.Context:
    if context is None:
        return (_shared or Context.shared())._handle
    if not isinstance(context, Context):
        raise TypeError(f"the context is a {type(context).__name__}; it must be a clvox.Context")
    return context._handle


def _after_fork() -> None:
    global _opening
    _opening = threading.Lock()  # The thread that held it may be gone.
    _core.note_fork()


_shared: Context | None = None
_opening = threading.Lock()
atexit.register(_core.note_exit)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
