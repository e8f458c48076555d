"""The held-out rows with most errors, each with a link to where the model shows its working."""

import numpy as np
import streamlit as st

from mlcore.arrays import Labels
from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.models.table import label_lists
from mlcore.ui.predict.diagnosis import worst_rows
from mlcore.ui.shell import address, elements
from mlcore.ui.shell.elements import literal

N_SHOWN = 10
MOST_LABELS = 8
LONGEST_IDENTIFIER = 40
VOTERS = ("lc-rakel", "rakel")
BOOSTED = ("mll-bct", "mll-bct-cross-fitted")


def show_worst(fit: Fit) -> None:
    data, test = fit.trial.data, fit.trial.split.test
    worst = worst_rows(fit.truth, fit.scores, fit.thresholds)
    if worst.empty:
        st.success("Every held-out row has exactly its true labels.")
        return
    missed, added = fit.truth > fit.predicted, fit.predicted > fit.truth
    at = worst["position"].to_numpy()
    listed = worst.assign(
        row=test[at],
        missed=label_lists(missed[at], data.label_names),
        added=label_lists(added[at], data.label_names),
    )[["row", "errors", "missed", "added"]].rename(columns={"added": "wrongly given"})
    cutoffs = np.unique(fit.thresholds.cutoffs)
    threshold = f"the threshold is {cutoffs[0]:.3g}" if len(cutoffs) == 1 else "thresholds vary"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            f"Held-out rows with an error: {len(worst):,} of {len(test):,}. Most errors come "
            f"first, then the surest. Scores are in brackets; {threshold}."
        )
        elements.download_csv("Data", listed, "worst-rows", type="tertiary")
    with st.container(gap="xsmall"):
        for position, errors, label in worst.head(N_SHOWN).to_numpy().tolist():
            row = int(test[position])
            with st.container(border=True, key=f"worst-{row}"):
                name, words, links = st.columns([2, 6, 2.6], vertical_alignment="center")
                name.markdown(f"**Row {row}** · {counted(errors, 'error')}{_known_as(fit, row)}")
                sides = [
                    f"{title} {_scored(fit, position, wrong[position])}"
                    for title, wrong in (("**Missed:**", missed), ("**Wrongly given:**", added))
                    if wrong[position].any()
                ]
                words.markdown("  \n".join(sides))
                with links.container(gap=None, horizontal_alignment="right"):
                    _links(fit.trial.method.name, row, label)


def _known_as(fit: Fit, row: int) -> str:
    """The row's first identifier, on a line of its own."""
    text = next((str(values[row]) for values in fit.trial.data.identifiers.values()), "")
    cut = "…" * (len(text) > LONGEST_IDENTIFIER)
    return f"  \n{literal(text[:LONGEST_IDENTIFIER].strip())}{cut}" if text else ""


def _scored(fit: Fit, position: int, wrong: Labels) -> str:
    names, labels = fit.trial.data.label_names, np.flatnonzero(wrong)
    shown = [
        f"{literal(names[label])}\u00a0({fit.scores[position, label]:z.2f})"
        for label in labels[:MOST_LABELS]
    ]
    more = len(labels) - MOST_LABELS
    return ", ".join(shown) + f" and {more} more" * (more > 0)


def _links(method: str, row: int, label: int) -> None:
    """A method with no page of its own links to how the two papers' methods see the row."""
    if method not in BOOSTED:
        wording = "Its ballot" if method in VOTERS else "LC-RAKEL's ballot"
        values = {"view": "ballot", "row": row}
        address.link("label-clusters", wording, values, icon=":material/how_to_vote:")
    if method not in VOTERS:
        wording = "Its boosted features" if method in BOOSTED else "MLL-BCT's features"
        values = {"view": "row", "label": label, "row": row}
        address.link("boosted-features", wording, values, icon=":material/forest:")
