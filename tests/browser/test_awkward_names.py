"""Names that Markdown, Plotly or a spreadsheet would rewrite, on every view of every page.

Each name holds a mark such as "zqa". A mark that is seen without its whole name was rewritten.
"""

import csv
import re

import numpy as np
import pandas as pd
import pytest

from tests.browser.driver import Visitor

LABELS = ["**zqa**", "$zqb$", "<b>zqc", "![zqd](x)", "593.70", "=1+1"]
FEATURES = ["__zqe__", "$zqf$", "<i>zqg</i>", "![zqh](x)", "417.30", "=2+2"]
FILE = "=**zqi** $zqj$ <u>"
FILE_IN_COMMANDS = "zqi-zqj-u"
NAMES = [*LABELS, *FEATURES, FILE]
REWRITTEN = re.compile(r".{0,30}(?:zq[a-j]|(?<![\d.])(?:593\.7|417\.3)(?!\d)).{0,30}")
RUN_AS_FORMULA = re.compile(r"\s*=|(593\.70?|417\.30?)$")

# What each page must show somewhere, so that a page with no names cannot pass.
PAGES = {
    "": [*LABELS, FILE],
    "data": NAMES,
    "label-clusters": LABELS,
    "cf-tree": LABELS,
    "boosted-features": FEATURES,
    "tune": [],
    "compare": [FILE],
    "predict": LABELS,
}

_TEXT = """main => {
  const nodes = document.createTreeWalker(main, NodeFilter.SHOW_TEXT), texts = [];
  while (nodes.nextNode()) texts.push(nodes.currentNode.data);
  return texts.join('\\n');
}"""
# Hover texts are not drawn until pointed at. Plotly would take a tag in them for formatting.
_HOVER = """charts => JSON.stringify(charts.flatMap(chart => chart._fullData.map(
  t => [t.name, t.text, t.hovertext, t.hovertemplate, t.customdata, t.labels, t.x, t.y])))"""


@pytest.fixture(scope="module")
def owner(browser, server, tmp_path_factory):
    """A visitor who has uploaded the awkward file, and the address's query for it."""
    random = np.random.default_rng(0)
    X = random.random((60, len(FEATURES))).round(3)
    Y = (X + random.normal(0, 0.2, X.shape) > 0.55).astype(int)
    path = tmp_path_factory.mktemp("awkward") / f"{FILE}.csv"
    frame = pd.concat([pd.DataFrame(X, columns=FEATURES), pd.DataFrame(Y, columns=LABELS)], axis=1)
    frame.to_csv(path, index=False)
    visitor = Visitor(browser, server)
    visitor.open("/data").upload(path).click("Use these labels")
    yield visitor, visitor.page.url.partition("?")[2]
    visitor.context.close()


def shown_text(visitor):
    for table in visitor.main.get_by_test_id("stDataFrame").all():
        if table.is_visible():
            table.locator("th").first.wait_for(state="attached")
    return visitor.main.evaluate(_TEXT).replace("\N{WORD JOINER}", "")


def faults_on_screen(visitor, text):
    for name in [*NAMES, FILE_IN_COMMANDS]:
        text = text.replace(name, "")
    hover = visitor.main.locator(".js-plotly-plot").evaluate_all(_HOVER)
    made = visitor.main.locator("img[alt*=zq]").evaluate_all("all => all.map(e => e.outerHTML)")
    return [*REWRITTEN.findall(text), *re.findall(r"<[biu]>zq.|zqj\$ <u>", hover), *made]


def faults_in_downloads(visitor):
    faults = []
    buttons = visitor.main.locator("[class*=st-key-download-][class*=-csv] button:visible:enabled")
    # The training file is the visitor's own, handed back unchanged.
    for button in buttons.filter(has_not_text="Training file").all():
        with visitor.download(button).open(encoding="utf-8-sig", newline="") as saved:
            faults += [
                cell for row in csv.reader(saved) for cell in row if RUN_AS_FORMULA.match(cell)
            ]
    return faults


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page or "home")
def test_names_appear_as_typed_and_stay_text_in_downloads(owner, page):
    visitor, query = owner
    visitor.open(f"/{page}?{query}&splits=2&mll-bct.n_trees=10&methods=br,ml-knn")
    visitor.run_if_asked()
    views = visitor.main.get_by_role("radiogroup", name="View", exact=True).get_by_role("radio")
    seen, faults = "", {}
    for at, view in enumerate(views.all_inner_texts() or ["the page"]):
        if at:
            views.nth(at).click()
            visitor.settle().run_if_asked()
        text = shown_text(visitor)
        seen += text
        if found := faults_on_screen(visitor, text) + faults_in_downloads(visitor):
            faults[view] = sorted(set(found))
    assert faults == {}
    assert [name for name in PAGES[page] if name not in seen] == []
