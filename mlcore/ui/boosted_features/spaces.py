"""The rows on flat maps of the original and the new features, where the overfitting shows."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.data.errors import counted
from mlcore.parallel import one_blas_thread
from mlcore.ui.boosted_features.part_figures import space_figure
from mlcore.ui.boosted_features.residuals import note_thinning
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import address, page
from mlcore.ui.shell.elements import chart


def spaces_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    _show_spaces(study)
    page.answer(*spaces_answer(study))
    return "Shuffle the label. Now there is nothing to learn, yet the training rows part."


def _show_spaces(study: LabelStudy) -> None:
    old, new = original_space(study), new_space(study)
    spaces = {counted(study.data.n_features, "old feature"): old, f"{study.n_trees} new ones": new}
    tables = {"original": old.rows, "new": new.rows}
    chart(
        space_figure(spaces),
        "Each mark is a row. The trees learn from the training rows, and never see the held-out "
        "ones. On the left, rows are laid along the line between the two kinds' means.",
        key="spaces",
        data=lambda: pd.concat(tables, names=["space"]).reset_index(level=0),
        on_click=_follow,
    )
    note_thinning(study)


def spaces_answer(study: LabelStudy) -> tuple[str, str]:
    """Whether the held-out rows are in a better order in the new space than in the original."""
    before, after = _along_means(study)[1], study.margins[:, -1]
    headline = {
        1: f"Yes: they set {study.name} apart better, on held-out rows too.",
        0: f"Not surely: on held-out rows, {study.name}'s old and new features tie within noise.",
        -1: f"No: on held-out rows they set {study.name} apart worse.",
        None: f"Too few held-out rows have or lack {study.name} to tell.",
    }[study.auc_lead(after, before)]
    old, new = study.auc(before), study.auc(after)
    moves = [f"{old[p]:.3f} to {new[p]:.3f} on {p} rows" for p in old if not np.isnan(old[p])]
    return headline, f"AUC (1 is a perfect order, 0.5 is chance) goes from {', and '.join(moves)}."


def _follow(point: dict[str, Any]) -> None:
    address.write({"view": "row", "row": point.get("customdata"), "shuffled": None})


class SpaceMap(NamedTuple):
    """``rows`` is ``drawn_rows`` with ``across`` and ``up``; ``auc`` is that of ``across``."""

    rows: pd.DataFrame
    auc: dict[str, float]


def original_space(study: LabelStudy) -> SpaceMap:
    return _map(study, *_along_means(study))


def _along_means(study: LabelStudy) -> tuple[Matrix, Floats]:
    """The scaled rows, and their places from the mean training negative to the mean positive."""
    points, train = study.model.scaler_.transform(study.data.X), study.split.train
    negative, positive = (
        np.asarray(points[train[study.y[train] == truth]].mean(axis=0)).ravel() for truth in (0, 1)
    )
    return points, points @ (positive - negative)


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
