"""The whole course as one HTML file. Every frame is computed here; course.js only shows them."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

from mlcore.evaluation.differences import BETTER
from mlcore.lessons import answers, challenge, course, pictures
from mlcore.lessons.course import CHALLENGE, MENU, START, Asked, Page
from mlcore.lessons.lab import Control, Lab
from mlcore.lessons.lesson import RIGHT, Frame, Picture, Step
from mlcore.lessons.scene import TEMPLATES
from mlcore.plots import markup
from mlcore.plots.markup import Markup, join, tag
from mlcore.wording import joined, link_text

SAMPLE = "photos"
MOST_BYTES = 5_000_000
# The contests fit every label on five folds, which on many more rows would take hours.
MOST_ROWS = 2000
# A picture that is made for a width comes in both, and the style sheet shows one.
WIDTHS = {"narrow": 358, "wide": 640}
_MOST_BUTTONS = 4
_MARKDOWN = MarkdownIt("commonmark", {"html": False})


class CourseFile(NamedTuple):
    """``disclosure`` says what a reader of the file can learn about the data."""

    content: bytes
    disclosure: str


class Export:
    """Writes the lessons of ``slugs``. Go through ``pages``, and then take the ``file``."""

    def __init__(self, lab: Lab, slugs: Sequence[str] = tuple(MENU)) -> None:
        data = lab.given.sample(MOST_ROWS)
        self.lab = Lab(data, lab.protocol.suited_to(data), lab.seed, lab.is_own, lab.store)
        self.slugs = slugs
        self.places = [(slug, place) for slug in slugs for place in _places(slug)]
        self._pages: dict[str, dict[str, Any]] = {}
        # Frames share most of their pictures, so each is stored once, under its number.
        self._figures: dict[Markup, int] = {}
        self._rows: set[int] = set()

    def pages(self) -> Iterator[str]:
        """Work out each of ``places`` in turn, and give its name."""
        for slug, place in self.places:
            name = f"{slug}/{place}"
            self._pages[name] = self._challenge() if slug == CHALLENGE else self._page(slug, place)
            if place == course.RECAP:
                self.lab.finished.clear()
            yield name

    def file(self) -> CourseFile:
        lab, disclosure = self.lab, self._disclosure()
        values = {
            "data": lab.data.name,
            "seed": str(lab.seed),
            "columns": answers.COLUMNS,
            "format": str(answers.VERSION),
            "figures": list(self._figures),
            "pages": self._pages,
        }
        # Only a "</" or a "<!" could end the script element that holds the values.
        written = json.dumps(values, ensure_ascii=False)
        html = TEMPLATES.get_template("course.html").render(
            style=markup.STYLE + pictures.STYLE,
            menu={slug: MENU[slug] for slug in self.slugs},
            about=f"Data: {lab.data.name}, with seed {lab.seed}. {disclosure}",
            course=written.replace("</", "<\\/").replace("<!", "\\u003c!"),
        )
        content = html.encode()
        if len(content) > MOST_BYTES:
            raise ValueError(
                f"The lessons on {lab.data.name} take {len(content) / 1e6:.1f} MB. The limit is "
                f"{MOST_BYTES / 1e6:.0f} MB. Give the labels and the features shorter names."
            )
        return CourseFile(content, disclosure)

    def _disclosure(self) -> str:
        rows = "No single row of the data can be seen in the file."
        if self._rows:
            rows = (
                f"These rows can be seen in the file: {joined(map(str, sorted(self._rows)))}. It "
                "shows their labels, scores and a few feature values. Row 0 is the first data row."
            )
            if self.lab.data.n_train:
                rows += " The test file's rows follow the training file's."
        return (
            f"{rows} Of the other rows, the file shows only counts, scores with no row number, and "
            "the limits that trees ask about. It also names labels, features, and words that are "
            "in at least three rows."
        )

    def _page(self, slug: str, place: str) -> dict[str, Any]:
        page = course.pages(slug)[place]
        lesson, after, title = course.following(slug, place)
        onward = tag("a", f"Next: {title}", href=f"#{lesson}/{after}", class_="button next")
        if lesson not in self.slugs:
            onward = Markup()
        slots = [tag("div", class_="drawing", data_question=n) for n in range(len(page.asked))]
        values: dict[str, Any] = {}
        if page.step:
            body, values = self._step(page.step, slots, onward)
        else:
            opening = _figure(page.opening) if page.opening else tag("div", slots, class_="quiz")
            body = join(opening, _prose(page.more), onward, tag("small", _prose(page.source)))
        outcomes = {frame["outcome"] for frame in values.get("frames", ())} or {RIGHT}
        questions = [_question(asked, outcomes) for asked in page.asked]
        html = join(_top(slug, place, page), body)
        return {"lesson": MENU[slug], "html": html, "questions": questions, **values}

    def _step(
        self, step: Step, slots: list[Markup], onward: Markup
    ) -> tuple[Markup, dict[str, Any]]:
        opening = step.frame(self.lab, answered=True)
        if opening.obstacle:
            return join(tag("p", opening.obstacle), onward), {}
        frames, control = [self._frame(opening)], None
        if opening.controls:
            main = opening.controls[0]
            positions = ({main.key: link_text(value)} for value in main.options)
            labs = (replace(self.lab, positions=each) for each in positions)
            moved = [self._frame(step.frame(lab, answered=True)) for lab in labs]
            # On some data a control changes nothing.
            if any(frame != frames[0] for frame in moved):
                frames, control = moved, _control(main)
        result = tag("p", id="result", aria_live="polite")
        stage = _stage(join(control, tag("div", id="figures")), join(slots), join(result, onward))
        before = self._numbered(step.frame(self.lab, answered=False).pictures)
        return stage, {"before": before, "frames": frames}

    def _frame(self, frame: Frame) -> dict[str, Any]:
        figures = self._numbered(frame.pictures)
        if frame.working:
            fold = tag("details", tag("summary", frame.working.alt), _figure(frame.working))
            figures.append(self._figures.setdefault(fold, len(self._figures)))
        result = frame.obstacle or frame.result
        return {"figures": figures, "result": result, "outcome": frame.outcome}

    def _numbered(self, shown: Sequence[Picture]) -> list[int]:
        self._rows.update(row for picture in shown for row in picture.rows)
        return [self._figures.setdefault(_figure(each), len(self._figures)) for each in shown]

    def _challenge(self) -> dict[str, Any]:
        grid, controls = challenge.grid(self.lab), challenge.sliders(self.lab)
        cells = []
        for words, attempt in challenge.TRIES.items():
            ending = grid.ending(attempt)
            cells.append(
                {
                    "words": words,
                    "stops": [list(c.options).index(getattr(attempt, c.key)) for c in controls],
                    "score": grid.tuning[attempt],
                    "line": pictures.bar_line(grid.bar(attempt), ".3f", 1),
                    "right": ending.outcome == BETTER,
                    **self._frame(ending),
                }
            )
        buttons = [
            tag("button", "Try this setting", id="try", class_="button"),
            tag("button", "Hand in my best", id="hand-in", class_="button plain"),
        ]
        shown = join(tag("p", id="result", role="status"), tag("div", id="figures"))
        stage = _stage(shown, tag("div", map(_control, controls), buttons, id="tries"), Markup())
        return {
            "lesson": MENU[CHALLENGE],
            "html": join(tag("h1", challenge.TITLE, tabindex=-1), _prose(challenge.SAYS), stage),
            "before": self._numbered([grid.board([])]),
            "cells": cells,
        }


def _places(slug: str) -> Iterable[str]:
    return [START] if slug == CHALLENGE else course.pages(slug)


def _top(slug: str, place: str, page: Page) -> Markup:
    bar = course.step_bar(slug, place, lambda each: {"href": f"#{slug}/{each}"})
    stages = _figure(page.stages) if page.stages else None
    title = tag("h1", page.title, tabindex=-1)
    return join(tag("div", bar, class_="drawing"), stages, title, _prose(page.says))


def _stage(*parts: Markup) -> Markup:
    """The picture, the question and what follows, which the style sheet arranges."""
    return tag("div", (tag("div", part) for part in parts), class_="stage")


def _question(asked: Asked, outcomes: Iterable[str]) -> dict[str, Any]:
    """Its card before the answer, and after each answer under each of the ``outcomes``."""
    choices = {
        choice.words: {
            "when": choice.when,
            "cards": {each: course.card(asked, choice.words, each) for each in sorted(outcomes)},
        }
        for choice in asked.question.choices
    }
    text = asked.question.text
    return {"item": asked.item, "text": text, "card": course.card(asked), "choices": choices}


def _control(control: Control) -> Markup:
    """Its value in the browser is the number of the chosen option."""
    wordings, first = list(control.options.values()), list(control.options).index(control.default)
    if control.is_slider:
        slider = tag("input", type="range", max=len(wordings) - 1, value=first)
        parts = control.label, ": ", tag("b", data_stops=json.dumps(wordings)), slider
        return tag("label", parts, class_="control")
    if len(wordings) > _MOST_BUTTONS:
        listed = (
            tag("option", text, value=n, selected=n == first or None)
            for n, text in enumerate(wordings)
        )
        return tag("label", control.label, tag("select", listed), class_="control")
    options = (
        tag(
            "label",
            tag("input", type="radio", name="option", value=n, checked=n == first or None),
            text,
        )
        for n, text in enumerate(wordings)
    )
    return tag("fieldset", tag("legend", control.label), options, class_="control")


def _figure(picture: Picture) -> Markup:
    drawn = picture.drawn
    if callable(drawn):
        drawn = join(tag("div", drawn(width), class_=name) for name, width in WIDTHS.items())
    caption = tag("figcaption", picture.reading) if picture.reading else None
    return tag("figure", drawn, caption, class_="drawing", aria_label=picture.alt)


def _prose(markdown: str) -> Markup:
    return Markup(_MARKDOWN.render(markdown))
