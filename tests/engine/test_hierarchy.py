from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import mlcore
from mlcore.engine.fitting import fit_trial
from mlcore.engine.recipe import Recipe, plan
from mlcore.evaluation.splits import Protocol

# A child comes before its parent, and one has two parents.
PAIRS = (("d", "c"), ("c", "a"), ("c", "b"))
RANDOM = np.random.RandomState(0)
FRAME = pd.DataFrame(RANDOM.rand(80, 3), columns=list("xyz"))
FLAT = mlcore.load_dataset(FRAME.assign(**{n: RANDOM.rand(80) < 0.5 for n in "dcba"}), list("dcba"))
DATA = replace(FLAT, links=PAIRS)


def violations(table):
    kinds = ("score", "predicted")
    return sum((table[f"{k}:{c}"] > table[f"{k}:{p}"]).sum() for k in kinds for c, p in PAIRS)


@pytest.mark.parametrize("rule", ["fixed", "per-label"])
def test_a_saved_model_obeys_the_hierarchy(rule, tmp_path):
    assert violations(mlcore.train_model(DATA, "br", threshold_rule=rule).predict(FRAME)) > 0
    model = mlcore.train_model(DATA, {"method": "br", "hierarchy": True}, threshold_rule=rule)
    model.save(tmp_path / "model.mlcore")
    assert violations(mlcore.load_model(tmp_path / "model.mlcore").predict(FRAME)) == 0


def test_an_outside_estimator_obeys_it():
    model = mlcore.train_model(DATA, {"estimator": KNeighborsClassifier(), "hierarchy": True})
    assert violations(model.predict(FRAME)) == 0


def test_it_shares_the_fit_and_is_what_gets_scored():
    recipes = [Recipe("ml-knn", threshold_rule="per-label", hierarchy=on) for on in (False, True)]
    off, on = plan([DATA], recipes, Protocol("repeats", 1), 0)
    assert off.key == replace(off, data=FLAT).key != on.key
    assert off.units[0].key == on.units[0].key
    fit = fit_trial(on)
    methods = ["ml-knn", {"method": "ml-knn", "hierarchy": True}]
    means = mlcore.compare(DATA, methods, repeats=1, threshold_rule="per-label").summary()
    scored = means.droplevel("dataset")["ml-knn (hierarchy)"].to_dict()
    assert scored == pytest.approx(dict(mlcore.score(fit.truth, fit.predicted, fit.scores)))
    assert not means["ml-knn"].equals(means["ml-knn (hierarchy)"])


def test_without_a_hierarchy_the_option_is_refused():
    with pytest.raises(ValueError, match="no hierarchy to obey"):
        mlcore.compare(FLAT, {"method": "br", "hierarchy": True})
