"""Promise 1 for links: each released address opens its page, at its view."""

import pytest

from tests.pages.driver import Visitor

VIEWS = {
    "data": "frequencies per-row labelsets co-occurrence",
    "label-clusters": "clusters distances steps labelsets ballot",
    "cf-tree": "leaves chance growth phases path",
    "boosted-features": "draws tree residuals row space reliance redundancy leak",
    "tune": "sweep heatmap search pinned",
    "compare": "results significance datasets scores export",
    "predict": "held-out labels curves mix-ups worst new-rows save",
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
    ("learn", {"lesson": "glossary"}),
    ("tune", {"method": "rakel", "rule": "per-label", "rakel.labelset_size": "2"}),
    ("tune", {"protocol": "repeats", "splits": "2", "test": "0.3", "stratified": "yes"}),
    *(("compare", {"study": study}) for study in ("own", "mll-bct", "ablation", "folder")),
    *(
        (page, {"view": view} | (RECORDED if page == "compare" else {}))
        for page, views in VIEWS.items()
        for view in views.split()
    ),
    *(
        ("learn", {"lesson": lesson, "step": step})
        for lesson, steps in STEPS.items()
        for step in steps.split()
    ),
]


def link(page, values):
    return f"/{page}?" + "&".join(f"{key}={value}" for key, value in values.items())


@pytest.mark.parametrize(("page", "values"), ADDRESSES, ids=[link(*each) for each in ADDRESSES])
def test_a_released_address_sets_its_controls(page, values, shared_home):
    visitor = Visitor().open(link(page, SMALL | values))
    shown = {key: visitor.control(key).value for key in values}
    assert {key: "yes" if value is True else str(value) for key, value in shown.items()} == values
