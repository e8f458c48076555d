"""The chosen label's model on the current data, split, seed and sliders."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.engine.units import digest
from mlcore.methods.registry import METHODS, Value
from mlcore.ui.boosted_features.study import LabelStudy, for_one_label, opening_label
from mlcore.ui.cf_tree.current import MLL_BCT
from mlcore.ui.shell import address, controls, page, results, state, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

CROSS_FITTED = METHODS["mll-bct-cross-fitted"]
_SLIDERS = ("feature_ratio", "n_trees")


def current_label() -> int:
    return widgets.read_number("label", _default_label(), 0, state.current_data().n_labels - 1)


def show_view(view: Callable[[LabelStudy, DeltaGenerator], str], *, offer_shuffle: bool) -> None:
    """``view`` draws the figure, may add controls beside it, and gives a thing to try."""
    figure, beside = page.figure_and_controls()
    with beside:
        label, term = _label_control(), "Shuffle the label"
        controls.parameter_controls(MLL_BCT, _SLIDERS, across=1)
        shuffled = offer_shuffle and widgets.toggle(term, "shuffled", help=explain(term))
    with figure:
        study = label_study(label, shuffled=shuffled)
        if study is None:
            page.answer("There are no trees to show for this label yet.")
            return
        advice = view(study, beside)
    with beside:
        page.try_this(advice)


def label_study(label: int, *, shuffled: bool = False) -> LabelStudy | None:
    """None while the page shows progress, or says why the label has no trees."""
    trial = for_one_label(state.current_trial(MLL_BCT), label, shuffled=shuffled)
    fit = results.fitted("boosted-features", trial)
    if fit is None:
        return None
    if fit.model.label_models_[0] is None:
        _explain_no_trees(fit)
        return None
    # Sets with equal numbers share a key but not their names.
    data = trial.data
    return _study(digest([trial.key, data.label_names, data.feature_names, list(data.texts)]), fit)


def cross_fitted_setting() -> dict[str, Value]:
    """The cross-fitted form at MLL-BCT's ratio and T, so that one slider moves both."""
    paper = state.current_setting(MLL_BCT)
    return state.current_setting(CROSS_FITTED) | {name: paper[name] for name in _SLIDERS}


def linked_row() -> int | None:
    row = widgets.read_number("row", -1, 0, state.current_data().n_rows - 1)
    return None if row < 0 else row


def row_control(study: LabelStudy) -> int:
    # A row in the address decides the page's first view, so it must never drop out as a default.
    default = study.first_row() if linked_row() is None else -1
    last, test = study.data.n_rows - 1, study.split.test
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        row = widgets.number("Row", "row", 0, last, default, help=explain("Row"), width=130)
        following = int(test[test.searchsorted(row, side="right") % len(test)])
        st.button("Next held-out row", on_click=address.write, args=({"row": following},))
    return row


def describe_row(study: LabelStudy, row: int) -> str:
    has = "has" if study.y[row] else "lacks"
    return f"Row {row} is a {study.part_of(row)} row that {has} {study.name}."


def open_tree(point: dict[str, Any]) -> None:
    """For a chart with the trees along x."""
    address.write({"view": "tree", "tree": max(1, round(point["x"]))})


def _label_control() -> int:
    data = state.current_data()
    counts = data.Y.sum(axis=0).tolist()
    labels = {j: f"{name} ({counted(counts[j], 'row')})" for j, name in enumerate(data.label_names)}
    return widgets.select("Label", "label", labels, _default_label(), help=explain("Boosted label"))


def _default_label() -> int:
    return opening_label(state.current_data())


@st.cache_resource(max_entries=4, show_spinner=False)
def _study(key: str, _fit: Fit) -> LabelStudy:
    return LabelStudy(_fit.encoded, _fit.trial.split, _fit.model, given=_fit.trial.data)


def _explain_no_trees(fit: Fit) -> None:
    data, train = fit.trial.data, fit.trial.split.train
    st.info(
        f"**{literal(data.label_names[0])}** is on {data.Y[train].sum():,} of the "
        f"{counted(len(train), 'training row')}. A tree needs more rows with it and without it to "
        "split, so MLL-BCT gives this label no trees and no new columns. It scores every row with "
        f"the training frequency, {fit.model.frequencies_[0]:.3g}. Choose another label."
    )
