"""What stands around the views: a data set's figures, its first rows, and its downloads."""

from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from mlcore.arrays import dense
from mlcore.data import limits, saving
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted
from mlcore.data.sources.library import listed_sets
from mlcore.data.statistics import summarise
from mlcore.ui.data import columns, label_views, leaks, uploading
from mlcore.ui.shell import address, elements, page, state
from mlcore.ui.shell.elements import literal, table
from mlcore.ui.shell.glossary import explain

_SHOWN_ROWS = 20
_SHOWN_FEATURES = 40
_VIEWS = {
    "frequencies": ("Labels", label_views.show_frequencies),
    "hierarchy": ("Hierarchy", label_views.show_hierarchy),
    "co-occurrence": ("Label pairs", label_views.show_pairs),
    "columns": ("Columns", columns.show_columns),
    "leaks": ("Leak check", leaks.show_leaks),
    "per-row": ("Labels per row", label_views.show_per_row),
    "labelsets": ("Labelsets", label_views.show_labelsets),
}

_summary = lru_cache(maxsize=4)(summarise)


def show_data(data: Dataset) -> None:
    page.question(f"What is in {data.name}?")
    titles = {
        name: title for name, (title, _) in _VIEWS.items() if data.hierarchy or name != "hierarchy"
    }
    if found := leaks.current_leaks(data):
        titles["leaks"] += f" ({len(found)})"
    front = ["frequencies", "hierarchy" if data.hierarchy else "co-occurrence", "columns", "leaks"]
    with st.container(horizontal=True, vertical_alignment="center", key="data-bar"):
        view = page.views({name: titles.pop(name) for name in front}, titles)
        if uploading.current_upload():
            address.link("tune", "Best model", {"view": "best"}, icon=":material/arrow_forward:")
        uploading.upload_button()
    uploading.show_news()
    _VIEWS[view][1](data)
    about = [s.description for s in listed_sets() if s.name == state.current_source()]
    if data.n_train:
        n_test = data.n_rows - data.n_train
        about.append(f"{counted(data.n_train, 'training row')} and {counted(n_test, 'test row')}.")
    elements.notes(filter(None, [*about, *data.notes]))
    if fold := page.details("All figures, and the first rows"):
        with fold:
            _figures(data)
            _first_rows(data)
    elements.export("Mulan ARFF + XML", partial(saving.mulan_zip, data), f"{data.name}.zip")
    elements.export("MEKA ARFF", partial(saving.meka_arff, data), f"{data.name}.arff")
    if data.n_rows * (data.n_features + data.n_labels) <= limits.CELLS.most:
        elements.export("All rows (CSV)", partial(saving.table_csv, data), f"{data.name}.csv")


def show_unreadable(error: DatasetError) -> None:
    page.question("What is in this data set?")
    page.answer("It cannot be read.", "Upload its files, or choose another set in the menu.")
    st.error(literal(error))
    uploading.upload_button()
    uploading.show_news()
    if upload := uploading.current_upload():
        uploading.delete_button(upload)


def _figures(data: Dataset) -> None:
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


def _first_rows(data: Dataset) -> None:
    rows = range(min(_SHOWN_ROWS, data.n_rows))
    X = dense(data.X[: len(rows)])
    # In a wide, sparse set the first columns would show nothing but zeros.
    kept = sorted((-(X != 0).sum(axis=0)).argsort(kind="stable")[:_SHOWN_FEATURES])
    names = saving.column_names(data)
    frame = pd.DataFrame(X[:, kept], columns=[names[j] for j in kept])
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
    if data.n_features > len(kept):
        st.caption(
            f"Of {data.n_features:,} features, these {len(kept)} have the fewest zeros here."
        )
