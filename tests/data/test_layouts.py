"""Labels as surveys, trackers, shops and tagging tools lay them out."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.errors import Question
from mlcore.data.loading import load_rows

EXPORTS = Path(__file__).parent / "inputs" / "exports"
CASES = json.loads((EXPORTS / "expected.json").read_text(encoding="utf-8"))
NAN = np.nan


def tags_of(data):
    return [[data.label_names[at] for at in np.flatnonzero(row == 1)] for row in data.Y]


@pytest.mark.parametrize("file", [file for file, case in CASES.items() if "rows" in case])
def test_an_export_gives_its_known_figures_and_its_reading_repeats_them(file):
    case = CASES[file]
    data = load_dataset(EXPORTS / file, case["labels"])
    assert (data.n_rows, sorted(data.label_names)) == (case["rows"], sorted(case["label_names"]))
    assert (np.nansum(data.Y), np.isnan(data.Y).sum()) == (
        case["positives"],
        case.get("unknown", 0),
    )
    inputs = {column.name for column in data.columns if column.is_input}
    assert set(case.get("learns_text", ())) <= set(data.texts)
    assert inputs.isdisjoint(case.get("not_features", ()))
    assert data.n_features == case.get("n_features", data.n_features)
    reading = json.loads(json.dumps(data.reading))
    assert load_dataset(EXPORTS / file, **reading).fingerprint == data.fingerprint
    rows = load_rows(EXPORTS / file, data.schema, data.columns)
    np.testing.assert_array_equal(rows.Y[data.positions], data.Y)


@pytest.mark.parametrize(
    ("text", "labels", "tags"),
    [
        ("x,c1,c2\n1.5,11,23\n2,23,\n3,40,11", -2, [["11", "23"], ["23"], ["11", "40"]]),
        ("x,t1,t2\n1.5,a,NA\n2,b,a\n3,b,NA", -2, [["a"], ["a", "b"], ["b"]]),
        ("x,Q,Q\n1.5,a,\n2,a,b\n3,,b", "Q", [["a"], ["a", "b"], ["b"]]),
        ("x,Q_1,Q_2\n1.5,1,\n2,1,2\n3,,2", -2, [["Q_1"], ["Q_1", "Q_2"], ["Q_2"]]),
        ("x,Q/a,Q/b\n1.5,a,0\n2,a,b\n3,0,b", -2, [["Q/a"], ["Q/a", "Q/b"], ["Q/b"]]),
        ("x,a,b,o\n1.5,A,,hail\n2,A,B,\n3,,B,mice", -3, [["a", "o"], ["a", "b"], ["b", "o"]]),
        ("id,x,Pets,\n,,cat,dog\np,1.5,x,\nq,2,x,x", "Pets", [["cat"], ["cat", "dog"]]),
        ("Walk,,Seen,\nkm,h,a,b\n1.5,2,1,0\n2,7,1,1", "Seen", [["a"], ["a", "b"]]),
        (
            "x,Had,,Want,\nResponse,a,b,a,b\n1.5,a,,,b\n2,a,b,a,",
            "Want",
            [["Want - b"], ["Want - a"]],
        ),
        (
            'x,t\n1.5,"a (p, q, r); b"\n2,"a (p, q, r)"',
            "t",
            [["a (p, q, r)", "b"], ["a (p, q, r)"]],
        ),
        ("x,t\n1.5,a: 1|b: 0\n2,a: 1|b: 1", "t", [["a"], ["a", "b"]]),
        ("x,t\n1.5,p-1;q-0\n2,p-2;r-1", "t", [["p-1", "q-0"], ["p-2", "r-1"]]),
        ("x,t\n1.5,Billing;b\n2,billing\n3,billing", "t", [["b", "billing"], *[["billing"]] * 2]),
        ("x,t\n1.5,a;b\n2,None\n3,none\n4,none", "t", [["a", "b"], [], [], []]),
        ("x,t\n1.5,a;none\n2,none", "t", [["a", "none"], ["none"]]),
    ],
)
def test_a_layout_follows_from_the_general_rules(write, text, labels, tags):
    assert tags_of(load_dataset(write("t.csv", text), labels)) == tags


def test_columns_that_grade_each_label_are_no_slots(write):
    with pytest.raises(DatasetError, match="Multi-target"):
        load_dataset(write("t.csv", "x,a,b\n1,low,low\n2,high,low\n3,mid,mid"), -2)


def test_a_test_file_may_need_more_columns_of_one_name(write):
    train, test = write("a.csv", "x,T,T\n1,a,b\n2,c,"), write("b.csv", "x,T,T,T\n3,a,b,c")
    assert tags_of(load_dataset(train, "T", test=test))[-1] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "labels", "Y"),
    [
        (
            "id,x,rater_id,a,b\np,1.5,1,1,0\np,1.5,2,1,1\np,1.5,3,0,0\nq,2,1,0,1\nq,2,2,1,?",
            -2,
            [[1, 0], [0, 1]],
        ),
        (
            "id,x,coder,t\np,1.5,A,a\np,1.5,A,b\np,1.5,B,a\nq,2,A,b\nq,2,B,b",
            "t",
            [[1, 0], [0, 1]],
        ),
        ("id,x,t,value\np,1.5,a,1\np,1.5,b,0\nq,2,a,0\nq,2,b,1", "t", [[1, 0], [0, 1]]),
        ("id,x,t,answer\np,1.5,a,accept\nq,2,b,reject\nr,3,b,ignore", "t", [[1, NAN], [NAN, 0]]),
        # Two visits of one patient are two rows, whoever coded them.
        ("id,x,y,coder,a,b\np,1.5,7,A,1,0\np,2,9,B,0,1", -2, [[1, 0], [0, 1]]),
    ],
)
def test_lines_that_add_a_rater_or_a_verdict_are_one_row(write, text, labels, Y):
    data = load_dataset(write("t.csv", text), labels)
    np.testing.assert_array_equal(data.Y, Y)
    assert len(data.table) == text.count("\n")


def tagged(blanks, blank=None, n=20):
    tags = [blank if row in blanks else ["a", "b"][: 1 + row % 2] for row in range(n)]
    return pd.DataFrame({"x": np.arange(n) / 7, "tags": tags})


@pytest.mark.parametrize("form", ["scattered", "block", "doccano", "ticks"])
def test_many_blanks_or_a_block_of_them_raise_a_question_whose_choices_load(write, form):
    frame = {"block": tagged(range(16, 20)), "doccano": tagged(range(0, 18, 3), [])}.get(form)
    table, labels = tagged(range(0, 18, 3)) if frame is None else frame, "tags"
    if form == "doccano":
        table = write("t.jsonl", table.to_json(orient="records", lines=True))
    if form == "ticks":
        marks = table.pop("tags").str.join("|").str.get_dummies().replace({0: "", 1: "x"})
        table, labels = table.join(marks), -2
    with pytest.raises(Question, match="label_values") as raised:
        load_dataset(table, labels)
    waiting, empty = (load_dataset(table, labels, **own) for own in raised.value.choices.values())
    n_blank = 4 if form == "block" else 6
    assert (waiting.n_rows, len(waiting.untagged)) == (20 - n_blank, n_blank)
    assert (empty.n_rows, (empty.Y.sum(axis=1) == 0).sum()) == (20, n_blank)


def test_a_few_blanks_and_a_frames_empty_lists_have_no_tag():
    for frame in (tagged([2, 9, 15]), tagged(range(0, 18, 3), [])):
        assert load_dataset(frame, "tags").n_rows == 20


def test_a_row_keeps_its_known_labels(write):
    data = load_dataset(write("t.csv", "x,a,b\n1,1,?\n2,,0\n3,?,\n4,0,1"), -2)
    np.testing.assert_array_equal(data.Y, [[1, NAN], [NAN, 0], [0, 1]])
    assert data.untagged["x"].tolist() == ["3"]


def test_tags_that_only_the_test_file_has_count_as_misses(write):
    train, test = write("a.csv", "x,tags\n1,a;b\n2,b"), write("b.csv", "x,tags\n3,b;c\n4,A")
    pair = load_dataset(train, "tags", test=test)
    assert (pair.label_names, pair.Y.tolist()) == (
        ["a", "b", "c"],
        [[1, 1, 0], [0, 1, 0], [0, 1, 1], [1, 0, 0]],
    )
    alone = load_dataset(train, "tags")
    assert tags_of(load_rows(test, alone.schema, alone.columns)) == [["b", "c"], ["a"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


JANUARY = [["x", "tags"], [1.5, "a;b"], [2, "a"], [3, "b"]]
README = [["Field", "Meaning"], ["x", "How far"], ["tags", "What was seen"]]


def test_sheets_with_the_same_columns_are_one_table_and_others_are_passed_over(tmp_path):
    february = [["February"], [], ["tags", "x"], ["b", 4]]
    path = workbook(tmp_path / "t.xlsx", Readme=README, Jan=JANUARY, Feb=february)
    data = load_dataset(path, "tags")
    assert (data.X.ravel().tolist(), data.reading["sheet"]) == ([1.5, 2, 3, 4], ["Jan", "Feb"])
    assert [load_dataset(path, "tags", sheet=sheet).n_rows for sheet in ("jan", 2)] == [3, 3]
    with pytest.raises(DatasetError, match="Its sheets are “Readme”, “Jan”, “Feb”"):
        load_dataset(path, "tags", sheet="March")


@pytest.mark.parametrize("other", [JANUARY, [["y", "tags"], [7, "a;c"], [8, "a"], [9, "c"]]])
def test_a_copy_or_another_table_raises_a_question(tmp_path, other):
    path = workbook(tmp_path / "t.xlsx", Jan=JANUARY, Other=other)
    with pytest.raises(Question, match="sheet='Jan'") as raised:
        load_dataset(path, "tags")
    data = load_dataset(path, "tags", **raised.value.choices["The sheet “Other”"])
    assert data.X.ravel().tolist() == [row[0] for row in other[1:]]


@pytest.mark.parametrize(
    ("encoding", "tags"),
    [
        ("cp1250", ["opóźnienie", "płatność", "żądanie zwrotu"]),
        ("cp1251", ["доставка", "оплата", "претензия"]),
        ("shift_jis", ["ログイン", "請求書", "配送の遅れ"]),
        ("cp1252", ["crème", "naïve", "très sûr"]),
    ],
)
def test_a_spreadsheets_own_encoding_needs_no_naming(write, encoding, tags):
    rows = "".join(f"{n}.5,{tags[n % 3]};{tags[n % 2]}\n" for n in range(12))
    assert load_dataset(write("t.csv", f"x,t\n{rows}".encode(encoding)), "t").label_names == tags
