"""/label-clusters draws what a model fitted outside the app holds."""

import re

import numpy as np
import pandas as pd
import pytest

from mlcore import LCRakel, Rakel
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]


def fitted(ensemble=LCRakel, **setting):
    return ensemble(random_state=0, **setting).fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN])


def named(groups):
    return [[PHOTOS.label_names[label] for label in group] for group in groups]


def drawn_clusters(visitor, key, k=3):
    seats = re.findall(r'data-key="label-(\d+)" data-shelf="(\d+)"', visitor.drawings()[key])
    return [[int(label) for label, home in seats if int(home) == n + 1] for n in range(k)]


def test_the_shelves_distances_and_labelsets_follow_the_k_slider(visitor):
    visitor.open("/label-clusters")
    assert drawn_clusters(visitor, "shelves") == fitted().label_clusters_
    assert visitor.answer() == "Labels that occur together share a shelf."

    visitor.set("lc-rakel.labelset_size", 5)
    model = fitted(labelset_size=5)
    assert drawn_clusters(visitor, "shelves", 5) == model.label_clusters_
    visitor.click("Draw a model").click("Draw a model")
    assert visitor.answer() == f"Model 2 of 24 learns {', '.join(named(model.labelsets_)[1])}."

    [heat] = visitor.set("view", "distances").traces("label-distances")
    order = [PHOTOS.label_names.index(cell.split(" (")[0]) for cell in heat["x"]]
    homes = [next(c for c, held in enumerate(model.label_clusters_) if j in held) for j in order]
    assert homes == sorted(homes)
    differing = (PHOTOS.Y[TRAIN, order[0]] != PHOTOS.Y[TRAIN, order[-1]]).sum()
    assert round(heat["z"][0][-1] ** 2) == differing

    visitor.set("view", "labelsets")
    for name, each in {"lc-rakel": model, "rakel": fitted(Rakel, labelset_size=5)}.items():
        dots = re.findall(r'data-label="(\d+)"', visitor.set("drawn", name).html())
        assert list(map(int, dots)) == np.ravel(each.labelsets_).tolist()
    votes = np.bincount(np.ravel(model.labelsets_))
    assert f"a label gets {votes.min()} to {votes.max()} votes" in visitor.answer()


def test_balancing_marks_the_labels_that_it_moves(visitor):
    plain = drawn_clusters(visitor.open("/label-clusters?balance=no"), "shelves")
    assert f"piles {max(map(len, plain))} of the 12" in visitor.answer()
    balanced = drawn_clusters(visitor.set("balance", True), "shelves")
    moved = {j for before, after in zip(plain, balanced, strict=True) for j in {*before} - {*after}}
    seats = visitor.drawings()["shelves"].split('data-key="label-')[1:]
    assert {label for label, seat in enumerate(seats) if ">from " in seat} == moved != set()


def test_the_passes_the_control_and_the_papers_rule_reach_the_model(visitor):
    visitor.open("/label-clusters?lc-rakel.n_passes=1")
    assert drawn_clusters(visitor, "shelves") == fitted(n_passes=1).label_clusters_
    visitor.unfold("more-settings").set("lc-rakel.clustering", "frequency-matched")
    control = fitted(n_passes=1, clustering="frequency-matched")
    assert drawn_clusters(visitor, "shelves") == control.label_clusters_
    assert visitor.answer().startswith("The control")
    assert visitor.fill("Closest to the paper", True).query["lc-rakel.strict"] == "yes"


def test_k_means_goes_forward_back_and_on_to_the_models_clusters(visitor):
    assert "Start." in visitor.open("/label-clusters?view=steps").answer()
    assert "is evicted" in visitor.click("Next eviction").answer()
    assert "one over the cap" in visitor.click("Back").text(within="answer")
    assert max(map(len, drawn_clusters(visitor, "balanced-kmeans"))) == 5
    assert visitor.click("Forward").click("Next pass").answer() == "Pass 2: the centres move."
    assert visitor.set("move", int(visitor.control("move").max)).answer() == "Done."
    assert drawn_clusters(visitor, "balanced-kmeans") == fitted().label_clusters_


def test_the_ballot_is_the_models_and_a_tie_flips_with_t(visitor):
    model = fitted()
    shares = model.predict_proba(PHOTOS.X)
    row = next(row for row in TEST[::-1] if (shares[row] == 0.5).any())

    def predicted(chosen):
        return f"gives row {row} {', '.join(named([np.flatnonzero(chosen)])[0]) or 'no label'}."

    visitor.open(f"/label-clusters?view=ballot&row={row}")
    tally = pd.read_csv(visitor.download("Ballot (CSV)"))
    np.testing.assert_allclose(tally["share"], shares[row])
    cast, dots = np.concatenate(model.ballots(PHOTOS.X[[row]])), visitor.drawings()["ballot"]
    assert (dots.count('<i class="yes">'), dots.count("<i>")) == (cast.sum(), (1 - cast).sum())
    assert predicted(shares[row] >= 0.5) in visitor.text(within="answer")
    assert "makes that a yes" in visitor.text(within="answer")

    visitor.set("lc-rakel.threshold", 0.55)
    assert predicted(shares[row] >= 0.55) in visitor.text(within="answer")
    visitor.set("lc-rakel.threshold", 0.5).set("lc-rakel.strict", True)
    assert "makes that a no" in visitor.text(within="answer")
    assert predicted(shares[row] > 0.5) in visitor.text(within="answer")


@pytest.mark.parametrize("page", ["label-clusters", "cf-tree"])
def test_two_labels_get_an_answer_in_every_view(visitor, page, tmp_path):
    table = pd.DataFrame({"x": PHOTOS.X[:30, 0], "a": np.arange(30) % 2, "b": np.arange(30) // 20})
    table.to_csv(tmp_path / "two.csv", index=False)
    visitor.open("/data").upload(tmp_path / "two.csv").click("Use these labels")
    visitor.open(f"/{page}?data={visitor.query['data']}")
    assert all(visitor.answer() and visitor.has_picture() for _ in visitor.views())
