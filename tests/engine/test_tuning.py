"""Tuning within each split."""

from dataclasses import replace

import numpy as np
import pytest

import mlcore
from mlcore.data.sources.library import load_named
from mlcore.engine.batches import make_batches, run_batch
from mlcore.engine.fitting import fit_choice, fit_trial
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_trials, unstored_units
from mlcore.engine.store import ResultStore
from mlcore.engine.tuning import Tune
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS

PHOTOS = load_named("photos").sample(120)


def tuned(name, rule="fixed", data=PHOTOS, trials=4, **setting):
    recipe = Recipe(name, setting, threshold_rule=rule, tune=Tune("micro_f1", trials))
    return plan([data], [recipe], Protocol("folds", 2), 0)[0]


@pytest.mark.parametrize(("name", "rule"), [("br", "per-label"), ("rakel", "fixed")])
def test_the_test_rows_labels_change_no_choice(name, rule):
    trial = tuned(name, rule)

    def flipped(rows):
        Y = PHOTOS.Y.copy()
        Y[rows] = 1 - Y[rows]
        return next(run_trials([tuned(name, rule, replace(PHOTOS, Y=Y))]))

    honest, changed = next(run_trials([trial])), flipped(trial.split.test)
    assert changed.choice == honest.choice
    assert changed.metrics["micro_f1"] < honest.metrics["micro_f1"]
    assert flipped(trial.split.train[:20]).choice != honest.choice


def test_the_choice_is_the_best_by_inner_folds_worked_by_hand():
    trial, values = tuned("br", learner="logistic", trials=20), {}
    folds = trial.split.inner_folds(3, 0)
    truth = np.vstack([PHOTOS.Y[fold.test] for fold in folds])
    for cost in METHODS["br"].parameter("cost").sweep_for(12):
        model = METHODS["br"].build({"learner": "logistic", "cost": cost})
        said = [model.fit(PHOTOS.X[a], PHOTOS.Y[a]).predict(PHOTOS.X[b]) for a, b in folds]
        values[cost] = mlcore.score(truth, np.vstack(said))["micro_f1"]
    choice = fit_choice(trial)
    assert (choice.score, choice.default_score) == (max(values.values()), values[1.0])
    assert values[choice.setting["cost"]] == choice.score
    assert fit_trial(trial).model.cost == choice.setting["cost"]


def test_candidates_start_at_the_default_and_vary_only_what_applies_and_is_not_held():
    few, many = (tuned("rakel", trials=count, n_models=6).candidates for count in (3, 9))
    assert few == many[:3] and few[0] == {"labelset_size": 3, "cost": 1.0}
    assert len({tuple(drawn.values()) for drawn in many}) == 9
    assert set(tuned("br", learner="random-forest").candidates[0]) == {
        "n_trees",
        "min_samples_leaf",
    }


def test_a_backend_gets_a_batch_for_each_inner_fold_and_the_store_gives_all_back(tmp_path):
    trial, store, sizes = tuned("rakel"), ResultStore(tmp_path / "store"), []

    def backend(batches):
        sizes.append([len(batch) for batch in batches])
        return (result for batch in batches for result in run_batch(batch, 1))

    assert sum(map(len, make_batches(unstored_units([trial], store)))) == 4 * 3 + 2
    (outcome,) = run_trials([trial], store, backend)
    assert sizes[0] == [4, 4, 4] and len(sizes) == 2
    assert store.outcomes([trial]) == [outcome]
    assert outcome.untuned == next(run_trials([trial.settled({})])).metrics
    assert outcome.metrics == next(run_trials([outcome.settled])).metrics


def test_a_trained_model_is_tuned_too(tmp_path):
    model = mlcore.train_model(PHOTOS, {"method": "br", "learner": "logistic", "tune": "macro_auc"})
    model.save(tmp_path / "model")
    about = mlcore.load_model(tmp_path / "model").about
    assert about["tuned"] == {"metric": "macro_auc", "trials": 20}
    assert about["setting"]["cost"] == model.estimator.cost != 1.0
