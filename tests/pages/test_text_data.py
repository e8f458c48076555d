"""The pages that look at features open on a set that has only text, and is split by group."""

import pytest

from tests import awkward


@pytest.mark.parametrize(
    "page", ["data", "label-clusters", "cf-tree", "boosted-features", "predict"]
)
def test_every_view_opens(visitor, page, quick_race):
    visitor.open(f"/{page}?data=tickets&sample=120&{awkward.QUICK}")
    for view in visitor.views():
        assert not visitor.run_if_asked().elements("error", "exception"), view


def test_compare_can_read_the_texts_as_sentence_vectors(visitor):
    by_words = visitor.open("/compare?data=tickets&sample=60&methods=br").run_if_asked().html()
    visitor.set("text", "sentences").run_if_asked()
    assert not visitor.elements("error", "exception") and visitor.html() != by_words
