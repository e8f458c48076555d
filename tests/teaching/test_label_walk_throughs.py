"""The k-means replay and the ballot end where the fitted model does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlcore import LCRakel
from mlcore.data.sources.library import load_named
from mlcore.engine.fitting import fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Protocol
from mlcore.methods.labelsets.balanced_kmeans import cluster_cap
from mlcore.methods.registry import METHODS
from mlcore.plots.ballot import row_ballot
from mlcore.plots.kmeans_replay import Replay

PHOTOS = load_named("photos")


@pytest.mark.parametrize("k", [1, 3, 5, 12])
def test_the_replay_ends_on_the_fitted_models_clusters(k):
    model = LCRakel(labelset_size=k, n_models=1, random_state=k).fit(PHOTOS.X, PHOTOS.Y)
    replay = Replay(model.draw(PHOTOS.Y).passes, cluster_cap(12, k))
    assert replay.at(replay.last - 1).clusters == model.label_clusters_
    assert replay.at(replay.last).clusters == model.label_clusters_


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(2, 9), st.integers(1, 9), st.integers(1, 8), st.integers(0, 999))
def test_each_move_does_what_its_words_say(n_labels, k, n_rows, seed):
    """Few rows make many identical labels, and so empty clusters to refill."""
    k, Y = min(k, n_labels), np.random.RandomState(seed).randint(2, size=(n_rows, n_labels))
    passes = LCRakel(labelset_size=k, random_state=seed).draw(Y).passes
    replay, names = Replay(passes, cluster_cap(n_labels, k)), list("ABCDEFGHJ")
    for move in range(1, replay.last):
        before, now = replay.at(move - 1), replay.at(move)
        words = " ".join(replay.tell(now, names))
        if now.step is None:
            assert "new centres" in words and not any(now.clusters)
            assert before.clusters == passes[now.round].centres
            continue
        kind, label, cluster = now.step
        assert f"shelf {cluster + 1}" in words.lower() and f"“{names[label]}”" in words
        assert (label in now.clusters[cluster]) == (kind != "evict")
        assert ("is evicted" in words) == (replay.next_eviction(move - 1) == move)
        assert ("is evicted" in words) == (len(before.clusters[cluster]) > replay.cap)
    assert replay.at(replay.last - 1).clusters == passes[-1].clusters


@pytest.mark.parametrize("setting", [{}, {"strict": True}, {"n_models": 2, "threshold": 0.3}])
def test_the_ballot_gives_the_models_scores_and_answers(setting):
    train, test = split = Protocol("folds", 10).splits(PHOTOS, 0)[0]
    fit = fit_trial(Trial(PHOTOS, METHODS["lc-rakel"], setting, split, 0))
    model = LCRakel(**setting, random_state=0)
    model.fit(PHOTOS.X[train], PHOTOS.Y[train])
    tallies = [row_ballot(fit, row) for row in test]
    assert np.array_equal([t["share"] for t in tallies], model.predict_proba(PHOTOS.X[test]))
    assert np.array_equal([t["predicted"] for t in tallies], model.predict(PHOTOS.X[test]))
