"""``mlcore run``: from an experiment file to a folder of results, tables and figures."""

import argparse
from pathlib import Path

from mlcore.api.running import run_experiment
from mlcore.cli.options import add_cluster_options, given_options
from mlcore.cli.output import tell
from mlcore.experiments.presets import PRESETS, preset_file
from mlcore.reports.export import REPORT_FILE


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
    failed = run_experiment(
        file, folder, tell, **given_options(options, "scheduler", "scores", "times")
    )
    tell([f"Done. Open {folder / REPORT_FILE}", *failed])
    return 1 if failed else 0


def _experiment_file(name: str) -> Path:
    file = Path(name).expanduser()
    if file.is_file():
        return file
    if name in PRESETS:
        return preset_file(name)
    raise ValueError(f"There is no file {name}. Give a TOML file, or one of {', '.join(PRESETS)}.")
