"""scikit-learn's own checks of an estimator, on every method."""

import numpy as np
import pytest
from sklearn.utils import estimator_checks
from sklearn.utils.validation import has_fit_parameter

from mlcore.methods import base
from mlcore.methods.boosting import cross_fitted, label_model
from mlcore.methods.registry import METHODS

FEW = ("n_trees", "n_folds", "n_chains")
MODELS = [
    method.build({p.name: 2 for p in method.parameters if p.name in FEW}, 0, 1)
    for method in METHODS.values()
]
# These give classes 1 and 2, where a label is 0 or 1. The second test runs them with those.
OTHER_CLASSES = [
    "check_classifier_data_not_an_array",
    "check_estimators_dtypes",
    "check_fit2d_1feature",
]
OTHER_CLASSES_WEIGHTED = [
    "check_sample_weights_not_an_array",
    "check_sample_weights_not_overwritten",
    "check_sample_weights_pandas_series",
    "check_sample_weights_shape",
]


def with_other_classes(model):
    return OTHER_CLASSES + OTHER_CLASSES_WEIGHTED * has_fit_parameter(model, "sample_weight")


def expected_failures(model):
    name = type(model).__name__
    reasons = dict.fromkeys(with_other_classes(model), "Its classes are not 0 and 1.")
    reasons["check_classifiers_classes"] = "Its classes are words, not 0 and 1."
    reasons["check_classifiers_train"] = "It wants a flat prediction, not rows x labels."
    if hasattr(model, "predict_proba"):
        for layout in ("array", "matrix"):
            reasons[f"check_estimator_sparse_{layout}"] = "It wants two probabilities for a label."
    if name in ("LCRakel", "Rakel", "LabelPowerset", "ExtraTrees", "BRRandomForest"):
        reasons["check_classifiers_multilabel_output_format_predict_proba"] = (
            "A share of votes can be exactly 0 or 1."
        )
    if name in ("LLSF", "LLSFDL"):
        reasons["check_classifier_multioutput"] = "Its scores say yes from 0.5, not from 0."
    if name in ("BRXGBoost", "BRRandomForest", "ChainEnsemble"):
        for layout in ("dense", "sparse"):
            reasons[f"check_sample_weight_equivalence_on_{layout}_data"] = (
                "It samples the rows, so copies of a row are not drawn together."
            )
    return reasons


@pytest.fixture(autouse=True)
def few_final_trees(monkeypatch):
    monkeypatch.setattr(label_model, "FINAL_ROUNDS", 3)
    monkeypatch.setattr(cross_fitted, "_FINAL_ROUNDS", 3)


@estimator_checks.parametrize_with_checks(
    MODELS, expected_failed_checks=expected_failures, xfail_strict=True
)
def test_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("model", MODELS, ids=list(METHODS))
def test_the_checks_with_other_classes_pass_on_0_and_1(model, monkeypatch):
    checked = base._checked_labels
    monkeypatch.setattr(base, "_checked_labels", lambda y: checked(np.asarray(y) % 2))
    for name in with_other_classes(model):
        getattr(estimator_checks, name)(type(model).__name__, model)
