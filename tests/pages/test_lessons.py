"""The class, as a student goes through it."""

import re

import pytest

from mlcore.ui.lessons.course import LESSONS, steps_of
from tests.pages.driver import Visitor


def reveal(visitor, question):
    visitor.set(question.replace("question-", "answer-"), True)
    [source] = visitor.markdown("success", within=question)
    assert re.search(r"\d", source)
    # Bold that is not closed, or that Markdown would not take for bold, shows its stars.
    assert not re.search(r"\bnan\b|\*\*", re.sub(r"\*\*\S(.*?\S)??\*\*", r"\1", source))
    return visitor.text("success", within=question)


def working(visitor, metric):
    return next(row for row in visitor.text("table").splitlines() if metric in row)


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_step_draws_on_arrival_and_the_lesson_ends_in_a_question(visitor, lesson):
    visitor.open(f"/learn?lesson={lesson}&sample=100&mll-bct.n_trees=10")
    for step in steps_of(lesson):
        assert visitor.has_picture(within=f"step-{lesson}-{step.slug}"), step.slug
        questions = visitor.keys("question-")
        for question in questions:
            reveal(visitor, question)
        if step != steps_of(lesson)[-1]:
            visitor.press("next-step")
    assert questions


def test_a_flipped_cell_changes_the_arithmetic_and_the_link_keeps_it(visitor):
    assert "2/12 = 0.17" in working(visitor.open("/learn?lesson=metrics"), "Hamming loss")
    assert "1/12 = 0.08" in working(visitor.press("predicted-3-boat"), "Hamming loss")
    other = Visitor().open(visitor.link)
    assert "(6/6 + 2/3 + 2/2 + 2/2) / 4 = 0.92" in working(other, "Macro-F1")

    assert "1/4 = 0.25" in working(other.set("step", "ranking"), "Ranking loss")
    other.set("score-beach", round(other.control("score-beach").value + 0.2, 2))
    assert "0/4 = 0.00" in working(other, "Ranking loss")


def test_the_toy_sliders_change_the_pictures(visitor):
    visitor.open("/learn?step=imbalance").set("imbalance", 5)
    counts = visitor.traces("toy-imbalance")[0]["y"]
    assert (counts[0], counts[-1]) == (150, 30)
    seen = len(visitor.set("step", "labelsets").traces("toy-labelsets")[0]["y"])
    assert len(visitor.set("correlation", 0.7).traces("toy-labelsets")[0]["y"]) < seen


def test_an_answer_follows_the_data_and_can_be_downloaded(visitor):
    assert "every held-out row" not in reveal(
        visitor.open("/learn?step=labelsets"), "question-unseen"
    )
    assert "every held-out row has one of them" in visitor.set("data", "digits").text("success")
    sheet = visitor.download("Download the answer").read_text()
    assert "every held-out row has one of them" in sheet and "data=digits" in sheet


def test_the_glossary_is_searched(visitor):
    assert "Hamming" in visitor.open("/learn?lesson=glossary").text()
    found = visitor.fill("Find a term", "EVICT").text()
    assert "Eviction" in found and "Hamming" not in found
