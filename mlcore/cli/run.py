"""``mlcore run``: from an experiment file to a folder of results, tables and figures."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from mlcore.cli.options import add_cluster_options, chosen_backend
from mlcore.cli.output import tell
from mlcore.data.errors import counted
from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.engine.progress import run_with_progress
from mlcore.engine.runner import Backend
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, TrialResult
from mlcore.experiments.data_copies import with_copies
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.own_estimator import local_modules, own_modules
from mlcore.experiments.preparation import checked_trials, load_datasets
from mlcore.experiments.presets import PRESETS, preset_file
from mlcore.experiments.provenance import changes, stamped
from mlcore.experiments.results import data_notes, failures, fit_notes, leaks, pooled, results_of
from mlcore.reports.export import REPORT_FILE
from mlcore.reports.folder import TIMES_FILE, check_folder, save_folder, scores_files

STORE_FILE = "store.sqlite"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "experiment", metavar="EXPERIMENT.toml", help=f"a file, or a preset: {', '.join(PRESETS)}"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="the folder to write, or resume in"
    )
    parser.add_argument("--scores", action="store_true", help="also write each test row's scores")
    parser.add_argument("--times", action="store_true", help="also time one new fit of each method")
    add_cluster_options(parser)


def run(options: argparse.Namespace) -> int:
    file, folder = _experiment_file(options.experiment), options.out.expanduser()
    try:
        asked = parse_experiment(file.read_bytes(), file.parent)
        asked = with_copies(asked, file.parent, always=False)
        datasets = load_datasets(asked)
        trials = checked_trials(asked, datasets)
        modules = own_modules(asked)
    except ValueError as mistake:
        raise ValueError(f"{file.name}, {mistake}") from mistake
    check_folder(folder, modules)
    experiment = stamped(asked, datasets, modules)
    tell(data_notes(experiment, datasets) + leaks(experiment, datasets))
    tell(pooled(asked.protocol, datasets))
    tell(f"Warning: {change}" for change in changes(asked, experiment))

    store = ResultStore(folder / STORE_FILE, max_bytes=sys.maxsize)
    with chosen_backend(options, local_modules(experiment)) as backend:
        outcomes = _run_resumably(trials, store, backend)
    tell(fit_notes(outcomes))
    if store.problem:
        tell([f"Warning: {store.problem}"])
    tell(["Writing the tables and figures."])
    results = results_of(asked, datasets, outcomes, modules, store)
    more = scores_files(results) if options.scores else {}
    if options.times and results.evidence:
        more[TIMES_FILE] = spreadsheet_csv(results.evidence.times())
    save_folder(results, folder, more, datasets)
    tell([f"Done. Open {folder / REPORT_FILE}", *failures(outcomes)])
    return 1 if failures(outcomes) else 0


def _experiment_file(name: str) -> Path:
    file = Path(name).expanduser()
    if file.is_file():
        return file
    if name in PRESETS:
        return preset_file(name)
    raise ValueError(f"There is no file {name}. Give a TOML file, or one of {', '.join(PRESETS)}.")


def _run_resumably(
    trials: Sequence[Trial], store: ResultStore, backend: Backend
) -> list[TrialResult]:
    total, stored = len(trials), len(store.outcomes(trials))
    tell([f"{counted(total, 'result')} in all; {stored} stored, {total - stored} to do."])
    try:
        return run_with_progress(trials, store, backend, progress=True)
    except KeyboardInterrupt:
        stored = len(store.outcomes(trials))
        tell([f"{stored} of {total} are stored. The same command goes on from there."])
        raise
