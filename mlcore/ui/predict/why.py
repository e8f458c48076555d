"""The Why view: what pushed one row's probability for one label up and down."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
from scipy.special import expit

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.models.best.winner import Winner
from mlcore.models.trained import TrainedModel
from mlcore.plots.markup import shorten
from mlcore.ui.predict.model import CHANGED, model_key
from mlcore.ui.predict.new_rows import MOST_ROWS, brought_rows, which_model
from mlcore.ui.predict.pushes import push_bars, push_name
from mlcore.ui.predict.rows import row_titles, show_text
from mlcore.ui.shell import address, elements, page, results, sources, widgets
from mlcore.wording import quoted

N_PUSHES = 8
_ROWS = {"own": "Your table", "new": "New rows"}


def show_why(winner: Winner) -> None:
    with page.beside():
        is_new = widgets.segments("Ask about", "rows", _ROWS, instead=_go_to_rows) == "new"
    above, held_out, data = st.container(), winner.held_out, sources.current_data()
    if is_new:
        page.answer("Give the model a file of rows, and ask about them.", which_model(winner))
        brought = brought_rows(winner.model)
        if brought:
            with above:
                _explain(winner, *brought, np.arange(min(brought[0].n_rows, MOST_ROWS)), 0)
    elif len(held_out.rows):
        # A row that gets no label would be a poor first example.
        first = held_out.rows[held_out.predicted.any(axis=1).argmax()]
        _explain(winner, data, [data.fingerprint], held_out.rows, int(first))
    else:
        page.answer(CHANGED)


def _explain(winner: Winner, rows: Dataset, key: list[str], offered: Integers, first: int) -> None:
    """The controls that choose one of the ``offered`` rows and a label, and their reasons."""
    model = winner.model
    with st.container(horizontal=True):
        titles = row_titles(rows, offered)
        number = widgets.select(
            "Row", "row", titles, int(rows.positions[first]), instead=_go_to_row
        )
        row = int(rows.positions.searchsorted(number))
        (scores,), (predicted,) = model.answers(rows.take(np.array([row])))
        label = _label_control(model.labels, scores, predicted)
    detail = _detail(model, label, scores[label], rows.Y[row, label])
    if offered is winner.held_out.rows and model.about["rows"] == rows.n_rows:
        unseen = winner.held_out.probabilities[np.searchsorted(offered, row), label]
        detail += f" A fit that had not seen this row gave {_percent(unseen)}."
    show_text(rows, row)
    work = partial(model.reasons_for, rows, np.array([row]), label, N_PUSHES)
    table = results.computed("why", [model_key(), *key, row, label], "Finding the reasons", work, 1)
    name, is_given = quoted(shorten(model.labels[label], 320)), bool(predicted[label])
    verdict = f"Row {number} {'gets' if is_given else 'does not get'} {name}."
    if table is None:
        page.answer(verdict, detail)
        return
    page.answer(f"{verdict} {_main_reason(model, table, is_given)}".strip(), detail)
    if len(table) == 2:
        st.info("No column or word moves this score: an ordinary row gets the same.")
        return
    elements.drawing(
        push_bars(table, len(model.encoder.text_columns_)),
        _reading(table),
        key="reasons",
        alt=f"What pushed the score for {name} up and down",
        data=table,
    )


def _go_to_rows(rows: str) -> None:
    address.write({"rows": rows, "row": None, "label": None})


def _go_to_row(row: int) -> None:
    address.write({"row": row, "label": None})


def _label_control(names: tuple[str, ...], scores: Floats, predicted: Labels) -> int:
    """The labels that the row gets come first."""
    order = np.lexsort((-scores, -predicted)).tolist()
    titles = {at: f"{names[at]} ({'given' if predicted[at] else 'not given'})" for at in order}
    return widgets.select("Label", "label", titles)


def _detail(model: TrainedModel, label: int, probability: float, truth: float) -> str:
    enough = _percent(model.thresholds.cutoffs[label])
    detail = f"Its probability is {_percent(probability)}, and {enough} is enough."
    if np.isnan(truth):
        return detail
    return f"{detail} In your table, the row {'has' if truth else 'lacks'} this label."


def _percent(probability: float) -> str:
    """Rounding must not make a model look certain."""
    rounded = f"{probability:.0%}"
    return {"0%": "under 1%", "100%": "over 99%"}.get(rounded, rounded)


def _main_reason(model: TrainedModel, table: pd.DataFrame, is_given: bool) -> str:
    named = table.iloc[:-2]
    agreeing = named[(named["contribution"] > 0) == is_given]
    if not is_given and named["contribution"].sum() >= 0:
        return "Too little speaks for it."
    if agreeing.empty:
        return ""
    strongest = push_name(agreeing.iloc[0], len(model.encoder.text_columns_))
    return f"The strongest push {'for' if is_given else 'against'} it is {strongest}."


def _reading(table: pd.DataFrame) -> str:
    ends = np.array([table["contribution"].iloc[-1], table["contribution"].sum()])
    base, total = expit(ends) if table["scale"].iloc[0] == "log-odds" else ends
    how = "The bars" if table["exact"].all() else "The bars are estimates. They"
    return (
        f"{how} lead from {_percent(base)}, for an ordinary row, to {_percent(total)}. They show "
        "what the model leans on, which need not be a cause."
    )
