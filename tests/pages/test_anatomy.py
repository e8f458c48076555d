"""The shell's parts, on a page made of nothing else."""

import pytest

from mlcore.ui.shell import address

PAGE = """
from mlcore.plots.markup import svg
from mlcore.ui.shell import elements, page
from mlcore.ui.shell.stepper import stepper

page.question("Which?")
view = page.views({"a": "First", "b": "Second"})
with page.stage():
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


def test_a_view_opens_by_its_address_and_an_unknown_one_opens_the_first(visitor):
    assert visitor.open("/tune?view=b").answer() == "*b*"
    assert visitor.open("/tune?view=gone").answer() == "*a*"
    assert [visitor.answer() for _ in visitor.views()] == ["*a*", "*b*"]
    assert visitor.labelled("Next: Compare")


def test_a_drawing_is_made_for_its_width_and_exported_so(visitor):
    visitor.open("/tune").resize("box", 340)
    assert 'viewBox="0 0 340 400"' in visitor.download("Box (SVG)").read_text()


def test_play_does_not_resume_on_coming_back(visitor):
    assert visitor.open("/tune?view=b").click("Play").settle().labelled("Pause")
    assert visitor.set("view", "a").set("view", "b").labelled("Play")


def test_pause_from_a_browser_that_is_behind_stays_on_the_servers_move(visitor):
    pause = visitor.open("/tune?view=b").click("Play").labelled("Pause").click()
    behind = visitor.app._tree.get_widget_states()
    pause.set_value(False)
    visitor.app.session_state["_address/tune"]["move"] = "3"
    visitor.settle()._run(behind)
    assert visitor.labelled("Play") and visitor.query["move"] == "3"
