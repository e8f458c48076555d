"""Predictions row by row: all the held-out rows, the worst of them, and a table for new ones."""

from collections.abc import Sequence
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Labels
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.data.spreadsheet import table_bytes
from mlcore.engine.fitting import Fit
from mlcore.evaluation.metrics import METRICS, all_metrics, f1
from mlcore.models.table import label_lists, prediction_table
from mlcore.plots import style
from mlcore.plots.markup import shorten
from mlcore.ui.predict.diagnosis import worst_rows
from mlcore.ui.predict.model import scored_rows
from mlcore.ui.shell import address, elements, page
from mlcore.ui.shell.elements import literal

HEADLINE = ("hamming_loss", "subset_accuracy", "micro_f1", "macro_f1", "average_precision")
MOST_ROWS = 500
N_WORST = 10
MOST_LABELS = 8
# Dark text stays readable on it in both themes.
_WRONG = style.THEME["wrong"][1]
VOTERS = ("lc-rakel", "rakel")
BOOSTED = ("mll-bct", "mll-bct-cross-fitted")


def score_line(fit: Fit) -> str:
    hits = (fit.truth & fit.predicted).sum()
    score = f1(hits, fit.truth.sum(), fit.predicted.sum())
    return f"{fit.trial.method.title} has micro-F1 {score:.3f} on {scored_rows(fit.trial)}."


def show_held_out(fit: Fit) -> None:
    data, test = fit.trial.data, fit.trial.split.test
    n_right = (fit.truth == fit.predicted).all(axis=1).sum()
    page.answer(
        f"Every label is right in {n_right:,} of {counted(len(test), 'row')}.", score_line(fit)
    )
    carried = {name: values[test] for name, values in data.carried.items()}
    truth = label_lists(fit.truth, data.label_names)
    table = prediction_table(fit.scores, fit.predicted, data.label_names, carried, truth, test)
    show_predictions(table, "held-out", data, fit.predicted, fit.truth)
    show_metrics(fit.truth, fit.predicted, fit.scores)


def show_metrics(truth: Labels, predicted: Labels, scores: Floats) -> None:
    values = all_metrics(truth, predicted, scores)
    with st.container(horizontal=True, key="headline", gap="medium"):
        for metric in map(METRICS.__getitem__, HEADLINE):
            value = values[metric.name]
            shown = None if np.isnan(value) else f"{value:.3f}"
            st.metric(metric.heading, shown, help=metric.help, width="content")
    if unseen := int(np.sum(~truth.any(axis=0) & ~predicted.any(axis=0))):
        elements.notes(
            [
                f"Macro-F1 gives full marks for {counted(unseen, 'label')} that none of these rows "
                "has or is given."
            ]
        )


def show_predictions(
    table: pd.DataFrame, key: str, data: Dataset, predicted: Labels, truth: Labels | None
) -> None:
    """A ``prediction_table`` with its errors marked, and its downloads."""
    first, names = table.head(MOST_ROWS), data.label_names
    marks: dict[str, np.ndarray] = {"predicted labels": predicted}
    if truth is not None:
        marks |= {"× missed": truth > predicted, "× false alarm": predicted > truth}
    carried = first.iloc[:, : first.columns.get_loc("predicted labels")]
    scores = first.iloc[:, -len(names) :]
    columns = dict.fromkeys(scores, st.column_config.NumberColumn(format="%.2f"))
    front = carried[list(dict.fromkeys([_naming_column(carried, data), *data.texts]))].copy()
    columns |= dict.fromkeys(
        data.texts, st.column_config.TextColumn(width=420 if truth is None else 220)
    )
    for title, marked in marks.items():
        front[title] = [list(compress(names, row)) for row in marked[:MOST_ROWS].tolist()]
        widest = max(sum(7 * len(name) + 20 for name in cell) for cell in front[title])
        columns[title] = st.column_config.MultiselectColumn(
            options=names,
            color="gray" if marked is predicted else _WRONG,
            width=min(max(widest + 20, 105), 230 if marked is predicted else 150),
        )
    rest = carried.drop(columns=front.columns, errors="ignore")
    elements.table(
        pd.concat([front, rest, scores], axis=1),
        key=key,
        alt="Each row's predicted labels, errors and scores",
        column_config=columns,
        height=min(35 * len(first) + 38, 353),
        placeholder="",
    )
    _downloads(table, f"{key}-predictions")


def _naming_column(columns: Sequence[str] | pd.DataFrame, data: Dataset) -> str:
    return next((n for n, role in data.roles.items() if role == "id" and n in columns), "row")


