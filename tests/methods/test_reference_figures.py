"""The rivals against figures from outside this package."""

from functools import cache

import numpy as np
import pytest

from mlcore import load_dataset
from mlcore.evaluation.metrics import all_metrics
from mlcore.evaluation.splits import Protocol
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.base import label_scores
from mlcore.methods.registry import get_method
from tests.real_data import material, mulan_pair

NAMES = ("hamming_loss", "ranking_loss", "one_error", "average_precision", "micro_f1")

# Means of five random 50/50 splits by an independent, plain scikit-learn implementation.
HALVES = {
    ("emotions", "lift"): (0.195, 0.161, 0.262, 0.802, 0.662),
    ("emotions", "reel"): (0.195, 0.157, 0.255, 0.806, 0.660),
    ("emotions", "lf-lplc"): (0.200, 0.162, 0.260, 0.802, 0.652),
    ("emotions", "llsf"): (0.198, 0.173, 0.288, 0.792, 0.667),
    ("emotions", "llsf-dl"): (0.199, 0.223, 0.309, 0.761, 0.658),
    ("yeast", "lift"): (0.197, 0.170, 0.228, 0.761, 0.638),
    ("yeast", "reel"): (0.196, 0.170, 0.226, 0.763, 0.641),
    ("yeast", "lf-lplc"): (0.198, 0.170, 0.230, 0.761, 0.643),
    ("yeast", "llsf"): (0.205, 0.182, 0.245, 0.750, 0.626),
    ("medical", "lift"): (0.014, 0.040, 0.204, 0.832, 0.699),
    ("medical", "reel"): (0.014, 0.039, 0.201, 0.835, 0.703),
    ("medical", "lf-lplc"): (0.016, 0.043, 0.227, 0.819, 0.654),
    ("medical", "llsf"): (0.011, 0.029, 0.151, 0.884, 0.787),
    ("medical", "llsf-dl"): (0.011, 0.042, 0.168, 0.866, 0.785),
}
# The splits are the same. The k-means starts and lasso solver differ, and its yeast was unscaled.
TOLERANCES = (0.005, 0.006, 0.02, 0.015, 0.025)


@cache
def whole(name):
    return load_dataset(material(f"data/{name}/{name}.arff"))


def half_splits(data, count=5):
    orders = (np.random.default_rng(seed).permutation(data.n_rows) for seed in range(count))
    return [np.split(order, [data.n_rows // 2]) for order in orders]


def measure(data, method, splits, **setting):
    rows = []
    for train, test in splits:
        model = get_method(method).build(setting, n_jobs=1).fit(data.X[train], data.Y[train])
        scores = label_scores(model, data.X[test])
        rows.append(all_metrics(data.Y[test], scores >= 0.5, scores))
    return {metric: np.mean([row[metric] for row in rows]) for metric in NAMES}


@pytest.mark.parametrize(("name", "method"), HALVES)
def test_half_splits_agree_with_an_independent_implementation(name, method):
    found = measure(whole(name), method, half_splits(whole(name)))
    for metric, expected, tolerance in zip(NAMES, HALVES[name, method], TOLERANCES, strict=True):
        assert found[metric] == pytest.approx(expected, abs=tolerance), metric


@pytest.mark.parametrize(
    ("method", "hamming_loss", "ranking_loss", "average_precision"),
    [("lift", 0.179, 0.144, 0.818), ("reel", 0.178, 0.138, 0.826)],
)
def test_emotions_agrees_with_chen_and_zhang(method, hamming_loss, ranking_loss, average_precision):
    data = whole("emotions")
    found = measure(data, method, Protocol("folds", 10).splits(data, seed=0))
    assert found["hamming_loss"] == pytest.approx(hamming_loss, abs=0.01)
    assert found["ranking_loss"] == pytest.approx(ranking_loss, abs=0.01)
    assert found["average_precision"] == pytest.approx(average_precision, abs=0.012)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("emotions", dict(zip(NAMES, (0.2013, 0.1770, 0.2822, 0.7973, 0.6639), strict=True))),
        ("yeast", {"average_precision": 0.7544, "micro_f1": 0.6384}),
    ],
)
def test_llsf_repeats_the_independent_figures_on_mulans_files(name, expected):
    data = mulan_pair(name)
    found = measure(data, "llsf", Protocol("given").splits(data, seed=0))
    assert {metric: found[metric] for metric in expected} == pytest.approx(expected, abs=1e-4)


def test_llsf_dl_on_unscaled_yeast_agrees_with_the_independent_implementation(monkeypatch):
    monkeypatch.setattr(FeatureScaler, "transform", lambda self, X: X)
    found = measure(whole("yeast"), "llsf-dl", half_splits(whole("yeast")))
    assert list(found.values()) == pytest.approx([0.206, 0.270, 0.338, 0.682, 0.623], abs=0.001)


def test_reels_last_step_takes_rare_labels_for_correlated():
    data = whole("medical")
    found = measure(data, "reel", half_splits(data, 1), adjust_scores=True)
    assert found["hamming_loss"] > 0.03


def test_llsf_dl_ranks_as_well_as_llsf_once_labels_cannot_repeat_themselves():
    data = whole("yeast")
    loose, tight = (
        measure(data, "llsf-dl", half_splits(data), label_sparsity=gamma)["ranking_loss"]
        for gamma in (0.25, 256)
    )
    assert loose > 0.22
    assert tight == pytest.approx(0.177, abs=0.006)
