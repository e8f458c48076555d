"""Running batches on a Dask cluster, whose workers need no file of this machine."""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mlcore.data.columns.typed import NO_COLUMNS
from mlcore.data.dataset import Dataset
from mlcore.engine.batches import Batch, reason, run_batch
from mlcore.engine.runner import Backend
from mlcore.engine.units import Unit, UnitResult
from mlcore.engine.versions import software_versions
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import Method, Setting

CONNECT_SECONDS = 15


@contextmanager
def cluster_backend(
    address: str, tell: Callable[[list[str]], None], modules: Sequence[Path] = ()
) -> Iterator[Backend]:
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
    with client:
        if not client.nthreads():
            tell([f"Waiting for a worker. Start one with: dask worker {address}"])
            client.wait_for_workers(1)
        _check_workers(client, tell)
        for module in modules:
            client.upload_file(str(module))
        yield partial(on_cluster, client)


def on_cluster(client: Any, batches: Sequence[Batch]) -> Iterator[UnitResult]:
    """One task for each batch. Dask runs it again elsewhere if its worker dies."""
    from distributed import as_completed

    sent: dict[str, Any] = {}
    waiting = {}
    for batch in batches:
        data, split, seed = batch[0].data, batch[0].split, batch[0].seed
        if data.fingerprint not in sent:
            sent[data.fingerprint] = _send(client, data)
        variants = [(unit.method, unit.setting, unit.predicts) for unit in batch]
        task = partial(_run, variants=variants, split=split, seed=seed)
        waiting[client.submit(task, sent[data.fingerprint], pure=False)] = batch
    for future in as_completed(waiting, loop=client.loop):
        batch = waiting.pop(future)
        try:
            results = future.result()
        # Such as a batch that killed every worker that tried it, or a scheduler that went away.
        except Exception as error:
            results = [UnitResult("", error=reason(error))] * len(batch)
        future.release()
        yield from (
            replace(found, key=unit.key) for unit, found in zip(batch, results, strict=True)
        )


def _send(client: Any, data: Dataset) -> Any:
    """As a task, which the scheduler keeps. Scattered data would be lost with its worker."""
    numbers = pickle.dumps(
        replace(data, schema=None, identifiers={}, columns=NO_COLUMNS), protocol=5
    )
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        # Dask warns of any large task, and this one is meant to be.
        return client.submit(pickle.loads, numbers, key=f"dataset-{data.fingerprint}")


def _run(
    data: Dataset, variants: Sequence[tuple[Method, Setting, bool]], split: Split, seed: int
) -> list[UnitResult]:
    batch = [Unit(data, method, setting, split, seed, own) for method, setting, own in variants]
    finished = {result.key: result for result in run_batch(batch, n_jobs=1)}
    return [finished[unit.key] for unit in batch]


def _check_workers(client: Any, tell: Callable[[list[str]], None]) -> None:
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
