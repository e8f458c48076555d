"""LLSF."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Matrix
from mlcore.checks import check_number
from mlcore.methods.base import Training, WeightedEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, powers
from mlcore.methods.label_specific.estimator import LabelSpecificEstimator
from mlcore.methods.label_specific.linear_problem import LinearProblem, design_matrix
from mlcore.savable import saved_as


@saved_as("llsf")
@dataclass(kw_only=True, eq=False, repr=False)
class LLSF(LabelSpecificEstimator, WeightedEstimator):
    """A sparse linear model: a label's own features are those that it gives a weight.

    It has the bias column of the authors' later code. The defaults are their values for medical;
    they tune for each data set. See docs/explanation/rivals.md.

    Parameters
    ----------
    correlation_penalty : float, default=0.125
        α, the price of aligned weights for labels that do not go together.
    sparsity : float, default=0.125
        β, the lasso penalty.
    ridge : float, default=0.1
        ρ, the penalty of the ridge regression that the descent starts from.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.

    Attributes
    ----------
    modelled_ : ndarray
        The labels that vary in training. The others keep their one value.
    weights_ : ndarray
        (Scaled features + bias) x the labels in ``modelled_``.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Huang, Li, Huang and Wu (2015).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import LLSF
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = LLSF().fit(X, Y)
    >>> model.weights_.shape
    (21, 6)
    """

    correlation_penalty: float = 0.125
    sparsity: float = 0.125
    ridge: float = 0.1
    prescaled: tuple[int, int] | None = None

    def decision_function(self, X: Matrix) -> Floats:
        """Rows x labels least-squares scores, near 0 and 1 but not probabilities. 0.5 is a yes."""
        return self._scores(X)

    def _check_options(self) -> None:
        check_number("correlation_penalty", self.correlation_penalty, 0)
        check_number("sparsity", self.sparsity, 0)
        check_number("ridge", self.ridge, 0, above_low=True)

    def _problem(self, training: Training) -> LinearProblem:
        # Every term is a sum of products of two of a row's values, so each takes the root.
        X, Y = design_matrix(training.X), training.Y
        if training.weights is not None:
            roots = sparse.diags(np.sqrt(training.weights), format="csr")
            X, Y = roots @ X, roots @ Y
        return LinearProblem(X, Y, self.correlation_penalty, self.sparsity, self.ridge)

    def _fit_labels(self, training: Training) -> None:
        self.weights_ = self._problem(training).descend(absolute=1e-4)

    def _score_labels(self, X: Matrix) -> Floats:
        return design_matrix(X) @ self.weights_


ALPHA = Parameter(
    "correlation_penalty",
    "Correlation penalty",
    "What labels that seldom go together pay for leaning on the same features.",
    default=0.125,
    domain=powers(2.0, -10, 10),
    sweep=tuple(2.0**exponent for exponent in range(-9, 10, 2)),
    symbol="α",
)
BETA = replace(
    ALPHA,
    name="sparsity",
    title="Sparsity",
    help="How strongly feature weights are pulled to zero. More leaves each label fewer features.",
    symbol="β",
)
RHO = Parameter(
    "ridge",
    "Ridge start",
    "The penalty of the ridge regression that gives the first weights.",
    default=0.1,
    domain=(0.1, 1.0, 10.0),
    symbol="ρ",
    main=False,
)


METHOD = Method(
    "llsf",
    "LLSF",
    "A sparse linear model, in which unrelated labels are pushed towards different features.",
    LLSF,
    (ALPHA, BETA, RHO),
    cost=Cost(0.043, (1, 0.5, 0, 0.5)),
    text="dense",
    order=140,
)
