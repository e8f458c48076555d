"""Work that runs in the background and outlives the page that started it."""

import logging
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from mlcore.engine.batches import reason
from mlcore.engine.estimates import Forecast, seconds_left
from mlcore.parallel import Cancelled, cancellable

# Ended jobs stay for their results, and fitted models can be large.
MAX_ENDED = 24


@dataclass(eq=False)
class Job:
    """Collects what an iterator yields, in a thread.

    Attributes
    ----------
    total : how many items are expected, or 0 for work that goes by the clock; ``head_start`` of
        them cost no time.
    seconds : a rough estimate of the whole, unless ``forecast`` gives one as fits finish.
    link : where its owner can see it.
    """

    title: str
    total: int
    seconds: float
    head_start: int = 0
    link: Any = None
    forecast: Forecast | None = None
    items: list[Any] = field(default_factory=list)
    error: str | None = None
    started: float = field(default_factory=time.monotonic)
    last_arrival: float = 0.0
    stop: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)

    @property
    def running(self) -> bool:
        return not (self.ended.is_set() or self.stop.is_set())

    @property
    def seconds_left(self) -> float:
        """From the forecast; or else from the pace so far, and the estimate until there is one."""
        done, to_do = len(self.items) - self.head_start, self.total - self.head_start
        share = max(done, 0) / max(to_do, 1) if self.total else 0.0
        if self.forecast:
            whole = self.forecast.seconds()
        else:
            by_pace = (self.last_arrival - self.started) / share if share else 0.0
            # Early items can be unusually cheap or dear, so trust in the pace grows with the share.
            trust = min(1.0, 3 * share)
            whole = trust * by_pace + (1 - trust) * self.seconds
        return seconds_left(whole, time.monotonic() - self.started, share)

    def start(self, produce: Callable[[], Iterable[Any]]) -> None:
        threading.Thread(target=self._run, args=(produce,), daemon=True).start()

    def _run(self, produce: Callable[[], Iterable[Any]]) -> None:
        try:
            with cancellable(self.stop):
                for item in produce():
                    self.last_arrival = time.monotonic()
                    self.items.append(item)
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, ValueError):
                logging.getLogger(__name__).exception("%s failed", self.title)
            self.error = reason(error)
        finally:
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

    def start(self, owner: str, key: str, job: Job, produce: Callable[[], Iterable[Any]]) -> Job:
        """Start ``job``, unless the same work is running already: then that job comes back."""
        with self._lock:
            current = self._jobs.get((owner, key))
            if current and current.running:
                return current
            ended = [name for name, old in self._jobs.items() if not old.running]
            for name in ended[:-MAX_ENDED]:
                del self._jobs[name]
            self._jobs[owner, key] = job
        job.start(produce)
        return job

    def running(self, owner: str) -> dict[str, Job]:
        with self._lock:
            return {
                key: job for (who, key), job in self._jobs.items() if who == owner and job.running
            }

    def drop(self, owner: str, key: str | None = None) -> None:
        """Stop and forget one of the owner's jobs, or all of them."""
        with self._lock:
            for name in [n for n in self._jobs if n[0] == owner and key in (None, n[1])]:
                self._jobs.pop(name).stop.set()

    def stop_all(self, patience: float = 1.5) -> None:
        with self._lock:
            jobs = list(self._jobs.values())
        for job in jobs:
            job.stop.set()
        deadline = time.monotonic() + patience
        for job in jobs:
            job.ended.wait(max(0.0, deadline - time.monotonic()))
