"""A student on a phone."""

import re

import pandas as pd
from playwright.sync_api import expect

from mlcore.ui.lessons.lc_rakel import LESSON

KEY = "multi-label-lab/answers"


def test_a_lesson_is_finished_by_touch_kept_downloaded_and_cleared(new_visitor):
    visitor = new_visitor(phone=True).open("/learn?lesson=lc-rakel")

    def answer(key):
        visitor.press(visitor.drawing(key).get_by_role("button").first)
        feedback = visitor.settle().run_if_asked().drawing(key).get_by_role("status")
        expect(feedback).to_contain_text(re.compile("Right|Not this time"))
        expect(feedback).to_be_in_viewport()

    def onward(title):
        visitor.press(visitor.main.get_by_role("button", name=f"Next: {title}"))
        expect(visitor.main.get_by_role("heading", level=1, name=title)).to_be_in_viewport()
        assert visitor.settle().scrolled() == 0

    for step in LESSON.steps:
        onward(step.title)
        answer("question")
        assert visitor.overflow() == [], step.slug
        if step.slug in ("similar", "ballot"):
            assert visitor.barriers() == []
    onward("Recap")
    for number in (1, 2, 3):
        answer(f"quiz-{number}")
    assert visitor.overflow() == visitor.barriers() == []

    # What else is in the browser's storage must neither break the page nor become a formula.
    odd = dict.fromkeys(["question", "answer", "right", "data", "seed", "time"], "=1+1")
    visitor.page.evaluate(
        "([key, more]) =>"
        " localStorage[key] = JSON.stringify({...JSON.parse(localStorage[key]), ...more})",
        [KEY, {"odd": odd, "broken": [1]}],
    )
    visitor.open("/learn?lesson=lc-rakel&step=recap")
    expect(visitor.main).to_contain_text("9 of 9 answered")
    visitor.settle()
    sheet = pd.read_csv(visitor.download("Download my answers"), index_col="item")
    assert len(sheet) == 10 and sheet.loc["odd", "answer"] == "'=1+1"
    assert sheet.loc[["lc-rakel/rakel", "lc-rakel/clusters"], "right"].tolist() == ["no", "yes"]

    visitor.click("Start afresh").click("Clear all my answers")
    expect(visitor.main).to_contain_text("no question")
    assert visitor.page.evaluate("key => localStorage.getItem(key)", KEY) is None
