"""A data set's figures, its first rows, and its downloads."""

from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from mlcore.arrays import dense
from mlcore.data import limits, saving
from mlcore.data.dataset import Dataset
from mlcore.data.sources.library import listed_sets
from mlcore.data.statistics import summarise
from mlcore.ui.shell import state
from mlcore.ui.shell.elements import download, literal, table
from mlcore.ui.shell.glossary import explain

_SHOWN_ROWS = 20
_SHOWN_FEATURES = 40

_summary = lru_cache(maxsize=4)(summarise)


def figures(data: Dataset) -> None:
    st.subheader(literal(data.name), anchor=False)
    about = [s.description for s in listed_sets() if s.name == state.current_source()]
    if data.n_train:
        about.append(
            f"{data.n_train:,} training rows and {data.n_rows - data.n_train:,} test rows."
        )
    if about:
        st.markdown(literal(" ".join(about)))
    summary = _summary(data)
    shown = {
        "Rows": (f"{summary.rows:,}", None),
        "Features": (f"{summary.features:,}", "Feature"),
        "Labels": (f"{summary.labels:,}", None),
        "Cardinality": (f"{summary.cardinality:.3f}", "Cardinality"),
        "Density": (f"{summary.density:.3f}", "Density"),
        "Labelsets": (f"{summary.labelsets:,}", "Distinct labelsets"),
        "MeanIR": (f"{summary.mean_ir:,.2f}", "MeanIR"),
        "SCUMBLE": (f"{summary.scumble:.3f}", "SCUMBLE"),
    }
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for title, (value, term) in shown.items():
            st.metric(title, value, help=explain(term) if term else None, width="content")


def first_rows(data: Dataset) -> None:
    st.subheader("First rows", anchor=False)
    rows = range(min(_SHOWN_ROWS, data.n_rows))
    X = dense(data.X[: len(rows)])
    # In a wide, sparse set the first columns would show nothing but zeros.
    columns = sorted((-(X != 0).sum(axis=0)).argsort(kind="stable")[:_SHOWN_FEATURES])
    names = saving.column_names(data)
    frame = pd.DataFrame(X[:, columns], columns=[names[j] for j in columns])
    labels = [", ".join(data.label_names[j] for j in data.Y[row].nonzero()[0]) for row in rows]
    texts = {name: values[: len(rows)] for name, values in data.identifiers.items()}
    title = "Labels"
    while title in frame or title in texts:
        title += " "
    frame = pd.concat([pd.DataFrame({**texts, title: labels}), frame], axis=1)
    table(
        frame,
        key="first-rows",
        alt="The first rows, with their labels and features",
        height=250,
        column_config={title: st.column_config.TextColumn(width=260)},
    )
    if data.n_features > len(columns):
        st.caption(
            f"Of {data.n_features:,} features, these {len(columns)} have the fewest zeros here."
        )


def downloads(data: Dataset) -> None:
    st.subheader("Save", anchor=False)
    fits_csv = data.n_rows * (data.n_features + data.n_labels) <= limits.CELLS.most
    with st.container(horizontal=True):
        download("Mulan ARFF + XML", partial(saving.mulan_zip, data), f"{data.name}.zip")
        download("MEKA ARFF", partial(saving.meka_arff, data), f"{data.name}.arff")
        download("CSV", partial(saving.table_csv, data), f"{data.name}.csv", disabled=not fits_csv)
    st.caption(
        "Features are saved as the methods see them, with categories as 0/1 columns."
        + (" Only the Mulan zip keeps the training and test rows apart." if data.n_train else "")
        + ("" if fits_csv else " This set is too large to write out densely as CSV.")
    )
