"""What a comparison gives beside its means."""

from dataclasses import replace

import numpy as np
import pytest

import mlcore
from mlcore.evaluation.differences import difference
from mlcore.evaluation.splits import Protocol

DATA = mlcore.load_dataset("photos").sample(90)
TUNED = {"method": "br", "tune": {"metric": "macro_f1", "trials": 3}}


@pytest.fixture
def result():
    metrics = ["macro_f1", "macro_auc"]
    return mlcore.compare(DATA, [TUNED, "br", "majority"], folds=2, repeats=2, metrics=metrics)


def values(result, method, metric="macro_f1"):
    return result.frame().query("method == @method and metric == @metric")["value"].to_numpy()


@pytest.mark.parametrize("stratified", [False, True])
def test_repeated_folds_begin_with_the_plain_ones_and_each_round_tests_every_row(stratified):
    once = Protocol("folds", 3, stratified=stratified)
    plain, twice, thrice = (
        [tuple(split.test) for split in replace(once, rounds=n).splits(DATA, 7)] for n in (1, 2, 3)
    )
    assert (thrice[:3], thrice[:6], len(set(thrice))) == (plain, twice, 9)
    assert sorted(np.concatenate(thrice[6:])) == list(range(90))


def test_choices_untuned_values_and_intervals_agree_with_the_frame(result):
    assert list(result.frame()) == ["dataset", "method", "split", "metric", "value"]
    assert result.choices()["cost"].notna().sum() == 4
    beside = result.untuned().query("metric == 'macro_f1'")
    assert beside["untuned"].tolist() == values(result, "br").tolist()
    assert beside["tuned"].tolist() == values(result, "br (tuned)").tolist()
    pair = result.differences("macro_f1").set_index(["first", "second"]).loc["br", "majority"]
    expected = difference(values(result, "br"), values(result, "majority"), 1, 1, pairs=3)
    assert (pair["low"], pair["verdict"]) == (pytest.approx(expected.low), "better")


def test_rows_scores_and_labels_values_add_up_to_the_metrics(result):
    rows = result.scores().query("method == 'br (tuned)' and split == 3")
    parts = DATA.Y[rows["row"]], rows.filter(like="predicted:"), rows.filter(like="score:")
    for name, value in mlcore.score(*parts, metrics=["macro_f1", "macro_auc"]).items():
        assert value == values(result, "br (tuned)", name)[3]
    labels = result.per_label().query("method == 'br'")
    assert labels["f1"].mean() == pytest.approx(values(result, "br").mean())
    assert labels["rows"].tolist() == DATA.Y.sum(axis=0).tolist()
    assert (result.times().filter(like="seconds") > 0).to_numpy().sum() == 3 * 2


def test_one_test_file_gets_a_bootstrap():
    found = mlcore.compare(replace(DATA, n_train=60), ["br", "majority"], given_test=True)
    (pair,) = found.differences("micro_f1").to_dict("records")
    assert (pair["test"], pair["verdict"]) == ("paired bootstrap", "better")
    gap = values(found, "br", "micro_f1") - values(found, "majority", "micro_f1")
    assert pair["low"] < pair["difference"] == pytest.approx(gap[0])
