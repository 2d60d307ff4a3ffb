"""Runs the peers' side of the workloads in filter_workloads.py."""

import importlib
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from filter_inputs import Inputs
from filter_workloads import Workload
from timing import Timings, median_ms


class Side:
    """What a workload's function is given: a peer's modules, and the inputs as that peer holds them."""

    def __init__(self, inputs: Inputs, convert: Callable[[Any], Any], **modules: str) -> None:
        self.image = cache(lambda name: convert(getattr(inputs, name)))
        self.inputs = inputs
        self.path = inputs.path
        for name, module in modules.items():
            setattr(self, name, importlib.import_module(module))


def cupy_filters(workloads: list[Workload], inputs: Inputs) -> Timings:
    cupy = importlib.import_module("cupy")
    side = Side(inputs, cupy.asarray, cupy="cupy", nd="cupyx.scipy.ndimage", signal="cupyx.scipy.signal")
    for workload in workloads:
        if workload.cupy:
            work = partial(workload.cupy, side, side.image(workload.input))
            yield workload.title, median_ms(work, cupy.cuda.runtime.deviceSynchronize)
            cupy.get_default_memory_pool().free_all_blocks()


def itk_filters(workloads: list[Workload], inputs: Inputs) -> Timings:
    itk = importlib.import_module("itk")
    side = Side(inputs, itk.image_from_array, itk="itk")

    def update(filters: list[Any]) -> None:
        for each in filters:
            each.Modified()
        filters[-1].Update()

    for workload in workloads:
        if workload.itk:
            made = workload.itk(side, side.image(workload.input))
            filters = made if isinstance(made, list) else [made]
            for each in filters:
                if hasattr(each, "InPlaceOff"):
                    each.InPlaceOff()
            yield workload.title, median_ms(partial(update, filters))
