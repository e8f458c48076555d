"""For the lecturer: the lessons as one file, and what the class's answers show."""

from collections.abc import Iterator
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from mlcore.api.plans import Plan, digest
from mlcore.lessons import answers, pictures
from mlcore.lessons.export import Export
from mlcore.plots.markup import tag
from mlcore.ui.lessons.frames import PageLab, show_picture
from mlcore.ui.shell import address, background, elements
from mlcore.ui.shell.elements import literal
from mlcore.wording import counted

_MOST_MISSED = 10
# Rough: for the generated examples, and for each cell of Y.
_SECONDS, _SECONDS_PER_CELL = 10, 0.005


def show_lecturer() -> None:
    st.title("For the lecturer", anchor=False)
    st.header("The lessons as one file", anchor=False)
    _export()
    st.header("The class's answers", anchor=False)
    words = "Drop the students' files from “Download my answers” here"
    sheets = []
    for file in st.file_uploader(words, accept_multiple_files=True, max_upload_size=1):
        try:
            sheets.append(answers.read_sheet(file.name, file.getvalue()))
        except ValueError as refusal:
            st.error(literal(refusal))
    if sheets:
        _results(answers.class_answers(sheets))


def _export() -> None:
    export = Export(PageLab.current())
    lab, data = export.lab, export.lab.data
    st.markdown(
        f"Make one HTML file of the whole course on **{literal(data.name)}**. Students can open it "
        "on a phone or a laptop, with no server and no network."
    )

    def produce() -> Iterator[object]:
        yield from export.pages()
        yield export.file()

    names = [data.name, data.label_names, data.feature_names]
    key = digest(["course", data.fingerprint, names, lab.protocol, lab.seed])
    seconds = _SECONDS + _SECONDS_PER_CELL * data.Y.size
    plan = Plan(key, "Making the file", produce, seconds, len(export.places) + 1, rows=data.n_rows)
    with st.container():
        job = background.run("course", plan, button="Make the file", ask=True)
    if job and len(job.items) == plan.total:
        file = job.items[-1]
        st.info(f"**Before you share it.** {literal(file.disclosure)}")
        label = f"Download class.html ({len(file.content) / 1e6:.1f} MB)"
        elements.download(label, lambda: file.content, "class.html", type="primary")


def _results(given: pd.DataFrame) -> None:
    missed, students = answers.missed_questions(given), answers.student_table(given)
    st.subheader("The questions missed most", anchor=False)
    rows = [
        [
            [tag("a", row["title"], href=_link(row), target="_blank"), tag("br"), row["question"]],
            f"{row['wrong']}\xa0of\xa0{row['answered']}",
            f"{row['commonest']} ({row['chosen by']})",
        ]
        for row in missed.head(_MOST_MISSED).to_dict("records")
    ]
    if rows:
        reading = f"From {counted(len(students), 'student')}. A link opens the step in a new tab."
        table = pictures.table(["Question", "Wrong", "Most common wrong answer"], rows, reading)
        show_picture(table._replace(key="missed-questions", numbers=missed))
    else:
        st.markdown("Nobody gave a wrong answer.")
    st.subheader("Right answers by student", anchor=False)
    elements.table(students, key="students", alt="Each student's right answers in each lesson")
    elements.export_csv("Students (CSV)", students, "students")


def _link(row: dict[str, str]) -> str:
    return "?" + urlencode(address.current() | {"lesson": row["lesson"], "step": row["step"]})
