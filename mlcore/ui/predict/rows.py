"""Rows on the page: what names them, and their metrics."""

from typing import Any

import numpy as np
import streamlit as st

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.evaluation.metrics import METRICS, all_metrics
from mlcore.plots.markup import shorten
from mlcore.ui.shell.elements import literal

HEADLINE = ("hamming_loss", "subset_accuracy", "micro_f1", "macro_f1", "average_precision")


def show_metrics(truth: Labels, predicted: Labels, scores: Floats) -> None:
    values = all_metrics(truth, predicted, scores)
    with st.container(horizontal=True, key="headline", gap="medium"):
        for metric in map(METRICS.__getitem__, HEADLINE):
            value = values[metric.name]
            shown = None if np.isnan(value) else f"{value:.3f}"
            st.metric(metric.heading, shown, help=metric.help, width="content")


def naming_columns(data: Dataset, rows: Integers) -> dict[str, Any]:
    """What tells a reader which rows these are: an id or else their numbers, and any text."""
    name = data.column_with("id")
    first = {"row": data.positions[rows]}
    if name and name in data.carried:
        first = {name: data.carried[name][rows]}
    return first | {name: texts[rows] for name, texts in data.texts.items()}


def known_as(data: Dataset, row: int) -> str:
    values = data.carried.get(data.column_with("id") or "")
    return "" if values is None else f" · {literal(shorten(str(values[row]), 320))}"


def row_titles(data: Dataset, rows: Integers) -> dict[int, str]:
    """For a list to choose from, by each row's number: that, its id, and how its text begins."""
    columns = ({"row": data.positions[rows]} | naming_columns(data, rows)).values()
    titles = (" · ".join(str(cell)[:60] for cell in cells) for cells in zip(*columns, strict=True))
    return dict(zip(data.positions[rows].tolist(), titles, strict=True))


def show_text(rows: Dataset, row: int) -> None:
    """A long text scrolls, so that the figure stays in sight."""
    texts = [own[row].strip() for own in rows.texts.values() if own[row].strip()]
    if texts:
        is_long = sum(map(len, texts)) > 300
        with st.container(height=96 if is_long else "content", border=False, gap=None):
            for text in texts:
                st.markdown(f"“{literal(shorten(text, 80_000))}”")
