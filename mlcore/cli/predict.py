"""``mlcore predict``: a file of new rows, with a saved model's labels and scores added."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from mlcore.cli import add_jobs_option
from mlcore.cli.output import output_path, tell
from mlcore.data.dataset import Dataset
from mlcore.data.writing import write_chunks
from mlcore.files import write_file
from mlcore.models.trained import load_model
from mlcore.wording import counted

_MOST_NOTES = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="from `mlcore train` or the Model page")
    parser.add_argument("rows", metavar="ROWS", help="a data file, with or without its labels")
    parser.add_argument(
        "--out",
        metavar="FILE",
        help="a .csv, .tsv, .parquet or .xlsx file (default: CSV on standard output)",
    )
    parser.add_argument(
        "--threshold", metavar="P", type=float, help="give the labels that score at least this"
    )
    parser.add_argument("--top", metavar="N", type=int, help="give each row its N best labels")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook to label")
    parser.add_argument("--encoding", help="the text encoding of ROWS, if the guess is wrong")
    add_jobs_option(parser)


def run(options: Namespace) -> int:
    out = output_path(options.out, options.model, options.rows) if options.out else None
    model, path = load_model(options.model), Path(options.rows).expanduser()
    reading = {"encoding": options.encoding, "sheet": options.sheet}
    sizes: list[int] = []
    notes: list[str] = []

    def chunks() -> Iterator[tuple[Dataset, pd.DataFrame]]:
        for rows, added in model.labelled_chunks(path, options.threshold, options.top, **reading):
            sizes.append(rows.n_rows)
            notes.extend(rows.notes)
            yield rows, added

    if out:
        write_file(out, partial(write_chunks, suffix=out.suffix, chunks=chunks()))
    else:
        _print(chunks())
    tell(list(dict.fromkeys(notes))[:_MOST_NOTES])
    if out:
        tell([f"Wrote {counted(sum(sizes), 'labelled row')} to {out}."])
    return 0


def _print(chunks: Iterator[tuple[Dataset, pd.DataFrame]]) -> None:
    try:
        write_chunks(sys.stdout.buffer, ".csv", chunks)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python would try the rest of its buffer again as it ends, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader such as head has seen all that it wants.
        if not isinstance(error, BrokenPipeError):
            raise OSError(
                f"Could not write all the rows: {error.strerror or error}. Free some space, or "
                "choose another place."
            ) from error
