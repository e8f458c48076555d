"""Every link in docs/how-to/teaching.md opens what it names, and its answers are the app's."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.driver import ROOT, Visitor
from tests.browser.test_lessons import PICTURE

GUIDE = (ROOT / "docs" / "how-to" / "teaching.md").read_text(encoding="utf-8")
LINK = re.compile(r"\[([^\]]+)\]\(http://localhost:8501(/[^)]*)\)")
# An exercise is a numbered paragraph with one link, and then its answer.
ANSWERS = {
    LINK.search(exercise)[2]: " ".join(exercise.split("*Answer:*")[1].split())
    for exercise in re.findall(
        r"^\d+\. .*?\*Answer:\*.*?(?=\n\n|\Z)", GUIDE.split("## Exercises")[1], re.M | re.S
    )
}
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@pytest.fixture(scope="module")
def lecturer(browser, server):
    visitor = Visitor(browser, server)
    yield visitor
    visitor.context.close()


def test_no_link_or_answer_is_overlooked():
    assert len(LINK.findall(GUIDE)) == GUIDE.count("localhost:8501/") > 20
    assert len(ANSWERS) == GUIDE.count("*Answer:*") > 5
    for page in re.findall(r"\]\(([\w-]+\.md)", GUIDE):
        assert (ROOT / "docs" / "how-to" / page).exists()


@pytest.mark.parametrize(("name", "path"), LINK.findall(GUIDE))
def test_a_link_opens_the_view_that_it_names(lecturer, name, path):
    main = lecturer.open(path).main
    expect(main.locator(PICTURE).first).to_be_visible()
    expect(main.get_by_test_id("stAlertContentError")).to_have_count(0)
    chosen = main.get_by_role("radio", name=name, exact=True, checked=True)
    expect(chosen.or_(main.get_by_role("heading", name=name, exact=True)).first).to_be_visible()
    for key, [value] in parse_qs(urlsplit(path).query).items():
        control = lecturer.page.locator(f".st-key-address-{key.replace('.', '-')}")
        expect(control).to_have_count(1)
        if control.get_by_role("slider").count():
            expect(control.get_by_test_id("stSliderThumbValue")).to_contain_text(value)
    if path in ANSWERS:
        computed = main.get_by_test_id("stAlertContentSuccess").inner_text()
        assert set(NUMBER.findall(ANSWERS[path])) <= set(NUMBER.findall(computed)), computed
