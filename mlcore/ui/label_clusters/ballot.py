"""One row's way from clusters and labelsets to votes, the tally, the threshold and the truth."""

from typing import Any

import numpy as np
import streamlit as st

from mlcore.arrays import Integers
from mlcore.experiments.fitting import Fit
from mlcore.methods.registry import Method
from mlcore.plots.ballot import ballot_chart
from mlcore.teaching.ballot import Ballot, row_ballot
from mlcore.teaching.glossary import explain
from mlcore.teaching.labelset_tables import cluster_of_label, listed
from mlcore.ui import address, controls, elements, results, state, widgets
from mlcore.ui.label_clusters.clusters import show_labels


def show_ballot(method: Method) -> Fit | None:
    """The ballot of ``method``, RAkEL or LC-RAKEL. Gives the model once it is fitted."""
    data, trial = state.current_data(), state.current_trial(method)
    fit = results.fitted("ballot", trial)
    if fit is None:
        return None
    test = trial.split.test
    # The row on arrival must stay put while t moves, so it depends on the default t.
    first = int(np.append(test[(fit.scores == method.cutoff).any(axis=1)], test)[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        last = data.n_rows - 1
        row = widgets.number("Row", "row", 0, last, first, help=explain("Ballot row"), width=150)
        threshold: Any = trial.setting["threshold"]
        _jump("Next test row", test, row)
        _jump("Next tie", test[(fit.scores == threshold).any(axis=1)], row)
        controls.parameter_control(method, "threshold")
        controls.parameter_control(method, "strict")

    ballot = row_ballot(fit.model, data, row, fit.thresholds)
    labels = ballot.notable_labels()
    homes = cluster_of_label(getattr(fit.model, "label_clusters_", []), data.n_labels)
    with st.container(key="verdict"):
        st.markdown(_verdict(ballot, row, threshold, fit.thresholds.strict))
    elements.chart(
        ballot_chart(ballot, labels, homes, threshold),
        f"Each column is one {method.title} model voting on its labelset; along a row the votes "
        "are counted, held against t, and marked ✓ or ✗ against the truth.",
        key="ballot",
        data=ballot.tally,
    )
    notes = list(fit.model.notes_)
    if row not in test:
        notes.append(f"Row {row} is a training row, so the models have seen its answer.")
    if len(labels) < data.n_labels:
        notes.append(
            f"{len(labels)} of {data.n_labels} labels are drawn, first the true ones and then "
            "those with the most yes votes. The download has all."
        )
    if state.current_rule() != "fixed":
        notes.append("The ballot always decides by t, not by the learned threshold rule.")
    elements.notes(notes)
    models = ballot.model_table(ballot.models_holding(labels))
    show_labels(models, "ballot", "Each model's labelset and vote", height=250)
    return fit


def _jump(label: str, rows: Integers, row: int) -> None:
    """A button to the next of ``rows``, going round at the end."""
    others = [*rows[rows > row], *rows[rows < row]]
    target = {"row": int(others[0]) if others else row}
    st.button(label, on_click=address.write, args=(target,), disabled=not others)


def _verdict(ballot: Ballot, row: int, threshold: float, strict: bool) -> str:
    tally = ballot.tally
    names = tally["label"].tolist()

    def those(chosen: Any) -> str:
        return elements.literal(listed(np.flatnonzero(chosen).tolist(), names)) or "no label"

    text = (
        f"Row {row}. **Predicted:** {those(tally['predicted'])}. **True:** {those(tally['true'])}."
    )
    if (tied := tally["share"] == threshold).any():
        rule = "“above t” makes that a no" if strict else "“at least t” makes that a yes"
        text += f" **Tied** at exactly t: {those(tied)}; {rule}."
    return text
