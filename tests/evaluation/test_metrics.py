import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from sklearn.metrics import average_precision_score, roc_auc_score

import mlcore
from mlcore.evaluation.metrics import (
    KNOWN_METRICS,
    METRICS,
    all_metrics,
    metric_value,
    ranking_metrics,
    set_metrics,
)
from tests.real_data import halves, material, mulan_pair


@pytest.mark.parametrize("name", ["birds", "medical"])
def test_mulans_scores_give_mulans_figures(name):
    scores = np.loadtxt(material(f"reference/mulan-ml-knn-scores-{name}.csv"), delimiter=",")
    figures = pd.read_csv(material("reference/mulan-results.csv"))
    figures = figures[(figures.dataset == name) & (figures.method == "ml-knn")]
    truth = halves(mulan_pair(name))[3]
    expected = dict(zip(figures.metric, figures.value, strict=True))
    found = all_metrics(truth, scores >= 0.5, scores, convention="mulan")
    assert found == pytest.approx(expected, abs=1e-9, rel=0)


@given(st.integers(0, 10**6), st.integers(2, 30), st.integers(2, 9))
def test_scikit_learn_agrees_where_the_conventions_do(seed, n_rows, n_labels):
    random = np.random.default_rng(seed)
    truth = (random.random((n_rows, n_labels)) < 0.3).astype(int)
    scores = random.random(truth.shape)
    said = (scores > 0.7).astype(int)
    ours = all_metrics(truth, said, scores, convention="mulan")
    labelled = truth.any(axis=1)
    theirs = {
        "hamming_loss": sk.hamming_loss(truth, said),
        "subset_accuracy": sk.accuracy_score(truth, said),
        "example_accuracy": sk.jaccard_score(truth, said, average="samples", zero_division=1),
        "example_f1": sk.f1_score(truth, said, average="samples", zero_division=1),
        "micro_f1": sk.f1_score(truth, said, average="micro", zero_division=1),
        "macro_f1": sk.f1_score(truth, said, average="macro", zero_division=1),
        "ranking_loss": sk.label_ranking_loss(truth, scores),
        "coverage": sk.coverage_error(truth, scores) - labelled.mean(),
    }
    if labelled.any():
        precision = sk.label_ranking_average_precision_score(truth[labelled], scores[labelled])
        theirs["average_precision"] = precision
    assert list(ours) == list(METRICS)
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("truth", "said", "expected"), [([0, 0], [0, 0], 1), ([1, 0], [0, 0], 0), ([0, 0], [1, 0], 0)]
)
def test_an_empty_set_is_right_only_against_an_empty_set(truth, said, expected):
    values = set_metrics(np.array([truth]), np.array([said]), "mulan")
    names = ["example_accuracy", "example_precision", "example_recall", "example_f1", "micro_f1"]
    assert [values[name] for name in names] == [expected] * 5


def test_the_later_label_wins_a_tie():
    tied = np.zeros((1, 3))
    assert ranking_metrics(np.array([[0, 0, 1]]), tied)["one_error"] == 0
    assert ranking_metrics(np.array([[1, 0, 0]]), tied) == pytest.approx(
        {"ranking_loss": 1, "one_error": 1, "coverage": 2, "average_precision": 1 / 3}
    )


def test_what_has_nothing_to_find_is_left_out_unless_mulan_counts_it():
    truth, scores = np.array([[0, 0, 0], [0, 1, 0]]), np.array([[3, 2, 1], [1, 9, 2]])
    names = ["macro_f1", "ranking_loss", "one_error", "coverage", "precision_at_1", "example_f1"]

    def values(*convention):
        return [metric_value(name, truth, 0 * truth, -scores, *convention) for name in names]

    assert values() == [0, 1, 1, 2, 0, 0.5]
    assert values("mulan") == [2 / 3, 0.5, 1, 1, 0, 0.5]
    assert metric_value("one_error", truth, truth, scores) == 0
    assert np.isnan(metric_value("micro_f1", 0 * truth, 0 * truth, scores))


@pytest.mark.parametrize("convention", ["default", "mulan"])
def test_unknown_cells_count_for_nothing(convention):
    random = np.random.default_rng(0)
    truth, scores = (random.random((40, 7)) < 0.3).astype(float), random.random((40, 7))

    def values(truth, scores):
        found = all_metrics(truth, scores > 0.6, scores, KNOWN_METRICS, convention)
        alone = {
            name: metric_value(name, truth, scores > 0.6, scores, convention) for name in found
        }
        assert found == pytest.approx(alone)
        return found

    padded = np.pad(truth, ((0, 1), (0, 0)), constant_values=np.nan)
    assert values(padded, np.vstack([scores, scores[:1]])) == pytest.approx(values(truth, scores))
    truth[random.random(truth.shape) < 0.3] = np.nan
    known, found = ~np.isnan(truth), values(truth, scores)
    assert values(truth, np.where(known, scores, 1 - scores)) == found
    assert found["micro_f1"] == pytest.approx(sk.f1_score(truth[known], scores[known] > 0.6))
    assert found["hamming_loss"] == pytest.approx(
        sk.hamming_loss(truth[known], scores[known] > 0.6)
    )
    assert found["micro_auc"] == pytest.approx(roc_auc_score(truth[known], scores[known]))


@pytest.mark.parametrize("average", ["micro", "macro"])
def test_the_areas_are_scikit_learns_without_a_label_that_no_row_has(average):
    random = np.random.default_rng(0)
    truth = (random.random((60, 5)) < [0.5, 0.3, 0.2, 0.1, 0]).astype(np.int8)
    scores = (truth + random.normal(size=truth.shape)).round(1)
    names = [f"{average}_auc", f"{average}_average_precision"]
    found = mlcore.score(truth, truth, scores, metrics=names)
    kept = slice(None if average == "micro" else 4)
    for name, peer in zip(names, (roc_auc_score, average_precision_score), strict=True):
        assert found[name] == pytest.approx(peer(truth[:, kept], scores[:, kept], average=average))
    assert np.isnan(list(mlcore.score(0 * truth, truth, scores, metrics=names).values())).all()


def test_precision_at_k_by_a_worked_example():
    truth, scores = [[1, 0, 1, 0], [0, 1, 0, 0]], [[9, 8, 1, 7], [9, 8, 7, 6]]
    found = mlcore.score(truth, truth, scores, metrics=[f"precision_at_{k}" for k in (1, 3, 5)])
    assert list(found.values()) == pytest.approx([1 / 2, (1 / 3 + 1 / 3) / 2, (2 / 5 + 1 / 5) / 2])
    with pytest.raises(ValueError, match="needs scores"):
        mlcore.score(truth, truth, metrics="macro_auc")
