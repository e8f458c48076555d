"""The class, as a student goes through it."""

import re

import pytest
from playwright.sync_api import expect

from mlcore.ui.lessons.course import LESSONS, steps_of

PICTURE = ".js-plotly-plot, [data-testid=stDataFrame], table:visible"


def reveal(visitor, question):
    question.get_by_text("Show the answer").click()
    answer = question.get_by_test_id("stAlertContentSuccess")
    expect(answer).to_contain_text(re.compile(r"\d"))
    visitor.settle()
    return answer.inner_text()


def working(visitor, metric):
    return visitor.main.get_by_role("row").filter(has_text=re.compile(metric.replace(" ", r"\s")))


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_step_draws_on_arrival_and_the_lesson_ends_in_a_question(visitor, lesson):
    visitor.open(f"/learn?lesson={lesson}")
    for step in steps_of(lesson):
        shown = visitor.page.locator(f".st-key-step-{lesson}-{step.slug}")
        expect(shown.locator(PICTURE).first).to_be_visible()
        visitor.settle()
        questions = shown.locator("[class*=st-key-question-]").all()
        for question in questions:
            assert not re.search(r"\bnan\b|\*\*", reveal(visitor, question))
        if step != steps_of(lesson)[-1]:
            visitor.page.locator(".st-key-next-step button").click()
    assert questions


def test_a_flipped_cell_changes_the_arithmetic_and_the_link_keeps_it(visitor, new_visitor):
    visitor.open("/learn?lesson=metrics")
    expect(working(visitor, "Hamming loss")).to_contain_text("2/12 = 0.17")
    visitor.page.locator(".st-key-predicted-3-boat button").click()
    expect(working(visitor, "Hamming loss")).to_contain_text("1/12 = 0.08")
    link = visitor.settle().page.url.removeprefix(visitor.server.url)
    other = new_visitor().open(link)
    expect(working(other, "Macro-F1")).to_contain_text("(6/6 + 2/3 + 2/2 + 2/2) / 4 = 0.92")

    expect(working(other.click("Rank the labels"), "Ranking loss")).to_contain_text("1/4 = 0.25")
    other.slide("Score of beach", 4)
    expect(working(other, "Ranking loss")).to_contain_text("0/4 = 0.00")


def test_the_toy_sliders_change_the_pictures(visitor):
    visitor.open("/learn?step=imbalance").slide("Imbalance", 1)
    counts = visitor.traces("toy-imbalance")[0]["y"]
    assert (counts[0], counts[-1]) == (150, 30)
    visitor.click("The long tail")
    seen = len(visitor.traces("toy-labelsets")[0]["y"])
    assert len(visitor.slide("Label correlation", 8).traces("toy-labelsets")[0]["y"]) < seen


def test_an_answer_follows_the_data_and_can_be_downloaded(visitor):
    visitor.open("/learn?step=labelsets")
    question = visitor.page.locator(".st-key-question-unseen")
    on_photos = reveal(visitor, question)
    visitor.choose("Data set", "digits")
    expect(question).to_contain_text("every held-out row has one of them")
    assert "every held-out row" not in on_photos
    sheet = visitor.download("Download the answer").read_text()
    assert "every held-out row has one of them" in sheet and "data=digits" in sheet


def test_the_glossary_is_searched(visitor):
    search = visitor.open("/learn?lesson=glossary").page.get_by_label("Find a term")
    search.fill("EVICT")
    search.press("Enter")
    expect(visitor.main.get_by_role("table")).not_to_contain_text("Hamming")
    expect(visitor.main.get_by_role("table")).to_contain_text("Eviction")
