"""The charts of a data set's labels, one at a time."""

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.ui.data import label_figures as plots
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import chart, table
from mlcore.ui.shell.glossary import explain

_NAMED_LABELSETS = 200
_MATRIX_SIZES = (12, 30, 60, 150, 400)


def label_views(data: Dataset) -> None:
    views = {
        "frequencies": ("Label frequencies", _frequencies),
        "per-row": ("Labels per row", _per_row),
        "labelsets": ("Labelsets", _labelsets),
        "co-occurrence": ("Co-occurrence", _cooccurrence),
    }
    titles = {name: title for name, (title, _) in views.items()}
    views[widgets.segments("View", "view", titles, label_visibility="collapsed")][1](data)


def _frequencies(data: Dataset) -> None:
    frame = plots.label_frequencies(data)
    reading = "A short bar is a rare label, and IRLbl says how many times rarer than the commonest."
    if len(frame) > plots.MOST_NAMED_BARS:
        reading = "Each bar is a label, commonest first; point at one for its name and IRLbl."
    chart(plots.frequency_chart(frame), reading, key="label-frequencies", data=frame)


def _per_row(data: Dataset) -> None:
    frame = plots.labels_per_row(data)
    reading = "Each bar counts the rows with that many labels; multi-class data has just one."
    chart(plots.labels_per_row_chart(frame), reading, key="labels-per-row", data=frame)


def _labelsets(data: Dataset) -> None:
    frame = plots.labelset_frequencies(data, _NAMED_LABELSETS)
    left, right = st.columns([3, 2])
    with left:
        chart(
            plots.long_tail_chart(frame),
            f"The low tail is the rare combinations of labels: {(frame['rows'] == 1).sum():,} "
            f"of the {len(frame):,} occur in only one row.",
            key="labelsets",
            data=lambda: plots.labelset_frequencies(data),
        )
    with right:
        commonest = frame.head(_NAMED_LABELSETS)[["rows", "labelset"]].rename(columns=str.title)
        table(commonest, key="labelsets", alt="The commonest labelsets", height=350)


def _cooccurrence(data: Dataset) -> None:
    sizes = sorted({min(size, data.n_labels) for size in _MATRIX_SIZES})
    most = sizes[0]
    if len(sizes) > 1:
        most = widgets.stops(
            "Labels shown", "shown", sizes, sizes[1], help=explain("Labels shown"), width=320
        )
    pairs = plots.label_pairs(data, most)
    reading = "Read along a label's row: the yellower a cell, the more often the two go together."
    chart(plots.cooccurrence_chart(pairs), reading, key="co-occurrence", data=pairs)
