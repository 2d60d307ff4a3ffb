"""Memory that clvox and PyOpenCL share. Copies stand for PyOpenCL's kernels, which would take seconds to compile."""

import gc
from collections.abc import Iterator
from typing import Any

import clvox
import numpy as np
import pyopencl as cl
import pyopencl.array
import pyopencl.tools
import pytest
from support import assert_close, itk_gaussian, noise


@pytest.fixture(scope="module")
def queue() -> Iterator[Any]:
    """In a context that clvox did not make."""
    context = cl.Context([clvox.Context.shared().to_pyopencl().device])
    yield cl.CommandQueue(context)  # Intel's queues do not keep their context alive.


def test_an_image_is_lent_without_a_transfer() -> None:
    context = clvox.Context.shared()
    image = clvox.gaussian(noise())
    earlier = image * 2 + image
    before = context.memory_stats()
    array = image.to_pyopencl()
    assert (context.memory_stats().uploads, context.memory_stats().downloads) == (before.uploads, before.downloads)
    assert image.to_pyopencl().data.int_ptr == array.data.int_ptr
    assert_close(array.get(), itk_gaussian(noise()))

    array.set(noise(seed=2))
    later = image * 2 + image
    np.testing.assert_array_equal(image, noise(seed=2))
    image += image
    assert_close(array.get(), 2 * noise(seed=2))
    assert_close(earlier, 3 * itk_gaussian(noise()))
    assert_close(later, 3 * noise(seed=2))
    assert clvox.Image.from_pyopencl(array).context == context


def test_an_array_outlives_its_image() -> None:
    array = clvox.Image(noise()).to_pyopencl()
    gc.collect()
    clvox.gaussian(noise(seed=2)).wait()
    np.testing.assert_array_equal(array.get(), noise())


def test_commands_of_both_run_in_the_order_of_the_calls(queue: Any) -> None:
    array, source = cl.array.to_device(queue, noise(seed=1)), cl.array.to_device(queue, noise(seed=2))
    image = clvox.Image.from_pyopencl(array)
    assert image.context == clvox.Context.from_pyopencl(queue) == clvox.Image.from_pyopencl(source).context
    gate = cl.UserEvent(queue.context)
    cl.enqueue_copy(queue, array.data, source.data, wait_for=[gate])
    smooth = clvox.gaussian(image)
    image[...] = smooth
    cl.enqueue_copy(queue, source.data, array.data)
    gate.set_status(cl.command_execution_status.COMPLETE)
    assert_close(source.get(), itk_gaussian(noise(seed=2)))


def test_slices_and_blocks_of_a_pool(queue: Any) -> None:
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    array = cl.array.to_device(queue, noise((3, 32, 32)), allocator=pool)
    whole, middle = clvox.Image.from_pyopencl(array), clvox.Image.from_pyopencl(array[1])
    with pytest.raises(clvox.InvalidArgument, match="contiguous"):
        clvox.Image.from_pyopencl(array[:, ::2])
    del array
    gc.collect()
    cl.array.to_device(queue, noise((3, 32, 32), 2), allocator=pool)
    np.testing.assert_array_equal(whole, noise((3, 32, 32)))
    np.testing.assert_array_equal(middle, noise((3, 32, 32))[1])
