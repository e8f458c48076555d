"""The rows on flat maps of the original and the new features, where the overfitting shows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.data.errors import counted
from mlcore.parallel import one_blas_thread
from mlcore.ui.boosted_features.part_figures import space_figure
from mlcore.ui.boosted_features.residuals import note_thinning
from mlcore.ui.boosted_features.study import HELD_OUT, TRAINING, LabelStudy
from mlcore.ui.shell import address
from mlcore.ui.shell.elements import chart
from mlcore.ui.shell.glossary import explain


def show_spaces(study: LabelStudy) -> None:
    original, new = original_space(study), new_space(study)
    st.markdown(
        "The new columns are made to pull the training rows apart. Whatever the held-out rows do "
        f"not follow is **overfitting**. {_gap(new.auc)}",
        help=f"AUC: {explain('AUC')}",
    )
    left, right = st.columns(2, gap="medium")
    with left:
        st.markdown(f"**Original space:** {counted(study.data.n_features, 'feature')}")
        chart(
            space_figure(*original, "From the mean × to the mean ● →"),
            "Each mark is a row; click one to follow it. The AUC measures the order from left to "
            "right. Upwards is the widest spread that remains.",
            key="original-space",
            data=original.rows,
            on_click=_follow,
        )
    with right:
        st.markdown(f"**New space:** {study.n_trees} leaf values")
        chart(
            space_figure(*new, "Sum of the leaf values →"),
            "The same rows by their new columns. If the classes part above but mix below, the "
            "trees have learned the training rows by heart.",
            key="new-space",
            data=new.rows,
            on_click=_follow,
        )
    note_thinning(study)


def _gap(auc: dict[str, float]) -> str:
    if np.isnan(auc[HELD_OUT]):
        return "Here the held-out rows are all of one class, so they cannot tell."
    return (
        f"In the new space the AUC is **{auc[TRAINING]:.3f}** on training rows and "
        f"**{auc[HELD_OUT]:.3f}** on held-out rows."
    )


def _follow(point: dict[str, Any]) -> None:
    address.write({"view": "row", "row": point.get("customdata"), "shuffled": None})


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
