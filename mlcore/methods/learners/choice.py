"""The choice of base learner, for every method that wraps one (docs/explanation/learners.md)."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
import xgboost
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.utils import check_random_state
from sklearn.utils.validation import has_fit_parameter

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.methods.base import MultiLabelEstimator
from mlcore.methods.declaration import Parameter, Span, powers
from mlcore.methods.learners.forest import Forest
from mlcore.methods.learners.svm import SVMTrainer
from mlcore.parallel import parallel_map, stop_if_cancelled
from mlcore.savable import saved_as

LEARNERS = ("svm", "logistic", "random-forest", "xgboost")


@saved_as("logistic")
@dataclass(eq=False)
class Logistic:
    """Logistic regression as features x classes weights."""

    weights: Floats
    intercepts: Floats

    @classmethod
    def fit(cls, X: Matrix, classes: Integers, weights: Floats | None, cost: float) -> Self:
        stop_if_cancelled()
        fitted = LogisticRegression(C=cost, max_iter=2000).fit(X, classes, weights)
        # For two classes, scikit-learn leaves out the first one's plane, which is 0.
        missing = int(len(fitted.coef_) == 1)
        planes = np.pad(fitted.coef_.T, [(0, 0), (missing, 0)])
        return cls(planes, np.pad(fitted.intercept_, (missing, 0)))

    def predict_proba(self, X: Matrix) -> Floats:
        return softmax(X @ self.weights + self.intercepts, axis=1)

    def predict(self, X: Matrix) -> Integers:
        return self.predict_proba(X).argmax(axis=1)


@saved_as("boosted-classes")
@dataclass(eq=False)
class BoostedClasses:
    """XGBoost, to which a 0 is missing in dense rows too, so that both layouts score alike."""

    booster: xgboost.Booster

    @classmethod
    def fit(
        cls, X: Matrix, classes: Integers, weights: Floats | None, n_trees: int, **options: float
    ) -> Self:
        matrix = xgboost.DMatrix(X, classes, weight=weights, missing=0, nthread=1)
        loss: dict[str, Any] = {"objective": "binary:logistic"}
        if classes.max() > 1:
            loss = {"objective": "multi:softprob", "num_class": int(classes.max()) + 1}
        booster = xgboost.Booster({**loss, **options, "nthread": 1}, [matrix])
        for round_number in range(n_trees):
            stop_if_cancelled()
            booster.update(matrix, round_number)
        # A slice has the trees, without the buffers of training.
        return cls(booster[:n_trees])

    def predict_proba(self, X: Matrix) -> Floats:
        shares = self.booster.inplace_predict(X, missing=0).astype(np.float64)
        return shares if shares.ndim == 2 else np.column_stack([1 - shares, shares])

    def predict(self, X: Matrix) -> Integers:
        return self.predict_proba(X).argmax(axis=1)


def fit_clone(X: Matrix, classes: Integers, weights: Floats | None, estimator: Any) -> Any:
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


@dataclass
class PlainTrainer:
    """What ``SVMTrainer`` is to the SVM, for a learner whose fits share no work."""

    X: Matrix
    row_weights: Floats | None
    fit: Callable[[Matrix, Integers, Floats | None], Any]
    gram: None = None
    notes: list[str] = field(default_factory=list)

    def take(self, rows: Integers) -> "PlainTrainer":
        weights = None if self.row_weights is None else self.row_weights[rows]
        return PlainTrainer(self.X[rows], weights, self.fit)

    def fit_binary(self, positive: Integers) -> Any:
        return self.fit(self.X, positive, self.row_weights)

    def fit_classes(self, targets: list[Integers], n_jobs: int | None) -> list[Any]:
        return parallel_map(lambda y: self.fit(self.X, y, self.row_weights), targets, n_jobs)


Trainer: TypeAlias = SVMTrainer | PlainTrainer


class Learner(NamedTuple):
    """A base learner with just the settings that matter to it, so equal ones give equal fits.

    ``fit(X, classes, weights, **options)`` takes two or more classes, numbered from 0 and all
    present. It is None for the SVM, whose fits share their work.
    """

    fit: Callable[..., Any] | None
    options: dict[str, Any]

    def trainer(self, X: Matrix, weights: Floats | None, gram: Floats | None = None) -> Trainer:
        """What fits this learner to any targets for the scaled rows ``X``."""
        if self.fit is None:
            return SVMTrainer(X, weights, gram, **self.options)
        return PlainTrainer(X, weights, partial(self.fit, **self.options))


@dataclass(kw_only=True, eq=False, repr=False)
class WrapsLearner(MultiLabelEstimator):
    """The options of a method that wraps a learner. A subclass adds its own as further fields."""

    learner: str = "svm"
    cost: float = 1.0
    n_trees: int = 100
    min_samples_leaf: int = 1
    max_depth: int = 4
    learning_rate: float = 0.1
    estimator: Any = None
    prescaled: tuple[int, int] | None = None
    random_state: Any = None
    n_jobs: int | None = -1

    def _check_options(self) -> None:
        check_choice("learner", self.learner, LEARNERS)
        check_number("cost", self.cost, 0, 1e6, above_low=True)
        check_number("n_trees", self.n_trees, 1, 10_000, whole=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, whole=True)
        check_number("max_depth", self.max_depth, 1, 30, whole=True)
        check_number("learning_rate", self.learning_rate, 0, 1, above_low=True)
        is_learner = hasattr(self.estimator, "fit") and not isinstance(self.estimator, type)
        if self.estimator is not None and not is_learner:
            raise ValueError(
                f"estimator is {self.estimator!r}; choose a scikit-learn classifier, such as "
                "LogisticRegression(), or None for the linear SVM."
            )
        if self.estimator is not None and self.learner != "svm":
            raise ValueError(
                f"learner is {self.learner!r}, and an estimator is given too; choose one of them."
            )

    def _learner(self) -> Learner:
        """Ask once in a fit: without a seed, each answer has another."""
        if self.estimator is not None:
            return Learner(fit_clone, {"estimator": self.estimator})
        options = {p.name: getattr(self, p.name) for p in _SETTINGS if self.learner in p.learners}
        if self.learner == "random-forest":
            options["seed"] = check_random_state(self.random_state).randint(2**31 - 1)
        return Learner(_FITS.get(self.learner), options)


_FITS: dict[str, Callable[..., Any]] = {
    "logistic": Logistic.fit,
    "random-forest": Forest.fit,
    "xgboost": BoostedClasses.fit,
}
LEARNER = Parameter(
    "learner",
    "Base learner",
    "The classifier that the method wraps. The linear SVM is by far the quickest.",
    default="svm",
    domain=LEARNERS,
    main=False,
)
COST = Parameter(
    "cost",
    "Cost",
    "What the SVM or logistic regression pays for an error. More fits the training rows closer.",
    default=1.0,
    domain=powers(2.0, -6, 6),
    sweep=powers(4.0, -2, 3),
    symbol="C",
    main=False,
    learners=("svm", "logistic"),
)
TREES = Parameter(
    "n_trees",
    "Trees",
    "How many trees each forest or XGBoost model has.",
    default=100,
    domain=Span(10, 500, 10),
    sweep=(20, 50, 100, 200, 400),
    main=False,
    learners=("random-forest", "xgboost"),
)
LEAF_SIZE = Parameter(
    "min_samples_leaf",
    "Fewest rows in a leaf",
    "Larger leaves give a forest smoother scores.",
    default=1,
    domain=Span(1, 20),
    sweep=(1, 2, 3, 5, 10),
    main=False,
    learners=("random-forest",),
)
_SETTINGS = (
    COST,
    TREES,
    LEAF_SIZE,
    Parameter(
        "max_depth",
        "Tree depth",
        "The most splits from the root of an XGBoost tree to a leaf.",
        default=4,
        domain=Span(1, 10),
        sweep=(2, 3, 4, 6, 8),
        main=False,
        learners=("xgboost",),
    ),
    Parameter(
        "learning_rate",
        "Learning rate",
        "How much of each tree's correction XGBoost applies. Less needs more trees.",
        default=0.1,
        domain=(0.01, 0.03, 0.1, 0.3, 1.0),
        main=False,
        learners=("xgboost",),
    ),
)
LEARNER_PARAMETERS = (LEARNER, *_SETTINGS)
# For a method with nothing else to set, C is shown at once and searched by default.
ONLY_LEARNER_PARAMETERS = (replace(COST, main=True), LEARNER, *_SETTINGS[1:])
