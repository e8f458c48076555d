"""``mlcore run``: from an experiment file to a folder of results, tables and figures."""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path

from mlcore.cli.options import tell
from mlcore.data.errors import counted
from mlcore.engine.cluster import cluster_backend
from mlcore.engine.estimates import rough_duration
from mlcore.engine.runner import Backend, run_trials
from mlcore.engine.store import ResultStore
from mlcore.engine.threads import on_threads
from mlcore.engine.units import Trial, TrialResult
from mlcore.experiments.experiment_file import HEADER, parse_experiment
from mlcore.experiments.own_estimator import local_modules
from mlcore.experiments.preparation import checked_trials, load_datasets
from mlcore.experiments.presets import PRESETS, preset_file
from mlcore.experiments.provenance import changes, stamped
from mlcore.experiments.results import Results, collect, dataset_statistics, fit_notes
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files

STORE_FILE = "store.sqlite"
# Between lines of progress, on a terminal and in a log.
TERMINAL_SECONDS, LOG_SECONDS = 0.2, 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "experiment", metavar="EXPERIMENT.toml", help=f"a file, or a preset: {', '.join(PRESETS)}"
    )
    parser.add_argument(
        "--out", required=True, type=Path, metavar="DIR", help="the folder to write, or resume in"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")


def run(options: argparse.Namespace) -> int:
    file, folder = _experiment_file(options.experiment), options.out.expanduser()
    try:
        asked = parse_experiment(file.read_bytes(), file.parent)
        datasets = load_datasets(asked)
        trials = checked_trials(asked, datasets)
    except ValueError as mistake:
        raise ValueError(f"{file.name}, {mistake}") from mistake
    _claim(folder)
    experiment = stamped(asked, datasets)
    tell(f"{data.name}: {note}" for data in datasets for note in data.notes)
    tell(f"Warning: {change}" for change in changes(asked, experiment))

    store = ResultStore(folder / STORE_FILE, max_bytes=sys.maxsize)
    with (
        cluster_backend(options.scheduler, tell, local_modules(experiment))
        if options.scheduler
        else nullcontext(on_threads)
    ) as backend:
        outcomes = _run_with_progress(trials, store, backend)
    tell(fit_notes(outcomes))
    if store.problem:
        tell([f"Warning: no fits are kept in {store.path}. Delete it, or free some disk space."])
    _save(collect(experiment, list(map(dataset_statistics, datasets)), outcomes), folder)
    return 1 if _report_failures(outcomes) else 0


def _experiment_file(name: str) -> Path:
    file = Path(name).expanduser()
    if file.is_file():
        return file
    if name in PRESETS:
        return preset_file(name)
    raise ValueError(f"There is no file {name}. Give a TOML file, or one of {', '.join(PRESETS)}.")


def _claim(folder: Path) -> None:
    copy = folder / EXPERIMENT_FILE
    if copy.exists() and HEADER.strip().encode() not in copy.read_bytes():
        raise ValueError(f"The run would overwrite your own {copy}. Choose another --out folder.")
    folder.mkdir(parents=True, exist_ok=True)


def _run_with_progress(
    trials: Sequence[Trial], store: ResultStore, backend: Backend
) -> list[TrialResult]:
    """The outcomes in the order of ``trials``, however they arrive."""
    stored = len(store.outcomes(trials))
    tell(
        [f"{counted(len(trials), 'result')} in all; {stored} stored, {len(trials) - stored} to do."]
    )
    on_terminal = sys.stderr.isatty()
    outcomes: dict[Trial, TrialResult] = {}
    started = shown = time.monotonic()
    try:
        for outcome in run_trials(trials, store, backend):
            outcomes[outcome.trial] = outcome
            now, done, left = time.monotonic(), len(outcomes), len(trials) - len(outcomes)
            due = now - shown > (TERMINAL_SECONDS if on_terminal else LOG_SECONDS)
            if done > stored and (due or not left or done == stored + 1):
                shown, pace = now, (now - started) / (done - stored)
                line = f"{done} of {len(trials)} done"
                # The first fits also pay for the imports, so they tell little of the pace.
                if left and done - stored >= 5:
                    line += f", now on {outcome.trial.data.name}"
                    line += f"; {rough_duration(left * pace)} left at this pace"
                end = "\033[K\r" if on_terminal and left else "\033[K" * on_terminal + "\n"
                print(line, end=end, file=sys.stderr, flush=True)
    except KeyboardInterrupt:
        tell(
            [f"\n{len(outcomes)} of {len(trials)} are stored. The same command goes on from there."]
        )
        raise
    return [outcomes[trial] for trial in trials]


def _report_failures(outcomes: Sequence[TrialResult]) -> bool:
    failures = Counter(
        (outcome.trial.tags["method"], outcome.trial.tags["dataset"], outcome.error)
        for outcome in outcomes
        if outcome.error is not None
    )
    for (method, dataset, error), count in failures.items():
        tell([f"{method} failed on {counted(count, 'split')} of {dataset}: {error}"])
    return bool(failures)


def _save(results: Results, folder: Path) -> None:
    from mlcore.reports.export import REPORT_FILE, export_files, exported_paths

    # The numbers go first, so that nothing in drawing them can lose them.
    _write(folder, folder_files(results, folder))
    tell(["Writing the tables and figures."])
    report = folder / REPORT_FILE
    if report.is_file():
        # A table of an earlier run must not pass for one of this run.
        for path in exported_paths(report.read_text("utf-8", errors="replace")):
            (folder / path).unlink(missing_ok=True)
    _write(folder, export_files(results, folder))
    tell([f"Done. Open {report}"])


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
