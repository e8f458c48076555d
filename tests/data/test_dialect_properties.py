"""Random tables in random dialects read back the same; damaged files never crash."""

import bz2
import csv
import gzip
import io
import lzma
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore import DatasetError, load_dataset
from mlcore.arrays import dense
from mlcore.data import saving
from mlcore.data.dataset import Dataset
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.source import Source

AWKWARD = [
    "**x**",
    "$a$",
    "<b>",
    "![](x)",
    "593.70",
    "=1+1",
    "it's",
    'a "b"',
    "50%",
    "a,b;c",
    "{x}",
]
WORDS = st.text("abcé ,;'\"\\%{}?@-", min_size=1, max_size=6).map(lambda text: f"x{text}z")
NAMES = st.sampled_from(AWKWARD) | WORDS
NUMBERS = st.integers(-(10**6), 10**6).map(lambda n: n / 16) | st.just(0.0) | st.just(np.nan)
PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}
TRUTHS = [("0", "1"), ("false", "true"), ("NO", "YES"), ("False", "True"), ("no", "Yes")]


@st.composite
def data_sets(draw, numbers=NUMBERS):
    n_rows, n_features, n_labels = (draw(st.integers(*span)) for span in ((2, 7), (1, 4), (2, 4)))
    width = n_features + n_labels
    names = draw(st.lists(NAMES, min_size=width, max_size=width, unique=True))
    X = np.array([[draw(numbers) for _ in range(n_features)] for _ in range(n_rows)])
    Y = np.array([[draw(st.integers(0, 1)) for _ in range(n_labels)] for _ in range(n_rows)])
    return Dataset("random", X, Y, names[:n_features], names[n_features:])


def load(name, content, labels=None, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return load_dataset(Path(folder, name), labels, **options)


def assert_same(read, written):
    assert read.feature_names == written.feature_names
    assert read.label_names == written.label_names
    np.testing.assert_array_equal(dense(read.X), dense(written.X))
    np.testing.assert_array_equal(read.Y, written.Y)


@st.composite
def saved_text(draw, lines):
    """An ending for the file's name, and its bytes."""
    newline = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text = newline.join(lines) + draw(st.sampled_from(["", newline, newline * 3]))
    ending = draw(st.sampled_from(list(PACKERS)))
    return ending, PACKERS[ending](
        text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))
    )


@st.composite
def arff_lines(draw, data):
    def pick(*options):
        return draw(st.sampled_from(options))

    def quote(text):
        mark = pick("'", '"')
        return mark + text.replace("\\", "\\\\").replace(mark, "\\" + mark) + mark

    def end():
        return pick("", "", " ", " % it's {a}, comment", "\t%")

    case, gap, comma = (
        pick(str.lower, str.upper, str.title),
        pick(" ", "\t", "  "),
        pick(",", ", ", " ", "\t"),
    )
    lines = ["% made up", f"{case('@relation')}{gap}'r: -C -{data.n_labels}'{end()}", ""]
    for name in data.feature_names:
        kind = case(pick("numeric", "real", "integer", "integer [0,9]"))
        lines.append(f"{pick('', gap)}{case('@attribute')}{gap}{quote(name)}{gap}{kind}{end()}")
    words = [pick(*TRUTHS) for _ in data.label_names]
    declared = [pick(pair, pair[::-1]) for pair in words]
    for name, values in zip(data.label_names, declared, strict=True):
        lines.append(f"{case('@attribute')}{gap}{quote(name)}{gap}{{{comma.join(values)}}}{end()}")
    lines.append(case("@data") + end())
    omitted = ["0.0"] * data.n_features + [values[0] for values in declared]
    for x, y in zip(data.X.tolist(), data.Y, strict=True):
        cells = ["?" if np.isnan(v) else repr(v) for v in x]
        cells += [pair[value] for pair, value in zip(words, y, strict=True)]
        written = [cell if cell == "?" else pick(cell, cell, quote(cell)) for cell in cells]
        if draw(st.booleans()):
            kept = [at for at, cell in enumerate(cells) if cell != omitted[at]]
            row = "{" + comma.join(f"{at}{gap}{written[at]}" for at in kept) + "}"
        else:
            row = comma.join(written)
        lines += [row + pick("", "", ",", ", {2}") + end(), *pick([], [], [""], ["% next"])]
    return lines


