import re
from collections import Counter

import numpy as np
import pytest

import mlcore
from mlcore.data.sources.library import load_named
from mlcore.plots.fitted import plot_cf_tree, plot_label_clusters

PHOTOS = load_named("photos")
FEW = PHOTOS.take(np.arange(60))


def fit(model):
    return model.fit(FEW.X, FEW.Y)


def test_the_clusters_are_the_models_own_also_with_more_rows():
    model = fit(mlcore.LCRakel(n_models=4, random_state=0))
    picture = plot_label_clusters(model, PHOTOS)
    homes = {j: n for n, labels in enumerate(model.label_clusters_, 1) for j in labels}
    drawn = re.findall(r'data-key="label-(\d+)" data-shelf="(\d+)"', picture.svg())
    assert {int(label): int(shelf) for label, shelf in drawn} == homes
    assert picture.frame()["cluster"].to_dict() == homes


@pytest.mark.parametrize("kind", ["MLLBCT", "CrossFittedMLLBCT"])
def test_the_tree_is_the_models_own_also_with_more_rows(kind):
    picture = plot_cf_tree(fit(getattr(mlcore, kind)(n_trees=2)), PHOTOS)
    assert "CF-Tree of 60 training rows. Does it find themes? Yes" in picture.svg()
    sea = picture.frame().query("label == 'sea'")
    assert sea["rows"] @ sea["share"] == pytest.approx(
        PHOTOS.Y[:, PHOTOS.label_names.index("sea")].sum()
    )


def test_the_picture_numbers_the_leaves_as_apply_does():
    model = fit(mlcore.MLLBCT(n_trees=2))
    drawn = re.findall(r"Leaf (\d+) \(.+?\) holds (\d+) row", plot_cf_tree(model, PHOTOS).svg())
    assert Counter({int(leaf): int(n) for leaf, n in drawn}) == Counter(model.apply(PHOTOS.X))


def test_a_trained_model_is_drawn():
    model = mlcore.train_model(FEW, "lc-rakel")
    assert plot_label_clusters(model, PHOTOS).svg().count("data-shelf") == PHOTOS.n_labels


def test_a_wrong_argument_is_told_the_way_out():
    rakel, k_means = fit(mlcore.LCRakel(n_models=4)), mlcore.MLLBCT(n_trees=2, clustering="k-means")
    for plot, model, data, error, advice in [
        (plot_label_clusters, PHOTOS, rakel, TypeError, "model comes first"),
        (plot_label_clusters, rakel, PHOTOS.Y, TypeError, "load_dataset"),
        (plot_label_clusters, mlcore.LCRakel, PHOTOS, TypeError, "not the class LCRakel"),
        (plot_label_clusters, mlcore.LCRakel(), PHOTOS, ValueError, r"model\.fit"),
        (plot_label_clusters, rakel, load_named("digits"), ValueError, "same columns"),
        (plot_cf_tree, rakel, PHOTOS, TypeError, r"mlcore\.MLLBCT"),
        (plot_cf_tree, mlcore.MLLBCT(), PHOTOS, ValueError, r"model\.fit"),
        (plot_cf_tree, fit(k_means), PHOTOS, ValueError, 'clustering="cf-tree"'),
    ]:
        with pytest.raises(error, match=advice):
            plot(model, data)
