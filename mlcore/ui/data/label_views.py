"""The views of a data set's labels."""

import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.ui.data import label_charts as charts
from mlcore.ui.shell import page, widgets
from mlcore.ui.shell.elements import chart, table
from mlcore.ui.shell.glossary import explain

_NAMED_LABELSETS = 200
_MATRIX_SIZES = (12, 30, 60, 150, 400)


def show_frequencies(data: Dataset) -> None:
    frame = charts.label_frequencies(data)
    page.answer(
        charts.frequency_headline(frame), "A rare label gives a model few rows to learn it from."
    )
    figure, side = page.figure_and_controls()
    with figure:
        alt = "The number of rows that have each label"
        chart(charts.frequency_chart(frame), "", key="label-frequencies", data=frame, alt=alt)
    with side:
        sizes = {"Rows": data.n_rows, "Labels": data.n_labels, "Features": data.n_features}
        sizes["Text columns"] = len(data.texts)
        with st.container(horizontal=True):
            for title, size in sizes.items():
                if size:
                    st.metric(title, f"{size:,}", width=96)
        page.try_this("Open **Columns** to see what a model may learn from.")


def show_per_row(data: Dataset) -> None:
    frame = charts.labels_per_row(data)
    page.answer(
        f"A row has {data.Y.sum() / data.n_rows:.2f} labels on average, "
        f"and at most {len(frame) - 1}.",
        "That average is the set's cardinality. In multi-class data, every row has exactly one.",
    )
    alt = "The number of rows with each number of labels"
    chart(charts.labels_per_row_chart(frame), "", key="labels-per-row", data=frame, alt=alt)


def show_labelsets(data: Dataset) -> None:
    frame = charts.labelset_frequencies(data, _NAMED_LABELSETS)
    page.answer(
        f"The rows have {counted(len(frame), 'labelset')}, "
        f"with {(frame['rows'] == 1).sum():,} seen only once.",
        "A labelset is a combination of labels that a row has.",
    )
    left, right = st.columns([3, 2])
    with left:
        chart(
            charts.long_tail_chart(frame),
            "The low tail is the rare ones.",
            key="labelsets",
            data=lambda: charts.labelset_frequencies(data),
            alt="The number of rows that have each labelset",
        )
    with right:
        commonest = frame.head(_NAMED_LABELSETS)[["rows", "labelset"]].rename(columns=str.title)
        table(commonest, key="labelsets", alt="The commonest labelsets", height=380)


def show_pairs(data: Dataset) -> None:
    figure, side = page.figure_and_controls()
    sizes = sorted({min(size, data.n_labels) for size in _MATRIX_SIZES})
    most = sizes[0]
    with side:
        if len(sizes) > 1:
            most = widgets.stops("Labels shown", "shown", sizes, most, help=explain("Labels shown"))
        page.try_this(
            "Find a strong cell, then its mirror across the diagonal. Why do they differ?"
        )
    pairs = charts.label_pairs(data, most)
    page.answer(
        charts.pairs_headline(pairs, data.n_rows),
        "The bluer a cell, the more often the two go together. Two that never meet get no ink.",
    )
    with figure:
        alt = "Of the rows with each label, the share that also have each other label"
        chart(charts.cooccurrence_chart(pairs), "", key="co-occurrence", data=pairs, alt=alt)


def show_hierarchy(data: Dataset) -> None:
    tree = charts.label_tree(data)
    page.answer(
        f"The {data.n_labels:,} labels form a hierarchy of {tree['level'].max()} levels, with "
        f"{(tree['level'] == 1).sum():,} at the top.",
        "A label stands under its parent. Wider means more labels below, and bluer more rows.",
    )
    figure, side = page.figure_and_controls()
    with side:
        branches = {-1: "All labels"} | tree["label"][tree["label"].isin(tree["parent"])].to_dict()
        branch = widgets.select("Branch", "branch", branches, help=explain("Hierarchy"))
        page.try_this("Open a branch. On **Predict**, you can make any model obey this hierarchy.")
    has_several = len(data.hierarchy) > len(dict(data.hierarchy))
    with figure:
        chart(
            charts.tree_chart(tree, branch),
            "A label with several parents is drawn under its first." * has_several,
            key="hierarchy",
            data=tree,
            alt="The labels as boxes, each under its parent",
        )
