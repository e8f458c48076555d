"""Users get their own table back, with only what was asked for changed."""

import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.styles import Font

from mlcore import load_dataset
from mlcore.data import limits
from mlcore.data.loading import load_rows, row_chunks
from mlcore.data.writing import own_suffix, own_table, write_chunks
from tests.data import test_layouts, test_other_tools

IDS = ["-5", "+4412", "1.10", "12E3", "007", "-0.12"]


def flipped(data, *pairs):
    Y = np.nan_to_num(data.Y).astype(int)
    for pair in pairs:
        Y[pair] ^= 1
    Y = np.where(np.isnan(data.Y), np.nan, Y)
    return Y, dict(zip(data.positions.tolist(), Y, strict=True))


@pytest.mark.parametrize(
    ("head", "before", "after"),
    [
        ("t", ["b| a", "b", "?", "a"], ["b", "b| a", "?", ""]),
        ("t", ["<b><a>", "<b>", "?", "<a>"], ["<b>", "<b><a>", "?", ""]),
        ("t", ["['b', 'a']", "['b']", "?", "['a']"], ["['b']", "['b', 'a']", "?", "[]"]),
        ("t", ["[1 1]", "[0 1]", "?", "[1 0]"], ["[0 1]", "[1 1]", "?", "[0 0]"]),
        ("t", ["a-1|b-1", "a-0|b-1", "?", "a-1|b-0"], ["a-0|b-1", "a-1|b-1", "?", "a-0|b-0"]),
        ("t;t", ["a;b", "b;", "?;", "a;"], ["b;", "b;a", "?;", ";"]),
        ("a;b", ["Ja;Ja", "Nein;Ja", "?;?", "Ja;Nein"], ["Nein;Ja", "Ja;Ja", "?;?", "Nein;Nein"]),
        ("a;b", ["1;1", "-1;1", "?;?", "1;-1"], ["-1;1", "1;1", "?;?", "-1;-1"]),
        ("a;b", ["A;B", ";B", "?;?", "A;"], [";B", "A;B", "?;?", ";"]),
    ],
)
def test_only_the_decided_cells_change_and_in_their_own_spelling(write, head, before, after):
    def text(cells):
        rows = map(";".join, zip(["007;-1,50", "008;2", "009;NA", "010;4,25"], cells, strict=True))
        return "\r\n".join(["Spring survey", "", f"id;kg;{head}", *rows, ""]).encode()

    data = load_dataset(write("own.csv", text(before)), "t" if "t" in head else -2)
    _, labels = flipped(data, (0, 0), (1, 0), (2, 0))
    assert own_table(data, ".csv", labels=labels) == text(after)


FILES = {test_other_tools.INPUTS / case["file"]: case for case in test_other_tools.CASES}
FILES |= {
    test_layouts.EXPORTS / f: case for f, case in test_layouts.CASES.items() if "rows" in case
}


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_any_tools_file_loads_again_with_the_changes(path, write):
    options = FILES[path].get("options", {})
    data = load_dataset(path, FILES[path]["labels"], **options)
    Y, labels = flipped(data, (0, 0), (1, 1), (2, 0), (2, 1))
    copy = write(f"copy{own_suffix(data)}", own_table(data, own_suffix(data), labels=labels))
    if data.schema.is_spread:
        written = pd.read_csv(copy)["corrected labels"].dropna()
        assert [len(pd.read_json(io.StringIO(c))) for c in written] == np.nansum(Y, 1).tolist()
        return
    if path.name == "separate_labels.csv" or data.origins[0].page is None:
        again = load_dataset(copy, data.schema.label_columns, **options)
    else:
        again = load_dataset(copy, FILES[path]["labels"], **options)
    at = [again.label_names.index(label) for label in data.label_names]
    np.testing.assert_array_equal(again.Y[:, at], Y)


def test_added_numbers_follow_the_files_decimal_commas_and_text_stays_text(write):
    data = load_dataset(write("t.csv", "kg;note;t\n1,5;=1+1;a|b\n2;-5;a\n"), "t")
    added = pd.DataFrame({"score": [0.25, np.nan], "note": ["@x", "é"]})
    assert own_table(data, ".csv", added=added).decode("utf-8-sig") == (
        "kg;note;t;score;note 2\n1,5;'=1+1;a|b;0,25;'@x\n2;-5;a;;é\n"
    )


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_ids_come_back_as_they_came(write, suffix):
    data = load_dataset(write("t.csv", "km,a,b\n1.5,0,1\n2,1,0"), -2)
    new = write("new.csv", "ref,km\n" + "".join(f"{ref},2.50\n" for ref in IDS))
    rows = load_rows(new, data.schema, data.columns)
    content = io.BytesIO(own_table(rows, suffix, added=pd.DataFrame({"score": [0.5] * 6})))
    read = {".csv": pd.read_csv, ".xlsx": pd.read_excel}.get(suffix)
    table = read(content, dtype={"ref": object}) if read else pd.read_parquet(content)
    assert table["ref"].tolist() == IDS
    assert table[["km", "score"]].astype(float).values.tolist() == [[2.5, 0.5]] * 6


