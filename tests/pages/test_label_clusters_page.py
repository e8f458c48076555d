"""/label-clusters draws what a model fitted outside the app holds."""

import re

import numpy as np
import pandas as pd
import pytest

from mlcore import LCRakel, Rakel
from mlcore.data.dataset import Dataset
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol
from mlcore.ui.shell import state
from mlcore.wording import listing

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]


def fitted(ensemble=LCRakel, **setting):
    return ensemble(random_state=0, **setting).fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN])


def drawn_clusters(visitor, key, k=3):
    seats = re.findall(r'data-key="label-(\d+)" data-shelf="(\d+)"', visitor.drawings()[key])
    return [[int(label) for label, home in seats if int(home) == n + 1] for n in range(k)]


def test_the_shelves_and_labelsets_follow_the_k_slider(visitor):
    visitor.open("/label-clusters")
    assert drawn_clusters(visitor, "shelves") == fitted().label_clusters_
    assert visitor.control("lc-rakel.labelset_size").label == "Number of shelves (k)"

    visitor.set("lc-rakel.labelset_size", 5)
    model = fitted(labelset_size=5)
    assert drawn_clusters(visitor, "shelves", 5) == model.label_clusters_

    visitor.set("view", "labelsets")
    for name, each in {"rakel": fitted(Rakel, labelset_size=5), "lc-rakel": model}.items():
        dots = re.findall(r'data-label="(\d+)"', visitor.set("drawn", name).html())
        assert list(map(int, dots)) == np.ravel(each.labelsets_).tolist()
    votes = np.bincount(np.ravel(model.labelsets_))
    assert f"a label gets {votes.min()} to {votes.max()} votes" in visitor.text(within="answer")


def test_without_balance_the_labels_that_it_would_move_are_marked(visitor):
    plain = drawn_clusters(visitor.open("/label-clusters?balance=no"), "shelves")
    assert f"holds {max(map(len, plain))} of the 12" in visitor.answer()
    seats = visitor.drawings()["shelves"].split('data-key="label-')[1:]
    balanced = drawn_clusters(visitor.set("balance", True), "shelves")
    moved = {j for before, after in zip(plain, balanced, strict=True) for j in {*before} - {*after}}
    assert {label for label, seat in enumerate(seats) if ">to " in seat} == moved != set()


def test_the_passes_and_the_control_reach_the_model(visitor):
    visitor.open("/label-clusters?lc-rakel.n_passes=1")
    assert drawn_clusters(visitor, "shelves") == fitted(n_passes=1).label_clusters_
    visitor.open("/label-clusters?lc-rakel.n_passes=1&lc-rakel.clustering=frequency-matched")
    control = fitted(n_passes=1, clustering="frequency-matched")
    assert drawn_clusters(visitor, "shelves") == control.label_clusters_
    assert visitor.answer().startswith("These shelves are random")


def test_k_means_goes_forward_back_and_on_to_the_models_clusters(visitor):
    assert "At the start" in visitor.open("/label-clusters?view=steps").answer()
    assert "is evicted" in visitor.click("Next eviction").answer()
    assert "one label too many" in visitor.click("Back").text(within="answer")
    assert max(map(len, drawn_clusters(visitor, "balanced-kmeans"))) == 5
    assert visitor.set("move", int(visitor.control("move").max)).answer() == "Done."
    assert drawn_clusters(visitor, "balanced-kmeans") == fitted().label_clusters_


def test_the_ballot_is_the_models_and_a_tie_flips_with_t(visitor):
    model = fitted()
    shares = model.predict_proba(PHOTOS.X)
    row = next(row for row in TEST[::-1] if (shares[row] == 0.5).any())

    def predicted(chosen):
        names = listing(np.array(PHOTOS.label_names)[chosen]) or "no label"
        return f"For row {row}, the models predict {names}."

    visitor.open(f"/label-clusters?view=ballot&row={row}")
    tally = pd.read_csv(visitor.download("Ballot (CSV)"))
    np.testing.assert_allclose(tally["share"], shares[row])
    cast, dots = np.concatenate(model.ballots(PHOTOS.X[[row]])), visitor.drawings()["ballot"]
    assert (dots.count('<i class="yes">'), dots.count("<i>")) == (cast.sum(), (1 - cast).sum())
    assert predicted(shares[row] >= 0.5) in visitor.text(within="answer")
    assert "counts as yes" in visitor.text(within="answer")

    visitor.set("lc-rakel.threshold", 0.55)
    assert predicted(shares[row] >= 0.55) in visitor.text(within="answer")
    visitor.set("lc-rakel.threshold", 0.5).set("lc-rakel.strict", True)
    assert "counts as no" in visitor.text(within="answer")
    assert predicted(shares[row] > 0.5) in visitor.text(within="answer")


@pytest.mark.parametrize("page", ["label-clusters", "cf-tree", "boosted-features"])
def test_two_labels_with_unknown_cells_get_an_answer_in_every_view(visitor, page, monkeypatch):
    Y = np.column_stack([PHOTOS.X[:90, 0] > np.median(PHOTOS.X[:, 0]), np.arange(90) % 2]) * 1.0
    Y[::4, 0] = Y[1::4, 1] = np.nan
    data = Dataset("gaps", PHOTOS.X[:90, :1], Y, ["x"], ["a", "b"])
    monkeypatch.setattr(state, "current_data", lambda: data)
    visitor.open(f"/{page}?mll-bct.n_trees=10&row=4&leaf=1")
    for view in visitor.views():
        assert visitor.run_if_asked().answer() and visitor.has_picture(), view
        assert not re.search(r"\bnan\b", visitor.text() + visitor.html()), view
