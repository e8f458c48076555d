"""/label-clusters draws what a model fitted outside the app holds."""

import numpy as np

from mlcore import LCRakel, Rakel
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol

PHOTOS = load_named("photos")
TRAIN, TEST = Protocol("folds", 5).splits(PHOTOS, 0)[0]


def fitted(ensemble=LCRakel, **setting):
    return ensemble(random_state=0, **setting).fit(PHOTOS.X[TRAIN], PHOTOS.Y[TRAIN])


def named(groups):
    return [[PHOTOS.label_names[label] for label in group] for group in groups]


def traces_of_clusters(visitor, key):
    return [t for t in visitor.traces(key) if t.get("name", "").startswith("Cluster")]


def drawn_clusters(visitor, key):
    marks, clusters = visitor.traces(key)[0], {}
    for name, home in zip(marks["hovertext"], marks["customdata"], strict=True):
        clusters.setdefault(home, []).append(name)
    return [clusters[home] for home in sorted(clusters) if home != "Not placed"]


def test_the_clusters_distances_and_labelsets_follow_the_k_slider(visitor):
    visitor.open("/label-clusters")
    assert drawn_clusters(visitor, "label-map") == named(fitted().label_clusters_)

    visitor.set("lc-rakel.labelset_size", 5)
    model = fitted(labelset_size=5)
    clusters = named(model.label_clusters_)
    assert drawn_clusters(visitor, "label-map") == clusters
    assert visitor.traces("cluster-sizes")[0]["y"] == [len(labels) for labels in clusters]
    assert "cap: 3 labels" in visitor.chart_text("cluster-sizes")
    assert [t["name"] for t in visitor.traces("label-map") if t["x"] == [None]] == list("12345")

    [heat] = visitor.set("view", "distances").traces("label-distances")
    order = [PHOTOS.label_names.index(cell.split(" (")[0]) for cell in heat["x"]]
    homes = [next(c for c, held in enumerate(model.label_clusters_) if j in held) for j in order]
    assert homes == sorted(homes)
    differing = (PHOTOS.Y[TRAIN, order[0]] != PHOTOS.Y[TRAIN, order[-1]]).sum()
    assert round(heat["z"][0][-1] ** 2) == differing

    visitor.set("view", "labelsets")
    votes = {trace["name"]: trace["y"] for trace in visitor.traces("votes")}
    for title, each in {"LC-RAKEL": model, "RAkEL": fitted(Rakel, labelset_size=5)}.items():
        marks = traces_of_clusters(visitor, f"{title.lower()}-labelsets")
        drawn = {pair for trace in marks for pair in zip(trace["x"], trace["text"], strict=True)}
        assert drawn == {(n, name) for n, s in enumerate(named(each.labelsets_), 1) for name in s}
        assert votes[title] == np.bincount(np.ravel(each.labelsets_), minlength=12).tolist()


def test_k_means_goes_forward_back_and_on_to_the_models_clusters(visitor):
    visitor.open("/label-clusters?view=steps")
    assert "Start." in visitor.text(within="narration")
    visitor.click("Next eviction")
    assert "Pass 1: eviction." in visitor.text(within="narration")
    visitor.click("Back")
    assert "one over the cap" in visitor.text(within="narration")
    assert max(map(len, drawn_clusters(visitor, "balanced-kmeans"))) == 5
    visitor.click("Forward").click("Next pass")
    assert "Pass 2: the centres move." in visitor.text(within="narration")

    visitor.set("move", int(visitor.control("move").max))
    assert "Done." in visitor.text(within="narration")
    assert drawn_clusters(visitor, "balanced-kmeans") == named(fitted().label_clusters_)
    assert max(map(len, drawn_clusters(visitor, "plain-kmeans"))) > 4


def test_the_ballot_is_the_models_and_a_tie_flips_with_t(visitor):
    model = fitted()
    shares = model.predict_proba(PHOTOS.X)
    row = next(row for row in TEST[::-1] if (shares[row] == 0.5).any())

    def predicted(chosen):
        return f"Predicted: {', '.join(named([np.flatnonzero(chosen)])[0]) or 'no label'}."

    visitor.open(f"/label-clusters?view=ballot&row={row}")
    yes, no, tally = visitor.traces("ballot")[:3]
    assert tally["x"] == shares[row, np.concatenate(model.label_clusters_)].tolist()
    cast = np.concatenate(model.ballots(PHOTOS.X[[row]]))
    assert (len(yes["x"]), len(no["x"])) == (cast.sum(), (1 - cast).sum())
    assert predicted(shares[row] >= 0.5) in visitor.text(within="verdict")
    assert "makes that a yes" in visitor.text(within="verdict")

    visitor.set("lc-rakel.threshold", 0.55)
    assert predicted(shares[row] >= 0.55) in visitor.text(within="verdict")
    visitor.set("lc-rakel.threshold", 0.5).set("lc-rakel.strict", True)
    assert "makes that a no" in visitor.text(within="verdict")
    assert predicted(shares[row] > 0.5) in visitor.text(within="verdict")
