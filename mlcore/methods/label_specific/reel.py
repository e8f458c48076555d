"""REEL."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.utils import gen_batches

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.label_specific.lift import CLUSTER_RATIO, LIFT, SVM_PARAMETERS
from mlcore.methods.label_specific.prototypes import distances, stack
from mlcore.methods.label_specific.shared_lasso import solve_lassos
from mlcore.parallel import parallel_map
from mlcore.savable import saved_as

_ROWS_AT_ONCE = 4096


@saved_as("reel")
class REEL(LIFT):
    """LIFT, where each label also borrows the other labels' features that a lasso picks for it.

    From Chen and Zhang (2019). docs/rivals.md lists our choices. The other options are LIFT's.

    Parameters
    ----------
    lasso_penalty : λ.
    min_weight : γ. A feature is borrowed if its lasso weight is at least this large.
    adjust_scores : the paper's last step, which mixes the scores of correlated labels. It is off
        because it takes any two rare labels for correlated. Its scores can leave [0, 1].
    min_correlation : σ, for that step.

    Attributes
    ----------
    centres_ : for each label in ``modelled_``, its own centres and then the borrowed ones.
    n_borrowed_ : how many each borrowed.
    """

    def __init__(
        self,
        *,
        cluster_ratio: float = 0.1,
        lasso_penalty: float = 1.0,
        min_weight: float = 0.2,
        adjust_scores: bool = False,
        min_correlation: float = 0.9,
        cost: float = 1.0,
        calibration: str = "held-out",
        estimator: Any = None,
        random_state: int | None = None,
        n_jobs: int | None = -1,
    ) -> None:
        super().__init__(
            cluster_ratio=cluster_ratio,
            cost=cost,
            calibration=calibration,
            estimator=estimator,
            random_state=random_state,
            n_jobs=n_jobs,
        )
        self.lasso_penalty = lasso_penalty
        self.min_weight = min_weight
        self.adjust_scores = adjust_scores
        self.min_correlation = min_correlation

    def _check_options(self) -> None:
        super()._check_options()
        check_number("lasso_penalty", self.lasso_penalty, 0, above_low=True)
        check_number("min_weight", self.min_weight, 0, above_low=True)
        check_choice("adjust_scores", self.adjust_scores, (False, True))
        check_number("min_correlation", self.min_correlation, 0, 1)

    def _relate_labels(self, X: Matrix, Y: Labels) -> None:
        labels = np.arange(Y.shape[1])
        owners = np.repeat(labels, [centres.shape[0] for centres in self.centres_])
        gram, moments = np.zeros((len(owners),) * 2), np.zeros((len(owners), len(labels)))
        for rows in gen_batches(len(Y), _ROWS_AT_ONCE):
            Z = np.hstack(parallel_map(partial(distances, X[rows]), self.centres_, self.n_jobs))
            gram += Z.T @ Z
            moments += Z.T @ Y[rows]
        weights = solve_lassos(gram, moments, owners[:, None] != labels, self.lasso_penalty)
        borrowed = abs(weights.T) >= self.min_weight
        # A feature is the distance to a centre, so to borrow one is to borrow its centre.
        everyone = stack(self.centres_)
        self.centres_ = [
            stack([own, everyone[chosen]])
            for own, chosen in zip(self.centres_, borrowed, strict=True)
        ]
        self.n_borrowed_ = borrowed.sum(axis=1)
        if self.adjust_scores:
            signed = 2.0 * Y - 1
            cosines = signed.T @ signed / len(Y)
            self.correlations_ = np.where(abs(cosines) >= self.min_correlation, cosines, 0.0)

    def _score_labels(self, X: Matrix) -> Floats:
        scores = super()._score_labels(X)
        if not self.adjust_scores:
            return scores
        mixed = scores @ self.correlations_
        sure = (abs(mixed) > self.min_correlation) | (abs(mixed) < 1 - self.min_correlation)
        return np.where(sure, mixed, scores)


_REEL = (
    Parameter(
        "lasso_penalty",
        "Lasso penalty",
        "How strongly the lasso that picks other labels' features pulls its weights to zero.",
        default=1.0,
        domain=Span(0.1, 2.0, 0.1),
        sweep=(0.1, 0.2, 0.4, 0.6, 0.8, 1.0),
        symbol="λ",
    ),
    Parameter(
        "min_weight",
        "Least weight",
        "A label borrows another label's feature if the lasso gives it at least this weight.",
        default=0.2,
        domain=Span(0.02, 1.0, 0.02),
        sweep=(0.02, 0.06, 0.1, 0.2, 0.4, 0.8),
        symbol="γ",
    ),
    Parameter(
        "adjust_scores",
        "Mix correlated scores",
        "The paper's last step. It takes any two rare labels for correlated, so it is off here.",
        default=False,
        domain=(False, True),
        main=False,
    ),
    Parameter(
        "min_correlation",
        "Least correlation",
        "How closely two labels must agree for their scores to be mixed, if mixing is on.",
        default=0.9,
        domain=Span(0.5, 1.0, 0.02),
        sweep=Span(0.5, 1.0, 0.1),
        symbol="σ",
        main=False,
    ),
)


METHOD = Method(
    "reel",
    "REEL",
    "LIFT, where each label also borrows the other labels' features that a lasso picks.",
    REEL,
    (CLUSTER_RATIO, *_REEL, *SVM_PARAMETERS),
    cost=Cost(0.87, (1, 0, 0.5, 0.8)),
    order=130,
)
