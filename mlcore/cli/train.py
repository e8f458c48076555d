"""``mlcore train``: fit one method on a data set, and save the model."""

from argparse import ArgumentParser, Namespace

from mlcore.api.training import train_model
from mlcore.cli.options import (
    add_data_options,
    add_method_options,
    chosen_data,
    chosen_method,
    given_options,
    keys_as_flags,
)
from mlcore.cli.output import output_path, tell
from mlcore.evaluation.judging import AUTO
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import get_method
from mlcore.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    add_method_options(parser, rules=[AUTO, *RULES])
    parser.add_argument("--metric", help="what the rule auto makes best (default: micro_f1)")
    parser.add_argument("--out", metavar="MODEL", required=True, help="the model file to write")


def run(options: Namespace) -> int:
    entry = chosen_method(options)
    out = output_path(options.out, options.train, options.labels)
    data, method = chosen_data(options), get_method(options.method)
    given = given_options(options, "threshold_rule", "metric", "split_by", "seed")
    with keys_as_flags():
        model = train_model(data, entry, **given)
    model.save(out)
    title, rows = method.describe(model.about["setting"], data.n_labels), model.about["rows"]
    tell([*model.pipeline.notes, *model.sharing_notes])
    tell([f"Saved {title}, fitted on {counted(rows, 'row')} of {data.name}, to {out}."])
    return 0
