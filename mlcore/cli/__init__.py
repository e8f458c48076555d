"""The ``mlcore`` command. Each subcommand is a module with ``add_arguments`` and ``run``."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

COMMANDS = {
    "app": "open the app; further options go to Streamlit",
    "evaluate": "score one method on one data set",
    "run": "run an experiment file",
    "verify": "fit a run folder again from nothing, and name what differs",
    "dependence": "tell whether modelling label dependence helps",
    "best": "find the best model in the time given, and save it",
    "train": "fit a model and save it",
    "predict": "label new rows with a saved model",
    "tag": "fill in the tags of a partly tagged sheet",
    "lessons": "write the lessons as one HTML file",
    "clear": "delete all stored results",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command. The exit status is 0, 1 if work failed, 2 for bad input, 130 for Ctrl-C."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if arguments[:1] == ["app"]:
        from mlcore.ui.shell.launcher import launch

        return launch(arguments[1:])
    parser = argparse.ArgumentParser(prog="mlcore", description="Multi-Label Lab")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        # No abbreviations: a later option could make one that a script relies on ambiguous.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if arguments[:1] == [name]:
            module = import_module(f"mlcore.cli.{name}")
            module.add_arguments(command)
    # argparse would take the value in --label-value -1=unknown for an option.
    while "--label-value" in arguments[:-1]:
        at = arguments.index("--label-value")
        arguments[at : at + 2] = ["=".join(arguments[at : at + 2])]
    options = parser.parse_args(arguments)
    from mlcore.parallel import limited_threads

    try:
        with limited_threads(getattr(options, "jobs", -1)):
            return module.run(options)
    except (ValueError, OSError) as error:
        print(f"mlcore {options.command}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130


def add_jobs_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", metavar="N", type=int, default=-1, help="the most threads (default: one per core)"
    )
