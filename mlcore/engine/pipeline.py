"""The one estimator that a recipe gives: it is scored on each split, and saved as the model."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin

from mlcore.arrays import Floats, Labels, dense
from mlcore.data.building import frame_dataset
from mlcore.data.dataset import Dataset
from mlcore.evaluation.calibration import Calibration, shown_scores
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.evaluation.splits import blocks_of
from mlcore.evaluation.thresholds import Thresholds
from mlcore.features.encoder import AnyRows, ColumnEncoder
from mlcore.folds import Blocks
from mlcore.methods.base import MultiLabelEstimator, fit_any, label_scores
from mlcore.parallel import one_blas_thread


class LabelPipeline(ClassifierMixin, BaseEstimator):
    """An encoder, a method and thresholds. Like scikit-learn's, it fits its steps in place.

    Without ``thresholds``, the method's own ``predict`` says yes or no. The method's own folds
    obey ``split_by``, and no label outranks its parent in ``links``.
    """

    def __init__(
        self,
        encoder: ColumnEncoder,
        method: Any,
        thresholds: Thresholds | None = None,
        split_by: str = "row",
        links: Links = (),
        calibration: Calibration | None = None,
    ) -> None:
        self.encoder = encoder
        self.method = method
        self.thresholds = thresholds
        self.split_by = split_by
        self.links = links
        self.calibration = calibration

    def fit(self, X: Dataset | pd.DataFrame, y: Labels, blocks: Blocks | None = None) -> Self:
        """``blocks`` are those of ``split_by``, from a caller who has found them already."""
        if not isinstance(X, Dataset):
            X, y = frame_dataset(X, y), np.asarray(y)
        with one_blas_thread:
            encoded = self.encoder.fit_transform(X, y)
            _name_prescaled(self.method, self.encoder.scaled_columns())
            fit_any(self.method, encoded, y, blocks or blocks_of(X, self.split_by))
        return self

    def decision_function(self, X: AnyRows) -> Floats:
        """Rows x labels scores: probabilities with a ``calibration``, or else the method's own."""
        with one_blas_thread:
            scores = label_scores(self.method, self.encoder.transform(X))
        return shown_scores(scores, self.calibration, self.links)

    def predict(self, X: AnyRows) -> Labels:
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
    pipelines: Sequence[LabelPipeline], train: Dataset, test: Dataset, blocks: Blocks | None
) -> Iterator[tuple[int, Floats]]:
    """(Position, test scores) of pipelines that differ only in their method's setting.

    They are exactly the scores of separate fits, though the work is shared.
    """
    encoder, methods = pipelines[0].encoder, [pipeline.method for pipeline in pipelines]
    for pipeline in pipelines:
        pipeline.encoder = encoder
    # An outside estimator has no shared fits, and runs one setting after another.
    family = methods[0] if isinstance(methods[0], MultiLabelEstimator) else MultiLabelEstimator
    with one_blas_thread:
        X = encoder.fit_transform(train, train.Y)
        for method in methods:
            _name_prescaled(method, encoder.scaled_columns())
        yield from family.score_variants(methods, X, train.Y, encoder.transform(test), blocks)


def _name_prescaled(method: Any, columns: range) -> None:
    """Set the parameter ``prescaled`` of a method, and of any that an outside estimator wraps."""
    ends = (columns.start, columns.stop) if columns else None
    for part in (method, *method.get_params().values()):
        if isinstance(part, MultiLabelEstimator) and "prescaled" in part.get_params(deep=False):
            part.set_params(prescaled=ends)
