"""The table of columns, in which the owner of an upload can change their roles."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from mlcore.data.assembly import load_bundle
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.options import ROLES
from mlcore.data.roles import better_roles, role_table, roles_in_use
from mlcore.data.sources.uploads import Upload
from mlcore.ui.data import choices, uploading
from mlcore.ui.shell import elements, page, sources, state
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor


def show_columns(data: Dataset) -> None:
    page.answer(*headline(data))
    upload, table = uploading.current_upload(), _roles(data)
    look: dict[str, Any] = {
        "alt": "Each column's role, example values and the reason for the role",
        "height": min(35 * len(table) + 38, 353),
        "column_config": {
            "Role": st.column_config.SelectboxColumn(
                options=ROLES, required=True, width=100, help=explain("Role")
            ),
            "Examples": st.column_config.TextColumn(width=290),
        },
    }
    n_columns = sum(role != "label" for role in data.roles.values())
    cut = f"These are the first {len(table):,} of {n_columns:,} columns. " * (
        n_columns > len(table)
    )
    if upload is None:
        elements.table(table, key="columns", **look)
        st.caption(f"{cut}{explain('Role')} In a file that you upload, you can change the roles.")
        return
    with st.container(key="table-columns"), st.form("roles", border=False):
        key = f"data-roles-{upload.id}-{hash(repr(upload.choices))}"
        fixed = ["Column", "Examples", "Why"]
        edited = st.data_editor(table, key=key, hide_index=True, disabled=fixed, **look)
        st.caption(f"{cut}Double-click a role to change it. {explain('Role')}")
        with st.container(horizontal=True):
            is_applied = st.form_submit_button("Apply the roles")
            suggested = better_roles(data)
            is_accepted = suggested and st.form_submit_button("Use the suggested roles")
    if is_applied or is_accepted:
        changed = dict(edited[edited["Role"] != table["Role"]][["Column", "Role"]].to_numpy())
        set_roles(upload, suggested | changed if is_accepted else changed)
    choices.offer_changes(upload, data)


def headline(data: Dataset) -> tuple[str, str]:
    """What a model learns from, and how it is tested."""
    kinds = Counter(data.roles.values())
    learned = [f"the text in {listing(data.texts, 2)}"] if data.texts else []
    learned += [
        counted(kinds[kind], f"{kind} column") for kind in ("number", "category") if kinds[kind]
    ]
    labels = [name for name, role in data.roles.items() if role == "label"]
    where = quoted(labels[0]) if len(labels) == 1 else counted(len(labels), "other column")
    columns = {role: quoted(name) for name, role in roles_in_use(data).items()}
    tested = ""
    if "group" in columns:
        tested = (
            f" Rows with the same {columns['group']} stay together, so tests are on unseen ones."
        )
    elif "time" in columns:
        tested = f" Tests are on rows with a later {columns['time']} than the training rows."
    return (
        f"A model learns from {' and '.join(learned)}.",
        f"The labels are in {where}.{tested * (data.n_train is None)}",
    )


def set_roles(upload: Upload, roles: dict[str, str]) -> None:
    """A new group or time takes the place of the old one, which is then ignored."""
    single = {"group", "time"} & set(roles.values())
    earlier = {
        name: "ignore" if role in single else role for name, role in upload.choices.columns.items()
    }
    ignore = [name for name in upload.choices.ignore if name not in roles]
    uploading.read_again(upload, replace(upload.choices, columns=earlier | roles, ignore=ignore))


def _roles(data: Dataset) -> pd.DataFrame:
    name, table = state.current_source(), role_table(data)
    given = data.schema.given if data.schema else ()
    guessed = _guesses(visitor(), name, repr(sources.files(name)[1])) if given else {}
    reasons = [
        guessed.get((column, role), reason) if better == role else f"Suggested: {better}. {reason}"
        for column, role, better, reason in table[
            ["column", "role", "suggested", "reason"]
        ].to_numpy()
    ]
    return table[["column", "role", "examples"]].rename(columns=str.title).assign(Why=reasons)


@st.cache_data(max_entries=32, show_spinner="Looking at the columns…")
def _guesses(owner: str, name: str, choices: str) -> dict[tuple[str, str], str]:
    """Why a column would get a role unasked. Once it is a stored choice, the data cannot say."""
    bundle, options = sources.files(name)
    ignored = {column: role for column, role in options.columns.items() if role == "ignore"}
    with suppress(DatasetError):
        table = role_table(load_bundle(bundle, replace(options, columns=ignored)))
        return {(row.column, row.suggested): row.reason for row in table.itertuples()}
    return {}
