"""The rows with and without the label, on flat maps of the original and the new features."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.parallel import one_blas_thread
from mlcore.ui.boosted_features.study import LabelStudy


class SpaceMap(NamedTuple):
    """``rows`` is ``drawn_rows`` with ``across`` and ``up``; ``auc`` is that of ``across``."""

    rows: pd.DataFrame
    auc: dict[str, float]


def original_space(study: LabelStudy) -> SpaceMap:
    """Across runs from the training rows' mean negative to their mean positive."""
    points, train = study.model.scaler_.transform(study.data.X), study.split.train
    negative, positive = (
        np.asarray(points[train[study.y[train] == truth]].mean(axis=0)).ravel() for truth in (0, 1)
    )
    return _map(study, points, points @ (positive - negative))


def new_space(study: LabelStudy) -> SpaceMap:
    """Across is the sum of a row's new columns, as in stage 2's own margin."""
    return _map(study, study.columns.astype(np.float64), study.margins[:, -1])


def _map(study: LabelStudy, points: Matrix, across: Floats) -> SpaceMap:
    with one_blas_thread:
        up = _main_remainder(points, across, study.split.train)
    shown = study.drawn_rows["row"].to_numpy()
    return SpaceMap(study.drawn_rows.assign(across=across[shown], up=up[shown]), study.auc(across))


def _main_remainder(points: Matrix, across: Floats, train: Integers) -> Floats:
    """Each row's place along the training rows' widest spread that ``across`` leaves over."""
    from sklearn.utils.extmath import randomized_svd

    # Centring would fill sparse rows in, so it waits until they have a few coordinates only.
    few = points @ randomized_svd(points[train], 6, n_iter=4, random_state=0)[2].T
    explained = np.column_stack([np.ones(len(across)), across])
    rest = few - explained @ np.linalg.lstsq(explained[train], few[train], rcond=None)[0]
    direction = np.linalg.svd(rest[train], full_matrices=False)[2][0]
    # A direction's sign is arbitrary; fixing it gives every machine the same map.
    return (rest @ direction * np.sign(direction[np.abs(direction).argmax()])).round(9)
