"""Running batches on this machine's cores, which all runs in the process share."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import Empty, Queue

from mlcore.engine.units import Unit, UnitResult
from mlcore.parallel import Cancelled, cancellable, core_count, stop_if_cancelled

_POLL_SECONDS = 0.05

# Takes a batch and its number of threads.
BatchRunner = Callable[[list[Unit], int], Iterator[UnitResult]]


_busy = 0
_counting = threading.Lock()


@contextmanager
def _cores(wanted: int, at_least: int = 0) -> Iterator[int]:
    """As many as are free of those that are wanted."""
    global _busy
    with _counting:
        taken = max(at_least, min(wanted, core_count() - _busy))
        _busy += taken
    try:
        yield taken
    finally:
        with _counting:
            _busy -= taken


def on_threads(batches: Sequence[list[Unit]], run: BatchRunner, cores: int) -> Iterator[UnitResult]:
    """A thread for each of ``cores``. When batches are fewer, each fit gets several."""
    leftover = len(batches) % cores
    waiting = deque(
        (batch, 1 if position < len(batches) - leftover else cores // leftover)
        for position, batch in enumerate(batches)
    )
    # A sweep's first split gets two cores, so that a page soon has whole curves to draw.
    if len(batches) > cores > 1 and len(batches[0]) > 1:
        waiting[0] = batches[0], 2
    results: Queue[UnitResult | Exception] = Queue()
    stop = threading.Event()

    def fit_next() -> None:
        try:
            batch, wanted = waiting.popleft()
        except IndexError:
            return
        try:
            with suppress(Cancelled), cancellable(stop), _cores(wanted - 1) as further:
                for finished in run(batch, 1 + further):
                    results.put(finished)
        # Not a unit's failure but the runner's own. Unreported, the run would wait for ever.
        except Exception as error:
            results.put(error)

    def work(number: int) -> None:
        while waiting and not stop.is_set():
            # Each run's first thread always starts, so no run can block another.
            with _cores(1, at_least=1 if number == 0 else 0) as has_core:
                if has_core:
                    fit_next()
                else:
                    stop.wait(_POLL_SECONDS)

    for number in range(min(cores, len(batches))):
        threading.Thread(target=work, args=(number,), daemon=True).start()
    try:
        for _ in range(sum(map(len, batches))):
            yield _next_result(results)
    finally:
        stop.set()


def _next_result(results: Queue[UnitResult | Exception]) -> UnitResult:
    while True:
        stop_if_cancelled()
        with suppress(Empty):
            finished = results.get(timeout=_POLL_SECONDS)
            if isinstance(finished, Exception):
                raise finished
            return finished
