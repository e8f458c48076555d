"""The learner that a method wraps when it is given ``estimator=``."""

from typing import Any

from sklearn.base import clone

from mlcore.arrays import Integers, Matrix


def fit_clone(estimator: Any, X: Matrix, target: Integers) -> Any:
    """A fitted copy. Seeds left open are fixed, or threads would race for NumPy's global one."""
    model = clone(estimator)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, 0)).fit(X, target)
