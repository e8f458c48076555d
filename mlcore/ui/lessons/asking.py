"""A question that is answered once, and the feedback for that answer."""

from mlcore.plots.markup import Markup, pick, tag
from mlcore.ui.lessons import progress
from mlcore.ui.lessons.lesson import Choice, Question, Result
from mlcore.ui.shell import elements, page


def chosen(item: str, question: Question) -> Choice | None:
    words = progress.given(item)
    return next((choice for choice in question.choices if choice.words == words), None)


def ask(item: str, question: Question, result: Result | None, *, key: str, lead: str) -> None:
    """With a ``result``, it gives the feedback and records the answer."""
    choice = chosen(item, question)
    if choice and result and item in progress.guesses():
        progress.record(item, question.text, choice.words, choice.when == result.outcome)

    def commit(value: str) -> None:
        offered = [each.words for each in question.choices]
        if value in offered and not chosen(item, question) and not result:
            progress.guesses()[item] = value
            page.scroll_to(f"drawing-{key}")

    elements.drawing(_card(question, choice, result, lead), key=key, alt=lead, on_pick=commit)


def _card(question: Question, choice: Choice | None, result: Result | None, lead: str) -> Markup:
    correct = next((c for c in question.choices if result and c.when == result.outcome), None)
    done = bool(choice or result)
    options = [
        tag(
            "div",
            tag("b", "✓" if each == correct else "✕") if result else None,
            each.words,
            class_="right" if each == correct else "wrong" if result else None,
            aria_disabled=done,
            **pick(each.words, chosen=each == choice),
        )
        for each in question.choices
        if not result or each in (choice, correct)
    ]
    feedback: list[object] = []
    if result:
        if choice:
            verdict = "Right. " if choice == correct else "Not this time. "
            feedback.append(tag("p", tag("b", verdict), choice.why))
        if correct and correct != choice:
            feedback.append(tag("p", tag("b", f"{correct.words}. "), correct.why))
        feedback.append(tag("p", result.text) if result.text else None)
    elif choice:
        feedback = [tag("p", "Your answer is in. The result will appear with the picture.")]
    return tag(
        "div",
        tag("p", tag("b", f"{lead}. "), question.text),
        tag("div", options, class_="choices"),
        tag("div", feedback, role="status"),
        class_="ask done" if done else "ask",
    )