def test_a_workbook_keeps_its_other_sheets_and_formats(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "=1+1"])
    for title, rows in (("Jan", [[1.5, "a;b"], [2], [3, "b"]]), ("Feb", [[4, "a"], [5]])):
        sheet = book.create_sheet(title)
        for row in (["Walks"], ["km", "tags"], *rows):
            sheet.append(row)
        sheet["B2"].font, sheet["A3"].number_format = Font(bold=True), "0.00"
    book.save(tmp_path / "t.xlsx")
    data = load_dataset(tmp_path / "t.xlsx", "tags", label_values={"": "unknown"})
    content = own_table(
        data,
        own_suffix(data),
        added=pd.DataFrame({"source": ["hand", "=sure", "hand", "hand", "check"]}),
        labels={1: [1, 1], 4: [0, 0]},
        sheets={"Counts": pd.DataFrame({"label": ["a"], "count": [3]})},
    )
    copy = openpyxl.load_workbook(io.BytesIO(content))
    assert (copy.sheetnames, copy["Sheet"]["B1"].value) == (
        ["Sheet", "Jan", "Feb", "Counts"],
        "=1+1",
    )
    assert list(copy["Feb"].values)[1:] == [
        ("km", "tags", "source"),
        (4, "a", "hand"),
        (5, "none", "check"),
    ]
    january = copy["Jan"]
    assert (january["B4"].value, january["C4"].data_type) == ("a;b", "s")
    assert (january["C2"].font.bold, january["A3"].number_format) == (True, "0.00")


def test_a_pair_comes_back_as_a_pair(write):
    train, test = write("a.csv", "x,t\n1,a;b\n2,b\n"), write("b.tsv", "t\tx\na\t3\n")
    data = load_dataset(train, "t", test=test)
    archive = zipfile.ZipFile(io.BytesIO(own_table(data, own_suffix(data), labels={2: [1, 1]})))
    assert [archive.read(name) for name in archive.namelist()] == [
        train.read_bytes(),
        b"t\tx\na;b\t3\n",
    ]


def test_a_file_that_has_changed_since_is_written_as_it_was_read(write):
    data = load_dataset(write("t.csv", "x,t\n1,a;b\n2,b\n"), "t")
    write("t.csv", "something else")
    assert own_table(data, ".csv", labels={1: [1, 1]}) == b"x,t\r\n1,a;b\r\n2,b;a\r\n"


@pytest.mark.parametrize(
    ("name", "suffix"),
    [("n.csv", ".csv"), ("n.csv", ".parquet"), ("n.jsonl", ".csv"), ("n.parquet", ".parquet")],
)
def test_chunks_give_what_the_whole_file_gives_past_any_limit(write, monkeypatch, name, suffix):
    data = load_dataset(write("t.csv", "km,a,b\n1.5,0,1\n2,1,0"), -2)
    notes = np.resize(["two\nlines", 'a "b", c', "w" * 400], 12_000)
    new = pd.DataFrame({"note": notes, "km": np.arange(12_000) + 0.5})
    saved = {"n.csv": new.to_csv(index=False), "n.parquet": new.to_parquet()}
    path = write(name, saved.get(name, new.to_json(orient="records", lines=True)))
    for limit in ("ROWS", "LINES", "JSON"):
        monkeypatch.setattr(limits, limit, limits.Limit(1, "", ""))
    chunks, out = list(row_chunks(path, data.schema, data.columns)), io.BytesIO()
    pairs = ((chunk, pd.DataFrame({"twice": 2 * chunk.X[:, 0]})) for chunk in chunks)
    write_chunks(out, suffix, pairs)
    assert len(chunks) > 2
    out.seek(0)
    table = pd.read_csv(out) if suffix == ".csv" else pd.read_parquet(out)
    assert table["note"].tolist() == notes.tolist()
    assert table["twice"].tolist() == (2 * new["km"]).tolist()
