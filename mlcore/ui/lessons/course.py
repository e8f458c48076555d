"""The lessons in their order, and the way from one step to the next."""

from importlib import import_module
from typing import NamedTuple

import streamlit as st

from mlcore.ui.lessons.frame import LessonStep
from mlcore.ui.shell import address, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import glossary


class Lesson(NamedTuple):
    short: str
    title: str


# A lesson's STEPS are in the module of this package that is named after its slug.
LESSONS = {
    "labels": Lesson("1 Labels", "What multi-label data is"),
    "metrics": Lesson("2 Metrics", "Why metrics disagree"),
    "transformations": Lesson("3 Three ways", "BR, chains and label powerset"),
    "lc-rakel": Lesson("4 LC-RAKEL", "From RAkEL to LC-RAKEL"),
    "mll-bct": Lesson("5 MLL-BCT", "MLL-BCT's three stages"),
    "tuning": Lesson("6 Tuning", "Tuning and doubt"),
}
GLOSSARY = "glossary"


def choose_lesson() -> str:
    options = {slug: lesson.short for slug, lesson in LESSONS.items()} | {GLOSSARY: "Glossary"}
    return widgets.segments("Lesson", "lesson", options, label_visibility="collapsed")


def steps_of(slug: str) -> tuple[LessonStep, ...]:
    return import_module(f"mlcore.ui.lessons.{slug.replace('-', '_')}").STEPS


def show_lesson(slug: str) -> None:
    steps = steps_of(slug)
    st.subheader(LESSONS[slug].title, anchor=False)
    titles = {step.slug: step.title for step in steps}
    chosen = widgets.segments("Step", "step", titles, label_visibility="collapsed")
    position = list(titles).index(chosen)
    with st.container(key=f"step-{slug}-{chosen}"):
        steps[position].show()
    later_lessons = list(LESSONS)[list(LESSONS).index(slug) + 1 :]
    if position + 1 < len(steps):
        _next(steps[position + 1].title, {"step": steps[position + 1].slug})
    elif later_lessons:
        _next(LESSONS[later_lessons[0]].title, {"lesson": later_lessons[0], "step": None})


def show_glossary() -> None:
    st.subheader("Glossary", anchor=False)
    wanted = st.text_input("Find a term", type="search").strip().casefold()
    found = [
        f"| **{literal(term)}** | {literal(line)} |"
        for term, line in glossary().items()
        if wanted in f"{term} {line}".casefold()
    ]
    if found:
        st.markdown("\n".join(["| Term | Meaning |", "|---|---|", *found]))
    else:
        st.info("No term or explanation has those words. Try fewer letters.")


def _next(title: str, values: dict[str, str | None]) -> None:
    st.button(
        f"Next: {title}",
        key="next-step",
        type="primary",
        icon=":material/arrow_forward:",
        on_click=address.write,
        args=(values,),
    )
