"""A file is read in blocks, by Arrow or line by line. Where they are cut must not matter."""

import csv
import io
import random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore import DatasetError, load_dataset
from mlcore.data.columns.tags import all_tags, split_tags
from mlcore.data.formats import arff, delimited
from mlcore.data.formats.grid import Grid
from mlcore.data.formats.reading import read_sheet
from mlcore.data.formats.source import Source

TEXTS = ["plain", "a, b", 'say "hi", "you"', "two\nlines", "x\n\ny\nz", "#tag", "café 🙂", "text"]


@pytest.fixture(params=[1, 70, 10**6])
def any_blocks(request, monkeypatch):
    for reader in (arff, delimited):
        monkeypatch.setattr(reader, "block_size", lambda *_: request.param)


def line_of(cells, separator=","):
    written = io.StringIO()
    csv.writer(written, delimiter=separator, lineterminator="\n").writerow(cells)
    return written.getvalue()


def lines_in(sheet):
    return np.concatenate([origin.lines for origin in sheet.origins]).tolist()


@pytest.mark.parametrize("seed", range(8))
def test_rows_keep_their_cells_and_their_lines(any_blocks, seed):
    draw, separator = random.Random(seed), ",;"[seed % 2]
    header = line_of(["text", "n", "more"], separator)
    content, rows, lines = header, [], []
    for n in range(40):
        if n > 2 and draw.random() < 0.15:
            content += draw.choice(["\n", f"{separator * 2}\n", f"# note{separator * 2}\n", header])
        lines.append(content.count("\n") + 1)
        if n > 2 and draw.random() < 0.1:
            # A stray quote mark leaves it unclear where a block may end.
            rows.append(['5" nail', str(n), "spaced"])
            content += f'5" nail{separator}{n}{separator}  "spaced"\n'
        else:
            rows.append([draw.choice(TEXTS), str(n), draw.choice(TEXTS)])
            content += line_of(rows[-1], separator)
    sheet = read_sheet(Source("a.csv", content.replace("\n", "\r\n").encode()))
    assert (sheet.frame.to_numpy().tolist(), lines_in(sheet)) == (rows, lines)


def test_arrow_reads_quoted_prose_of_several_lines(monkeypatch):
    monkeypatch.delattr(Grid, "part_of_rows")
    monkeypatch.setattr(delimited, "block_size", lambda *_: 50)
    rows = [[str(n), text] for n, text in enumerate(TEXTS * 5)]
    sheet = read_sheet(Source("a.csv", "".join(map(line_of, [["n", "text"], *rows])).encode()))
    assert sheet.frame.to_numpy().tolist() == rows


def test_a_quote_that_is_never_closed_is_found_in_any_block(any_blocks):
    content = "n,text\n" + '1,"a\nb"\n' * 30 + '2,"open\n'
    with pytest.raises(DatasetError, match="line 62: a quote is never closed"):
        read_sheet(Source("a.csv", content.encode()))


def test_a_stray_quote_that_swallows_rows_is_pointed_out(any_blocks):
    content = "n;m;text\n" + '1;2;"a\nb"\n' * 5 + '2;3;"open\n3;4;x\n4;5;shut"\n5;6;y\n'
    (note,) = read_sheet(Source("a.csv", content.encode())).notes
    assert note.startswith("A quoted cell on line 12 of a.csv runs on")


def test_a_wide_table_may_change_after_its_first_rows(any_blocks, write):
    """The first rows suggest the columns' types, and numbers may name the columns."""
    names = [f"{n}.0" for n in range(100, 160)]
    rows = [[n + 0.5] * 58 + [n % 2, 1] for n in range(30)]
    late = [[7] * 58 + ["?", 0], names, [""] * 60, ["NA"] * 58 + [1, 0]]
    path = write("wide.csv", "".join(map(line_of, [names, *rows, *late])))
    data = load_dataset(path, -2, header=1)
    np.testing.assert_array_equal(data.X[-3:, 0], [29.5, 7, np.nan])
    np.testing.assert_array_equal(data.Y[-3:], [[1, 1], [np.nan, 0], [1, 0]])


def test_arff_rows_of_every_form_may_follow_plain_ones(any_blocks):
    header = "@relation r\n@attribute x real\n@attribute c {a,'b c'}\n@attribute y {0,1}\n@data\n"
    late = "2,'b c',?\n\n%3,a,0\n4 a 0 % why\n{0 5,2 1}\n6,a,,0"
    sheet = read_sheet(Source("a.arff", (header + "1.5,a,1\n" * 20 + late).encode()))
    assert lines_in(sheet) == [*range(6, 27), 29, 30, 31]
    assert sheet.frame["c"].tolist()[19:] == ["a", "b c", "a", "a", "a"]
    expected = [[1.5, 1], [2, np.nan], [4, 0], [5, 1], [6, 0]]
    np.testing.assert_array_equal(sheet.frame[["x", "y"]][19:], expected)


def test_the_encoding_shows_after_megabytes_of_ascii():
    content = b"n,text\n" + b"1,plain words\n" * 170_000 + "2,crème brûlée\n".encode("cp1252")
    assert read_sheet(Source("a.csv", content)).frame["text"].iloc[-1] == "crème brûlée"


def test_a_label_that_only_late_rows_have_is_not_called_absent():
    frame = pd.DataFrame({"x": np.arange(12_000) / 7, "early": 1, "late": 0, "never": 0})
    frame.loc[11_999, "late"] = 1
    assert load_dataset(frame, -3).notes == ["No row of the DataFrame has these labels: “never”."]


ITEMS = st.sampled_from(["'a'", '"b c"', "' d '", "7", "''", "'e, f'", '"it\'s"', "'(g)'", "h"])
LISTS = st.lists(ITEMS, max_size=3).map(lambda items: f"[{', '.join(items)}]")


@given(st.lists(LISTS | st.text("ab ;,()", max_size=6), max_size=6), st.sampled_from([";", ",;"]))
def test_a_column_of_tags_is_split_as_each_of_its_cells_is(cells, separator):
    tags = all_tags(pd.Series(cells, dtype="str"), separator)
    for at, cell in enumerate(cells):
        assert tags[tags.index == at].tolist() == split_tags(cell, separator)


@pytest.mark.parametrize("separator", [",", ";"])
@pytest.mark.parametrize("place", [0, 7])
def test_a_late_code_in_a_wide_table_keeps_its_zeros(any_blocks, separator, place):
    rows = [[f"c{n}" for n in range(60)], *([0] * 60 for _ in range(31))]
    rows[-1][place] = "01234"
    content = "".join(line_of(row, separator) for row in rows)
    assert read_sheet(Source("a.csv", content.encode())).frame.iat[-1, place] == "01234"
