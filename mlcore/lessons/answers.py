"""A student's answers as a file, and a class's files as a lecturer reads them."""

import csv
import io
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import pandas as pd

from mlcore.data.formats.formulas import unguard
from mlcore.data.formats.source import Source, stem
from mlcore.lessons.course import LESSONS, pages
from mlcore.upgrades import answers as upgrades
from mlcore.wording import quoted

VERSION = 2
# What is kept of one answer. ``right`` is yes, no, or empty for a try in the challenge.
FIELDS = ("question", "answer", "right", "data", "seed", "time")
COLUMNS = ("item", *FIELDS, "name", "format")
_NUMBERED = {slug: f"Lesson {number}" for number, slug in enumerate(LESSONS, 1)}


class Sheet(NamedTuple):
    """One student's file: their ``name``, or else the file's, and a row for each answer."""

    name: str
    answers: pd.DataFrame


def answer_table(answers: Mapping[str, Mapping[str, str]], name: str) -> pd.DataFrame:
    """The file's rows, from the ``FIELDS`` by item, in the order in which they were given."""
    about = {"name": name.strip(), "format": VERSION}
    rows = [{"item": item, **answer, **about} for item, answer in answers.items()]
    return pd.DataFrame(rows, columns=COLUMNS).sort_values("time", kind="stable")


def read_sheet(file_name: str, content: bytes) -> Sheet:
    """A downloaded file of any version, also after a spreadsheet has saved it."""
    refusal = (
        f"{quoted(file_name)} is not a file of answers. Ask the student for the CSV file from "
        "“Download my answers”."
    )
    try:
        text = Source(file_name, content).start(-1)
        separator = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.DictReader(io.StringIO(text, newline=""), delimiter=separator, restval="")
        rows = [upgrades.upgraded(row) for row in reader]
    except (ValueError, csv.Error):
        raise ValueError(refusal) from None
    if not {"item", *FIELDS} <= set(reader.fieldnames or ()):
        raise ValueError(refusal)
    table = pd.DataFrame(rows, columns=COLUMNS).fillna("").query("answer != ''").map(unguard)
    if table.empty:
        raise ValueError(f"{quoted(file_name)} has no answers. Ask the student to answer first.")
    if pd.to_numeric(table["format"], errors="coerce").max() > VERSION:
        raise ValueError(f"{quoted(file_name)} is in a newer format. Update the lab to read it.")
    return Sheet(table["name"].max() or stem(file_name), table.drop_duplicates("item"))


def class_answers(sheets: Iterable[Sheet]) -> pd.DataFrame:
    """All the answers, with a column for the ``student``. Two of one name get numbers.

    A file is left out if another has all its answers, given at the same times under that name.
    """
    students: dict[str, pd.DataFrame] = {}
    seen: list[set[tuple[str, ...]]] = []
    for name, answers in sorted(sheets, key=lambda sheet: -len(sheet.answers)):
        given = set(answers[["name", "item", "answer", "time"]].itertuples(index=False, name=None))
        if any(given <= other for other in seen):
            continue
        seen.append(given)
        names = [name, *(f"{name} ({number})" for number in range(2, len(seen) + 1))]
        students[next(each for each in names if each not in students)] = answers
    return pd.concat(students, names=["student"]).reset_index(level=0)


def missed_questions(answers: pd.DataFrame) -> pd.DataFrame:
    """The questions that someone got wrong, from ``class_answers``, the most often missed first."""
    rows = []
    for slug in LESSONS:
        for place, page in pages(slug).items():
            for asked in page.asked:
                given = answers[answers["item"] == asked.item]
                wrong = given["answer"][given["right"] == "no"].value_counts()
                if len(wrong):
                    where = slug, place, f"{_NUMBERED[slug]}: {page.title}", asked.question.text
                    rows.append((*where, len(given), wrong.sum(), wrong.index[0], wrong.iloc[0]))
    columns = ["lesson", "step", "title", "question", "answered", "wrong", "commonest", "chosen by"]
    table = pd.DataFrame(rows, columns=columns)
    return table.sort_values(["wrong", "answered"], ascending=[False, True], kind="stable")


def student_table(answers: pd.DataFrame) -> pd.DataFrame:
    """A row for each student of ``class_answers``, with their right answers in each lesson."""
    rows = []
    for student, own in answers.groupby("student"):
        lessons = own["item"].str.partition("/")[0]
        row = {"Student": student, "All lessons": _score(own[lessons.isin(LESSONS)])}
        rows.append(row | {_NUMBERED[slug]: _score(own[lessons == slug]) for slug in LESSONS})
    return pd.DataFrame(rows)


def _score(answers: pd.DataFrame) -> str:
    return f"{(answers['right'] == 'yes').sum()} of {len(answers)}" if len(answers) else ""
