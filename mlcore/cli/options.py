"""Options that several commands share: which data, and which method under which setting."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

from mlcore.checks import check_number
from mlcore.data.columns.label_choice import parse_labels
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_dataset
from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.splits import MAX_SEED
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS, get_method


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "train", metavar="TRAIN", help="a data file, or a set's name such as photos"
    )
    parser.add_argument(
        "--labels",
        metavar="L",
        help="an XML list; n or -n for the first or last n columns; names with commas between "
        "them; or one column of tags (default: an XML list beside the file, or MEKA's -C)",
    )
    parser.add_argument(
        "--ignore", metavar="COLUMN", action="append", default=[], help="leave this column out"
    )
    parser.add_argument("--encoding", help="the text encoding, if the guess is wrong")
    parser.add_argument("--rows", metavar="N", type=int, help="use a random sample of the rows")


def add_method_options(parser: ArgumentParser) -> None:
    parser.add_argument("--method", metavar="NAME", required=True, help=", ".join(METHODS))
    parser.add_argument(
        "--set",
        metavar="PARAM=VALUE",
        action="append",
        default=[],
        help="a parameter, by its name or the paper's letter: labelset_size=4 or k=4",
    )
    parser.add_argument(
        "--threshold-rule", choices=RULES, default="fixed", help="how scores become yes or no"
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    add_jobs_option(parser)


def add_jobs_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--jobs", metavar="N", type=int, default=-1, help="the most threads (default: one per core)"
    )


def chosen_data(options: Namespace, test: str | None = None) -> Dataset:
    """The data set, with its notes told on standard error."""
    path = Path(options.train).expanduser()
    reading = [test, options.labels, options.ignore, options.encoding]
    if not (path.is_file() or path.suffix or any(reading)):
        data = load_named(options.train)
    else:
        labels = parse_labels(options.labels)
        data = load_dataset(
            path, labels, test=test, ignore=options.ignore, encoding=options.encoding
        )
    tell(data.notes)
    if options.rows is None:
        return data
    check_number("--rows", options.rows, 2, whole=True)
    return data.sample(options.rows)


def chosen_recipe(options: Namespace) -> Recipe:
    check_number("seed", options.seed, 0, MAX_SEED, whole=True)
    method, setting = get_method(options.method), {}
    by_letter = {parameter.symbol: parameter for parameter in method.parameters if parameter.symbol}
    for assignment in options.set:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"--set {assignment} has no value; write --set {name}=VALUE.")
        parameter = by_letter.get(name) or method.parameter(name)
        setting[parameter.name] = parameter.parse(text)
    return Recipe(method.name, method, setting, options.threshold_rule)


def tell(sentences: Iterable[str]) -> None:
    """Notes and progress go to standard error, so that standard output can be piped."""
    for sentence in sentences:
        print(sentence, file=sys.stderr)
