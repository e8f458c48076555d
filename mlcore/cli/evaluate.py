"""``mlcore evaluate``: one method's metrics on one data set."""

import json
import math
from argparse import ArgumentParser, Namespace

from mlcore.api.arguments import request
from mlcore.api.plans import results_table
from mlcore.cli.options import (
    add_data_options,
    add_method_options,
    chosen_data,
    chosen_method,
    given_options,
    keys_as_flags,
)
from mlcore.cli.output import tell
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import CONVENTIONS, KNOWN_METRICS
from mlcore.experiments.results import pair_notes

_KEYS = (
    *("folds", "repeats", "test_share", "stratified", "split_by"),
    *("seed", "convention", "threshold_rule", "metrics"),
)


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add_method_options(parser)
    parser.add_argument("--test", metavar="TEST", help="score on this file")
    parser.add_argument(
        "--folds",
        metavar="N",
        type=int,
        help="cross-validate on all the rows (the default without a test file, with 5)",
    )
    parser.add_argument(
        "--repeats", metavar="N", type=int, help="split at random, or deal --folds, this often"
    )
    parser.add_argument(
        "--test-share", metavar="S", type=float, help="with --repeats (default: 0.5)"
    )
    parser.add_argument("--stratified", action="store_true", help="stratify the folds or repeats")
    parser.add_argument(
        "--metric",
        dest="metrics",
        metavar="NAME",
        action="append",
        choices=KNOWN_METRICS,
        help=f"give this metric in place of the usual twelve: {', '.join(KNOWN_METRICS)}",
    )
    parser.add_argument(
        "--convention", choices=CONVENTIONS, help="how a label or row with nothing to find counts"
    )
    parser.add_argument("--json", action="store_true", help="print the means as one JSON object")


def run(options: Namespace) -> int:
    method, data = chosen_method(options), chosen_data(options, options.test)
    with keys_as_flags():
        asked = request(data, method, **given_options(options, *_KEYS))
        trials = asked.trials
    protocol, describe = asked.experiment.protocol, trials[0].method.describe
    title = describe(trials[0].setting, data.n_labels)
    tell([f"{title} on {data.name}, by {protocol.describe()}."])
    tell(pair_notes(protocol, [data]) + protocol.notes(data))
    tell(leak_notes(data, [trial.split for trial in trials]))
    outcomes = asked.run(warn=tell)
    tell(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))
    for number, outcome in enumerate(outcomes):
        if outcome.error:
            raise ValueError(outcome.error)
        if outcome.choice:
            tell([f"Split {number} chose {describe(outcome.settled.setting, data.n_labels)}."])
    values = results_table(outcomes).groupby("metric")["value"]
    names = asked.experiment.metrics
    means, deviations = values.mean()[names], values.std()[names]
    if options.json:
        print(json.dumps({name: None if math.isnan(m) else m for name, m in means.items()}))
        return 0
    width = max(18, *(len(name) + 1 for name in names))
    for name in names:
        spread = "" if math.isnan(deviations[name]) else f" +/- {deviations[name]:.4f}"
        better = "higher" if KNOWN_METRICS[name].higher_is_better else "lower"
        print(f"{name:<{width}}{means[name]:>9.4f}{spread}  ({better} is better)")
    return 0
