"""LIFT."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.folds import Blocks
from mlcore.methods.base import Training
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.label_specific.estimator import LabelSpecificEstimator
from mlcore.methods.label_specific.prototypes import centre_count, distances, find_prototypes
from mlcore.methods.learners.choice import LEARNER_PARAMETERS, Learner, WrapsLearner
from mlcore.methods.learners.interior_point import solve_svm
from mlcore.methods.learners.platt import SigmoidModel, fit_sigmoid, held_out_margins
from mlcore.methods.learners.svm_models import Hyperplane
from mlcore.methods.unknown import fewest_of_a_kind, known_rows, whole_if_known
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as


@saved_as("lift")
@dataclass(kw_only=True, eq=False, repr=False)
class LIFT(WrapsLearner, LabelSpecificEstimator):
    """One classifier for each label, on distances to centres of its positive and negative rows.

    docs/explanation/rivals.md lists our choices.

    Its memory grows with the square of the rows, by definition: the centres are a share of the
    rows, and a label's SVM learns from every row's distance to each of them. A lower
    ``cluster_ratio`` needs less, in proportion.

    Parameters
    ----------
    cluster_ratio : float, default=0.1
        r. Each side gets r times the rows of the smaller side as centres, rounded up.
    learner : {"svm", "logistic", "random-forest", "xgboost"}, default="svm"
        The base learner.
    cost, n_trees, min_samples_leaf, max_depth, learning_rate : number
        The base learner's own settings, as in docs/explanation/learners.md.
    calibration : {"held-out", "training"}, default="held-out"
        The margins that Platt's sigmoid is fitted to. Held-out ones come from five folds, as in
        LIBSVM. A label with under five rows on a side uses the training margins.
    estimator : classifier or None, default=None
        A scikit-learn classifier that gives scores, in place of ``learner``. It is calibrated the
        same way unless it has ``predict_proba``.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    modelled_ : ndarray
        The labels that vary in training. The others keep their one value.
    centres_ : list
        For each label in ``modelled_``, centres x scaled features, the positive side first.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Zhang and Wu (2015).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LIFT
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LIFT(random_state=0).fit(X, Y)
    >>> model.predict_proba(X).shape
    (100, 6)
    """

    cluster_ratio: float = 0.1
    calibration: str = "held-out"

    takes_unknown_labels = True

    def predict_proba(self, X: Matrix) -> Floats:
        """Rows x labels probabilities."""
        return self._scores(X)

    def _check_options(self) -> None:
        super()._check_options()
        check_number("cluster_ratio", self.cluster_ratio, 0, 1, above_low=True)
        check_choice("calibration", self.calibration, ("held-out", "training"))
        scoring = (hasattr(self.estimator, way) for way in ("predict_proba", "decision_function"))
        if hasattr(self.estimator, "fit") and not any(scoring):
            raise ValueError(
                "estimator gives no scores; choose one with predict_proba or decision_function."
            )

    def _fit_labels(self, training: Training) -> None:
        X, Y = training.X, training.Y
        labels = range(Y.shape[1])
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=len(labels))

        def cluster(label: int) -> Matrix:
            random = np.random.RandomState(seeds[label])
            sides = self._sides(Y, label, random)
            count = centre_count(self.cluster_ratio, min(map(len, sides)))
            return find_prototypes(X, sides, count, random)

        self.centres_ = parallel_map(cluster, labels, self.n_jobs)
        self._relate_labels(X, Y)
        learner = self._learner()

        def fit_label(label: int) -> Any:
            features, rows = self._training_set(X, Y, label)
            blocks = training.blocks
            if blocks and (blocks.hold_copies or len(rows) <= len(Y)):
                blocks = blocks.take(rows)
            else:
                blocks = None
            y = whole_if_known(Y[rows, label])
            return self._fit_classifier(learner, features, y, seeds[label], blocks)

        self.models_ = parallel_map(fit_label, labels, self.n_jobs)

    def _sides(
        self, Y: Labels, label: int, random: np.random.RandomState
    ) -> tuple[Integers, Integers]:
        """The positive and the negative rows to cluster."""
        return np.flatnonzero(Y[:, label] == 1), np.flatnonzero(Y[:, label] == 0)

    def _relate_labels(self, X: Matrix, Y: Labels) -> None:
        """LIFT's labels know nothing of each other. Its descendants borrow between them here."""

    def _training_set(self, X: Matrix, Y: Labels, label: int) -> tuple[Floats, Integers]:
        """A label's features to learn from, and the training row that each line of them is of."""
        features, rows = distances(X, self.centres_[label]), known_rows(Y[:, label])
        return (features[rows] if len(rows) < len(Y) else features), rows

    def _fit_classifier(
        self, learner: Learner, features: Floats, y: Labels, seed: int, blocks: Blocks | None
    ) -> Any:
        model = self._fit_learner(learner, features, y)
        if hasattr(model, "predict_proba"):
            return model
        margins = model.decision_function(features)
        held_out = None
        if self.calibration == "held-out":
            held_out = held_out_margins(
                lambda rows: self._fit_learner(learner, features[rows], y[rows], margins[rows]),
                features,
                y,
                seed,
                blocks,
            )
        return SigmoidModel(model, *fit_sigmoid(margins if held_out is None else held_out, y))

    def _fit_learner(
        self, learner: Learner, features: Floats, y: Labels, guess: Floats | None = None
    ) -> Any:
        if learner.fit:
            return learner.trainer(features, None).fit_binary(y)
        weights = solve_svm(features, y, self.cost, guess)
        return Hyperplane(weights[:-1], float(weights[-1]))

    def _score_labels(self, X: Matrix) -> Floats:
        def score(label: int) -> Floats:
            return self.models_[label].predict_proba(distances(X, self.centres_[label]))[:, 1]

        return np.column_stack(parallel_map(score, range(len(self.models_)), self.n_jobs))


CLUSTER_RATIO = Parameter(
    "cluster_ratio",
    "Cluster ratio",
    "How many centres each side of a label gets, as a share of the rows on its smaller side.",
    default=0.1,
    domain=Span(0.02, 0.5, 0.02),
    sweep=(0.02, 0.06, 0.1, 0.14, 0.2, 0.3),
    symbol="r",
)
LIFT_LEARNER = (
    *LEARNER_PARAMETERS,
    Parameter(
        "calibration",
        "Calibration",
        "The margins that probabilities are learned from. The authors' LIBSVM uses held-out ones.",
        default="held-out",
        domain=("held-out", "training"),
        main=False,
        learners=("svm",),
    ),
)


def distance_bytes(n_rows: int, smaller_side: float, ratio: float) -> float:
    """One label's rows x centres distances and their centred copy, and the SVM's hardest rows."""
    return 8 * (2 * ratio * smaller_side) * (2 * n_rows + 2.4 * min(n_rows, 4 * smaller_side))


def _memory(Y: Labels, n_features: int, setting: Any) -> float:
    return distance_bytes(len(Y), int(fewest_of_a_kind(Y).max()), setting["cluster_ratio"])


METHOD = Method(
    "lift",
    "LIFT",
    "One SVM for each label, on distances to centres of its positive and negative rows.",
    LIFT,
    (CLUSTER_RATIO, *LIFT_LEARNER),
    cost=Cost(0.64, (1, 0.1, 0.5, 0.8), memory=_memory),
    text="dense",
    order=120,
)
