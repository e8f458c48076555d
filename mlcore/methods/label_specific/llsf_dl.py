"""LLSF-DL."""

from dataclasses import dataclass, replace

import numpy as np

from mlcore.arrays import Floats, Matrix
from mlcore.checks import check_number
from mlcore.methods.base import Training
from mlcore.methods.declaration import Cost, Method, Parameter, powers
from mlcore.methods.label_specific.linear_problem import (
    design_matrix,
    extrapolate,
    momenta,
    settled,
    shrink,
)
from mlcore.methods.label_specific.llsf import ALPHA, BETA, LLSF, RHO
from mlcore.savable import saved_as

_TOLERANCE = 1e-3
_REFINEMENTS = 3


@saved_as("llsf-dl")
@dataclass(kw_only=True, eq=False, repr=False)
class LLSFDL(LLSF):
    """LLSF with sparse weights from label to label, applied to a first guess by plain LLSF.

    The defaults are the authors' values for medical. See docs/explanation/rivals.md.

    Parameters
    ----------
    correlation_penalty : float, default=0.25
        α, the price of aligned weights for labels that do not go together.
    sparsity : float, default=0.0625
        β, the lasso penalty.
    label_sparsity : float, default=0.25
        γ, the lasso penalty between labels. A label may explain itself, so with a small γ the
        scores mostly repeat the first 0/1 guess and rank poorly.
    ridge : float, default=0.1
        ρ, the penalty of the ridge regression that the descent starts from.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.

    Attributes
    ----------
    modelled_ : ndarray
        The labels that vary in training. The others keep their one value.
    label_weights_ : ndarray
        U, from each label in ``modelled_`` (rows) to each (columns).
    guess_weights_ : ndarray
        The plain LLSF that makes the first guess.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Huang, Li, Huang and Wu (2016).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LLSFDL
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LLSFDL().fit(X, Y)
    >>> model.label_weights_.shape
    (6, 6)
    """

    correlation_penalty: float = 0.25
    sparsity: float = 0.0625
    label_sparsity: float = 0.25

    def _check_options(self) -> None:
        super()._check_options()
        check_number("label_sparsity", self.label_sparsity, 0)

    def _fit_labels(self, training: Training) -> None:
        problem = self._problem(training)
        self.guess_weights_ = problem.descend(relative=_TOLERANCE)
        H, K, identity = problem.moments, problem.label_gram, np.eye(training.Y.shape[1])
        lipschitz = np.sqrt(
            3 * problem.squared_norms
            + 3 * np.linalg.norm(H.T @ H, 2)
            + 2 * np.linalg.norm(K, 2) ** 2
        )
        W = old_W = problem.start
        U = old_U = np.linalg.solve(K + self.ridge * identity, K)
        # The features are fitted to what the labels leave unexplained, Y (I - U).
        moments, previous = H - H @ U, 0.0
        for momentum in momenta():
            old_W, W = W, problem.step(W, old_W, momentum, moments, lipschitz)
            ahead = extrapolate(U, old_U, momentum)
            gradient = K @ ahead + H.T @ W.weights - K
            old_U, U = U, shrink(ahead - gradient / lipschitz, self.label_sparsity / lipschitz)
            rest = identity - U
            moments = H @ rest
            loss = problem.loss(W, moments) + np.vdot(rest, K @ rest)
            loss += self.label_sparsity * np.count_nonzero(U)
            if settled(loss, previous, _TOLERANCE * previous):
                break
            previous = loss
        self.weights_, self.label_weights_ = W.weights, U

    def _score_labels(self, X: Matrix) -> Floats:
        X = design_matrix(X)
        scores, from_features = X @ self.guess_weights_, X @ self.weights_
        for _ in range(_REFINEMENTS):
            scores = from_features + (scores >= 0.5) @ self.label_weights_
        return scores


_GAMMA = Parameter(
    "label_sparsity",
    "Label sparsity",
    "How strongly weights between labels are pulled to zero. With little, a label repeats itself.",
    default=0.25,
    domain=powers(2.0, -10, 10),
    sweep=powers(4.0, -5, 5),
    symbol="γ",
)


METHOD = Method(
    "llsf-dl",
    "LLSF-DL",
    "LLSF with weights from label to label, which revise a first guess.",
    LLSFDL,
    (
        replace(ALPHA, default=0.25, sweep=_GAMMA.sweep),
        replace(BETA, default=0.0625, sweep=_GAMMA.sweep),
        _GAMMA,
        RHO,
    ),
    cost=Cost(0.037, (1, 0.5, 0, 0.9)),
    text="dense",
    order=150,
)
