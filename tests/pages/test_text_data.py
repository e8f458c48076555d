"""The pages that look at features open on a set that has only text, and is split by group."""

import pytest

from tests import awkward


@pytest.mark.parametrize(
    "page", ["data", "label-clusters", "cf-tree", "boosted-features", "predict"]
)
def test_every_view_opens(visitor, page):
    visitor.open(f"/{page}?data=tickets&sample=120&{awkward.QUICK}")
    for view in visitor.views():
        assert not visitor.run_if_asked().elements("error", "exception"), view
