"""Threads inside one fit, and stopping a fit half-way.

libsvm, XGBoost and BLAS release the GIL, so threads use every core without copying the data.
"""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar, copy_context
from functools import lru_cache
from numbers import Integral
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_stop: ContextVar[threading.Event | None] = ContextVar("stop", default=None)
_most_threads: ContextVar[int | None] = ContextVar("most_threads", default=None)


class Cancelled(BaseException):
    """The work was told to stop. Like KeyboardInterrupt, it passes ``except Exception``."""


@contextmanager
def cancellable(stop: threading.Event) -> Iterator[None]:
    """Within this block, ``stop_if_cancelled`` raises ``Cancelled`` once ``stop`` is set."""
    token = _stop.set(stop)
    try:
        yield
    finally:
        _stop.reset(token)


def stop_if_cancelled() -> None:
    """Call this in any loop that can run for seconds."""
    stop = _stop.get()
    if stop is not None and stop.is_set():
        raise Cancelled


def core_count() -> int:
    """The cores that this work may use."""
    if most := _most_threads.get():
        return most
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(n_jobs: int | None) -> int:
    """Read ``n_jobs`` as scikit-learn does: None is one thread, -1 all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs is {n_jobs!r}; choose 1 or more threads, or -1 for all cores.")
    if n_jobs < 0:
        return max(1, core_count() + 1 + n_jobs)
    return min(n_jobs, _most_threads.get() or n_jobs)


@contextmanager
def limited_threads(n_jobs: int | None) -> Iterator[None]:
    """Within this block, work uses no more threads than ``n_jobs``."""
    token = _most_threads.set(min(thread_count(n_jobs), core_count()))
    try:
        with openmp_threads(core_count()):
            yield
    finally:
        _most_threads.reset(token)


def openmp_threads(most: int) -> AbstractContextManager[Any]:
    """Use it in ``with``: OpenMP starts no more threads than this from the calling thread."""
    pools = _thread_pools("openmp", len(sys.modules))
    return pools.limit(limits=min([most, *(pool["num_threads"] for pool in pools.info())]))


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """``function`` of each item, in order, unless the work is cancelled first."""

    def checked(item: Item) -> Result:
        stop_if_cancelled()
        return function(item)

    work = list(items)
    threads = min(thread_count(n_jobs), len(work))
    if threads <= 1:
        return [checked(item) for item in work]
    # Each thread has an OpenMP limit of its own, which ends with it.
    pool = ThreadPoolExecutor(threads, initializer=openmp_threads, initargs=(1,))
    try:
        futures = [pool.submit(copy_context().run, checked, item) for item in work]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


class _OneBlasThread:
    """Holds BLAS to one thread while any thread is inside a ``with`` block.

    The limit is process-wide, so the first to enter sets it and the last to leave lifts it. It
    keeps our own threads from oversubscribing the cores, and sums in the same order everywhere.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._pools = _thread_pools("blas", len(sys.modules))
                with self._in_control():
                    self._limit = self._pools.limit(limits=1)
            self._inside += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                with self._in_control():
                    self._limit.restore_original_limits()

    @contextmanager
    def _in_control(self) -> Iterator[None]:
        """From 3.8, threadpoolctl lets one thread set OpenBLAS's limit, and ignores the others."""
        guarded = [p for p in self._pools.lib_controllers if hasattr(p, "clear_controlling_thread")]
        for pool in guarded:
            pool.clear_controlling_thread(force=True)
        yield
        for pool in guarded:
            pool.clear_controlling_thread()


@lru_cache(maxsize=2)
def _thread_pools(api: str, n_modules: int) -> Any:
    """The search takes milliseconds, so it is made again only once more modules are loaded."""
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api=api)


one_blas_thread = _OneBlasThread()
