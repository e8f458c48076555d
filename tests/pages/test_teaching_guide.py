"""Every link in docs/how-to/teaching.md opens what it names, and its answers are the app's."""

import re
from urllib.parse import parse_qsl, urlsplit

import pytest

from mlcore.ui.shell.address import as_text
from tests.pages.driver import plain
from tests.real_data import ROOT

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


def test_no_link_or_answer_is_overlooked():
    assert len(LINK.findall(GUIDE)) == GUIDE.count("localhost:8501/") > 20
    assert len(ANSWERS) == GUIDE.count("*Answer:*") > 5
    for page in re.findall(r"\]\(([\w-]+\.md)", GUIDE):
        assert (ROOT / "docs" / "how-to" / page).exists()


@pytest.mark.parametrize(("name", "path"), LINK.findall(GUIDE))
def test_a_link_opens_the_view_that_it_names(visitor, name, path):
    # The answers are those of the whole sample. Any other link does on a few of its rows.
    few_rows = "" if path in ANSWERS else "&sample=100" if "?" in path else "?sample=100"
    assert visitor.open(path + few_rows).has_picture()
    assert not visitor.text("error")
    chosen = [
        each.format_func(each.value) for each in visitor.elements("button_group", "selectbox")
    ]
    assert name in chosen + visitor.text("title", "header", "subheader").splitlines()
    for key, value in parse_qsl(urlsplit(path).query):
        assert key.startswith("answer-") or as_text(visitor.control(key).value) == value
    if path in ANSWERS:
        computed = plain(visitor.drawings()["question"].partition('role="status">')[2])
        assert set(NUMBER.findall(ANSWERS[path])) <= set(NUMBER.findall(computed)), computed


def test_two_moves_forward_show_the_eviction_that_the_guide_promises(visitor):
    visitor.open(dict(LINK.findall(GUIDE))["Step by step"])
    move = visitor.control("move").value
    assert "is evicted" in visitor.set("move", move + 2).text(within="answer")
