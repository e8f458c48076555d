"""/label-clusters draws what a model fitted outside the app holds."""

import numpy as np
from playwright.sync_api import expect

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
    return [t for t in visitor.traces(key) if t["name"].startswith("Cluster")]


def drawn_clusters(visitor, key):
    marks, clusters = visitor.traces(key)[0], {}
    for name, home in zip(marks["hovertext"], marks["customdata"], strict=True):
        clusters.setdefault(home, []).append(name)
    return [clusters[home] for home in sorted(clusters) if home != "Not placed"]


def test_the_clusters_distances_and_labelsets_follow_the_k_slider(visitor):
    visitor.open("/label-clusters")
    assert drawn_clusters(visitor, "label-map") == named(fitted().label_clusters_)

    visitor.slide("Labelset size", 2)
    model = fitted(labelset_size=5)
    clusters = named(model.label_clusters_)
    assert drawn_clusters(visitor, "label-map") == clusters
    assert visitor.traces("cluster-sizes")[0]["y"] == [len(labels) for labels in clusters]
    expect(visitor.chart("cluster-sizes")).to_contain_text("cap: 3 labels")
    expect(visitor.chart("label-map").locator(".x2y2 .point")).to_have_count(5)

    [heat] = visitor.click("Distances").traces("label-distances")
    order = [PHOTOS.label_names.index(cell.split(" (")[0]) for cell in heat["x"]]
    homes = [next(c for c, held in enumerate(model.label_clusters_) if j in held) for j in order]
    assert homes == sorted(homes)
    differing = (PHOTOS.Y[TRAIN, order[0]] != PHOTOS.Y[TRAIN, order[-1]]).sum()
    assert round(heat["z"][0][-1] ** 2) == differing

    visitor.click("Labelsets")
    votes = {trace["name"]: trace["y"] for trace in visitor.traces("votes")}
    for title, each in {"LC-RAKEL": model, "RAkEL": fitted(Rakel, labelset_size=5)}.items():
        marks = traces_of_clusters(visitor, f"{title.lower()}-labelsets")
        drawn = {pair for trace in marks for pair in zip(trace["x"], trace["text"], strict=True)}
        assert drawn == {(n, name) for n, s in enumerate(named(each.labelsets_), 1) for name in s}
        assert votes[title] == np.bincount(np.ravel(each.labelsets_), minlength=12).tolist()


def test_k_means_goes_forward_back_and_plays_to_the_models_clusters(visitor):
    visitor.open("/label-clusters?view=steps")
    narration = visitor.page.locator(".st-key-narration")
    expect(narration).to_contain_text("Start.")
    visitor.click("Next eviction")
    expect(narration).to_contain_text("Pass 1: eviction.")
    visitor.click("Back")
    expect(narration).to_contain_text("one over the cap")
    assert max(map(len, drawn_clusters(visitor, "balanced-kmeans"))) == 5
    visitor.click("Forward").click("Next pass")
    expect(narration).to_contain_text("Pass 2: the centres move.")

    visitor.slider("Move").press("End")
    visitor.settle().slide("Move", -2).click("Play", wait=False)
    expect(narration).to_contain_text("Done.")
    assert drawn_clusters(visitor.settle(), "balanced-kmeans") == named(fitted().label_clusters_)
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
    verdict = visitor.page.locator(".st-key-verdict")
    expect(verdict).to_contain_text(predicted(shares[row] >= 0.5))
    expect(verdict).to_contain_text("makes that a yes")

    visitor.slide("Vote threshold", 1)
    expect(verdict).to_contain_text(predicted(shares[row] >= 0.55))
    visitor.slide("Vote threshold", -1).page.get_by_text("A tie is a no").click()
    expect(verdict).to_contain_text("makes that a no")
    expect(verdict).to_contain_text(predicted(shares[row] > 0.5))
