"""The Leak check view."""

import streamlit as st

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.evaluation.leaks import Leak, find_leaks
from mlcore.evaluation.splits import Protocol
from mlcore.ui.data import columns, uploading
from mlcore.ui.shell import page, state
from mlcore.ui.shell.elements import literal
from mlcore.wording import counted, quoted

_CHECKS = """The check looks for:

- test rows that repeat training rows;
- a column that gives a label away;
- a column that only names the rows;
- rows that belong together, such as one customer's, on both sides of a split.
"""


@per_dataset
def leaks_under(data: Dataset, protocol: Protocol) -> list[Leak]:
    try:
        splits = protocol.splits(data, 0)
    except ValueError:
        splits = None  # Too few rows for this protocol; the check then draws its own.
    return find_leaks(data, splits)


def show_leaks(data: Dataset) -> None:
    found, upload = leaks_under(data, state.current_protocol()), uploading.current_upload()
    page.answer(
        f"The check finds {counted(len(found), 'possible leak') if found else 'no leak'}.",
        "A leak lets a model score better in a test than it will on new rows.",
    )
    for leak in found:
        st.warning(literal(leak.message))
        name = leak.column or ""
        can_group = leak.kind == "clusters" and name != data.column_with("group")
        if upload and can_group and st.button(f"Keep each {literal(quoted(name))} together"):
            columns.set_roles(upload, {name: "group"})
    st.markdown(_CHECKS)
