"""What a lesson is made of. Each step has words, a picture, a question and then a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from mlcore.lessons.lab import Control, Lab, NoFrame
from mlcore.plots.markup import Markup

RIGHT = "right"


class Choice(NamedTuple):
    """An answer, which is right ``when`` that is the step's outcome.

    Whoever gives it is told ``why``, or ``why_not`` if it has one and the answer is wrong.
    """

    words: str
    why: str
    when: str | None = None
    why_not: str = ""


def right(words: str, why: str) -> Choice:
    """An answer that is right on any data."""
    return Choice(words, why, RIGHT)


def depends(words: str, when: str, condition: str) -> Choice:
    """An answer that the data makes right or wrong. ``condition`` is a clause that says when."""
    why_not = f"Your answer is right only when {condition}. That is not so here."
    return Choice(words, f"This happens when {condition}.", when, why_not)


class Question:
    def __init__(self, text: str, *choices: Choice) -> None:
        self.text, self.choices = text, choices


class Picture(NamedTuple):
    """``drawn`` is markup, or a function that makes it for a width in pixels.

    Attributes
    ----------
    key : its kind, which also names its downloads.
    reading : plain text on how to read it.
    numbers : a table of what it shows.
    rows : the rows of the lab's data that it shows one by one, as ``Lab.row_number`` gives them.
    """

    drawn: Markup | Callable[[int], Markup]
    key: str
    alt: str
    reading: str = ""
    numbers: Any = None
    rows: Sequence[int] = ()


class Frame(NamedTuple):
    """What a step shows at one position of its controls. All its text is plain.

    Attributes
    ----------
    result : what the pictures show, once the student has answered.
    outcome : which choice that makes right.
    working : a picture for the few who want the arithmetic.
    controls : the first is the main one, which the exported file keeps.
    obstacle : why the step cannot be shown on this data.
    """

    pictures: Sequence[Picture] = ()
    result: str = ""
    outcome: str = RIGHT
    working: Picture | None = None
    controls: Sequence[Control] = ()
    obstacle: str = ""


# The second argument says whether the student has answered, and so may see the result.
Show: TypeAlias = Callable[[Lab, bool], Frame]


class Step(NamedTuple):
    """One idea. ``slug`` is its name in the address, and ``says`` is Markdown.

    Attributes
    ----------
    stages : the stages of the method that it is about, from 1.
    further : the page, wording and view of a link into the app.
    """

    slug: str
    title: str
    says: str
    question: Question
    show: Show
    stages: tuple[int, ...] = ()
    further: tuple[str, str, str] | None = None

    def frame(self, lab: Lab, answered: bool) -> Frame:
        """The controls that the step has read come with it, even while its fits are under way."""
        lab.controls = []
        try:
            frame = self.show(lab, answered)
        except NoFrame as reason:
            frame = Frame(obstacle=str(reason))
        return frame._replace(controls=lab.controls)


class Stage(NamedTuple):
    """A box in a method's diagram. ``sketch`` is SVG path data, grey and then blue, 120 x 60."""

    name: str
    text: str
    sketch: tuple[str, str]


@dataclass
class Lesson:
    """``goal``, ``source`` and the lines of ``recap`` are Markdown.

    It opens on its method's ``stages`` or else on ``photos``, each its labels joined by spaces.
    """

    goal: str
    recap: tuple[str, ...]
    quiz: tuple[Question, ...]
    stages: tuple[Stage, ...] = ()
    photos: tuple[str, ...] = ()
    source: str = ""
    steps: list[Step] = field(default_factory=list)

    def step(
        self, slug: str, title: str, says: str, question: Question, **more: Any
    ) -> Callable[[Show], Show]:
        """Add the next step, whose frames the decorated function gives."""

        def add(show: Show) -> Show:
            self.steps.append(Step(slug, title, says, question, show, **more))
            return show

        return add
