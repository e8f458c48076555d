"""Running batches on this machine's cores, which all runs in the process share."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from queue import Empty, Queue

from mlcore.engine.batches import Batch, run_batch
from mlcore.engine.units import UnitResult
from mlcore.parallel import Cancelled, cancellable, core_count, stop_if_cancelled

_POLL_SECONDS = 0.05

# Takes a batch and its number of threads.
BatchRunner = Callable[[Batch, int], Iterator[UnitResult]]


class _Cores:
    """Counts busy threads. Each run's first thread always starts, so no run can block another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._busy = 0

    def take(self, wanted: int, at_least: int) -> int:
        with self._lock:
            taken = max(at_least, min(wanted, core_count() - self._busy))
            self._busy += taken
            return taken

    def give_back(self, taken: int) -> None:
        with self._lock:
            self._busy -= taken


_cores = _Cores()


def on_threads(
    batches: Sequence[Batch], run: BatchRunner = run_batch, most: int | None = None
) -> Iterator[UnitResult]:
    """A thread for each core, or ``most``. When batches are fewer, each fit gets several."""
    cores = most or core_count()
    leftover = len(batches) % cores
    waiting = deque(
        (batch, 1 if position < len(batches) - leftover else cores // leftover)
        for position, batch in enumerate(batches)
    )
    results: Queue[UnitResult | Exception] = Queue()
    stop = threading.Event()
    workers = [
        threading.Thread(target=_work, args=(run, waiting, results, stop, number == 0), daemon=True)
        for number in range(min(cores, len(batches)))
    ]
    for worker in workers:
        worker.start()
    try:
        remaining = sum(map(len, batches))
        while remaining:
            stop_if_cancelled()
            try:
                finished = results.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(finished, Exception):
                raise finished
            remaining -= 1
            yield finished
    finally:
        stop.set()


def _work(
    run: BatchRunner,
    waiting: deque[tuple[Batch, int]],
    results: Queue[UnitResult | Exception],
    stop: threading.Event,
    first: bool,
) -> None:
    while waiting and not stop.is_set():
        threads = _cores.take(1, at_least=int(first))
        if not threads:
            stop.wait(_POLL_SECONDS)
            continue
        try:
            batch, wanted = waiting.popleft()
        except IndexError:
            _cores.give_back(threads)
            return
        threads += _cores.take(wanted - 1, at_least=0)
        try:
            with cancellable(stop):
                for finished in run(batch, threads):
                    results.put(finished)
        except Cancelled:
            return
        except Exception as error:
            # Not a unit's failure but the runner's own. Unreported, the run would wait for ever.
            results.put(error)
        finally:
            _cores.give_back(threads)
