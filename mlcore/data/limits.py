"""The largest input that is accepted. Each limit is checked before the memory is spent."""

from dataclasses import dataclass

from mlcore.data.errors import DatasetError


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    way_out: str

    def check(self, amount: float, file: str) -> None:
        if amount > self.most:
            raise DatasetError(
                f"{file} is past the limit of {self.most:,} {self.unit}. {self.way_out}"
            )


MEGABYTE = 2**20
# The browser's uploader counts in these.
UPLOAD_MEGABYTE = 10**6
_FEWER_ROWS = "Use a sample of its rows."
_OTHER_FORMAT = "Save it as Parquet or CSV, or use a sample of its rows."

UPLOAD = Limit(200, "MB an upload", "Compress it with gzip or zip, or use a sample of its rows.")
UNPACKED = Limit(1024, "MB once unpacked", _FEWER_ROWS)
FILES = Limit(100, "files in an archive", "Pack only the data files and their label list.")
LABEL_LIST = Limit(10, "MB for a label list", "It should hold only the labels' names.")
WORKBOOK_PART = Limit(200, "MB of shared text or styles in a workbook", "Save it as CSV.")
WORKBOOK_CELLS = Limit(30_000_000, "cells in a workbook's sheet", _OTHER_FORMAT)
JSON = Limit(200, "MB of JSON", _OTHER_FORMAT)
JSON_PARTS = Limit(8_000_000, "objects and lists in JSON", _OTHER_FORMAT)
JSON_VALUES = Limit(30_000_000, "values in JSON", _OTHER_FORMAT)
LINES = Limit(3_000_000, "lines", _FEWER_ROWS)
LINE_LENGTH = Limit(10_000_000, "characters in a line", "Put each row on a line of its own.")
ROWS = Limit(1_000_000, "rows", _FEWER_ROWS)
FEATURES = Limit(200_000, "features", "Leave out some columns.")
LABELS = Limit(5_000, "labels", "Keep the more frequent labels.")
LABEL_CELLS = Limit(
    250_000_000, "rows × labels", "Keep the more frequent labels, or use a sample of the rows."
)
CELLS = Limit(
    100_000_000,
    "stored values (rows × columns, or the non-zero values of a sparse file)",
    "Use fewer rows or columns.",
)
