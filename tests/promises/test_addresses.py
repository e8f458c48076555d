"""Promise 1 for links: each released address opens its page, at its view."""

import pytest

from mlcore.lessons import course
from tests.pages.driver import Visitor

VIEWS = {
    "data": "labels columns leaks",
    "label-clusters": "clusters steps labelsets ballot",
    "cf-tree": "leaves growth phases",
    "boosted-features": "tree space leak",
    "tune": "sweep heatmap search",
    "compare": "results significance export",
    "predict": "best errors why new-rows",
}
STEPS = {
    "labels": "many correlation imbalance noise labelsets",
    "metrics": "flip ranking nothing threshold",
    "transformations": "br chain powerset dependence",
    "lc-rakel": "rakel clusters labelsets ballot verdict",
    "mll-bct": "stages leaves draws tree residuals final leak verdict",
    "tuning": "seeds flattery",
}
SMALL = {"sample": "40", "splits": "2", "mll-bct.n_trees": "10"}
RECORDED = {"study": "lc-rakel", "form": "recorded"}
ADDRESSES = [
    ("", {"data": "digits", "seed": "7"}),
    ("tune", {"method": "rakel", "rule": "per-label", "rakel.labelset_size": "2"}),
    ("tune", {"protocol": "repeats", "splits": "2", "test": "0.3", "stratified": "yes"}),
    *(("compare", {"study": study}) for study in ("own", "mll-bct", "ablation", "folder")),
    *(
        (page, {"view": view} | (RECORDED if page == "compare" else {}))
        for page, views in VIEWS.items()
        for view in views.split()
    ),
]


def link(page, values):
    return f"/{page}?" + "&".join(f"{key}={value}" for key, value in values.items())


@pytest.mark.parametrize(("page", "values"), ADDRESSES, ids=[link(*each) for each in ADDRESSES])
def test_a_released_address_sets_its_controls(page, values, shared_home):
    visitor = Visitor().open(link(page, SMALL | values))
    shown = {key: visitor.control(key).value for key in values}
    assert {key: "yes" if value is True else str(value) for key, value in shown.items()} == values


@pytest.mark.parametrize(("lesson", "steps"), STEPS.items())
def test_a_released_address_opens_its_step(lesson, steps, shared_home):
    places = steps.split()
    assert set(places) <= set(course.pages(lesson))
    visitor = Visitor().open(link("learn", SMALL | {"lesson": lesson, "step": places[0]}))
    assert visitor.text("title") == course.pages(lesson)[places[0]].title
