"""LLSF."""

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.checks import check_number
from mlcore.methods.label_specific.estimator import LabelSpecificEstimator
from mlcore.methods.label_specific.linear_problem import LinearProblem, design_matrix


class LLSF(LabelSpecificEstimator):
    """A sparse linear model: a label's own features are those that it gives a weight.

    From Huang, Li, Huang and Wu (2015), with the bias column of their later code. The defaults
    are the authors' values for medical; they tune for each data set. See docs/rivals.md.

    Parameters
    ----------
    correlation_penalty : α, the price of aligned weights for labels that do not go together.
    sparsity : β, the lasso penalty.
    ridge : ρ, the penalty of the ridge regression that the descent starts from.

    Attributes
    ----------
    weights_ : (scaled features + bias) x the labels in ``modelled_``.
    """

    def __init__(
        self, *, correlation_penalty: float = 0.125, sparsity: float = 0.125, ridge: float = 0.1
    ) -> None:
        self.correlation_penalty = correlation_penalty
        self.sparsity = sparsity
        self.ridge = ridge

    def decision_function(self, X: Matrix) -> Floats:
        """Rows x labels least-squares scores, near 0 and 1 but not probabilities. 0.5 is a yes."""
        return self._scores(X)

    def _check_options(self) -> None:
        check_number("correlation_penalty", self.correlation_penalty, 0)
        check_number("sparsity", self.sparsity, 0)
        check_number("ridge", self.ridge, 0, above_low=True)

    def _problem(self, X: Matrix, Y: Labels) -> LinearProblem:
        return LinearProblem(
            design_matrix(X), Y, self.correlation_penalty, self.sparsity, self.ridge
        )

    def _fit_labels(self, X: Matrix, Y: Labels) -> None:
        self.weights_ = self._problem(X, Y).descend(absolute=1e-4)

    def _score_labels(self, X: Matrix) -> Floats:
        return design_matrix(X) @ self.weights_
