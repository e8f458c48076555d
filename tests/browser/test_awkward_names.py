"""What the browser makes of escaped names. tests/pages checks that every view escapes them."""

from playwright.sync_api import expect

from tests import awkward

_TEXT = """main => {
  const nodes = document.createTreeWalker(main, NodeFilter.SHOW_TEXT), texts = [];
  while (nodes.nextNode()) texts.push(nodes.currentNode.data);
  return texts.join('\\n');
}"""
# Between them: headings, captions, options, tables of both kinds, and ticks, marks and heatmaps.
VIEWS = {
    "data?view=labels": awkward.LABELS,
    "data?view=columns": awkward.FEATURES,
    "label-clusters?view=ballot": awkward.LABELS,
    "compare?view=results&metric=micro_f1": [awkward.FILE],
}


def test_names_appear_as_typed(visitor, tmp_path):
    visitor.open("/data").upload(awkward.written(tmp_path)).click("Use these labels")
    query = visitor.page.url.partition("?")[2]
    for view, names in VIEWS.items():
        visitor.open(f"/{view}&{query}&{awkward.QUICK}").run_if_asked()
        for table in visitor.main.get_by_test_id("stDataFrame").all():
            if table.is_visible():
                table.locator("th").first.wait_for(state="attached")
        text = visitor.main.evaluate(_TEXT).replace("\N{WORD JOINER}", "")
        assert awkward.rewritten(text) == [], view
        assert [name for name in names if name not in text] == [], view
        expect(visitor.main.locator("img[alt*=zq], .katex:has-text('zq')")).to_have_count(0)
