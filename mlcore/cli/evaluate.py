"""``mlcore evaluate``: one method's metrics on one data set."""

import json
import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from mlcore.cli.options import add_data_options, add_method_options, chosen_data, chosen_recipe
from mlcore.cli.output import tell
from mlcore.engine.progress import run_with_progress
from mlcore.engine.recipe import plan, results_table
from mlcore.engine.store import ResultStore
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.sweeps import summarise


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add_method_options(parser)
    protocol = parser.add_mutually_exclusive_group()
    protocol.add_argument("--test", metavar="TEST", help="score on this file")
    protocol.add_argument(
        "--folds", metavar="N", type=int, help="cross-validate (the default, with 5)"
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
        metavar="NAME",
        action="append",
        choices=KNOWN_METRICS,
        default=[],
        help=f"give this metric in place of the usual twelve: {', '.join(KNOWN_METRICS)}",
    )
    parser.add_argument("--json", action="store_true", help="print the means as one JSON object")


def run(options: Namespace) -> int:
    recipe, protocol = (
        chosen_recipe(options),
        replace(_protocol(options), split_by=options.split_by),
    )
    data = chosen_data(options, options.test)
    trials = plan([data], [recipe], protocol, options.seed, metrics=options.metric)
    title = recipe.method.describe(recipe.setting, data.n_labels)
    tell([f"{title} on {data.name}, by {protocol.describe()}."])
    tell(protocol.notes(data) + leak_notes(data, [trial.split for trial in trials]))
    store = ResultStore()
    outcomes = run_with_progress(trials, store)
    tell(filter(None, [store.problem]))
    if errors := [outcome.error for outcome in outcomes if outcome.error]:
        raise ValueError(errors[0])
    tell(dict.fromkeys(note for outcome in outcomes for note in outcome.notes))
    for number, outcome in enumerate(outcomes):
        if outcome.choice:
            chosen = recipe.method.describe(outcome.settled.setting, data.n_labels)
            tell([f"Split {number} chose {chosen}."])
    means = summarise(results_table(outcomes), []).itertuples()
    summary = [row for row in means if not options.metric or row.metric in options.metric]
    width = max(18, *(len(row.metric) + 1 for row in summary))
    if options.json:
        print(
            json.dumps({row.metric: None if math.isnan(row.mean) else row.mean for row in summary})
        )
    else:
        for row in summary:
            spread = "" if math.isnan(row.sd) else f" +/- {row.sd:.4f}"
            better = "higher" if KNOWN_METRICS[row.metric].higher_is_better else "lower"
            print(f"{row.metric:<{width}}{row.mean:>9.4f}{spread}  ({better} is better)")
    return 0


def _protocol(options: Namespace) -> Protocol:
    if options.test_share is not None and options.repeats is None:
        raise ValueError("--test-share goes with --repeats; add that, as in --repeats 10.")
    if options.test is not None:
        if options.repeats is not None:
            raise ValueError("--repeats is not allowed with --test; keep one of them.")
        return Protocol("given")
    if options.folds is not None and options.repeats is not None:
        if options.test_share is not None:
            raise ValueError("--test-share cannot go with --folds; keep one of them.")
        return Protocol(
            "folds", options.folds, stratified=options.stratified, rounds=options.repeats
        )
    if options.repeats is not None:
        share = 0.5 if options.test_share is None else options.test_share
        return Protocol("repeats", options.repeats, share, options.stratified)
    folds = 5 if options.folds is None else options.folds
    return Protocol("folds", folds, stratified=options.stratified)
