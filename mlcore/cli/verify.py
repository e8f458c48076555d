"""``mlcore verify``: fit a run folder's experiment from nothing, and name what differs."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mlcore.api.plans import ResultStore, run_with_progress
from mlcore.api.running import fitting_on, open_experiment
from mlcore.cli.options import add_cluster_options
from mlcore.cli.output import tell
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.own_estimator import local_modules
from mlcore.experiments.provenance import changes
from mlcore.experiments.results import failures, results_of
from mlcore.experiments.run_folder import EXPERIMENT_FILE
from mlcore.reports.verification import check_against
from mlcore.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="what `mlcore run` wrote")
    add_cluster_options(parser)


def run(options: Namespace) -> int:
    folder = options.folder.expanduser()
    file = folder / EXPERIMENT_FILE
    if not file.is_file():
        raise ValueError(f"There is no {file}. Give a folder that mlcore run wrote.")
    try:
        asked, modules = open_experiment(file, from_copies=True)
    except ValueError as mistake:
        print(f"Not verified, as it cannot be run. {mistake}")
        return 1
    recorded = parse_experiment(file.read_bytes(), folder)
    with TemporaryDirectory() as scratch:
        store = ResultStore(Path(scratch, "store.sqlite"), max_bytes=sys.maxsize)
        with fitting_on(options.scheduler, tell, local_modules(asked.experiment)) as backend:
            outcomes = run_with_progress(asked.trials, store, backend)
        tell(failures(outcomes))
        replay = results_of(asked.experiment, asked.datasets, outcomes, modules, store)
        changed = changes(asked.experiment, replay.experiment)
        n_files, differences = check_against(folder, replace(replay, experiment=recorded))
    for sentence in [*changed, *differences]:
        print(sentence)
    if differences:
        print(f"Not verified: {counted(len(differences), 'difference')}.")
        return 1
    print(f"Verified: a new fit gives the same numbers in {counted(n_files, 'file')}.")
    return 0
