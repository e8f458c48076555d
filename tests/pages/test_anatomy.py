"""The shell's parts, on a page made of nothing else."""

import pytest

from mlcore.ui.shell import address

PAGE = """
from mlcore.plots.markup import svg
from mlcore.ui.shell import elements, page
from mlcore.ui.shell.stepper import stepper

page.question("Which?")
view = page.views({"a": "First", "b": "Second"}, {"c": "Third", "d": "Fourth"})
figure, controls = page.figure_and_controls()
with figure:
    elements.drawing(lambda width: svg(width, 400), key="box", alt="A box", data={"x": [1]})
if view == "b":
    stepper("Move", "move", 0, 9, 0, "")
page.answer("Not yet.")
page.answer(f"*{view}*")
"""


@pytest.fixture(autouse=True)
def bare_page(monkeypatch, tmp_path):
    path, usual = tmp_path / "tune.py", address.page_file
    path.write_text(PAGE)
    monkeypatch.setattr(address, "page_file", lambda to: str(path) if to == "tune" else usual(to))


def test_a_folded_view_opens_by_its_address_or_from_more(visitor):
    assert visitor.open("/tune?view=d").app.session_state["address-view"] == "d"
    assert visitor.control("view").options == ["First", "Second", "Fourth"]
    assert visitor.set("view", "c").query == {"view": "c"}
    assert visitor.set("view", "a").control("view").options == ["First", "Second"]
    assert [visitor.answer() for _ in visitor.views()] == ["*a*", "*b*", "*c*", "*d*"]
    assert visitor.labelled("Next: Compare")


def test_a_drawing_is_made_for_its_width_and_exported_so(visitor):
    visitor.open("/tune").resize("box", 340)
    assert 'viewBox="0 0 340 400"' in visitor.download("Box (SVG)").read_text()


def test_play_does_not_resume_on_coming_back(visitor):
    assert visitor.open("/tune?view=b").click("Play").settle().labelled("Pause")
    assert visitor.set("view", "a").set("view", "b").labelled("Play")
