"""Threads inside one fit, and stopping a fit half-way.

libsvm, XGBoost and BLAS release the GIL, so threads use every core without copying the data.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)


class Cancelled(BaseException):
    """The work was told to stop. Like KeyboardInterrupt, it passes ``except Exception``."""


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Within this block, ``checkpoint`` raises ``Cancelled`` once ``stop`` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def checkpoint() -> None:
    """Call this in any loop that can run for seconds."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


def core_count() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn does: None is one thread, -1 all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    if n_jobs == 0:
        raise ValueError("n_jobs is 0; choose 1 or more threads, or -1 for all cores.")
    return n_jobs if n_jobs > 0 else max(1, core_count() + 1 + n_jobs)


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """``function`` of each item, in order, with a checkpoint before each."""

    def checked(item: Item) -> Result:
        checkpoint()
        return function(item)

    work = list(items)
    threads = min(thread_count(n_jobs), len(work))
    if threads <= 1:
        return [checked(item) for item in work]
    pool = ThreadPoolExecutor(threads)
    try:
        futures = [pool.submit(copy_context().run, checked, item) for item in work]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
