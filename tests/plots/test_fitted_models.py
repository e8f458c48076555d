import subprocess
import sys

import numpy as np
import pytest

import mlcore
from mlcore.data.sources.library import load_named
from mlcore.plots.cf_tree import plot_cf_tree
from mlcore.plots.label_clusters import plot_label_clusters

PHOTOS = load_named("photos")
FEW = PHOTOS.take(np.arange(60))


def fit(model):
    return model.fit(FEW.X, FEW.Y)


def trace(figure, name):
    return next(figure.select_traces({"name": name}))


def test_the_clusters_are_the_models_own_also_with_more_rows():
    model = fit(mlcore.LCRakel(n_models=4, random_state=0))
    figure = plot_label_clusters(model, PHOTOS)
    seats = trace(figure, "Labels")
    assert dict(zip(seats.hovertext, seats.customdata, strict=True)) == {
        PHOTOS.label_names[label]: f"Cluster {number}"
        for number, labels in enumerate(model.label_clusters_, 1)
        for label in labels
    }
    assert "shel" in figure.layout.title.subtitle.text


@pytest.mark.parametrize("kind", ["MLLBCT", "CrossFittedMLLBCT"])
def test_the_tree_is_the_models_own_also_with_more_rows(kind):
    figure = plot_cf_tree(fit(getattr(mlcore, kind)(n_trees=2)), PHOTOS)
    assert figure.layout.title.text == "CF-Tree of 60 training rows"
    assert "Yes" in figure.layout.title.subtitle.text
    sizes = [int(text.split()[-2]) for text in trace(figure, "leaves").hovertext]
    assert sum(sizes) == PHOTOS.n_rows
    sea = figure.layout.yaxis2.ticktext.index("sea")
    in_all = PHOTOS.Y[:, PHOTOS.label_names.index("sea")].sum()
    assert np.dot(trace(figure, "labels").z[sea], sizes) == pytest.approx(in_all)


def test_a_trained_model_is_drawn():
    model = mlcore.train_model(FEW, "lc-rakel")
    assert len(trace(plot_label_clusters(model, PHOTOS), "Labels").x) == PHOTOS.n_labels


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


def test_importing_the_plots_leaves_plotlys_template_alone():
    code = "import plotly.io as p; t = p.templates.default; import mlcore.plots.label_clusters; "
    subprocess.run([sys.executable, "-c", code + "assert p.templates.default == t"], check=True)
