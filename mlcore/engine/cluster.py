"""Running batches on a Dask cluster, whose workers need no file of this machine."""

import logging
import pickle
import time
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from mlcore.data.dataset import Dataset
from mlcore.engine.batches import reason, run_batch
from mlcore.engine.runner import Backend
from mlcore.engine.units import Unit, UnitResult
from mlcore.engine.versions import software_versions
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import Method, Setting
from mlcore.parallel import stop_if_cancelled

CONNECT_SECONDS = 15
# How long a run waits for a busy scheduler's answer, or for a worker once the last has gone.
PATIENCE_SECONDS = 60
_WATCH_SECONDS = 0.5
_RESUME = "The finished fits are stored, and the same command goes on from there."

Tell = Callable[[list[str]], None]


@contextmanager
def cluster_backend(address: str, tell: Tell, modules: Sequence[Path] = ()) -> Iterator[Backend]:
    """A backend on the scheduler at ``address``. ``modules`` are Python files for its workers."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "--scheduler needs Dask. Install the extra: pip install '.[distributed]' in the "
            "checkout, or pip install distributed."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error
    with ExitStack() as stack:
        # Dask logs a lost connection as tracebacks, where we say it in a sentence.
        log = logging.getLogger("distributed")
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.CRITICAL)
        stack.callback(_close, client)
        watch = _Watch(client, address, tell)
        if not watch.workers:
            tell([f"Waiting for a worker. Start one with: dask worker {address}"])
        while not watch.workers:
            time.sleep(_WATCH_SECONDS)
            watch.look()
        _check_workers(client, tell)
        for module in modules:
            stack.enter_context(_on_workers(client, module))
        yield partial(on_cluster, client, watch)


class _Watch:
    """Tells of workers that go, and raises when nobody is left to do the work."""

    def __init__(self, client: Any, address: str, tell: Tell) -> None:
        self._client, self._address, self._tell = client, address, tell
        self.workers: set[str] = set()
        self._looked = self._last_manned = time.monotonic()
        self.look()

    def look(self) -> None:
        try:
            if self._client.status != "running":
                raise ConnectionError
            workers = set(self._client.nthreads(callback_timeout=PATIENCE_SECONDS))
        except Exception as error:
            raise self.lost_scheduler() from error
        then = "Its fits go to the others."
        if not workers:
            then = f"It was the last. Waiting {PATIENCE_SECONDS} seconds for another."
        self._tell([f"The worker {gone} has stopped. {then}" for gone in self.workers - workers])
        self._looked = time.monotonic()
        if workers or self.workers:
            self._last_manned = self._looked
        self.workers = workers

    def check(self) -> None:
        if time.monotonic() - self._looked > _WATCH_SECONDS:
            self.look()
        if self._looked - self._last_manned > PATIENCE_SECONDS:
            raise ValueError(
                f"The cluster has no worker left. Start one with `dask worker {self._address}`. "
                f"{_RESUME}"
            )

    def lost_scheduler(self) -> ValueError:
        return ValueError(
            f"The Dask scheduler at {self._address} has stopped, or cannot be reached. Start it "
            f"and its workers again. {_RESUME}"
        )


def on_cluster(client: Any, watch: _Watch, batches: Sequence[list[Unit]]) -> Iterator[UnitResult]:
    """One task for each batch. Dask runs it again elsewhere if its worker dies."""
    from distributed import KilledWorker

    try:
        waiting = _submit(client, batches)
    except Exception:
        watch.look()
        raise
    deadly: dict[str, None] = {}
    while waiting:
        stop_if_cancelled()
        watch.check()
        time.sleep(0.02)
        for future in [future for future in waiting if future.done()]:
            batch = waiting.pop(future)
            if future.cancelled():
                raise watch.lost_scheduler()
            try:
                results = pickle.loads(future.result(PATIENCE_SECONDS))
            except KilledWorker:
                deadly[f"{batch[0].method.title} on {batch[0].data.name}"] = None
                continue
            # Its worker went between the fit and the fetch, so Dask fits it again.
            except TimeoutError:
                waiting[future] = batch
                continue
            # A fit's own errors come back as results, so this one is the cluster's.
            except Exception as error:
                watch.look()
                raise _unfit_worker("the work", error) from error
            future.release()
            yield from (
                replace(found, key=unit.key) for unit, found in zip(batch, results, strict=True)
            )
    if deadly:
        raise ValueError(
            f"Several workers died in turn while they held {', '.join(deadly)}. See their logs; "
            f"they may need more memory. {_RESUME}"
        )


def _submit(client: Any, batches: Sequence[list[Unit]]) -> dict[Any, list[Unit]]:
    """The scheduler unpickles a task, so it gets only bytes and needs none of our modules."""

    # Local, so that it is pickled as code and not by its module's name.
    def fit(numbers: bytes, task: bytes) -> bytes:
        return pickle.dumps(pickle.loads(task)(pickle.loads(numbers)))

    sent: dict[str, Any] = {}
    waiting = {}
    for batch in batches:
        data, split, seed = batch[0].data, batch[0].split, batch[0].seed
        if data.fingerprint not in sent:
            sent[data.fingerprint] = _send(client, data)
        variants = [(unit.method, unit.setting, unit.predicts) for unit in batch]
        task = cloudpickle.dumps(partial(_run, variants=variants, split=split, seed=seed))
        waiting[client.submit(fit, sent[data.fingerprint], task, pure=False)] = batch
    return waiting


def _send(client: Any, data: Dataset) -> Any:
    """As a task, which the scheduler keeps. Scattered data would be lost with its worker."""
    numbers = pickle.dumps(data.for_fits(), protocol=5)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        # Dask warns of any large task, and this one is meant to be.
        return client.submit(bytes, numbers, key=f"dataset-{data.fingerprint}")


def _run(
    data: Dataset, variants: Sequence[tuple[Method, Setting, bool]], split: Split, seed: int
) -> list[UnitResult]:
    batch = [Unit(data, method, setting, split, seed, own) for method, setting, own in variants]
    # A module that this worker lacks must raise here, and not pass for a failed fit.
    with suppress(ValueError, TypeError):
        batch[0].build(n_jobs=1)
    finished = {result.key: result for result in run_batch(batch, n_jobs=1)}
    return [finished[unit.key] for unit in batch]


@contextmanager
def _on_workers(client: Any, module: Path) -> Iterator[None]:
    """Also on those that join later. ``upload_file`` would import it on the scheduler too."""
    from distributed import UploadFile

    name = f"{module.name}-{uuid.uuid4()}"
    try:
        try:
            client.register_plugin(UploadFile(str(module)), name=name)
        except Exception as error:
            raise _unfit_worker(module.name, error) from error
        yield
    finally:
        # Left there, a module that cannot be imported would stop every new worker.
        if client.status == "running":
            with suppress(Exception):
                client.unregister_worker_plugin(name)


def _unfit_worker(what: str, error: Exception) -> ValueError:
    return ValueError(
        f"A worker cannot load {what} ({reason(error)}). Install on every worker what this "
        f"machine has. {_RESUME}"
    )


def _close(client: Any) -> None:
    # Without its scheduler, a client spends its whole timeout on saying goodbye.
    with suppress(OSError):
        client.close(timeout=2)


def _check_workers(client: Any, tell: Tell) -> None:
    try:
        workers = client.run(software_versions)
    except Exception as error:
        raise ValueError(
            f"A worker cannot run Multi-Label Lab ({reason(error)}). Install the same release "
            "on every machine."
        ) from error
    ours = software_versions()
    tell(
        [
            f"{worker} has {name} {theirs.get(name)}, not {version}. Numbers may differ."
            for worker, theirs in workers.items()
            for name, version in ours.items()
            if theirs.get(name) != version
        ]
    )
