"""The lessons in their order, the page of one step, and the way from step to step."""

from importlib import import_module
from importlib.resources import files

import streamlit as st

from mlcore.plots import markup
from mlcore.ui.lessons import pictures, progress
from mlcore.ui.lessons.asking import ask, chosen
from mlcore.ui.lessons.lesson import Lesson, Result, Step
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import glossary

# A lesson is the LESSON of the module of this package that is named after its slug.
LESSONS = {
    "labels": "One photo, many labels",
    "metrics": "Why metrics disagree",
    "transformations": "Three ways to learn labels",
    "lc-rakel": "LC-RAKEL: small models vote",
    "mll-bct": "MLL-BCT: features for each label",
    "tuning": "Tuning and doubt",
}
START, RECAP, CHALLENGE, GLOSSARY = "start", "recap", "challenge", "glossary"
_MENU = {slug: f"{number}. {title}" for number, (slug, title) in enumerate(LESSONS.items(), 1)}
_MENU |= {CHALLENGE: "The challenge", GLOSSARY: "Glossary"}
STYLE = markup.sheet(files("mlcore.ui.lessons").joinpath("lessons.css").read_text("utf-8"))


def lesson_of(slug: str) -> Lesson:
    return import_module(f"mlcore.ui.lessons.{slug.replace('-', '_')}").LESSON


def choose_place() -> tuple[str, str]:
    """The lesson and the step that the address names, with their controls."""
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-way"):
        hidden = {"label_visibility": "collapsed"}
        slug = widgets.select("Lesson", "lesson", _MENU, instead=_go, width=300, **hidden)
        if slug not in LESSONS:
            return slug, START
        numbers = {step.slug: str(n) for n, step in enumerate(lesson_of(slug).steps, 1)}
        # A link that sets a control but names no step is to the first one.
        if _controls() and not address.read("step"):
            address.write({"step": next(iter(numbers))})
        steps = {START: "Start", **numbers, RECAP: "Recap"}
        return slug, widgets.segments("Step", "step", steps, instead=_go_to_step, **hidden)


def show_lesson(slug: str, place: str) -> None:
    lesson = lesson_of(slug)
    page.next_page(None)
    if place == START:
        _opening(slug, lesson)
    elif place == RECAP:
        _recap(slug, lesson)
    else:
        _step(slug, lesson, [step.slug for step in lesson.steps].index(place))
    if place != RECAP:
        fold_progress()


def fold_progress() -> None:
    if fold := page.details("Your progress", "your-answers"):
        with fold:
            _progress()


def _progress() -> None:
    sheet = progress.sheet()
    by_lesson = sheet.groupby(sheet["item"].map(lambda item: item.partition("/")[0]))["right"]
    lines = [
        f"- {LESSONS[slug]}. **{len(marks)} of {_n_questions(slug)}** answered, "
        f"{(marks == 'yes').sum()} right at the first try"
        for slug, marks in sorted(by_lesson, key=lambda group: _MENU.get(group[0], ""))
        if slug in LESSONS
    ]
    st.markdown("\n".join(lines) or "You have answered no question of the lessons yet.")
    st.caption("Only this browser keeps your answers. Download them to hand them to a lecturer.")
    with st.container(horizontal=True):
        elements.download_csv("Download my answers", sheet, "my-answers")
        with st.popover("Start afresh"):
            st.button("Clear all my answers", on_click=progress.clear)


def show_glossary() -> None:
    st.title("Glossary", anchor=False)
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


def _opening(slug: str, lesson: Lesson) -> None:
    _heading(LESSONS[slug], lesson.goal)
    if lesson.stages:
        pictures.diagram(lesson.stages)
        st.markdown(
            "A **row** is one example, such as a photo. Its **features** are the numbers that "
            "describe it, and its **labels** are its tags. A model learns from **training rows**, "
            "and is tested on **held-out** ones."
        )
    else:
        pictures.gallery((each.split(), pictures.chips(each.split())) for each in lesson.photos)
    st.markdown(
        f"There are {len(lesson.steps)} steps. In each, you predict first and then see the result. "
        "A wrong guess teaches as much as a right one."
    )
    _next(lesson.steps[0].title, slug, lesson.steps[0].slug)
    if lesson.source:
        st.caption(lesson.source)


def _step(slug: str, lesson: Lesson, position: int) -> None:
    step, item = lesson.steps[position], f"{slug}/{lesson.steps[position].slug}"
    if lesson.stages:
        pictures.diagram(lesson.stages, step.stages)
    _heading(step.title, step.says)
    revealed = address.read(f"answer-{step.reveal or step.slug}") == "yes"
    shown = revealed or bool(chosen(item, step.question))
    with st.container(key="lesson-stage"):
        with st.container(key="lesson-picture", gap="xsmall"):
            result = step.show(shown)
        with st.container(key="lesson-question"):
            ask(item, step.question, result, key="question", lead="Predict")
        with st.container(key="lesson-onward", gap="xsmall"):
            following = [(each.title, each.slug) for each in lesson.steps] + [("Recap", RECAP)]
            title, place = following[position + 1]
            _next(title, slug, place, ready=shown)
            if shown:
                _further(lesson, step)


def _recap(slug: str, lesson: Lesson) -> None:
    if lesson.stages:
        pictures.diagram(lesson.stages, range(1, len(lesson.stages) + 1))
    _heading("Recap", "\n".join(f"- {line}" for line in lesson.recap))
    columns = st.columns(len(lesson.quiz), gap="medium")
    for number, (column, question) in enumerate(zip(columns, lesson.quiz, strict=True), 1):
        item = f"{slug}/quiz-{number}"
        result = Result() if chosen(item, question) else None
        with column:
            ask(item, question, result, key=f"quiz-{number}", lead=f"Question {number}")
    following = list(_MENU)[list(_MENU).index(slug) + 1]
    _next(LESSONS.get(following, _MENU[following]), following, START)
    _progress()


def _heading(title: str, words: str) -> None:
    st.title(title, anchor=False)
    with st.container(key="lesson-says"):
        st.markdown(words)


def _further(lesson: Lesson, step: Step) -> None:
    if step.further:
        target, wording, view = step.further
        values = _controls() | lesson.carried.get(target, dict)() | {"view": view}
        address.link(target, wording, values, icon=":material/zoom_in:")


def _next(title: str, slug: str, place: str, ready: bool = True) -> None:
    st.button(
        f"Next: {title}" if ready else "Skip this step",
        key="next-step",
        type="primary" if ready else "tertiary",
        on_click=_go,
        args=(slug, place),
    )


def _n_questions(slug: str) -> int:
    return len(lesson_of(slug).steps) + len(lesson_of(slug).quiz)


def _controls() -> dict[str, str]:
    return {key: text for key, text in address.own().items() if key not in ("lesson", "step")}


def _current_lesson() -> str:
    return widgets.read_choice("lesson", list(_MENU), next(iter(_MENU)))


def _go_to_step(place: str) -> None:
    _go(_current_lesson(), place)


def _go(slug: str, place: str | None = None) -> None:
    """Each lesson remembers its step, and each step its controls."""
    memory, left = st.session_state.setdefault("_lessons", {}), _current_lesson()
    memory[left] = address.read("step") or START
    memory[left, memory[left]] = _controls()
    place = place or memory.get(slug, START)
    wanted = {"lesson": slug, "step": place if slug in LESSONS else None}
    address.write(dict.fromkeys(_controls()) | memory.get((slug, place), {}) | wanted)
    page.scroll_to()
