"""A class's files, as the lecturer reads them."""

import pytest

from mlcore.data.writing import spreadsheet_csv
from mlcore.lessons import answers
from tests.real_data import ROOT

FORMATS = ROOT / "tests" / "formats"


def table(name, *given, minute=0):
    about = {"question": "?", "data": "photos", "seed": "0"}
    rows = {
        item: about | {"answer": words, "right": right, "time": f"2026-01-01T09:{minute:02}:0{n}"}
        for n, (item, words, right) in enumerate(given)
    }
    return answers.answer_table(rows, name)


def sheet(name, *given, minute=0):
    return answers.read_sheet("my-answers.csv", spreadsheet_csv(table(name, *given, minute=minute)))


@pytest.mark.parametrize(("version", "name"), [(1, "answers-1"), (2, "Student A")])
def test_each_version_opens_whole(version, name):
    path = FORMATS / f"answers-{version}.csv"
    read = answers.read_sheet(path.name, path.read_bytes())
    assert read.name == name
    assert read.answers[["item", "right"]].values.tolist() == [
        ["labels/many", "no"],
        ["labels/quiz-1", "yes"],
    ]


def test_the_questions_missed_most_come_first_and_a_second_hand_in_counts_once():
    flip, many = ("metrics/flip", "The false beach", "no"), ("labels/many", "Nothing", "no")
    given = answers.class_answers(
        [
            sheet("A", flip),
            sheet("A", flip, many, ("challenge/seed-0-try-1", "k 3, m 16, t 0.5", "")),
            sheet("A", flip, minute=1),
            sheet("", ("metrics/flip", "Both help equally", "no"), ("labels/many", "x", "yes")),
        ]
    )
    missed = answers.missed_questions(given)
    assert missed[["step", "wrong", "answered", "commonest", "chosen by"]].values.tolist() == [
        ["flip", 3, 3, "The false beach", 2],
        ["many", 1, 2, "Nothing", 1],
    ]
    assert answers.student_table(given).iloc[:, :3].values.tolist() == [
        ["A", "0 of 2", "0 of 1"],
        ["A (2)", "0 of 1", ""],
        ["my-answers", "1 of 2", "1 of 1"],
    ]


@pytest.mark.parametrize("name", ["=1+1", "NA", 'Élève "7"; 2,5'])
def test_a_name_survives_the_file_and_a_spreadsheet(name):
    given = ("lc-rakel/quiz-1", "None", "yes")
    edited = table(name, given).drop(columns="format").assign(format=2.0)
    resaved = (edited.to_csv(sep=";", index=False) + "Total;;;;\n  \n").encode("cp1252")
    for read in (sheet(name, given), answers.read_sheet("a.csv", resaved)):
        assert (read.name, read.answers["answer"].tolist()) == (name, ["None"])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a file of answers"),
        (b"a,b\n1,2,3\n", "not a file of answers"),
        (b"PK\x03\x04\x00\xff\xfe\x00", "not a file of answers"),
        (spreadsheet_csv(table("A")), "has no answers"),
        (spreadsheet_csv(table("A", ("x", "y", "no")).assign(format=3)), "newer format"),
    ],
)
def test_another_file_is_refused_by_name(content, words):
    with pytest.raises(ValueError, match=f"other.csv.*{words}"):
        answers.read_sheet("other.csv", content)
