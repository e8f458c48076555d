import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore.data.sources.library import load_named
from mlcore.engine import memory, threads
from mlcore.engine.fitting import fit_trial
from mlcore.engine.recipe import Recipe, plan, results_table
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore
from mlcore.evaluation.splits import Protocol
from tests.engine.probe import FAILS, FITS, PROBE

PHOTOS = load_named("photos")
TWO = Protocol("folds", 2)


@pytest.fixture(autouse=True)
def no_fits_yet():
    FITS.clear()


def sweep(levels, setting=None, rule="fixed", data=PHOTOS, seed=0):
    return plan(
        [data],
        [Recipe("probe", setting or {}, "probe", threshold_rule=rule, own=PROBE)],
        TWO,
        seed,
        {"level": levels},
    )


def table(outcomes):
    results = results_table(outcomes)
    return results.sort_values(list(results.columns[:-1]), ignore_index=True)


def test_going_back_to_a_setting_or_restarting_costs_no_fit():
    first = table(run_trials(sweep([1, 2]), ResultStore()))
    assert sorted(FITS) == [1, 1, 2, 2]
    again = list(run_trials(sweep([1, 2]), ResultStore()))
    pd.testing.assert_frame_equal(table(again), first)
    assert {outcome.notes for outcome in again} == {("level 1",), ("level 2",)}
    list(run_trials(sweep([2, 3]), ResultStore()))
    assert sorted(FITS) == [1, 1, 2, 2, 3, 3]


def test_a_units_key_follows_what_decides_its_scores_and_nothing_else():
    unit = sweep([1])[0].units[0]
    same = [
        replace(unit, setting={}),
        replace(unit, setting={"level": 1, "threshold": 0.3}),
        replace(unit, data=replace(PHOTOS, name="renamed")),
    ]
    different = [
        replace(unit, setting={"level": 2}),
        replace(unit, seed=1),
        replace(unit, method=replace(PROBE, revision=2)),
        replace(unit, split=TWO.splits(PHOTOS, 0)[1]),
        replace(unit, data=replace(PHOTOS, X=PHOTOS.X + 1)),
        replace(unit, data=replace(PHOTOS, Y=1 - PHOTOS.Y)),
    ]
    assert {other.key for other in same} == {unit.key}
    assert len({unit.key, *(other.key for other in different)}) == 7


def test_a_sweep_of_the_threshold_is_one_fit_per_split():
    trials = plan([PHOTOS], [Recipe("probe", own=PROBE)], TWO, 0, {"threshold": [0.2, 0.5, 0.8]})
    results = results_table(run_trials(trials))
    recall = results[results.metric == "example_recall"].groupby("threshold").value.mean()
    assert len(FITS) == 2
    assert recall[0.2] > recall[0.5] > recall[0.8]


def test_two_threshold_rules_share_their_inner_fits():
    list(run_trials(sweep([1], rule="cardinality") + sweep([1], rule="per-label")))
    assert len(FITS) == 2 * (1 + 3)


def test_runs_at_the_same_time_fit_each_unit_once():
    trials, results = sweep([1, 2], {"pause": 0.05}), []
    runs = [
        threading.Thread(target=lambda: results.append(table(run_trials(trials, ResultStore()))))
        for _ in range(5)
    ]
    for run in runs:
        run.start()
    for run in runs:
        run.join()
    assert sorted(FITS) == [1, 1, 2, 2]
    assert [result.equals(results[0]) for result in results] == [True] * 5


def test_one_failed_unit_gives_its_reason_and_loses_no_other():
    outcomes = list(run_trials(sweep([1, FAILS, 2]), ResultStore()))
    reasons = sorted((outcome.trial.tags["level"], outcome.error) for outcome in outcomes)
    assert reasons == [(1, None)] * 2 + [(2, None)] * 2 + [(FAILS, "unlucky")] * 2


@pytest.mark.parametrize(
    ("name", "grid"),
    [
        ("lc-rakel", {"n_models": [6, 12], "labelset_size": [2, 3]}),
        ("mll-bct", {"n_trees": [10, 20]}),
    ],
)
def test_shared_separate_and_stored_runs_agree_on_any_number_of_cores(name, grid, monkeypatch):
    trials = plan([PHOTOS], [Recipe(name)], TWO, 3, grid)
    for module in (memory, threads):
        monkeypatch.setattr(module, "core_count", lambda: 5)
    shared = table(run_trials(trials, ResultStore()))
    monkeypatch.setattr(memory, "core_count", lambda: 1)
    separate = table(outcome for trial in trials for outcome in run_trials([trial]))
    pd.testing.assert_frame_equal(shared, separate, check_exact=True)
    stored = ResultStore().finished(trials[0].units[0]).scores
    np.testing.assert_array_equal(stored, fit_trial(trials[0]).scores)
