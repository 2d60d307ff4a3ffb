"""The method of measure.cpp, for the peers."""

import statistics
import time
from collections.abc import Callable, Iterator

Timings = Iterator[tuple[str, float]]


def median_ms(work: Callable[[], object], finish: Callable[[], object] = lambda: None) -> float:
    """Of a call that takes seconds it gives the faster of two, and above 15 s it makes only one."""

    def sample(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        finish()
        return (time.perf_counter() - start) * 1e3 / calls

    first = sample(1)
    if first > 15_000:
        return first
    once = sample(1)
    if once > 2_000:
        return min(first, once)
    return statistics.median(sample(1 + int(20 / once)) for _ in range(3 if once > 100 else 7))