def _downloads(table: pd.DataFrame, name: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        elements.download_csv("Predictions (CSV)", table, name)
        exact = st.popover("Excel or Parquet", key="exact", on_change="rerun")
        if len(table) > MOST_ROWS:
            st.caption(f"The table shows the first {MOST_ROWS} of {len(table):,} rows.")
    if not exact.open:
        return
    with exact:
        st.caption(
            "These keep every id as it was written, so use them for a join. The CSV puts an "
            "apostrophe before text that a spreadsheet would rewrite."
        )
        elements.download("Parquet", partial(table_bytes, table, "parquet"), f"{name}.parquet")
        try:
            # A download cannot say why it fails, so the header and the text are tried now.
            for part in (table.head(0), table.select_dtypes(exclude="number")):
                table_bytes(part, "xlsx")
        except ValueError as error:
            st.info(literal(error))
        else:
            elements.download("Excel", partial(table_bytes, table, "xlsx"), f"{name}.xlsx")


def show_worst(fit: Fit) -> None:
    data, test = fit.trial.data, fit.trial.split.test
    worst = worst_rows(fit.truth, fit.scores, fit.thresholds)
    if worst.empty:
        page.answer("Every held-out row has exactly its true labels.", score_line(fit))
        return
    page.answer(
        f"The model errs in {len(worst):,} of {counted(len(test), 'row')}, on at most "
        f"{counted(worst['errors'].max(), 'label')}.",
        score_line(fit),
    )
    sides = {"missed": fit.truth > fit.predicted, "wrongly given": fit.predicted > fit.truth}
    at = worst["position"].to_numpy()
    lists = {title: label_lists(wrong[at], data.label_names) for title, wrong in sides.items()}
    listed = pd.DataFrame({"row": test[at], "errors": worst["errors"], **lists})
    elements.export_csv("Worst rows (CSV)", listed, "worst-rows")
    cutoffs = np.unique(fit.thresholds.cutoffs)
    threshold = f"the threshold is {cutoffs[0]:.3g}" if len(cutoffs) == 1 else "thresholds vary"
    st.caption(f"Most errors come first, then the surest. Scores are in brackets; {threshold}.")
    for position, _, label in worst.head(N_WORST).to_numpy().tolist():
        row = int(test[position])
        with st.container(border=True, key=f"worst-{row}", gap="xsmall"):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**Row {row}**{known_as(data, row)}", width="stretch")
                _links(fit.trial.method.name, row, label)
            for texts in data.texts.values():
                st.caption(literal(shorten(texts[row], 3000).strip()))
            st.markdown(
                "  \n".join(
                    f"**× {title.capitalize()}:** {_scored(fit, position, wrong[position])}"
                    for title, wrong in sides.items()
                    if wrong[position].any()
                )
            )


def view_button(label: str, values: dict[str, object], key: str | None = None) -> None:
    """To another view. A link to the page that is open would not be followed."""

    def go() -> None:
        address.write(values)
        page.scroll_to()

    st.button(label, key, on_click=go, type="tertiary", icon=":material/arrow_forward:")


def known_as(data: Dataset, row: int) -> str:
    values = data.carried.get(_naming_column(list(data.carried), data))
    return "" if values is None else f" · {literal(shorten(str(values[row]), 320))}"


def row_titles(data: Dataset, rows: Sequence[int]) -> dict[int, str]:
    """For a list to choose from: each row's number, its id, and how its text begins."""
    ids = data.carried.get(_naming_column(list(data.carried), data))
    columns = [own for own in (ids, next(iter(data.texts.values()), None)) if own is not None]
    return {row: " · ".join([str(row), *(str(own[row])[:60] for own in columns)]) for row in rows}


def show_text(rows: Dataset | Rows, row: int) -> None:
    """A long text scrolls, so that the figure stays in sight."""
    texts = [own[row].strip() for own in rows.columns.texts.values() if own[row].strip()]
    if texts:
        is_long = sum(map(len, texts)) > 300
        with st.container(height=96 if is_long else "content", border=False, gap=None):
            for text in texts:
                st.markdown(f"“{literal(shorten(text, 80_000))}”")


def _scored(fit: Fit, position: int, wrong: Labels) -> str:
    names, labels = fit.trial.data.label_names, np.flatnonzero(wrong)
    shown = [
        f"{literal(names[label])}\u00a0({fit.scores[position, label]:z.2f})"
        for label in labels[:MOST_LABELS]
    ]
    more = len(labels) - MOST_LABELS
    return ", ".join(shown) + f" and {more} more" * (more > 0)


def _links(method: str, row: int, label: int) -> None:
    """A method with no page of its own links to how the two papers' methods see the row."""
    why = {"view": "why", "rows": "held-out", "row": row, "label": label}
    view_button("Why?", why, key=f"why-{row}")
    if method not in BOOSTED:
        wording = "Its ballot" if method in VOTERS else "LC-RAKEL's ballot"
        values = {"view": "ballot", "row": row}
        address.link("label-clusters", wording, values, icon=":material/how_to_vote:")
    if method not in VOTERS:
        wording = "Its boosted features" if method in BOOSTED else "MLL-BCT's features"
        values = {"view": "row", "label": label, "row": row}
        address.link("boosted-features", wording, values, icon=":material/forest:")
