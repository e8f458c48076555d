"""The ensemble of classifier chains (ECC)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.checks import check_choice, check_number
from mlcore.methods.base import Cutoff, label_scores
from mlcore.methods.baselines.classifier_chain import beside
from mlcore.methods.baselines.per_label import PerLabelEstimator
from mlcore.methods.declaration import Cost, Method, Parameter, Span
from mlcore.methods.learners.choice import LEARNER_PARAMETERS, Learner
from mlcore.methods.learners.svm import solver_seconds, svm_bytes
from mlcore.methods.learners.svm_models import Hyperplane
from mlcore.parallel import parallel_map, stop_if_cancelled, thread_count
from mlcore.savable import saved_as


@saved_as("ecc")
@dataclass(kw_only=True, eq=False, repr=False)
class ChainEnsemble(PerLabelEstimator):
    """Classifier chains in random orders. A label's score is the mean of the chains' scores.

    Parameters
    ----------
    n_chains : int, default=10
        How many chains. With the same seed, a larger number keeps the earlier ones.
    bootstrap : bool, default=True
        Whether each chain learns from its own sample of the rows, drawn with replacement.
    learner : {"svm", "logistic", "random-forest", "xgboost"}, default="svm"
        The base learner.
    cost, n_trees, min_samples_leaf, max_depth, learning_rate : number
        The base learner's own settings, as in docs/explanation/learners.md.
    estimator : classifier or None, default=None
        Any scikit-learn classifier, in place of ``learner``.
    prescaled : (start, stop) or None, default=None
        The last columns, if they need no scaling. The lab names those of TF-IDF here.
    random_state : int or None, default=None
        The seed. The same seed gives the same model.
    n_jobs : int or None, default=-1
        The most threads to use; -1 is all cores. It does not change the results.

    Attributes
    ----------
    orders_ : list of ndarray
        Each chain's labels, from first to last.
    notes_ : list of str
        What the user should know about this fit.

    References
    ----------
    Read, Pfahringer, Holmes and Frank (2011).

    Examples
    --------
    >>> from sklearn.datasets import make_multilabel_classification
    >>> from mlcore import ChainEnsemble
    >>> X, Y = make_multilabel_classification(n_classes=6, random_state=0)
    >>> model = ChainEnsemble(random_state=0).fit(X, Y)
    >>> len(model.orders_)
    10
    """

    n_chains: int = 10
    bootstrap: bool = True

    def _check_options(self) -> None:
        super()._check_options()
        check_number("n_chains", self.n_chains, 1, 1000, whole=True)
        check_choice("bootstrap", self.bootstrap, (False, True))

    def draw(self, n_rows: int, n_labels: int) -> list[tuple[Integers, Integers]]:
        """Each chain's order of the labels, and its rows with their repeats."""
        random = check_random_state(self.random_state)
        return [
            (
                random.permutation(n_labels),
                random.randint(n_rows, size=n_rows) if self.bootstrap else np.arange(n_rows),
            )
            for _ in range(self.n_chains)
        ]

    def _fit(self, X: Matrix, Y: Labels, weights: Floats | None) -> None:
        X, learner = self._fit_scaler(X, weights), self._learner()
        shared, drawn = learner.trainer(X, weights), self.draw(*Y.shape)
        varies = Y.min(axis=0) < Y.max(axis=0)

        def fit_chain(chain: tuple[Integers, Integers]) -> list[Any]:
            order, rows = chain
            own = None if weights is None else weights[rows]
            gram = shared.gram
            if gram is not None:
                # To an SVM, the repeats of a row are one row with their number as its weight.
                rows, counts = np.unique(rows, return_counts=True)
                own = counts * (1.0 if weights is None else weights[rows])
                gram = gram.take(rows, axis=0).take(rows, axis=1)
            links = self._fit_links(X[rows], Y[np.ix_(rows, order)], own, learner, gram)
            # A sample that merely missed a rare label is not certain, and must not drown the mean.
            return [
                float(np.clip(link, -1, 1)) if isinstance(link, float) and varies[label] else link
                for label, link in zip(order, links, strict=True)
            ]

        # Each thread holds a Gram matrix of its own.
        self.models_ = parallel_map(fit_chain, drawn, min(thread_count(self.n_jobs), 4))
        self.orders_ = [order for order, _ in drawn]
        self.notes_ = shared.notes

    def _fit_links(
        self, X: Matrix, Y: Labels, weights: Floats | None, learner: Learner, gram: Floats | None
    ) -> list[Any]:
        """One chain over the columns of ``Y``. The Gram matrix of ``X`` is overwritten."""
        links, widest = [], beside(X, Y.astype(np.float64))
        for width, y in enumerate(Y.T, X.shape[1]):
            stop_if_cancelled()
            # With a Gram matrix the SVM sees only what is in that, so no columns need be copied.
            seen = widest[:, :width] if gram is None else widest
            link = self._fit_label(learner.trainer(seen, weights, gram), y)
            if gram is not None:
                if isinstance(link, Hyperplane):
                    link.weights = link.weights[:width]
                gram[y == 1] += y
            links.append(link)
        return links

    def _answers(self, X: Matrix, ask: Callable[[Any, Matrix], Any]) -> Any:
        total, width = np.zeros((X.shape[0], self.n_labels_)), X.shape[1]
        for order, links in zip(self.orders_, self.models_, strict=True):
            said = np.zeros_like(total, order="F")
            for place, (label, link) in enumerate(zip(order, links, strict=True)):
                stop_if_cancelled()
                earlier = said[:, :place]
                if isinstance(link, Hyperplane):
                    scores = X @ link.weights[:width] + earlier @ link.weights[width:]
                    scores += link.intercept
                    said[:, place] = scores >= 0
                else:
                    seen = X if isinstance(link, float) else beside(X, earlier)
                    scores = ask(link, seen)
                    by_score = self.estimator is None
                    yes = self.cutoff.apply(scores) if by_score else self._says_yes(link, seen)
                    said[:, place] = yes
                total[:, label] += scores
        return total / len(self.orders_)

    def predict(self, X: Matrix) -> Labels:
        """Rows x labels, 0/1: whether the mean score says yes."""
        return self.cutoff.apply(label_scores(self, X))

    @property
    def cutoff(self) -> Cutoff:
        return super().cutoff._replace(exact=True)


def _seconds(X: Matrix, Y: Labels, n_rows: int, setting: Any) -> float | None:
    return solver_seconds(X, n_rows, setting["n_chains"] * Y.shape[1])


METHOD = Method(
    "ecc",
    "ECC",
    "Ensemble of classifier chains: several chains in random orders, whose scores are averaged.",
    ChainEnsemble,
    (
        Parameter(
            "n_chains",
            "Chains",
            "How many chains are averaged, each with its own order of the labels.",
            default=10,
            domain=Span(1, 50),
            sweep=(1, 3, 5, 10, 20),
        ),
        Parameter(
            "bootstrap",
            "Resample the rows",
            "Each chain learns from its own sample of the rows, drawn with replacement.",
            default=True,
            domain=(False, True),
            main=False,
        ),
        *LEARNER_PARAMETERS,
    ),
    cost=Cost(0.45, (1.2, 0, 0.3, 0.8), ("n_chains",), memory=svm_bytes, instead=_seconds),
    order=42,
)
