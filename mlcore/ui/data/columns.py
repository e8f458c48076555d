"""The table of columns, in which the owner of an upload can change their roles."""

from collections import Counter
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.options import ROLES
from mlcore.data.roles import role_table
from mlcore.data.sources.uploads import Upload
from mlcore.ui.data import choices, first_rows, uploading
from mlcore.ui.shell import elements, page
from mlcore.ui.shell.glossary import explain
from mlcore.wording import counted, listing, quoted


def show_columns(data: Dataset) -> None:
    page.answer(*headline(data))
    first_rows.show(first_rows.tagged_rows(data), "first-rows")
    upload = uploading.current_upload()
    if upload:
        choices.offer_changes(upload, data)
    table = role_table(data)[["column", "role", "examples", "reason"]]
    table.columns = pd.Index(["Column", "Role", "Examples", "Why"])
    look: dict[str, Any] = {
        "alt": "Each column's role, example values and the reason for the role",
        "height": min(35 * len(table) + 38, 283),
        "column_config": {
            "Role": st.column_config.SelectboxColumn(options=ROLES, required=True, width=100),
            "Examples": st.column_config.TextColumn(width=290),
        },
    }
    n_columns = sum(role != "label" for role in data.roles.values())
    cut = f"These are the first {len(table):,} columns. " if n_columns > len(table) else ""
    if upload is None:
        st.caption(f"{cut}{explain('Role')}")
        elements.table(table, key="columns", **look)
        return
    st.caption(f"{cut}{explain('Role')} Double-click a role to change it.")
    with st.container(key="table-columns"), st.form("roles", border=False):
        key = f"data-roles-{upload.id}-{hash(repr(upload.choices))}"
        fixed = ["Column", "Examples", "Why"]
        edited = st.data_editor(table, key=key, hide_index=True, disabled=fixed, **look)
        is_applied = st.form_submit_button("Apply the roles")
    if is_applied:
        changed = edited[edited["Role"] != table["Role"]]
        set_roles(upload, dict(changed[["Column", "Role"]].to_numpy()))


def headline(data: Dataset) -> tuple[str, str]:
    """What a model learns from, and how it is tested."""
    kinds = Counter(data.roles.values())
    learned = [f"the text in {listing(data.texts, 2)}"] if data.texts else []
    learned += [
        counted(kinds[kind], f"{kind} column") for kind in ("number", "category") if kinds[kind]
    ]
    group, time = data.column_with("group"), data.column_with("time")
    tested = ""
    if group and not data.n_train:
        tested = f" It is tested on rows with a new {quoted(group)}."
    elif time and not data.n_train:
        tested = f" It is tested on rows with a later {quoted(time)}."
    return (
        f"A model learns from {' and '.join(learned)}.",
        f"Check the tags of these first rows.{tested}",
    )


def set_roles(upload: Upload, roles: dict[str, str]) -> None:
    """A new group or time takes the place of the old one, which is then ignored."""
    single = {"group", "time"} & set(roles.values())
    earlier = {
        name: "ignore" if role in single else role for name, role in upload.choices.columns.items()
    }
    ignore = [name for name in upload.choices.ignore if name not in roles]
    uploading.read_again(upload, replace(upload.choices, columns=earlier | roles, ignore=ignore))
