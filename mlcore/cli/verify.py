"""``mlcore verify``: fit a run folder's experiment from nothing, and name what differs."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mlcore.cli.options import add_cluster_options, chosen_backend
from mlcore.cli.output import tell
from mlcore.data.errors import counted
from mlcore.engine.progress import run_with_progress
from mlcore.engine.store import ResultStore
from mlcore.experiments.data_copies import with_copies
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.own_estimator import local_modules, own_modules
from mlcore.experiments.preparation import checked_trials, load_datasets
from mlcore.experiments.provenance import changes
from mlcore.experiments.results import failures, results_of
from mlcore.experiments.run_folder import EXPERIMENT_FILE
from mlcore.reports.verification import check_against


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="what `mlcore run` wrote")
    add_cluster_options(parser)


def run(options: Namespace) -> int:
    folder = options.folder.expanduser()
    if not (file := folder / EXPERIMENT_FILE).is_file():
        raise ValueError(f"There is no {file}. Give a folder that mlcore run wrote.")
    try:
        recorded = parse_experiment(file.read_bytes(), folder)
        asked = with_copies(recorded, folder, always=True)
        datasets = load_datasets(asked)
        trials, modules = checked_trials(asked, datasets), own_modules(asked)
    except ValueError as mistake:
        print(f"Not verified, as it cannot be run. {file.name}, {mistake}")
        return 1
    with TemporaryDirectory() as scratch:
        store = ResultStore(Path(scratch, "store.sqlite"), max_bytes=sys.maxsize)
        with chosen_backend(options, local_modules(asked)) as backend:
            outcomes = run_with_progress(trials, store, backend)
        tell(failures(outcomes))
        replay = results_of(asked, datasets, outcomes, modules, store)
        changed = changes(asked, replay.experiment)
        findings = check_against(folder, replace(replay, experiment=recorded))
    for sentence in [*changed, *findings.remarks, *findings.differences]:
        print(sentence)
    if findings.differences:
        print(f"Not verified: {counted(len(findings.differences), 'difference')}.")
        return 1
    print(f"Verified: a new fit gives the same numbers in {counted(findings.files, 'file')}.")
    return 0
