"""A student on a phone: in the app, and offline with the exported file."""

import re

import pandas as pd
from playwright.sync_api import expect

from mlcore import load_dataset
from mlcore.evaluation.splits import Protocol
from mlcore.lessons import answers, course
from mlcore.lessons.export import Export
from mlcore.lessons.lab import Lab
from tests.browser.driver import Visitor

KEY = "multi-label-lab/answers"
VERDICT = re.compile("Right|Not this time")


def test_answers_in_the_app_are_given_by_touch_kept_downloaded_and_cleared(new_visitor):
    visitor = new_visitor(phone=True).open("/learn?lesson=lc-rakel")
    for place in ("rakel", "similar", "clusters"):
        title = course.pages("lc-rakel")[place].title
        visitor.press(visitor.main.get_by_role("button", name=f"Next: {title}"))
        expect(visitor.main.get_by_role("heading", level=1, name=title)).to_be_in_viewport()
        assert visitor.settle().scrolled() == 0
        visitor.press(visitor.drawing("question").get_by_role("button").first)
        feedback = visitor.settle().run_if_asked().drawing("question").get_by_role("status")
        expect(feedback).to_contain_text(VERDICT)
        expect(feedback).to_be_in_viewport()
        assert visitor.overflow() == [], place
    assert visitor.barriers() == []

    # What else is in the browser's storage must neither break the page nor become a formula.
    odd = dict.fromkeys(answers.FIELDS, "=1+1")
    visitor.page.evaluate(
        "([key, more]) =>"
        " localStorage[key] = JSON.stringify({...JSON.parse(localStorage[key]), ...more})",
        [KEY, {"odd": odd, "broken": [1]}],
    )
    visitor.open("/learn?lesson=lc-rakel&step=recap")
    expect(visitor.main).to_contain_text("answered 3 of")
    visitor.main.get_by_label("Your name").fill("Student A")
    sheet = pd.read_csv(visitor.settle().download("Download my answers"), index_col="item")
    assert len(sheet) == 4 and sheet.loc["odd", "answer"] == "'=1+1"
    assert sheet.loc[["lc-rakel/rakel", "lc-rakel/clusters"], "right"].tolist() == ["no", "yes"]
    assert set(sheet["name"]) == {"Student A"}

    visitor.click("Start again").click("Clear all my answers")
    expect(visitor.main).to_contain_text("answered 0 of")
    assert visitor.page.evaluate("key => localStorage.getItem(key)", KEY) is None


def test_the_file_is_finished_offline_by_keyboard(browser, tmp_path):
    lab = Lab(load_dataset("photos").sample(60), Protocol("folds", 2), is_own=True)
    export = Export(lab, ["metrics", "lc-rakel", "challenge"])
    names = list(export.pages())
    path = tmp_path / "class.html"
    path.write_bytes(export.file().content)
    student = Visitor(browser, None, phone=True, theme="dark")
    page, trouble = student.page, []
    student.context.set_offline(True)
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda request: trouble.append(request.url))

    for name in names[:-1]:
        page.goto(f"{path.as_uri()}#{name}")
        slug, place = name.split("/")
        expect(page.locator("h1")).to_have_text(course.pages(slug)[place].title)
        expect(page.locator("#result:not(:empty), .control:visible")).to_have_count(0)
        for question in page.locator("[data-question]").all():
            question.get_by_role("button").first.press("Enter")
            expect(question.get_by_role("status")).to_contain_text(VERDICT)
        if page.locator(".control").count():
            before = page.locator(".stage").inner_html()
            page.locator(".control :is([type=range], input:checked)").press("ArrowRight")
            assert page.locator(".stage").inner_html() != before, name
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, name
        if place in ("flip", "threshold"):
            assert student.barriers("body") == []

    page.goto(f"{path.as_uri()}#challenge/start")
    page.get_by_role("button", name="Try this setting").press("Enter")
    page.get_by_role("button", name="Hand in my best").press("Enter")
    page.reload()
    expect(page.locator("#result")).to_contain_text("Too close to call")
    page.get_by_text("Your answers", exact=True).press("Enter")
    page.get_by_label("Your name").fill('=Élève "7"')
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my answers").press("Enter")
    sheet = answers.read_sheet("a.csv", download.value.path().read_bytes())
    assert sheet.name == '=Élève "7"' and len(sheet.answers) == 7 + 9 + 2
    assert sheet.answers.set_index("item").loc["metrics/ranking", "right"] == "yes"
    assert [each for each in trouble if not str(each).startswith(path.as_uri())] == []
    student.context.close()
