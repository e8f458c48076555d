"""``mlcore tag``: fill in the tags of a partly tagged sheet."""

from argparse import ArgumentParser, Namespace

from mlcore.api.tagging import DEFAULT_PRECISION, DEFAULT_SECONDS, tag_rest
from mlcore.cli import add_jobs_option
from mlcore.cli.options import add_data_options, chosen_data
from mlcore.cli.output import output_path, tell


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser)
    parser.add_argument(
        "--precision",
        type=float,
        default=DEFAULT_PRECISION,
        help="the share of the sure tags that must be right (default: %(default)s)",
    )
    parser.add_argument(
        "--seconds", metavar="N", type=float, default=DEFAULT_SECONDS, help="default: %(default)s"
    )
    parser.add_argument(
        "--describe",
        metavar=("LABEL", "WORDS"),
        nargs=2,
        action="append",
        default=[],
        help="what a label means, in a few words",
    )
    parser.add_argument("--sentence-model", metavar="NAME", help="a folder, or a Hugging Face name")
    parser.add_argument("--seed", metavar="N", type=int, default=0, help="default: 0")
    add_jobs_option(parser)
    parser.add_argument("--out", metavar="FILE", required=True, help="the tagged table to write")


def run(options: Namespace) -> int:
    out = output_path(options.out, options.train, options.labels)
    # Whoever asks for the rest to be tagged has said what a blank row means.
    options.label_value = ["=unknown", *options.label_value]
    tagging = tag_rest(
        chosen_data(options),
        options.precision,
        options.seconds,
        options.seed,
        descriptions=dict(options.describe),
        sentence_model=options.sentence_model,
    )
    tagging.save(out)
    print(repr(tagging))
    if tagging.needs_random_rows:
        tell(["Tag these rows in your own file, and run this again. The first row is number 0."])
    tell([f"Saved the tagged table to {out}."])
    return 0
