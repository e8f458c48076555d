"""A partly tagged workbook, from its upload to its download."""

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.styles import Font
from playwright.sync_api import expect

from sample_data.make_feedback import THEMES, feedback


def workbook(path, n_rows, n_tagged):
    """Writes it, and gives every row's true themes."""
    random = np.random.RandomState(2)
    whole = feedback(n_rows, random)
    sheet = whole.assign(themes=whole["themes"].where(random.permutation(n_rows) < n_tagged))
    with pd.ExcelWriter(path) as book:
        sheet.to_excel(book, sheet_name="Comments", index=False)
        book.sheets["Comments"]["C1"].font = Font(italic=True)
        book.book.create_sheet("About")["A1"] = "Generated data"
    return whole["themes"]


def finish(visitor, path, n_rows, n_tagged):
    themes, page = workbook(path, n_rows, n_tagged), visitor.page
    visitor.open("/data").upload(path).click("Use these labels")
    visitor.press(page.get_by_role("button", name="not tagged yet"))
    visitor.settle().go_to("Tag").click("Tag the rest")

    card, answered = page.locator(".tag-card"), []
    expect(card).to_be_focused()
    page.keyboard.press("Enter")
    expect(card).to_contain_text("1 of 25 saved")
    page.keyboard.press("u")
    expect(card).to_contain_text("0 of 25 saved")
    assert visitor.barriers(".tag-card") == []
    for _ in range(25):
        # No waiting: the next row is there as soon as the key is up.
        answered.append(int(card.get_attribute("data-row")))
        chosen = card.locator("[aria-pressed]").evaluate_all("all => all.map(b => b.ariaPressed)")
        for key, (theme, is_on) in enumerate(zip(sorted(THEMES), chosen, strict=True), 1):
            if (theme in themes[answered[-1]]) != (is_on == "true"):
                page.keyboard.press(str(key))
        page.keyboard.press("Enter")
    expect(visitor.main).to_contain_text("The model has learned 25 answers")

    visitor.server.restart()
    visitor.open(page.url.removeprefix(visitor.server.url)).view("Download")
    saved = visitor.download("Tagged workbook").rename(path.with_name("tagged.xlsx"))
    book = openpyxl.load_workbook(saved)
    assert book.sheetnames == ["Comments", "About", "Counts"] and book["Comments"]["C1"].font.i
    back, given = pd.read_excel(saved, sheet_name=None), pd.read_excel(path)
    rows = back["Comments"]
    pd.testing.assert_frame_equal(rows.iloc[:, :3], given.iloc[:, :3])
    by_hand = rows.index[rows["source"] == "hand"]
    assert set(by_hand) == {*answered, *given.dropna().index} and len(by_hand) == n_tagged + 25
    assert (
        rows["themes"][by_hand].str.get_dummies("; ").equals(themes[by_hand].str.get_dummies("; "))
    )
    assert set(rows["source"]) == {"hand", "sure", "check"} and rows["themes"].notna().all()
    counts = back["Counts"].set_index("label").assign(true=themes.str.get_dummies("; ").sum())
    assert counts["true"].between(counts["low"], counts["high"]).sum() >= len(THEMES) - 1


def test_a_workbook_is_tagged_checked_and_downloaded_after_a_restart(
    new_visitor, own_server, tmp_path
):
    finish(new_visitor(own_server()), tmp_path / "comments.xlsx", n_rows=500, n_tagged=200)
