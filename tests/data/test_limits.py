"""Input past a limit is refused, in a process that may not pass 2 GB."""

import gzip
import io
import os
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

from mlcore import load_dataset
from mlcore.data import limits

LOAD = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2 * 2**30, 2 * 2**30))
from mlcore import DatasetError, load_dataset
for line in sys.stdin:
    labels, path = line.rstrip().split(" ", 1)
    try:
        load_dataset(path, int(labels))
        print("It was accepted.", flush=True)
    except (DatasetError, MemoryError) as error:
        print(repr(error), flush=True)
"""


def arff(n_columns, kind, rows):
    columns = "".join(f"@attribute c{n} {kind}\n" for n in range(n_columns))
    return (
        f"@relation r\n@attribute a {{0,1}}\n@attribute b {{0,1}}\n{columns}@data\n{rows}".encode()
    )


def gzip_bomb():
    return gzip.compress(b"0" * 2**24) * 200


def zip_of(files, declared_size=None):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
            archive.getinfo(name).file_size = declared_size or len(text)
    return content.getvalue()


def huge_workbook():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b"<c></c>" * 30_100_000)
    return content.getvalue()


def many_values():
    return "{" + ",".join(f"v{n}" for n in range(20_000)) + "}"


CASES = {
    "gzip bomb in a zip": (lambda: zip_of({"a.csv.gz": gzip_bomb()}), 2, "1,024 MB once unpacked"),
    "huge zip member": (lambda: zip_of({"a.csv": "x"}, 2**31 - 2), 2, "MB once unpacked"),
    "many members": (lambda: zip_of({f"{n}.csv": "x" for n in range(101)}), 2, "100 files"),
    "one endless line": (lambda: gzip.compress(b"0," * 2**23), 2, "characters in a line"),
    "many rows": (lambda: arff(1, "real", "{}\n" * 1_000_001), 2, "1,000,000 rows"),
    "many features": (lambda: arff(210_000, "real", "{}"), 2, "200,000 features"),
    "many labels": (lambda: arff(5_000, "real", "{}"), 5_001, "5,000 labels"),
    "huge label matrix": (lambda: arff(4_000, "real", "{}\n" * 70_000), 4_000, "rows × labels"),
    "huge dense ARFF": (
        lambda: arff(9_000, "real", "0," * 9_001 + "0\n" + "{}\n" * 50_000),
        2,
        "stored values",
    ),
    "omitted ones": (lambda: arff(9_000, "{1,0}", "{}\n" * 50_000), 2, "stored values"),
    "omitted strings": (lambda: arff(9_000, "string", "{}\n" * 50_000), 2, "stored values"),
    "missing one-hot": (lambda: arff(1, many_values(), "{2 ?}\n" * 50_000), 2, "stored values"),
    "huge workbook": (huge_workbook, 2, "cells in a workbook"),
    "huge CSV": (lambda: gzip.compress((b"0," * 999 + b"1\n") * 1000) * 130, 2, "stored values"),
}


@pytest.fixture(scope="module")
def loader():
    """One capped process for all the cases, which pays for the imports once."""
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", LOAD], text=True, env=one_thread, **pipes
    ) as process:
        yield process


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's cap on address space")
@pytest.mark.parametrize("case", CASES)
def test_a_small_file_with_a_huge_shape_is_refused(loader, write, case):
    make, labels, limit = CASES[case]
    print(labels, write("huge", make()), file=loader.stdin, flush=True)
    said = loader.stdout.readline()
    assert "is past the limit of" in said
    assert limit in said


def test_empty_rows_below_a_wide_table_do_not_count_towards_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", replace(limits.CELLS, most=1_000_000))
    header = ",".join(f"c{n}" for n in range(20))
    rows = "".join(f"{f'{n}.123456789,' * 18}{n % 2},{n % 3 % 2}\n" for n in range(10_000))
    path = tmp_path / "padded.csv"
    path.write_text(f"{header}\n{rows}" + ("," * 19 + "\n") * 150_000)
    assert load_dataset(path, -2).n_rows == 10_000
