"""Options that several commands share: which data, and which method under which setting."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlcore.checks import check_number
from mlcore.cli import add_jobs_option
from mlcore.cli.output import tell
from mlcore.data.dataset import Dataset
from mlcore.data.labels.choice import parse_labels
from mlcore.data.loading import load_dataset
from mlcore.data.options import MEANINGS, ROLES, ReadingOptions
from mlcore.evaluation.splits import SPLIT_BY
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS, get_method


def add_data_options(parser: ArgumentParser, default: str | None = None) -> None:
    parser.add_argument(
        "train",
        metavar="DATA" if default else "TRAIN",
        nargs="?" if default else None,
        default=default,
        help="a data file, or a set's name such as photos",
    )
    parser.add_argument(
        "--labels",
        metavar="L",
        help="an XML list; n or -n for the first or last n columns; names with commas between "
        "them; one column of tags; or a second file (default: an XML list beside the file, or "
        "what the file itself says)",
    )
    parser.add_argument(
        "--ignore", metavar="COLUMN", action="append", default=[], help="leave this column out"
    )
    parser.add_argument("--encoding", help="the text encoding, if the guess is wrong")
    parser.add_argument("--rows", metavar="N", type=int, help="use a random sample of the rows")
    parser.add_argument(
        "--column",
        metavar="NAME=ROLE",
        action="append",
        default=[],
        help=f"a column's role: {', '.join(ROLES)}",
    )
    parser.add_argument(
        "--sheet", metavar="NAME", action="append", help="a workbook's sheet; repeat it for several"
    )
    parser.add_argument("--tag-separator", metavar="TEXT", help="what stands between two tags")
    parser.add_argument(
        "--label-value",
        metavar="TEXT=MEANING",
        action="append",
        default=[],
        help=f"what a label cell's text means: {', '.join(MEANINGS)}",
    )
    header = parser.add_mutually_exclusive_group()
    header.add_argument("--header", metavar="LINE", type=int, help="the line of the column names")
    header.add_argument(
        "--no-header", dest="header", action="store_const", const=False, help="there is none"
    )
    parser.add_argument(
        "--label-names", metavar="FILE", type=Path, help="numbered labels' names, one on each line"
    )
    parser.add_argument(
        "--test-labels", metavar="FILE", type=Path, help="the test rows' labels, if kept apart"
    )


def add_method_options(parser: ArgumentParser, rules: Collection[str] = RULES) -> None:
    parser.add_argument("--method", metavar="NAME", required=True, help=", ".join(METHODS))
    parser.add_argument(
        "--set",
        metavar="PARAM=VALUE",
        action="append",
        default=[],
        help="a parameter, by its name or the paper's letter: labelset_size=4 or k=4",
    )
    parser.add_argument("--learner", help="the base learner: svm, logistic, random-forest, xgboost")
    parser.add_argument("--paper", action="store_true", help="the setting closest to its paper")
    parser.add_argument("--tune", metavar="METRIC", help="choose the setting on inner folds")
    parser.add_argument("--trials", metavar="N", type=int, help="with --tune (default: 20)")
    parser.add_argument("--threshold-rule", choices=rules, help="how scores become yes or no")
    parser.add_argument(
        "--hierarchy",
        action=BooleanOptionalAction,
        help="no label outranks its parent (default: where the training labels never do)",
    )
    add_running_options(parser)


def add_running_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--split-by",
        choices=SPLIT_BY,
        help="what all folds obey (default: the group column, the time column, or copied rows)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    add_jobs_option(parser)


def add_cluster_options(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    add_jobs_option(parser)


def given_options(options: Namespace, *names: str) -> dict[str, Any]:
    """As keywords. What the user left out is left to the function's own default."""
    return {name: vars(options)[name] for name in names if vars(options)[name] is not None}


@contextmanager
def keys_as_flags() -> Iterator[None]:
    """A mistake in this block is named by its flag, and not by its key in an experiment file."""
    try:
        yield
    except ValueError as mistake:
        key, _, problem = str(mistake).partition(": ")
        name = "set" if ".settings." in key else key.removesuffix(".metric").rpartition(".")[2]
        if not name.isidentifier():
            raise
        raise ValueError(f"--{name.replace('_', '-')}: {problem}") from mistake


def chosen_data(options: Namespace, test: str | None = None) -> Dataset:
    """The data set, with its notes told on standard error."""
    reading = ReadingOptions(
        parse_labels(options.labels),
        options.ignore,
        options.encoding,
        _assigned("--column", options.column, "NAME=ROLE"),
        options.tag_separator,
        _assigned("--label-value", options.label_value, "TEXT=MEANING"),
        options.header,
        options.label_names,
        options.test_labels,
        sheet=options.sheet,
    ).given()
    data = load_dataset(options.train, test=test, **reading)
    tell(data.notes)
    if options.rows is None:
        return data
    check_number("--rows", options.rows, 2, whole=True)
    return data.sample(options.rows)


def _assigned(flag: str, assignments: list[str], form: str) -> dict[str, str]:
    """The last = parts the two, as a name may hold one."""
    wrong = [text for text in assignments if "=" not in text]
    if wrong:
        raise ValueError(f"{flag} {wrong[0]} has no value; write {flag} {form}.")
    pairs = (text.rpartition("=") for text in assignments)
    return {key: value.strip().lower() for key, _, value in pairs}


def chosen_method(options: Namespace) -> dict[str, Any]:
    """As one of ``compare``'s methods."""
    method, settings = get_method(options.method), {}
    by_letter = {parameter.symbol: parameter for parameter in method.parameters if parameter.symbol}
    for assignment in options.set:
        name, equals, text = (part.strip() for part in assignment.partition("="))
        if not equals:
            raise ValueError(f"--set {assignment} has no value; write --set {name}=VALUE.")
        parameter = by_letter.get(name) or method.parameter(name)
        settings[parameter.name] = parameter.parse(text)
    entry = given_options(options, "method", "learner", "paper", "hierarchy")
    if options.tune is not None:
        entry["tune"] = {"metric": options.tune, **given_options(options, "trials")}
    elif options.trials is not None:
        raise ValueError("--trials goes with --tune; add that, as in --tune micro_f1.")
    return entry | {"settings": settings}
