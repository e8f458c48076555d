"""A page of the course in the app, and the way from page to page."""

import streamlit as st

from mlcore.lessons import course
from mlcore.lessons.course import LESSONS, RECAP, START, Asked, Page
from mlcore.lessons.lesson import RIGHT, Step
from mlcore.plots.markup import pick
from mlcore.ui.lessons import progress
from mlcore.ui.lessons.frames import PageLab, show_control, show_picture
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import glossary

GLOSSARY, LECTURER = "glossary", "lecturer"
_MENU = course.MENU | {GLOSSARY: "Glossary", LECTURER: "For the lecturer"}


def choose_place() -> tuple[str, str]:
    """The lesson and the step that the address names, with the ways to others.

    Those only report clicks. A widget with a value of its own could send an earlier step back
    while a slow server is still drawing the next one.
    """
    slug, place = _current_lesson(), START
    with st.container(horizontal=True, vertical_alignment="center", key="lesson-way"):
        st.menu_button(
            _MENU[slug].replace(".", "\\."),
            list(_MENU),
            format_func=lambda each: _MENU[each].replace(".", "\\."),
            key="lesson-menu",
            on_click=lambda: _go(st.session_state["lesson-menu"]),
        )
        if slug in LESSONS:
            places = list(course.pages(slug))
            # A link that sets a control but names no step is to the first one.
            if _controls() and not address.read("step"):
                address.write({"step": places[1]})
            place = widgets.read_choice("step", places, START)
            bar = course.step_bar(slug, place, pick)
            elements.drawing(bar, key="steps", alt="Steps", on_pick=lambda to: _go(slug, to))
    return slug, place


def show_lesson(slug: str, place: str) -> None:
    shown = course.pages(slug)[place]
    show_picture(shown.stages)
    heading(shown.title, shown.says)
    if shown.step:
        _step(slug, shown.step, shown.asked[0])
    elif place == RECAP:
        _quiz(shown)
        _next(slug, place)
    else:
        show_picture(shown.opening)
        st.markdown(shown.more)
        with st.container(horizontal=True, vertical_alignment="center"):
            _next(slug, place)
            st.button(
                "Get the lessons as one file", on_click=_go, args=(LECTURER,), type="tertiary"
            )
        st.caption(shown.source)
    progress.show(is_open=place == RECAP)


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


def heading(title: str, words: str) -> None:
    st.title(title, anchor=False)
    with st.container(key="lesson-says"):
        st.markdown(words)


def _step(slug: str, step: Step, asked: Asked) -> None:
    is_revealed = any(
        key.startswith("answer") and text == "yes" for key, text in _controls().items()
    )
    answered = is_revealed or bool(progress.given(asked.item))
    with st.container(key="lesson-stage"):
        with st.container(key="lesson-picture", gap="xsmall"):
            controls = st.container(horizontal=True, key="lesson-controls")
            with st.container(gap=None):
                frame = step.frame(PageLab.current(), answered)
            if frame.obstacle:
                st.info(literal(frame.obstacle))
            for picture in frame.pictures:
                show_picture(picture)
            if answered and frame.working:
                with st.expander(frame.working.alt, type="compact"):
                    show_picture(frame.working)
        if answered or frame.obstacle:
            with controls:
                for control in frame.controls:
                    show_control(control)
        has_result = answered and bool(frame.result)
        with st.container(key="lesson-question"):
            _ask(asked, frame.outcome if has_result else None, "question")
        with st.container(key="lesson-onward", gap="xsmall"):
            if has_result:
                st.container(key="lesson-result").markdown(literal(frame.result))
            _next(slug, step.slug, ready=answered)
            if answered and step.further:
                target, wording, view = step.further
                values = {c.key: c.value for c in frame.controls if c.key in ("label", "tree")}
                if view:
                    values["view"] = view
                address.link(target, wording, values, icon=":material/zoom_in:")


def _quiz(shown: Page) -> None:
    columns = st.columns(len(shown.asked), gap="medium")
    for column, asked in zip(columns, shown.asked, strict=True):
        with column:
            outcome = RIGHT if progress.given(asked.item) else None
            _ask(asked, outcome, asked.item.partition("/")[2])


def _ask(asked: Asked, outcome: str | None, key: str) -> None:
    """A question that is answered once. With the ``outcome``, it records the answer."""
    answer = progress.given(asked.item)
    when = {choice.words: choice.when for choice in asked.question.choices}
    if answer and outcome and asked.item in progress.guesses():
        progress.record(asked.item, asked.question.text, answer, when[answer] == outcome)

    def commit(words: str) -> None:
        if words in when and not progress.given(asked.item) and not outcome:
            progress.guesses()[asked.item] = words
            page.scroll_to(f"drawing-{key}")

    elements.drawing(course.card(asked, answer, outcome), key=key, alt=asked.lead, on_pick=commit)


def _next(slug: str, place: str, ready: bool = True) -> None:
    lesson, after, title = course.following(slug, place)
    st.button(
        f"Next: {title}" if ready else "Skip this step",
        key="next-step",
        type="primary" if ready else "tertiary",
        on_click=_go,
        args=(lesson, after),
    )


def _controls() -> dict[str, str]:
    return {key: text for key, text in address.own().items() if key not in ("lesson", "step")}


def _current_lesson() -> str:
    return widgets.read_choice("lesson", list(_MENU), next(iter(_MENU)))


def _go(slug: str, place: str | None = None) -> None:
    """Each lesson remembers its step, and each step its controls."""
    memory, left = st.session_state.setdefault("_lessons", {}), _current_lesson()
    memory[left] = address.read("step") or START
    memory[left, memory[left]] = _controls()
    place = place or memory.get(slug, START)
    wanted = {"lesson": slug, "step": place if slug in LESSONS else None}
    address.write(dict.fromkeys(_controls()) | memory.get((slug, place), {}) | wanted)
    page.scroll_to()
