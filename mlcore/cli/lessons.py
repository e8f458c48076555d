"""``mlcore lessons``: write the whole course as one HTML file."""

from argparse import ArgumentParser, Namespace

from tqdm import tqdm

from mlcore.cli.options import add_data_options, add_running_options, chosen_data
from mlcore.cli.output import output_path, tell
from mlcore.evaluation.splits import make_protocol
from mlcore.files import write_file
from mlcore.lessons.export import SAMPLE, Export
from mlcore.lessons.lab import Lab


def add_arguments(parser: ArgumentParser) -> None:
    add_data_options(parser, default=SAMPLE)
    parser.add_argument("--test", metavar="TEST", help="hold out the rows of this file")
    add_running_options(parser)
    parser.add_argument("--out", metavar="HTML", required=True, help="the file to write")


def run(options: Namespace) -> int:
    out = output_path(options.out, options.train, options.labels, options.test)
    data = chosen_data(options, options.test)
    protocol = make_protocol(split_by=options.split_by).settled([data])
    export = Export(Lab(data, protocol, options.seed, is_own=options.train != SAMPLE))
    form = "{n} of {total} pages |{bar:20}| {elapsed} so far"
    list(tqdm(export.pages(), total=len(export.places), bar_format=form, delay=1, disable=None))
    file = export.file()
    write_file(out, file.content)
    size = f"{len(file.content) / 1e6:.1f} MB"
    tell([f"Wrote the lessons on {export.lab.data.name} to {out} ({size})."])
    print(f"Before you share it: {file.disclosure}")
    return 0
