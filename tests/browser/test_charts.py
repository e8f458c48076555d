"""Drawings follow the controls, wherever the app is served."""

from playwright.sync_api import expect

from tests.browser.driver import Server


def test_under_a_base_path_a_drawing_follows_a_slider_and_back(tmp_path, new_visitor):
    server = Server(tmp_path, {"STREAMLIT_SERVER_BASE_URL_PATH": "lab"})
    server.url += "/lab"
    with server:
        visitor = new_visitor(server).open("/cf-tree?view=phases")
        marks = visitor.drawing("four-phases").locator("[data-mark]")
        expect(marks.first).to_be_visible()
        first = marks.count()
        visitor.slide("CF-Tree threshold", 1)
        expect(marks).not_to_have_count(first)
        visitor.page.go_back()
        expect(marks).to_have_count(first)
