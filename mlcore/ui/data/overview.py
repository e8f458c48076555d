"""What stands around the views: the next step, the notes, the figures and the downloads."""

from functools import partial

import streamlit as st

from mlcore.data import limits, saving
from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.sources.library import listed_sets
from mlcore.ui.data import columns, labels, leaks, uploading
from mlcore.ui.shell import address, elements, page, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_VIEWS = {"labels": labels.show_labels, "columns": columns.show_columns, "leaks": leaks.show_leaks}

_summary = per_dataset(Dataset.describe)


def show_data(data: Dataset) -> None:
    page.question(f"What is in {data.name}?")
    n_leaks = len(leaks.leaks_under(data, state.current_protocol()))
    titles = {"labels": "Labels", "columns": "Columns", "leaks": "Leak check"}
    if n_leaks:
        titles["leaks"] += f" ({n_leaks})"
    step = ("tag", "Tag") if len(data.untagged_positions) else ("predict", "Model")
    with st.container(horizontal=True, vertical_alignment="center", key="data-bar"):
        view = page.views(titles)
        uploading.upload_button()
        look = {"icon": ":material/arrow_forward:", "icon_position": "right"}
        with st.container(key="next-step", width="content"):
            address.link(step[0], f"Next: {step[1]}", None, **look)
    page.next_page(None)
    cautions = [note for note in data.notes if isinstance(note, Caution)]
    if cautions:
        st.info("  \n".join(map(literal, cautions)))
    _VIEWS[view](data)
    elements.notes(s.description for s in listed_sets() if s.name == state.current_source())
    fold = page.details()
    if fold:
        with fold:
            _figures(data)
            elements.notes(note for note in data.notes if note not in cautions)
    uploading.delete_button()
    elements.export(
        "For a class, or Mulan (zip)", partial(saving.mulan_zip, data), f"{data.name}.zip"
    )
    elements.export("MEKA ARFF", partial(saving.meka_arff, data), f"{data.name}.arff")
    if data.n_rows * (data.n_features + data.n_labels) <= limits.CELLS.most:
        elements.export("Tagged rows (CSV)", partial(saving.table_csv, data), f"{data.name}.csv")


def show_unreadable(error: DatasetError) -> None:
    page.question("What is in this data set?")
    page.answer("It cannot be read.", "Upload its files, or choose another set in the menu.")
    page.next_page(None)
    st.error(literal(error))
    uploading.upload_button(is_main=True)
    uploading.delete_button()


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
