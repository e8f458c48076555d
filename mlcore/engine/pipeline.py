"""The one estimator that a recipe gives: it is scored on each split, and saved as the model."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from mlcore.arrays import Floats, Labels, dense
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.evaluation.splits import blocks_of
from mlcore.evaluation.thresholds import Thresholds
from mlcore.features.encoder import ColumnEncoder
from mlcore.features.scaling import sparing
from mlcore.folds import keeping
from mlcore.methods.base import MultiLabelEstimator, label_scores
from mlcore.parallel import one_blas_thread


class LabelPipeline(ClassifierMixin, BaseEstimator):
    """An encoder, a method and thresholds. Like scikit-learn's, it fits its steps in place.

    Without ``thresholds``, the method's own ``predict`` says yes or no. The method's own folds
    obey ``split_by``, and no label outranks its parent in ``links``.
    """

    # For a pipeline that was pickled without them.
    split_by = "row"
    links: Links = ()

    def __init__(
        self,
        encoder: ColumnEncoder,
        method: Any,
        thresholds: Thresholds | None = None,
        split_by: str = "row",
        links: Links = (),
    ) -> None:
        self.encoder = encoder
        self.method = method
        self.thresholds = thresholds
        self.split_by = split_by
        self.links = links

    def fit(self, X: Dataset, y: Labels) -> Self:
        with one_blas_thread, keeping(blocks_of(X, self.split_by)):
            encoded = self.encoder.fit_transform(X, y)
            with sparing(self.encoder.scaled_columns(X)):
                self.method.fit(encoded, y)
        return self

    def decision_function(self, X: Dataset | Rows) -> Floats:
        """Rows x labels scores, on the method's own scale."""
        with one_blas_thread:
            return obeying(label_scores(self.method, self.encoder.transform(X)), self.links)

    def predict(self, X: Dataset | Rows) -> Labels:
        if self.thresholds:
            return obeying(self.thresholds.apply(self.decision_function(X)), self.links)
        with one_blas_thread:
            labels = dense(self.method.predict(self.encoder.transform(X)))
        if not np.isin(labels, (0, 1)).all():
            raise ValueError("Its predict gives other values than 0 and 1; give it a cutoff.")
        return obeying(labels.astype(np.int8), self.links)

    @property
    def notes(self) -> tuple[str, ...]:
        """What the fit had to cut or change."""
        steps = (self.encoder, self.method)
        return tuple(note for step in steps for note in getattr(step, "notes_", ()))


def shared_scores(
    pipelines: Sequence[LabelPipeline], train: Dataset, test: Dataset
) -> Iterator[tuple[int, Floats]]:
    """(Position, test scores) of pipelines that differ only in their method's setting.

    They are exactly the scores of separate fits, though the work is shared.
    """
    encoder, methods = pipelines[0].encoder, [pipeline.method for pipeline in pipelines]
    for pipeline in pipelines:
        pipeline.encoder = encoder
    # An outside estimator has no shared fits, and runs one setting after another.
    family = methods[0] if isinstance(methods[0], MultiLabelEstimator) else MultiLabelEstimator
    blocks = blocks_of(train, pipelines[0].split_by)
    with one_blas_thread:
        X = encoder.fit_transform(train, train.Y)
        variants = iter(family.score_variants(methods, X, train.Y, encoder.transform(test)))
        while True:
            # Not across a yield, where the caller's own fits would come under it.
            with keeping(blocks), sparing(encoder.scaled_columns(train)):
                scored = next(variants, None)
            if scored is None:
                return
            yield scored
