"""Options that several commands share: which data, and which method under which setting."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from mlcore.checks import check_number
from mlcore.cli import add_jobs_option
from mlcore.cli.output import tell
from mlcore.data.columns.label_choice import parse_labels
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_dataset
from mlcore.data.options import MEANINGS, ROLES, ReadingOptions
from mlcore.data.sources.library import load_named
from mlcore.engine.cluster import cluster_backend
from mlcore.engine.recipe import Recipe
from mlcore.engine.runner import Backend
from mlcore.engine.threads import on_threads
from mlcore.engine.tuning import Tune
from mlcore.evaluation.splits import MAX_SEED, SPLIT_BY
from mlcore.evaluation.thresholds import RULES
from mlcore.experiments.experiment_file import Mistake, experiment_of
from mlcore.methods.registry import METHODS, get_method


def add_data_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "train", metavar="TRAIN", help="a data file, or a set's name such as photos"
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


def add_method_options(parser: ArgumentParser) -> None:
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
    parser.add_argument(
        "--threshold-rule", choices=RULES, default="fixed", help="how scores become yes or no"
    )
    parser.add_argument("--hierarchy", action="store_true", help="no label outranks its parent")
    add_running_options(parser)


def add_running_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--split-by",
        choices=SPLIT_BY,
        help="what all folds obey (default: the group column, or else the time column)",
    )
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    add_jobs_option(parser)


def add_cluster_options(parser: ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="fit on this Dask cluster")
    add_jobs_option(parser)


def chosen_backend(
    options: Namespace, modules: Sequence[Path] = ()
) -> AbstractContextManager[Backend]:
    if options.scheduler:
        return cluster_backend(options.scheduler, tell, modules)
    return nullcontext(on_threads)


def chosen_data(options: Namespace, test: str | None = None) -> Dataset:
    """The data set, with its notes told on standard error."""
    path = Path(options.train).expanduser()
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
    ).given()
    if path.is_file() or path.suffix:
        data = load_dataset(path, test=test, **reading)
    elif test or reading:
        data = load_dataset(options.train, test=test, **reading)
    else:
        data = load_named(options.train)
    tell(data.notes)
    if options.rows is None:
        return data
    check_number("--rows", options.rows, 2, whole=True)
    return data.sample(options.rows)


def _assigned(flag: str, assignments: list[str], form: str) -> dict[str, str]:
    """The last = parts the two, as a name may hold one."""
    if wrong := [text for text in assignments if "=" not in text]:
        raise ValueError(f"{flag} {wrong[0]} has no value; write {flag} {form}.")
    pairs = (text.rpartition("=") for text in assignments)
    return {key: value.strip().lower() for key, _, value in pairs}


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
    if options.trials is not None and options.tune is None:
        raise ValueError("--trials goes with --tune; add that, as in --tune micro_f1.")
    budget = {
        "metric": options.tune,
        "trials": Tune.trials if options.trials is None else options.trials,
    }
    table = {"method": method.name, "learner": options.learner, "paper": options.paper}
    try:
        asked = {
            "datasets": ["data"],
            "methods": [table],
            "tune": options.tune is not None and budget,
        }
        (entry,) = experiment_of(asked).methods
    except Mistake as mistake:
        key, _, problem = str(mistake).partition(": ")
        raise ValueError(
            f"--{key.rpartition('.')[2].replace('metric', 'tune')}: {problem}"
        ) from None
    rule, setting = options.threshold_rule, entry.settings | setting
    return Recipe(method.name, method, setting, rule, options.hierarchy, entry.tune)
