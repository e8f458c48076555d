"""Labelling an uploaded file."""

from functools import partial

import numpy as np
import streamlit as st

from mlcore.arrays import Floats, Labels
from mlcore.data.columns.rows import Rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.source import Source
from mlcore.data.loading import load_rows
from mlcore.data.sources.brought import Brought
from mlcore.engine.units import Trial
from mlcore.models.example import example_rows
from mlcore.models.trained import SUFFIX, TrainedModel
from mlcore.ui.predict.model import final_model, final_rows, final_trial
from mlcore.ui.predict.rows import show_metrics, show_predictions
from mlcore.ui.shell import elements, page, results
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor

_REFUSAL = "new-rows-refusal"


def show_new_rows(trial: Trial) -> None:
    page.answer("Give the model a file of rows, and it labels each one.", final_rows(trial))
    if not (brought := brought_rows(trial.data)):
        return
    above, (rows, key) = st.container(), brought
    elements.notes(rows.notes)
    if model := final_model(trial):
        with above:
            if answers := scored(trial, model, rows, key):
                _show_answers(trial, model, rows, *answers)


def scored(
    trial: Trial, model: TrainedModel, rows: Rows, key: list[str]
) -> tuple[Floats, Labels] | None:
    """None while the page shows progress."""
    key, answer = [final_trial(trial).key, *key], partial(model.answers, rows)
    return results.computed("new-rows", key, "Scoring the rows", answer, 1)


def brought_rows(data: Dataset) -> tuple[Rows, list[str]] | None:
    """The visitor's rows, and a key for work on them. None while the page asks for a file."""
    schema = data.schema
    assert schema is not None
    kept, source = Brought(visitor(), "new-rows"), None
    if stamp := kept.stamp:
        try:
            source = _source(stamp, kept)
        except DatasetError as error:
            st.error(literal(error))
    if refusal := st.session_state.pop(_REFUSAL, None):
        st.error(literal(refusal))
    if not stamp or source is None:
        _ask_for_a_file(data, schema)
        return None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{literal(source.name.strip())}**", width="stretch")
        with st.popover("Text encoding"):
            encoding = st.text_input(
                "Text encoding", placeholder="guessed", help=explain("Text encoding")
            ).strip()
        st.button("Choose another file", on_click=kept.delete)
    if source.name.lower().endswith(SUFFIX):
        st.error("The app opens no saved model. Use it with `mlcore predict`, or upload rows here.")
        return None
    try:
        return _read(stamp, schema, encoding, source), [stamp, encoding, repr(schema)]
    except DatasetError as error:
        st.error(literal(error))
        return None


def _ask_for_a_file(data: Dataset, schema: Schema) -> None:
    st.file_uploader(
        "Rows to label, with or without their labels, in any format that the Data page takes",
        key="new-rows",
        on_change=_keep,
        help=explain("New rows"),
    )
    columns = listing([*schema.texts, *(feature.name for feature in schema.features)])
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            literal(f"It needs {columns}. Other columns, such as an id, come back with the labels.")
        )
        elements.download_csv("An example file", partial(example_rows, data, schema), "new-rows")


def _show_answers(
    trial: Trial, model: TrainedModel, rows: Rows, scores: Floats, predicted: Labels
) -> None:
    page.answer(headline(predicted, trial.data.label_names), final_rows(trial))
    table, known = model.table(rows, scores, predicted), rows.labelled
    if rows.Y is None or not known.any():
        show_predictions(table, "new", trial.data, predicted, None)
        return
    # A row whose labels are unknown has no error to mark.
    show_predictions(
        table, "new", trial.data, predicted, np.where(known[:, None], rows.Y, predicted)
    )
    show_metrics(rows.Y[known], predicted[known], scores[known])
    st.caption(
        f"The metrics are over the {counted(known.sum(), 'row')} with known labels; rows that the "
        "model learned from would flatter them."
    )


def headline(predicted: Labels, names: list[str]) -> str:
    counts, rows = predicted.sum(axis=0), counted(len(predicted), "row")
    if not counts.any():
        return f"The model gives no label to your {rows}."
    given = f"The model gives your {rows} {counted(counts.sum(), 'label')}"
    if (counts == counts.max()).sum() > 1:
        return f"{given}."
    return f"{given}, most often {quoted(names[counts.argmax()])}."


def _keep() -> None:
    if file := st.session_state["new-rows"]:
        try:
            Brought(visitor(), "new-rows").write({file.name: file.getvalue()})
        except DatasetError as error:
            st.session_state[_REFUSAL] = str(error)


@st.cache_resource(max_entries=1, scope="session", show_spinner=False)
def _source(stamp: str, _kept: Brought) -> Source | None:
    return next((Source.from_bytes(*file) for file in _kept.read().items()), None)


@st.cache_resource(max_entries=1, scope="session", show_spinner="Reading your rows…")
def _read(stamp: str, schema: Schema, encoding: str, _source: Source) -> Rows:
    """``stamp`` tells the cache when to read again."""
    return load_rows(_source, schema, encoding=encoding or None)
