"""The models' votes on one row."""

from functools import partial

import pandas as pd
import streamlit as st

from mlcore.api.plans import Fit
from mlcore.plots.ballot import ballot_picture, notable_labels, row_ballot
from mlcore.plots.row_text import row_words
from mlcore.ui.label_clusters.clusters import LC_RAKEL
from mlcore.ui.shell import address, controls, elements, page, results, state
from mlcore.wording import counted, listing


def ballot_view() -> None:
    fit = results.fitted("ballot", state.current_trial(LC_RAKEL))
    with page.beside():
        controls.parameter_controls(LC_RAKEL, ["threshold", "strict"])
        if fit is None:
            page.answer("The models vote once they are fitted.")
            return
        row = _row_control(fit)
        page.try_this("Raise t. A label then needs more yes votes.")
    _show_votes(fit, row)


def _row_control(fit: Fit) -> int:
    test = fit.trial.split.test
    # The page opens on a tie at the default t, so that the row stays while t moves.
    first = int(test[(fit.scores == LC_RAKEL.cutoff().score).any(axis=1).argmax()])
    row = controls.row_control(fit.trial.data, first)
    following = test[test.searchsorted(row, side="right") % len(test)]
    st.button(
        "Next held-out row",
        on_click=partial(address.write, {"row": fit.trial.data.positions[following]}),
    )
    return row


def _show_votes(fit: Fit, row: int) -> None:
    data, threshold = fit.trial.data, float(fit.trial.setting["threshold"] or 0)
    tally, number = row_ballot(fit, row), data.positions[row]
    shown = notable_labels(tally)
    reading = (
        "Each dot is the vote of one LC-RAKEL model, and a blue dot is a yes. "
        "A label is predicted if its share of yes votes reaches t. A hit is a right prediction, a "
        "false alarm is a wrong one, and a miss is a true label that was not predicted."
    )
    if len(shown) < data.n_labels:
        reading += f" Only {len(shown)} of the {data.n_labels} labels are drawn. Export has all."
    picture = ballot_picture(shown, threshold)
    elements.drawing(picture, reading, key="ballot", alt=f"The votes on row {number}", data=tally)
    notes = [*row_words(data, row), *fit.model.notes_]
    if row in fit.trial.split.train:
        notes.append(f"Row {number} is a training row, so the models have seen its answer.")
    if state.current_rule() != "fixed":
        notes.append("This view decides by t. It does not use the learned threshold rule.")
    elements.notes(notes)
    detail = f"The row really has {_in_words(tally, tally['true'] == 1)}."
    if tally["true"].isna().any():
        detail += f" The data does not say whether it has {_in_words(tally, tally['true'].isna())}."
    tied = tally["share"] == threshold
    if tied.any():
        answer = "no" if fit.thresholds.strict else "yes"
        detail += f" The vote on {_in_words(tally, tied)} is a tie, which counts as {answer}."
    predicted = _in_words(tally, tally["predicted"] == 1)
    page.answer(f"For row {number}, the models predict {predicted}.", detail)


def _in_words(tally: pd.DataFrame, chosen: pd.Series) -> str:
    """The names of the chosen labels if they are short, or else how many they are."""
    names = listing(tally["label"][chosen]) or "no label"
    return names if len(names) <= 52 else counted(chosen.sum(), "label")
