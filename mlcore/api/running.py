"""Running an experiment file, here or on a cluster, into a run folder."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from mlcore.api.arguments import Request, Tell
from mlcore.api.plans import Backend, ResultStore, run_with_progress
from mlcore.data.writing import spreadsheet_csv
from mlcore.engine.cluster import cluster_backend
from mlcore.engine.store_file import delete_store
from mlcore.experiments.data_copies import with_copies
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.own_estimator import local_modules, own_modules
from mlcore.experiments.own_modules import Modules
from mlcore.experiments.preparation import load
from mlcore.experiments.results import failures, results_of
from mlcore.reports.folder import TIMES_FILE, check_folder, save_folder, scores_files
from mlcore.wording import counted

STORE_FILE = "store.sqlite"


def open_experiment(file: Path, *, from_copies: bool = False) -> tuple[Request, Modules]:
    """The file's request, checked, and the researcher's own code behind its estimators.

    A run folder's copy stands in for a data file that is gone, or for all ``from_copies``.
    """
    try:
        written = parse_experiment(file.read_bytes(), file.parent)
        asked = Request(*load(with_copies(written, file.parent, always=from_copies)))
        # Making the trials finds the remaining mistakes, and imports the estimators.
        _ = asked.trials
        return asked, own_modules(asked.experiment)
    except ValueError as mistake:
        raise ValueError(f"{file.name}, {mistake}") from mistake


def run_experiment(
    file: Path,
    folder: Path,
    tell: Tell,
    *,
    scheduler: str | None = None,
    scores: bool = False,
    times: bool = False,
) -> list[str]:
    """Fit what the folder's own store lacks, and write the folder. Gives what failed."""
    asked, modules = open_experiment(file)
    experiment, datasets = asked.experiment, asked.datasets
    folder = check_folder(folder, modules)
    notes = results_of(experiment, datasets, [], modules).notes
    tell([*notes["data"], *notes["leaks"], *notes["pooled"]])
    tell(f"Warning: {change}" for change in notes["changed"])
    store = ResultStore(folder / STORE_FILE, max_bytes=sys.maxsize)
    total, stored = len(asked.trials), len(store.outcomes(asked.trials))
    tell([f"{counted(total, 'result')} in all; {stored} stored, {total - stored} to do."])
    try:
        with fitting_on(scheduler, tell, local_modules(experiment)) as cluster:
            outcomes = run_with_progress(asked.trials, store, cluster, progress=True)
    except KeyboardInterrupt:
        stored = len(store.outcomes(asked.trials))
        tell([f"{stored} of {total} are stored. The same command goes on from there."])
        raise
    if store.problem:
        tell([f"Warning: {store.problem}"])
    results = results_of(experiment, datasets, outcomes, modules, store)
    tell([*results.notes["fit"], "Writing the tables and figures."])
    more = scores_files(results) if scores else {}
    if times and results.evidence:
        more[TIMES_FILE] = spreadsheet_csv(results.evidence.times())
    save_folder(results, folder, more, datasets)
    return failures(outcomes)


def fitting_on(
    scheduler: str | None, tell: Tell, modules: Sequence[Path] = ()
) -> AbstractContextManager[Backend | None]:
    """The Dask cluster at this address, which is sent the ``modules``; or else this machine."""
    return cluster_backend(scheduler, tell, modules) if scheduler else nullcontext()


def clear_results() -> Path:
    """Delete the result store as a whole, which also mends one that cannot be opened."""
    path = ResultStore().path
    delete_store(path)
    return path
