"""The lessons in their order, and each page of them as both shells show it."""

from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from mlcore.lessons import pictures
from mlcore.lessons.lesson import Choice, Lesson, Picture, Question, Step
from mlcore.plots.markup import Markup, pick, tag

# A lesson is the LESSON of the module of this package that is named after its slug.
LESSONS = {
    "labels": "One photo, many labels",
    "metrics": "Why metrics disagree",
    "transformations": "Three ways to learn labels",
    "lc-rakel": "LC-RAKEL: small models vote",
    "mll-bct": "MLL-BCT: features for each label",
    "tuning": "Tuning and doubt",
}
START, RECAP, CHALLENGE = "start", "recap", "challenge"
MENU = {slug: f"{number}. {title}" for number, (slug, title) in enumerate(LESSONS.items(), 1)}
MENU[CHALLENGE] = "The challenge"
_TERMS = (
    "A **row** is one example, such as a photo. Its **features** are numbers that describe it, and "
    "its **labels** are its tags. A model learns from **training rows**. We test it on other rows, "
    "the **held-out rows**."
)


class Asked(NamedTuple):
    """A question on a page. ``item``, such as ``metrics/flip``, names it among the answers."""

    item: str
    lead: str
    question: Question


class Page(NamedTuple):
    """The start, a step or the recap of a lesson. ``says``, ``more`` and ``source`` are Markdown.

    Attributes
    ----------
    tab : its name in the lesson's row of steps.
    stages : the method's stages in small, above the title.
    opening : the picture of a start, which has no step to give one.
    """

    tab: str
    title: str
    says: str
    stages: Picture | None = None
    step: Step | None = None
    asked: tuple[Asked, ...] = ()
    opening: Picture | None = None
    more: str = ""
    source: str = ""


@cache
def pages(slug: str) -> dict[str, Page]:
    """A lesson's pages by their place in the address."""
    lesson: Lesson = import_module(f"mlcore.lessons.{slug.replace('-', '_')}").LESSON

    def stages(here: Any) -> Picture | None:
        return pictures.diagram(lesson.stages, here) if lesson.stages else None

    more = (
        f"This lesson has {len(lesson.steps)} steps. In each step, you guess first and then see "
        "the result. You can learn a lot from a wrong guess."
    )
    if lesson.stages:
        opening, more = pictures.diagram(lesson.stages), f"{_TERMS}\n\n{more}"
    else:
        photos = map(str.split, lesson.photos)
        opening = pictures.gallery((labels, pictures.chips(labels)) for labels in photos)
    start = Page("Start", LESSONS[slug], lesson.goal, opening=opening, more=more)
    found = {START: start._replace(source=lesson.source)}
    for number, step in enumerate(lesson.steps, 1):
        asked = Asked(f"{slug}/{step.slug}", "Predict", step.question)
        found[step.slug] = Page(
            str(number), step.title, step.says, stages(step.stages), step, (asked,)
        )
    quiz = tuple(
        Asked(f"{slug}/quiz-{number}", f"Question {number}", question)
        for number, question in enumerate(lesson.quiz, 1)
    )
    recap = "\n".join(f"- {line}" for line in lesson.recap)
    found[RECAP] = Page("Recap", "Recap", recap, stages(range(9)), asked=quiz)
    return found


def following(slug: str, place: str) -> tuple[str, str, str]:
    """The lesson, place and title of the next page."""
    if place == RECAP:
        lesson = list(MENU)[list(MENU).index(slug) + 1]
        return lesson, START, LESSONS.get(lesson, MENU[lesson])
    places = list(pages(slug))
    after = places[places.index(place) + 1]
    return slug, after, pages(slug)[after].title


def step_bar(slug: str, place: str, link: Callable[[str], Mapping[str, Any]]) -> Markup:
    """``link`` gives the attributes that lead to a place."""
    tabs = (
        tag("a", page.tab, aria_current="step" if each == place else None, **link(each))
        for each, page in pages(slug).items()
    )
    return tag("nav", tabs, class_="lesson-steps", aria_label="Steps")


def card(asked: Asked, answer: str | None = None, outcome: str | None = None) -> Markup:
    """A question with its choices. With the step's ``outcome``, it marks them and says why."""
    choices = asked.question.choices
    chosen = next((choice for choice in choices if choice.words == answer), None)
    correct = next((choice for choice in choices if outcome and choice.when == outcome), None)
    is_done = bool(answer or outcome)

    def option(choice: Choice) -> Markup:
        sign, look = ("✓", "right") if choice == correct else ("✕", "wrong")
        return tag(
            "div",
            tag("b", sign) if outcome else None,
            choice.words,
            class_=look if outcome else None,
            aria_disabled=is_done,
            **pick(choice.words, chosen=choice == chosen),
        )

    feedback = []
    if chosen and not correct:
        feedback.append(tag("p", "Your answer is saved. The result comes with the picture."))
    elif chosen and chosen != correct:
        feedback.append(tag("p", tag("b", "Not this time. "), chosen.why_not or chosen.why))
    if correct:
        verdict = "Right. " if chosen == correct else f"The answer is “{correct.words}”. "
        feedback.append(tag("p", tag("b", verdict), correct.why))
    offered = [choice for choice in choices if not outcome or choice in (chosen, correct)]
    return tag(
        "div",
        tag("p", tag("b", f"{asked.lead}. "), asked.question.text),
        tag("div", map(option, offered), class_="choices"),
        tag("div", feedback, role="status"),
        class_="ask done" if is_done else "ask",
    )
