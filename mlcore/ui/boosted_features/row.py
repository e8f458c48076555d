"""One row's T leaf values, and its way from them to the final score."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Floats
from mlcore.plots import style
from mlcore.plots.row_text import row_words
from mlcore.ui.boosted_features.current import (
    CROSS_FITTED,
    current_label,
    describe_row,
    open_tree,
    row_control,
)
from mlcore.ui.boosted_features.final_stage import row_score
from mlcore.ui.boosted_features.leak import cross_fitted_margins
from mlcore.ui.boosted_features.study import TRAINING, LabelStudy
from mlcore.ui.cf_tree.current import MLL_BCT
from mlcore.ui.shell import page, results, state
from mlcore.ui.shell.elements import chart, notes


def row_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    with beside:
        row = row_control(study)
    values, margins = study.columns[row], study.margins[row]
    chart(
        leaf_values_figure(values, margins),
        f"The bars are row {row}'s {study.n_trees} new features: up speaks for the label, down "
        "against. Click one to open its tree.",
        key="leaf-values",
        data={"tree": np.arange(len(values)) + 1, "leaf value": values, "margin": margins[1:]},
        on_click=open_tree,
    )
    _walk(study, row)
    remarks = row_words(study.given or study.data, row)
    if study.part_of(row) == TRAINING:
        remarks.append(f"The trees have seen row {row}'s answer, so its score flatters them.")
    if state.current_rule() != "fixed":
        remarks.append("This page decides by the fixed threshold, not by the learned rule.")
    notes(remarks)
    # The cross-fitted form's predictions link here too.
    if state.current_method() is CROSS_FITTED and row in study.split.test:
        _cross_fitted_score(study, row)
    return "Go through the held-out rows until the model is wrong."


def _walk(study: LabelStudy, row: int) -> None:
    start, end = study.margins[row, [0, -1]]
    final = row_score(study, row)
    pushes = ", ".join(f"{kind} {push:+z.2f}" for kind, push in final.pushes.items())
    cutoff = MLL_BCT.cutoff().score
    says_yes = final.score > cutoff
    decision = f"above {cutoff}, so the model says yes"
    if not says_yes:
        decision = f"not above {cutoff}, so the model says no"
    st.markdown(
        f"**Stage 2** starts from the label's frequency, {study.frequency:.1%}, which is a margin "
        f"of {start:+.2f}. The {study.n_trees} leaf values add {end - start:+.2f}, to make "
        f"{end:+.2f}: a probability of {study.probabilities(study.n_trees)[row]:.3f}.\n\n"
        f"**Stage 3** reads the values as columns, not as a sum. It starts at "
        f"{final.usual:+.2f}, and each kind of column adds its part: {pushes}. That makes "
        f"{final.margin:+.2f}."
    )
    st.latex(rf"\text{{score}} = \frac{{1}}{{1 + e^{{{-final.margin:.2f}}}}} = {final.score:.3f}")
    right = "That is right." if says_yes == study.y[row] else "That is wrong."
    page.answer(f"The score {final.score:.3f} is {decision}. {right}", describe_row(study, row))


def _cross_fitted_score(study: LabelStudy, row: int) -> None:
    """Its last stage reads all labels, so this takes the whole model."""
    fit = results.fitted("cross-fitted-row", state.current_trial(CROSS_FITTED))
    if fit is None:
        return
    label = current_label()
    margin = cross_fitted_margins(fit.model, fit.encoded.X, study.split, label)[row]
    score = fit.scores[study.split.test.searchsorted(row), label]
    st.info(
        f"The above is the paper's form. Your current method, {CROSS_FITTED.title}, hands on one "
        f"margin in place of the {study.n_trees} values: {margin:+.2f} for this row. Its final "
        f"score, which also draws on the other labels, is **{score:.3f}**."
    )


def leaf_values_figure(values: Floats, margins: Floats) -> go.Figure:
    """A row's T ``values`` as bars, over its T + 1 running ``margins``."""
    trees = np.arange(len(margins))
    bars = {
        "type": "bar",
        "name": "Leaf value",
        "x": trees[1:],
        "y": values,
        "marker": {"color": np.where(values > 0, style.BLUE, style.GREY)},
        "hovertemplate": "Tree %{x} gives %{y:+.3f}<extra></extra>",
    }
    running = {
        "name": "Margin",
        "mode": "lines",
        "yaxis": "y2",
        "x": trees,
        "y": margins,
        "line": {"color": style.BLUE, "width": 3},
        "hovertemplate": "%{y:+.2f} after %{x} trees<extra></extra>",
    }
    zero = {"rangemode": "tozero", "zerolinecolor": style.GREY}
    return style.figure(
        [bars, running],
        height=390,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis={"title": "Tree", "anchor": "y2", "range": [-0.5, len(values) + 1]},
        yaxis=zero | {"title": "Leaf value", "domain": [0.47, 1]},
        yaxis2=zero | {"title": "Margin so far", "domain": [0, 0.39]},
    )
