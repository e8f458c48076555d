"""How well the new features separate a label: against the old ones, and on unseen rows."""

from collections.abc import Mapping
from functools import partial

import pandas as pd
import streamlit as st
from scipy.stats import fisher_exact

from mlcore.arrays import Floats
from mlcore.plots.label_study import (
    CROSS_FITTED,
    HELD_OUT,
    TRAINING,
    LabelStudy,
    between_means,
    cross_fitted_margins,
    cross_fitted_trial,
)
from mlcore.plots.row_text import row_table
from mlcore.plots.strips import strips_picture
from mlcore.ui.boosted_features.current import label_controls, label_study
from mlcore.ui.shell import elements, page, results, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import counted, quoted

_VISIBLE_GAIN = 0.02
_TOO_FEW = "There are too few held-out rows with this label, or without it, to tell."
_IN_ORDER = (
    "Each dot is a row. “In order” is how often a blue dot lies to the right of a grey one (the "
    "AUC). Guessing gives 50%."
)


def space_view() -> None:
    label = label_controls()
    page.try_this("Choose another label. Do the new features help there too?")
    if study := label_study(label):
        old, new = old_scores(study), study.margins[:, -1]
        panels = {"Old features": (old, HELD_OUT), "New features": (new, HELD_OUT)}
        _show_strips(study, panels, "spaces")
        page.answer(
            space_answer(study),
            "These are held-out rows, which the trees have never seen. Good features put the "
            "blue dots to the right of the grey ones.",
        )


def old_scores(study: LabelStudy) -> Floats:
    """Each row's place on the line from the mean training row without the label to that with it."""
    points, train = study.model.scaler_.transform(study.data.X), study.split.train
    return points @ between_means(points[train], study.y[train])


def space_answer(study: LabelStudy) -> str:
    """Whether the held-out rows are in a better order by the new features than by the old."""
    old, new, name = old_scores(study), study.margins[:, -1], quoted(study.name)
    gain = study.auc(new)[HELD_OUT] - study.auc(old)[HELD_OUT]
    tie = "No: the old and the new features do about equally well."
    if abs(gain) > _VISIBLE_GAIN:
        ahead = "new" if gain > 0 else "old"
        tie = f"The {ahead} features do better here, but with so few rows it may be luck."
    return {
        1: f"Yes: the new features separate {name} better.",
        0: tie,
        -1: f"No: the old features separate {name} better.",
        None: _TOO_FEW,
    }[study.auc_lead(new, old)]


def leak_view() -> None:
    label = label_controls()
    page.try_this(
        "Shuffle the label. It is then random, but the trees still separate the training rows."
    )
    with st.container(horizontal=True):
        shuffled = widgets.toggle(
            "Shuffle the label", "shuffled", help=explain("Shuffle the label")
        )
        repaired = widgets.toggle(
            "Repair by cross-fitting", "repaired", help=explain("Cross-fitting")
        )
    study = label_study(label, shuffled=shuffled)
    if study is None:
        return
    margins = _cross_fitted(study) if repaired else study.margins[:, -1]
    if margins is not None:
        panels = {"Training rows": (margins, TRAINING), "Held-out rows": (margins, HELD_OUT)}
        _show_strips(study, panels, "margins")
        detail = _leak_detail(study, margins, shuffled, repaired)
        page.answer(leak_answer(study, margins), detail)


def leak_answer(study: LabelStudy, margins: Floats) -> str:
    """Whether the margins look better on the training rows than on held-out ones."""
    (seen, n_seen), (new, n_new) = _errors(study, margins)
    lead = study.auc_lead(margins)
    # An AUC near 1 hides a gap that the errors show.
    if lead == 0 and fisher_exact([[seen, n_seen - seen], [new, n_new - new]]).pvalue < 0.05:
        lead = 1 if seen / n_seen < new / n_new else -1
    return {
        1: "Yes: they look better on the training rows than on held-out rows.",
        0: "Not clearly: the gap between training rows and held-out rows may be luck.",
        -1: "No: here they look better on the held-out rows.",
        None: _TOO_FEW,
    }[lead]


def _errors(study: LabelStudy, margins: Floats) -> list[tuple[int, int]]:
    """For the training rows and the held-out rows: how many are wrong, and of how many."""
    wrong = (margins > 0) != study.y
    return [(int(wrong[rows].sum()), len(rows)) for rows in study.parts.values()]


def _leak_detail(study: LabelStudy, margins: Floats, shuffled: bool, repaired: bool) -> str:
    if shuffled:
        return (
            "The label is now random, so there is nothing to learn. Any held-out result above or "
            "below 50% is only luck."
        )
    if repaired:
        return "Now each training row gets its new feature from trees that have never seen it."
    (seen, n_seen), (new, n_new) = _errors(study, margins)
    return (
        f"The trees have seen the training rows' answers. They get {seen:,} of those {n_seen:,} "
        f"rows wrong, and {new:,} of the {counted(n_new, 'held-out row')}."
    )


def _cross_fitted(study: LabelStudy) -> Floats | None:
    """The cross-fitted form's margins at the same ratio and T. None while they are not there."""
    trial = cross_fitted_trial(study.trial, state.current_setting(CROSS_FITTED))
    fit = results.fitted("cross-fitted", trial)
    margins = cross_fitted_margins(fit) if fit else None
    if margins is None:
        page.answer(
            "This label has too few rows to cross-fit." if fit else "The trees are growing."
        )
    return margins


def _show_strips(study: LabelStudy, panels: Mapping[str, tuple[Floats, str]], key: str) -> None:
    def table() -> pd.DataFrame:
        rows = row_table(study.trial.data, {"has the label": study.y})
        parts = (
            rows.assign(panel=title, score=scores).iloc[study.parts[part]]
            for title, (scores, part) in panels.items()
        )
        return pd.concat(parts)

    alt = f"Rows with and without the label, from no to yes: {' and '.join(panels).lower()}"
    elements.drawing(
        partial(strips_picture, study, panels), _IN_ORDER, key=key, alt=alt, data=table
    )
