"""The Counts view: how many rows have each label, with intervals."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.tagging.counts import count_table
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.tag.current import Work, current_tagging, current_work
from mlcore.ui.tag.pictures import counts_picture
from mlcore.wording import quoted

_MOST_LINES = 60
_MOST_GROUPS = 6


def show_counts() -> None:
    work = current_work()
    count = _counter(work)
    if count is None:
        return
    roles = work.sheet.data.roles
    names = {name: name for name, role in roles.items() if role in ("category", "group")}
    with page.beside():
        by = widgets.select("Count by", "by", {"": "All rows"} | names) if names else ""
        _next_step("Go to Download", {"view": "download"})
    overall = count(None).sort_values("count", ascending=False, kind="stable")
    first, is_exact = overall.iloc[0], (overall["low"] == overall["high"]).all()
    extent = "" if is_exact else f", or between {first['low']:,} and {first['high']:,}"
    page.answer(
        f"{quoted(first['label'])} is the commonest: {first['count']:,} rows{extent}.",
        "Every row is tagged, so the counts are exact."
        if is_exact
        else "The counts are corrected by the model's errors on the rows that you tagged.",
    )
    table = count(by) if by else overall
    _show_picture(table, overall["label"].tolist())
    elements.table(table, key="counts", alt="Each label's count and its interval")


def _counter(work: Work) -> Callable[[str | None], pd.DataFrame] | None:
    """What counts by a column. None while the page asks for a model or for random rows."""
    if not work.sheet.is_open.any():
        hand = work.sheet.tags(work.edits)
        return partial(count_table, work.sheet, hand, hand, np.arange(0))
    tagging = current_tagging(work)
    if tagging and tagging.needs_random_rows:
        page.answer("The rows cannot be counted yet.", tagging.needs_random_rows)
        _next_step("Tag random rows", {"view": None, "rows": None})
        return None
    return tagging.counts if tagging else None


def _next_step(words: str, values: dict[str, object]) -> None:
    st.button(words, on_click=address.write, args=(values,), type="primary", width="stretch")


def _show_picture(table: pd.DataFrame, labels: list[str]) -> None:
    """The commonest labels in the largest groups. The table below has them all."""
    shown = table
    if len(table.columns) > 4:
        groups = table.iloc[:, 0]
        shown = table[
            groups.isin(table.groupby(groups)["count"].sum().nlargest(_MOST_GROUPS).index)
        ]
    shown = shown.sort_values("label", key=lambda own: own.map(labels.index), kind="stable")
    elements.drawing(
        partial(counts_picture, shown.head(_MOST_LINES)),
        "A dot is a count of rows. Its bar is a 95% interval: the true count is very likely on it.",
        key="counts",
        alt="Each label's count with its interval",
        data=table,
    )
