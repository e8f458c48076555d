"""On every view of every page, names are escaped for whatever reads them next."""

import csv
import re

import pytest

from mlcore.ui.shell.elements import literal
from tests import awkward
from tests.pages.driver import plain

# A cell that a spreadsheet would run, or a name that was rewritten as a number.
RUN_AS_FORMULA = re.compile(r"\s*=|(593\.7|417\.3)$")


def texts(visitor):
    """Each kind of text on the page, with the way in which a name must be written there."""
    grids = [grid.value for grid in visitor.elements("dataframe")]
    cells = [str(cell) for grid in grids for cell in [*grid.columns, *grid.to_numpy().flat]]
    options = [text for box in visitor.elements("selectbox", "multiselect") for text in box.options]
    return [
        ("\n".join(visitor.markdown()), literal),
        ("\n".join([*cells, *options, plain(visitor.html())]), str),
    ]


def formulas_in_downloads(visitor):
    for button in visitor.elements("download_button"):
        # The training file is the visitor's own, handed back unchanged.
        if button.key.endswith(".csv") and not button.disabled and button.label != "Training file":
            with visitor.download(button).open(encoding="utf-8-sig", newline="") as saved:
                yield from (c for row in csv.reader(saved) for c in row if RUN_AS_FORMULA.match(c))


@pytest.mark.parametrize("page", awkward.PAGES, ids=lambda page: page or "home")
def test_names_appear_as_typed_and_stay_text_in_downloads(visitor, page, tmp_path, quick_race):
    visitor.open("/data").upload(awkward.written(tmp_path)).click("Use these labels")
    visitor.open(f"/{page}?data={visitor.query['data']}&{awkward.QUICK}")
    seen, faults = set(), {}
    for view in visitor.views():
        found = list(formulas_in_downloads(visitor.run_if_asked()))
        for text, escape in texts(visitor):
            found += awkward.rewritten(text, escape)
            seen |= {name for name in awkward.NAMES if escape(name) in text}
        if found:
            faults[view] = sorted(set(found))
    assert faults == {}
    assert set(awkward.PAGES[page]) <= seen
