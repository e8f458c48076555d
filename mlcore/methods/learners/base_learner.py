"""The learner that a method wraps when it is given ``estimator=``."""

from typing import Any

from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlcore.arrays import Floats, Integers, Matrix


def check_learner(estimator: Any) -> None:
    is_learner = hasattr(estimator, "fit") and not isinstance(estimator, type)
    if estimator is not None and not is_learner:
        raise ValueError(
            f"estimator is {estimator!r}; choose a scikit-learn classifier, such as "
            "LogisticRegression(), or None for the linear SVM."
        )


def fit_clone(estimator: Any, X: Matrix, classes: Integers, weights: Floats | None = None) -> Any:
    """A fitted copy. Seeds left open are fixed, or threads would race for NumPy's global one."""
    model = clone(estimator)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, 0))
    if weights is None:
        return model.fit(X, classes)
    if not has_fit_parameter(model, "sample_weight"):
        raise ValueError(
            f"{type(model).__name__} takes no sample_weight; choose another estimator, "
            "or give no weights."
        )
    return model.fit(X, classes, sample_weight=weights)