@st.composite
def csv_lines(draw, data):
    separator = draw(st.sampled_from(",;\t|"))
    mark = draw(st.sampled_from(".,")) if separator != "," else "."
    missing, words = draw(st.sampled_from(["", "?", "NA"])), draw(st.sampled_from(TRUTHS))
    rows = [[*data.feature_names, *data.label_names]]
    for x, y in zip(data.X.tolist(), data.Y, strict=True):
        numbers = [missing if np.isnan(v) else f"{v:.4f}".replace(".", mark) for v in x]
        rows.append(numbers + [words[value] for value in y])
    if draw(st.booleans()):
        rows = [[str(at - 1) if at else "", *row] for at, row in enumerate(rows)]
    blank = draw(st.sampled_from([[], [""] * len(rows[0])]))
    rows.insert(draw(st.integers(1, len(rows))), blank)
    rows[:0] = draw(st.sampled_from([[], [["Survey, spring", *blank[1:]], blank]]))
    text = io.StringIO()
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    return text.getvalue().splitlines()


@given(data_sets(), st.data())
def test_arff_in_any_of_wekas_dialects_reads_back(data, more):
    ending, content = more.draw(saved_text(more.draw(arff_lines(data))))
    assert_same(load(f"a.arff{ending}", content), data)


@given(data_sets(), st.data())
def test_a_delimited_table_in_any_dialect_reads_back(data, more):
    ending, content = more.draw(saved_text(more.draw(csv_lines(data))))
    assert_same(load(f"a.csv{ending}", content, -data.n_labels), data)


def workbook(data, top=0, left=0):
    book = openpyxl.Workbook()
    rows = [[*data.feature_names, *data.label_names]]
    for x, y in zip(data.X.tolist(), data.Y.tolist(), strict=True):
        rows.append([None if np.isnan(value) else value for value in x] + list(map(bool, y)))
    for r, row in enumerate(rows, top + 1):
        for c, value in enumerate(row, left + 1):
            cell = book.active.cell(r, c, value)
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


@settings(max_examples=25)
@given(data_sets(), st.integers(0, 2), st.integers(0, 2))
def test_a_workbook_reads_back_wherever_its_table_starts(data, top, left):
    assert_same(load("a.xlsx", workbook(data, top, left), data.label_names), data)


@given(data_sets(st.floats(-1e30, 1e30) | st.just(np.nan)))
def test_each_saved_format_reads_back_to_the_last_digit(data):
    assert_same(load("a.zip", saving.mulan_zip(data)), data)
    assert_same(load("a.arff", saving.meka_arff(data)), data)
    assert_same(load("a.csv", saving.table_csv(data), data.label_names), data)


@given(
    st.lists(st.sets(st.sampled_from(["lake", "steep climb", "3D", "é"])), min_size=1), st.data()
)
def test_tags_in_any_notation_read_back(tag_sets, more):
    tag_sets = [sorted(tags) for tags in [{"lake", "3D"}, *tag_sets]]
    notation = more.draw(st.sampled_from([",".join, ", ".join, ";".join, " | ".join, repr]))
    content = as_csv([("x", "tags"), *((1.5, notation(tags)) for tags in tag_sets)])
    data = load("a.csv", content, "tags", label_values={"": "no"})
    assert [[data.label_names[j] for j in np.flatnonzero(row)] for row in data.Y] == tag_sets


