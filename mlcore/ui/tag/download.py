"""The Download view: the precision to promise, and the user's own table with its tags."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.api.tagging import DEFAULT_PRECISION, Tagging
from mlcore.data.writing import own_suffix, own_table
from mlcore.ui.shell import elements, page, results, sources, widgets
from mlcore.ui.tag.current import Work, current_tagging, current_work
from mlcore.ui.tag.pictures import line_picture
from mlcore.wording import counted

_FLATTERY = (
    "A score on tags that a model helped to correct flatters it. For an honest one, test on rows "
    "that were tagged without its help."
)


def show_download() -> None:
    work = current_work()
    if not work.sheet.is_open.any():
        _show_corrected(work)
        return
    tagging = current_tagging(work)
    if tagging is None:
        return
    page.answer(tagging.headline, tagging.detail)
    data = work.sheet.data
    with page.beside():
        hint = "The share of the sure tags that must be right. It is promised with 90% confidence."
        usual = round(100 * DEFAULT_PRECISION)
        widgets.slider("Precision, in %", "precision", 10, 99, usual, 1, help=hint)
        for suffix in dict.fromkeys([".xlsx", own_suffix(data)]):
            is_workbook = suffix == ".xlsx"
            elements.download(
                "Tagged workbook" if is_workbook else f"Tagged table ({suffix})",
                partial(tagging.to_bytes, suffix),
                f"{data.name}-tagged{suffix}",
                type="primary" if is_workbook else "secondary",
                width="stretch",
            )
        st.caption("It is your own table, with each row marked hand, sure or check.")
    _show_trade(tagging)
    _show_curve(tagging)
    _show_changes(work)


def _show_trade(tagging: Tagging) -> None:
    trade = tagging.trade()
    if trade.empty:
        return
    lowest = min(0.5, tagging.precision, trade["precision"].max() / 2)
    percents = range(int(100 * lowest), 101)
    n_sure = [max(trade["sure"][trade["precision"] >= p / 100], default=0) for p in percents]
    steps = np.column_stack([percents, n_sure])
    chosen = np.array([[100 * tagging.precision, n] for n in (0, max(n_sure))])
    elements.drawing(
        partial(line_picture, steps, chosen, "Precision, in %", "Sure tags"),
        "The higher the precision, the fewer tags can be promised. The dashed line is your choice.",
        key="trade",
        alt="How many tags are sure at each precision",
        data=trade,
    )


def _show_curve(tagging: Tagging) -> None:
    fold = page.details("What would more tagging bring?", "curve")
    if fold is None:
        return
    with fold:
        key = [str(sources.current_made().folder), tagging.model.about["tagging"], tagging.edits]
        curve = results.computed(
            "curve", key, "Learning from fewer rows", tagging.learning_curve, 5
        )
        if curve is None:
            return
        points, n_measured = curve[["rows", "score"]].to_numpy(), curve["measured"].sum()
        now, later = curve.iloc[n_measured - 1], curve.iloc[n_measured]
        words = (
            f"The dashed line is a forecast. With {later['rows']:,} tagged rows, the score may "
            f"rise from {now['score']:.2f} to about {later['score']:.2f}."
        )
        if pd.notna(later["precision"]):
            words += f" If they are random, up to {later['precision']:.0%} may be promised."
        lines = points[:n_measured], points[n_measured - 1 :]
        picture = partial(line_picture, *lines, "Tagged rows", "Macro average precision")
        elements.drawing(picture, words, key="learning-curve", alt="The learning curve", data=curve)


def _show_corrected(work: Work) -> None:
    """For a table that has all its tags."""
    data, corrections = work.sheet.data, work.edits.corrections
    page.answer(
        f"You have accepted {counted(len(corrections), 'change')}.",
        "Every row is tagged. Changes to suspect tags go into a copy of your own table.",
    )
    tags, suffix = work.sheet.tags(work.edits), own_suffix(data)
    content = partial(own_table, data, suffix, labels={row: tags[row] for row, _ in corrections})
    name = f"{data.name}-corrected{suffix}"
    elements.download("Corrected table", content, name, type="primary", disabled=not corrections)
    _show_changes(work)


def _show_changes(work: Work) -> None:
    if not work.edits.corrections:
        return
    data = work.sheet.data
    changes = pd.DataFrame(sorted(work.edits.corrections), columns=["row", "label"])
    given = work.sheet.given[changes["row"], list(map(data.label_names.index, changes["label"]))]
    changes["change"] = ["removed" if had else "added" for had in given]
    ids = [name for name, role in data.roles.items() if role == "id"]
    changes = changes.merge(
        data.table[ids], left_on="row", right_index=True, suffixes=("", " (input)")
    )
    elements.table(changes, key="changes", alt="The changes that you accepted")
    elements.export_csv("List of changes (CSV)", changes, f"{data.name}-changes")
    st.warning(_FLATTERY)
