"""Plans, and the jobs that run them in the background, where they outlive a page."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from mlcore.engine.batches import reason
from mlcore.engine.estimates import Forecast
from mlcore.engine.memory import threads_that_fit
from mlcore.engine.store import ResultStore
from mlcore.parallel import Cancelled, cancellable

# Ended jobs stay for their results, and fitted models can be large.
MAX_ENDED = 24
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Plan:
    """Work that is not yet done.

    Attributes
    ----------
    key : equal for equal work.
    produce : yields the ``total`` results. It may run in a thread, so it cannot use Streamlit.
    seconds : a rough estimate; or if ``total`` is 0, the time that it may take.
    head_start : how many results will come at once, from the store.
    first_look : how many results give a rough picture, which the others sharpen; 0 if none do.
    rows : the most rows of any data set in it, if a row sample would make it quicker.
    forecast : of the fits that it will make, if they are known. It refines the time left.
    """

    key: str
    title: str
    produce: Callable[[], Iterable[Any]]
    seconds: float
    total: int = 1
    head_start: int = 0
    first_look: int = 0
    rows: int = 0
    forecast: Forecast | None = None

    def check_memory(self) -> None:
        """Raise ``TooLarge``, which names a row sample that has room, if a fit has none."""
        threads_that_fit(self.forecast.units if self.forecast else [])

    def seconds_left(self, n_results: int, elapsed: float) -> float:
        """By the estimate. Past that, the pace so far takes over."""
        done, to_do = max(n_results - self.head_start, 0), self.total - self.head_start
        if 0 < to_do <= done:
            return 0.0
        whole = self.forecast.seconds() if self.forecast else self.seconds
        by_pace = elapsed * (to_do - done) / done if done and self.total else elapsed
        return max(whole - elapsed, (0.5 if elapsed > whole else 0.1) * min(by_pace, elapsed))


class Job:
    """A plan at work in a thread: its progress, and its results so far in ``items``.

    ``link`` is where its owner can see it. A job that has one was asked for, so ``store`` keeps it
    as an open run, which is taken up again after a restart. It begins after ``delay`` seconds.
    """

    def __init__(self, plan: Plan, store: ResultStore, link: Any = None, delay: float = 0) -> None:
        self.plan, self.link, self._store, self._delay = plan, link, store, delay
        self.items: list[Any] = []
        self.error: str | None = None
        self.started = time.monotonic()
        self.stop, self.ended = threading.Event(), threading.Event()

    @property
    def running(self) -> bool:
        return not (self.ended.is_set() or self.stop.is_set())

    def start(self) -> None:
        if self.link:
            self._store.open_run(self.plan.key)
        threading.Thread(target=self._run, daemon=True).start()

    def wait(self, seconds: float, for_results: int = 0) -> None:
        """Until it ends, or has this many results."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not 0 < for_results <= len(self.items):
            if self.ended.wait(_POLL_SECONDS):
                return

    def _run(self) -> None:
        try:
            if self.stop.wait(self._delay):
                return
            with cancellable(self.stop):
                for item in self.plan.produce():
                    self.items.append(item)
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("%s failed", self.plan.title)
            self.error = reason(error)
        finally:
            # Cancel closes the run itself; a stop from the server's shutdown must leave it open.
            if self.link and not self.stop.is_set():
                self._store.close_run(self.plan.key)
            self.ended.set()


class JobBoard:
    """Every visitor's jobs. Each is reached only through its owner."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._jobs: dict[tuple[str, str], Job] = {}

    def get(self, owner: str, key: str) -> Job | None:
        with self._lock:
            job = self._jobs.pop((owner, key), None)
            if job:
                self._jobs[owner, key] = job
            return job

    def start(self, owner: str, job: Job) -> Job:
        """Start ``job``, unless the same work is running already: then that job comes back."""
        key = job.plan.key
        with self._lock:
            current = self._jobs.get((owner, key))
            if current and current.running:
                return current
            ended = [name for name, old in self._jobs.items() if not old.running]
            for name in ended[:-MAX_ENDED]:
                del self._jobs[name]
            self._jobs[owner, key] = job
        job.start()
        return job

    def running(self, owner: str) -> dict[str, Job]:
        with self._lock:
            return {
                key: job for (who, key), job in self._jobs.items() if who == owner and job.running
            }

    def is_idle(self) -> bool:
        with self._lock:
            return not any(job.running for job in self._jobs.values())

    def drop(self, owner: str, key: str | None = None) -> None:
        """Stop and forget one of the owner's jobs, or all of them."""
        self.drop_unless(owner, lambda job: key not in (None, job.plan.key))

    def drop_unless(self, owner: str, stays: Callable[[Job], bool]) -> list[Job]:
        """Stop and forget those of the owner's jobs that are not to stay, and give them."""
        with self._lock:
            names = [n for n, job in self._jobs.items() if n[0] == owner and not stays(job)]
            jobs = [self._jobs.pop(name) for name in names]
        for job in jobs:
            job.stop.set()
        return jobs

    def stop_all(self, patience: float = 1.5) -> None:
        with self._lock:
            jobs = list(self._jobs.values())
        for job in jobs:
            job.stop.set()
        deadline = time.monotonic() + patience
        for job in jobs:
            job.ended.wait(max(0.0, deadline - time.monotonic()))
