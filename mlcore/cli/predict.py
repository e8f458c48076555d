"""``mlcore predict``: a saved model's scores and labels for a file of new rows."""

import sys
from argparse import ArgumentParser, Namespace

from mlcore.cli import add_jobs_option
from mlcore.cli.output import output_path, tell
from mlcore.data.errors import counted
from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.models.trained import load_model


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from `mlcore train` or the Predict page")
    parser.add_argument("rows", metavar="ROWS", help="a data file, with or without its labels")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="a .csv, .parquet or .xlsx file (default: CSV on standard output)",
    )
    parser.add_argument("--encoding", help="the text encoding of ROWS, if the guess is wrong")
    add_jobs_option(parser)


def run(options: Namespace) -> int:
    out = output_path(options.out, options.model, options.rows) if options.out else None
    table = load_model(options.model).predict(options.rows, out=out, encoding=options.encoding)
    tell(table.attrs["notes"])
    if out:
        tell([f"Wrote the predictions for {counted(len(table), 'row')} to {out}."])
    else:
        sys.stdout.buffer.write(spreadsheet_csv(table))
    return 0