INPUTS = Path(__file__).parent / "inputs"
SMALL = Dataset("small", np.array([[0.5], [2.0], [3.0]]), np.eye(3, dtype=int), ["x"], list("abc"))
WHOLE = {path.name: path.read_bytes() for path in sorted(INPUTS.glob("*.[ac]*"))}
WHOLE |= {"a.xlsx": workbook(SMALL), "a.zip": saving.mulan_zip(SMALL)}
WHOLE |= {f"a.arff{end}": pack(saving.meka_arff(SMALL)) for end, pack in PACKERS.items()}
SPLINTERS = st.binary(max_size=4) | st.sampled_from(
    [
        text.encode()
        for text in [*"{}'\",;%?\\\n\t @<&", "@data", "1e999", "-1", "99999999999", "\x85"]
    ]
)


def damaged(content, more):
    for _ in range(more.draw(st.integers(1, 3))):
        at, lost = (
            more.draw(st.integers(0, len(content))),
            more.draw(st.sampled_from([0, 1, 9, 999])),
        )
        content = content[:at] + more.draw(SPLINTERS) + content[at + lost :]
    return content


def assert_refused_or_sound(name, content, labels):
    with suppress(DatasetError):
        data = load(name, content, labels)
        assert data.X.shape == (len(data.Y), len(data.feature_names))
        assert np.isin(data.Y[~np.isnan(data.Y)], [0, 1]).all()
        assert not np.isinf(dense(data.X)).any()


@settings(max_examples=200)
@given(st.sampled_from(list(WHOLE)), st.sampled_from([None, 2, -2, "tags"]), st.data())
def test_a_damaged_file_gives_a_data_set_or_a_dataset_error(name, labels, more):
    assert_refused_or_sound(name, damaged(WHOLE[name], more), labels)


@given(st.sampled_from(["a.xlsx", "a.zip"]), st.data())
def test_so_does_a_sound_archive_with_a_damaged_part(name, more):
    content = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(WHOLE[name])) as old, zipfile.ZipFile(content, "w") as new:
        victim = more.draw(st.sampled_from(old.namelist()))
        for part in old.namelist():
            new.writestr(part, damaged(old.read(part), more) if part == victim else old.read(part))
    assert_refused_or_sound(name, content.getvalue(), -3 if name == "a.xlsx" else None)


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


TAG_BITS = [*"[]{}()<>'\",;|#:=-/\\ \n01ab²", "c(", '"a"', '{"choices": ', "nan", "none", "1e999"]
HEADER_CELLS = ["", "a", "1", "yes", "Response", "# c", "Total", "(m)", "-", '{"ImportId', "a 2"]


@given(st.lists(st.lists(st.sampled_from(TAG_BITS), max_size=8).map("".join), max_size=4))
def test_so_does_any_cell_of_tags(cells):
    rows = [(at + 0.5, cell) for at, cell in enumerate([*cells, "a;b"])]
    assert_refused_or_sound("a.csv", as_csv([("x", "tags"), *rows]), "tags")


@given(st.lists(st.lists(st.sampled_from(HEADER_CELLS), max_size=5), max_size=4))
def test_so_does_any_header(top):
    assert_refused_or_sound("a.csv", as_csv([*top, (1.5, 2, 0, 1), (3, 4.5, 1, 0)]), -2)


@pytest.mark.parametrize("width", [3, 60])
def test_plain_lines_read_the_same_whether_or_not_an_odd_line_stands_among_them(width):
    """Arrow reads a run of plain lines, and the csv module a run with any other line."""
    cells = [" 1.50", "007", "'=1", "2.5", "", "NA", "-3", "a\N{NO-BREAK SPACE}b", "1"]
    rows = [["1.5", *(cells[(at + n) % 9] for n in range(width - 1))] for at in (0, 0, 3)]
    content = as_csv([[f"c{n}" for n in range(width)], *rows])
    plain, odd = (read_sheet(Source("a.csv", content + end)) for end in (b"", b"# note"))
    assert (plain.n_rows, len(odd.notes) - len(plain.notes)) == (3, 1)
    pd.testing.assert_frame_equal(plain.frame, odd.frame)
