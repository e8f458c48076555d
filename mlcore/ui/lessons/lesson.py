"""What a lesson is made of. Each step has words, a picture, a question and then a result."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

RIGHT = "right"


class Choice(NamedTuple):
    """An answer, and what to say to whoever gives it. It is right ``when`` that is the outcome."""

    words: str
    why: str
    when: str | None = None


def right(words: str, why: str) -> Choice:
    """An answer that is right on any data."""
    return Choice(words, why, RIGHT)


class Question:
    def __init__(self, text: str, *choices: Choice) -> None:
        self.text, self.choices = text, choices


class Result(NamedTuple):
    """What the picture shows, as plain text. ``outcome`` says which choice that makes right."""

    text: str = ""
    outcome: str = RIGHT


# It draws the picture. Only once the student has answered does it get True, show the result and
# its controls, and give that result; None while there is none yet.
Show: TypeAlias = Callable[[bool], Result | None]


class Step(NamedTuple):
    """One idea. ``slug`` is its name in the address, and ``says`` is Markdown.

    Attributes
    ----------
    stages : the stages of the method that it is about, from 1.
    reveal : ``answer-<reveal>=yes`` in the address shows the result at once; the slug by default.
    further : a link's page, wording and view.
    """

    slug: str
    title: str
    says: str
    question: Question
    show: Show
    stages: tuple[int, ...] = ()
    reveal: str = ""
    further: tuple[str, str, str] | None = None


class Stage(NamedTuple):
    """A box in a method's diagram. ``sketch`` is SVG path data, grey and then blue, 120 x 60."""

    name: str
    text: str
    sketch: tuple[str, str]


@dataclass
class Lesson:
    """``goal``, ``source`` and the lines of ``recap`` are Markdown.

    It opens on its method's ``stages`` or else on ``photos``, each its labels joined by spaces.
    ``carried`` gives, by page, what a link must name because that page has another default.
    """

    goal: str
    recap: tuple[str, ...]
    quiz: tuple[Question, ...]
    stages: tuple[Stage, ...] = ()
    photos: tuple[str, ...] = ()
    source: str = ""
    carried: dict[str, Callable[[], dict[str, Any]]] = field(default_factory=dict)
    steps: list[Step] = field(default_factory=list)

    def step(
        self, slug: str, title: str, says: str, question: Question, **more: Any
    ) -> Callable[[Show], Show]:
        """Add the next step, whose picture the decorated function draws."""

        def add(show: Show) -> Show:
            self.steps.append(Step(slug, title, says, question, show, **more))
            return show

        return add
