"""The four phases side by side."""

import streamlit as st

from mlcore.data.errors import counted
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.row_map import map_table, phases_figure
from mlcore.ui.shell.elements import chart


def show_phases(study: RowTree) -> None:
    rows = map_table(study)
    chart(
        phases_figure(study, rows),
        "One map, four times. In the first three a mark is an entry, larger if it holds more "
        "rows; in the last it is a row.",
        key="four-phases",
        data=rows,
    )
    for column, sentence in zip(st.columns(4), _sentences(study), strict=True):
        column.markdown(sentence)


def _sentences(study: RowTree) -> list[str]:
    rounds, limit = study.birch.rounds, study.grouper.max_entries
    first, last = study.grouper.threshold, study.condensed_threshold
    condensing = (
        f"The threshold rises to {last:.2f} in {counted(len(rounds) - 1, 'rebuild')}, until at "
        f"most {limit} entries are left."
        if len(rounds) > 1
        else f"Nothing to do: the entries are already within the limit of {limit}."
    )
    return [
        f"**1. Grow.** The training rows go in one by one. No entry's radius passes {first:g} "
        "times that of all the rows.",
        f"**2. Condense.** {condensing}",
        "**3. Cluster.** Ward's method joins the closest entries, whichever leaves they are in.",
        "**4. Assign.** Every row, held-out ones too, goes to the nearest cluster's centroid.",
    ]
