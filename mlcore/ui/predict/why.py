"""What pushed one row's score for one label up and down."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Labels
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset
from mlcore.data.errors import quoted
from mlcore.engine.units import Trial
from mlcore.models.trained import TrainedModel
from mlcore.models.why.reasons import reasons
from mlcore.plots.markup import shorten
from mlcore.ui.predict.model import final_model, final_rows, final_trial, held_out_fit
from mlcore.ui.predict.new_rows import brought_rows, scored
from mlcore.ui.predict.pushes import push_bars, push_name
from mlcore.ui.predict.rows import row_titles, show_text
from mlcore.ui.shell import address, elements, page, results, widgets

N_PUSHES = 8
_ROWS = {"held-out": "Held-out", "new": "New"}


def asks_about_new_rows() -> bool:
    def switch(rows: str) -> None:
        address.write({"rows": rows, "row": None, "label": None})

    return widgets.segments("Rows", "rows", _ROWS, instead=switch) == "new"


def show_why(trial: Trial, *, is_new: bool) -> None:
    if is_new:
        _of_a_new_row(trial)
    else:
        _of_a_held_out_row(trial)


def _of_a_held_out_row(trial: Trial) -> None:
    if not (fit := held_out_fit(trial)):
        return
    data, test = trial.data, trial.split.test.tolist()
    # A row that gets no label would be a poor first example.
    first = test[int(fit.predicted.any(axis=1).argmax())]
    with st.container(horizontal=True):
        row = widgets.select("Row", "row", row_titles(data, test), first, instead=_go_to_row)
        at = test.index(row)
        label = _label_control(data.label_names, fit.scores[at], fit.predicted[at])
    model = TrainedModel.of(fit)
    answer = fit.scores[at, label], fit.predicted[at, label], data.Y[row, label]
    _show(model, data, row, label, [trial.key], partial(_answer, model, row, label, *answer))


def _of_a_new_row(trial: Trial) -> None:
    page.answer("Give the model a file of rows, and ask about any of them.", final_rows(trial))
    above = st.container()
    if not (brought := brought_rows(trial.data)):
        return
    rows, key = brought
    elements.notes(rows.notes)
    with above:
        if not (model := final_model(trial)) or not (answers := scored(trial, model, rows, key)):
            return
        scores, predicted = answers
        with st.container(horizontal=True):
            row = widgets.number("Row, counted from 0", "row", 0, len(scores) - 1, 0)
            label = _label_control(trial.data.label_names, scores[row], predicted[row])
        truth = rows.Y[row, label] if rows.Y is not None and rows.labelled[row] else None
        answer = partial(
            _answer, model, row, label, scores[row, label], predicted[row, label], truth
        )
        _show(model, rows, row, label, [final_trial(trial).key, *key], answer)


def _go_to_row(row: int) -> None:
    address.write({"row": row, "label": None})


def _label_control(names: list[str], scores: Floats, predicted: Labels) -> int:
    """The labels that the row gets come first."""
    order = np.lexsort((-scores, -predicted)).tolist()
    titles = {at: f"{names[at]} ({'not ' * (not predicted[at])}predicted)" for at in order}
    return widgets.select("Label", "label", titles)


def _show(
    model: TrainedModel,
    rows: Dataset | Rows,
    row: int,
    label: int,
    key: list[str],
    answer: Callable[[pd.DataFrame | None], None],
) -> None:
    show_text(rows, row)
    work = partial(reasons, model, rows, np.array([row]), label, N_PUSHES)
    named = [*key, row, label, repr(model.schema)]
    table = results.computed("why", named, "Finding the reasons", work, 1)
    answer(table)
    if table is None:
        return
    if len(table) == 2:
        st.info("No column or word moves this score: an ordinary row gets the same.")
        return
    name = model.schema.labels[label]
    elements.drawing(
        push_bars(table, len(model.schema.texts)),
        _reading(table),
        key="reasons",
        alt=f"What pushed the score for {name} up and down",
        data=table,
    )


def _answer(
    model: TrainedModel,
    row: int,
    label: int,
    score: float,
    is_given: int,
    truth: int | None,
    table: pd.DataFrame | None,
) -> None:
    name = quoted(shorten(model.schema.labels[label], 320))
    headline, end = f"Row {row} {'gets' if is_given else 'does not get'} {name}", "."
    if table is not None:
        named = table.iloc[:-2]
        agreeing = named[(named["contribution"] > 0) == bool(is_given)]
        if not is_given and named["contribution"].sum() >= 0:
            end = ": too little speaks for it."
        elif len(agreeing):
            strongest = push_name(agreeing.iloc[0], len(model.schema.texts))
            end = f". The strongest push {'for' if is_given else 'against'} it is {strongest}."
    cutoff = model.thresholds.cutoffs[label]
    detail = f"Its score is {score:z.2f}" + f", and the threshold {cutoff:z.2f}" * (
        not model.own_predict
    )
    if truth is not None:
        verdict = "agrees" if truth == is_given else "disagrees"
        detail += f". Your table {verdict}: the row {'has' if truth else 'lacks'} this label"
    page.answer(headline + end, f"{detail}.")


def _reading(table: pd.DataFrame) -> str:
    base, total = table["contribution"].iloc[-1], table["contribution"].sum()
    path = f"from an ordinary row's {base:z.2f} to this row's {total:z.2f}".replace(" -", " −")
    if not table["exact"].all():
        how = "**Approximate:** estimated by swapping parts of the row for ordinary ones."
        how += f" The bars lead {path}."
    elif table["scale"].iloc[0] == "log-odds":
        how = f"**Exact.** The bars lead {path}, in log-odds, where 0 is a score of 0.5."
    else:
        how = f"**Exact.** The bars lead {path}."
    return f"{how} They show what the model leans on, which need not be a cause."
