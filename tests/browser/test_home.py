"""The home page by keyboard and by touch, and with it the frame of every page."""

from playwright.sync_api import expect


def test_by_keyboard_in_the_dark(new_visitor):
    visitor = new_visitor(theme="dark").open("/")
    expect(visitor.main.get_by_role("link", name="Start lesson 1")).to_be_in_viewport(ratio=1)
    second = visitor.main.get_by_role("button", name="Photo 2")
    second.press("Enter")
    expect(second).to_have_attribute("aria-pressed", "true")
    expect(second).to_be_focused()
    second.press("Tab")
    expect(visitor.main.get_by_role("button", name="Photo 3")).to_be_focused()
    threshold = visitor.main.get_by_role("slider", name="Threshold")
    threshold.press("End")
    expect(visitor.answer()).to_contain_text("finds none")
    expect(threshold).to_be_focused()
    assert visitor.settle().barriers() == []
    visitor.page.go_back()
    expect(threshold).to_have_value("0.5")


def test_by_touch_nothing_is_covered_and_a_swipe_over_a_chart_scrolls(new_visitor):
    visitor = new_visitor(phone=True).open("/").pick("playground", 1)
    visitor.swipe(visitor.main.get_by_role("slider", name="Threshold"), right=-90)
    expect(visitor.drawing("playground")).to_contain_text("✕ false alarm")
    assert visitor.overflow() == visitor.barriers() == []

    visitor.press(visitor.main.get_by_role("link", name="Tune a method"))
    assert visitor.settle().scrolled() == 0
    expect(visitor.go_to("Data").sidebar).not_to_be_in_viewport()
    chart = visitor.main.locator(".drawing").first
    chart.scroll_into_view_if_needed()
    before = visitor.scrolled()
    assert visitor.swipe(chart, down=-120).scrolled() > before
