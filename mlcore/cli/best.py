"""``mlcore best``: race a short list of methods on a data set, and save the winner."""

from argparse import ArgumentParser, Namespace

from mlcore.api.best import DEFAULT_METRIC, best_model
from mlcore.cli.options import add_data_options, add_running_options, chosen_data
from mlcore.cli.output import output_path, tell
from mlcore.wording import counted


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument("--test", metavar="TEST", help="score the winner on this file")
    parser.add_argument(
        "--metric", default=DEFAULT_METRIC, help=f"what to make best (default: {DEFAULT_METRIC})"
    )
    parser.add_argument(
        "--seconds", metavar="N", type=float, default=300, help="the time to take (default: 300)"
    )
    add_running_options(parser)
    parser.add_argument("--out", metavar="MODEL", required=True, help="the model file to write")


def run(options: Namespace) -> int:
    out = output_path(options.out, options.train, options.labels, options.test)
    data = chosen_data(options, options.test)
    model = best_model(
        data, options.metric, options.seconds, options.seed, split_by=options.split_by
    )
    model.save(out)
    print(f"{model!r}\n\n{model.code}", end="")
    tell([f"Saved it, fitted on {counted(model.about['rows'], 'row')} of {data.name}, to {out}."])
    tell(model.sharing_notes)
    return 130 if model.cancelled else 0
