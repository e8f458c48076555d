from dataclasses import replace

import numpy as np
import pytest

from mlcore.data.sources.library import load_named
from mlcore.engine.fitting import fit_thresholds
from mlcore.engine.units import Trial
from mlcore.evaluation.differences import Difference
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.cautions import baseline_caution, edge_caution, noise_caution
from mlcore.experiments.search import Search
from mlcore.experiments.sweeps import sweep_values
from mlcore.methods.registry import METHODS, get_method

PHOTOS = load_named("photos")
SPLIT = Protocol().splits(PHOTOS, 0)[0]
LC_RAKEL = get_method("lc-rakel")


def search(data, metric="micro_f1", names=("labelset_size", "threshold"), budget=8):
    *attempts, verdict = Search(
        Trial(data, LC_RAKEL, {}, SPLIT, 0, "fixed"), names, METRICS[metric], budget
    ).run()
    return attempts, verdict


@pytest.mark.parametrize("rule", ["cardinality", "per-label"])
def test_the_test_rows_labels_change_neither_the_choice_nor_the_thresholds(rule):
    few = PHOTOS.take(np.arange(150), "few")
    split = Protocol().splits(few, 0)[0]

    def trial(flipped, setting):
        Y = few.Y.copy()
        Y[flipped] = 1 - Y[flipped]
        return Trial(replace(few, Y=Y), LC_RAKEL, {"n_models": 12, **setting}, split, 0, rule)

    def cutoffs(flipped, setting):
        return fit_thresholds(trial(flipped, setting)).cutoffs.tolist()

    def learned(flipped):
        *attempts, verdict = Search(
            trial(flipped, {}), ["labelset_size"], METRICS["micro_f1"], 3
        ).run()
        return (
            attempts,
            verdict.chosen,
            cutoffs(flipped, verdict.chosen.setting),
        ), verdict.chosen_test

    (honest, score), (tampered, tampered_score) = learned([]), learned(split.test)
    assert tampered == honest
    assert tampered_score < score - 0.4
    assert cutoffs(split.train[:60], honest[1].setting) != honest[2]


@pytest.mark.parametrize(("metric", "best"), [("micro_f1", max), ("hamming_loss", min)])
def test_it_tries_distinct_settings_from_the_default_on_and_picks_the_best(metric, best):
    attempts, verdict = search(PHOTOS, metric)
    assert attempts[0].setting == verdict.default.setting == {"labelset_size": 3, "threshold": 0.5}
    assert len({tuple(attempt.setting.values()) for attempt in attempts}) == 8
    assert verdict.chosen.score == best(attempt.score for attempt in attempts)
    assert best(verdict.chosen_test, verdict.baseline_test) == verdict.chosen_test


def test_a_space_smaller_than_the_budget_ends_early():
    attempts, _ = search(PHOTOS, names=["strict"], budget=50)
    assert [attempt.setting for attempt in attempts] == [{"strict": False}, {"strict": True}]


def test_each_caution_appears_only_when_it_applies():
    k, f1, loss = LC_RAKEL.parameter("labelset_size"), METRICS["micro_f1"], METRICS["one_error"]
    assert [len(edge_caution(k, best, [2, 3, 4], 12)) for best in (2, 3, 4)] == [1, 0, 1]
    gaps = [Difference(mean, mean - 0.1, mean + 0.1) for mean in (-0.2, -0.05, 0, 0.05, 0.2)]
    assert [len(noise_caution(f1, gap)) for gap in gaps] == [0, 0, 0, 1, 0]
    assert [len(noise_caution(loss, gap)) for gap in gaps] == [0, 1, 0, 0, 0]
    assert "One split" in noise_caution(f1, Difference(0.4, np.nan, np.nan))[0]
    assert [len(baseline_caution(loss, value, 0.2)) for value in (0.1, 0.2, 0.3)] == [0, 1, 1]


@pytest.mark.parametrize("n_labels", [1, 2, 6, 374])
def test_any_range_gives_a_short_sweep_of_values_on_the_slider(n_labels):
    for method in METHODS.values():
        for parameter in method.parameters:
            offered = parameter.values_for(n_labels)
            assert {*parameter.sweep_for(n_labels), parameter.default_for(n_labels)} <= set(offered)
            for low, high in [(0, -1), (0, 0), (len(offered) // 3, len(offered) // 2)]:
                values = sweep_values(parameter, n_labels, offered[low], offered[high])
                assert (values[0], values[-1]) == (offered[low], offered[high])
                assert len(values) <= 21


def test_the_default_sweeps_are_the_method_notes():
    bct = get_method("mll-bct")
    assert bct.parameter("feature_ratio").sweep_for(6) == (0.1, 0.3, 0.5, 0.7, 0.9)
    assert bct.parameter("n_trees").sweep_for(6) == (40, 60, 80, 100, 120, 140)
    assert LC_RAKEL.parameter("labelset_size").sweep_for(6) == (2, 3, 4, 5)
