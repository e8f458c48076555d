"""The New rows view: an uploaded file, labelled and given back."""

from functools import partial
from itertools import compress
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, Question
from mlcore.data.formats.source import Source
from mlcore.data.sources.made import Brought
from mlcore.data.writing import own_table, table_bytes
from mlcore.models.best.winner import Winner
from mlcore.models.table import beside, has_labels
from mlcore.models.trained import SUFFIX, TrainedModel
from mlcore.plots import style
from mlcore.ui.predict.model import model_key
from mlcore.ui.predict.rows import naming_columns, show_metrics
from mlcore.ui.shell import elements, page, results, sources
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import release, visitor
from mlcore.wording import counted, listing, quoted

MOST_ROWS, _EXAMPLE_ROWS = 500, 10
# Dark text stays readable on it in both themes.
_WRONG = style.THEME["wrong"][1]


def show_new_rows(winner: Winner) -> None:
    page.answer("Give the model a file of rows, and it labels each one.", which_model(winner))
    brought = brought_rows(winner.model)
    if not brought:
        return
    rows, key = brought
    work = partial(winner.model.answers, rows)
    answers = results.computed("new-rows", [model_key(), *key], "Scoring the rows", work, 1)
    if answers:
        _show_answers(winner, rows, *answers)
        with page.beside():
            _offer_table(winner.model, rows, *answers)
    elements.notes(rows.notes)


def which_model(winner: Winner) -> str:
    return f"The model is {winner.name}, which learned from {winner.model.about['rows']:,} rows."


def brought_rows(model: TrainedModel) -> tuple[Dataset, list[str]] | None:
    """The visitor's rows, and a key for work on them. None while the page asks for a file."""
    kept = Brought(visitor(), "new-rows", sources.current_source())
    if not kept.stamp:
        _ask_for_a_file(model, kept)
        return None
    bar = st.container(horizontal=True, vertical_alignment="center")
    # All to the left, as the table's toolbar would cover a button on the right.
    title = bar.container(width="content")
    encoding = bar.popover("Text encoding").text_input(
        "Text encoding", placeholder="guessed", help=explain("Text encoding")
    )
    bar.button("Choose another file", on_click=kept.delete)
    sheet_key = f"sheet of {kept.stamp}"
    sheet = st.session_state.get(sheet_key)
    try:
        rows = _read(kept.stamp, model_key(), encoding.strip(), sheet, kept, model)
    except DatasetError as error:
        choices = error.choices if isinstance(error, Question) else {}
        sheets = {words: own["sheet"] for words, own in choices.items() if "sheet" in own}
        if sheets:
            st.info("Which sheet has the rows to label?")
        else:
            st.error(literal(error))
        for words, chosen in sheets.items():
            st.button(literal(words), on_click=st.session_state.update, args=({sheet_key: chosen},))
        return None
    title.markdown(f":material/description: **{literal(rows.name.strip())}**")
    return rows, [kept.stamp, encoding, str(sheet)]


@st.cache_resource(max_entries=1, scope="session", show_spinner="Reading your rows…")
def _read(
    stamp: str, model: str, encoding: str, sheet: Any, _kept: Brought, _model: TrainedModel
) -> Dataset:
    """``stamp`` and ``model`` tell the cache when to read again."""
    ((name, content),) = _kept.read().items()
    if name.lower().endswith(SUFFIX):
        raise DatasetError(
            "The app opens no saved model. Use it with `mlcore predict`, or upload rows here."
        )
    return _model.read(Source(name, content), encoding or None, sheet)


def _ask_for_a_file(model: TrainedModel, kept: Brought) -> None:
    file = st.file_uploader(
        "Rows to label, with or without their labels, in any format that the Data page takes",
        key="new-rows",
        help=explain("New rows"),
    )
    if file:
        try:
            kept.write({file.name: file.getvalue()})
            release([file])
            st.rerun()
        except DatasetError as error:
            st.error(literal(error))
    columns = listing(column.name for column in model.encoder.columns_ if column.is_input)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(
            literal(f"It needs {columns}. Other columns, such as an id, come back with the labels.")
        )
        example = partial(example_rows, sources.current_data())
        elements.download_csv("An example file", example, "new-rows")


def example_rows(data: Dataset) -> pd.DataFrame:
    """The last rows, with all their columns but the labels."""
    names = [column.name for column in data.columns if column.role not in ("label", "ignore")]
    return data.take(np.arange(data.n_rows)[-_EXAMPLE_ROWS:]).frame()[names]


def _show_answers(winner: Winner, rows: Dataset, scores: Floats, predicted: Labels) -> None:
    names = list(winner.model.labels)
    page.answer(headline(predicted, names), which_model(winner))
    # Tags that the model never learned come last, and it misses them all.
    unlearned = [(0, 0), (0, rows.n_labels - len(names))]
    said, first = np.pad(predicted, unlearned), np.arange(min(rows.n_rows, MOST_ROWS))
    table = pd.DataFrame(naming_columns(rows, first))
    marks: dict[str, np.ndarray] = {"predicted labels": said}
    if has_labels(rows):
        marks |= {"× missed": said < rows.Y, "× false alarm": said > rows.Y}
    columns = dict.fromkeys(rows.texts, st.column_config.TextColumn(width=420 // len(marks) + 80))
    # Before any text, which would push them off a phone's screen.
    for place, (title, marked) in enumerate(marks.items(), 1):
        lists = [list(compress(rows.label_names, row)) for row in marked[first].tolist()]
        table.insert(place, title, lists)
        colour = "gray" if marked is said else _WRONG
        longest = max(sum(24 + 7 * len(name) for name in row) for row in lists)
        columns[title] = st.column_config.MultiselectColumn(
            options=rows.label_names, color=colour, width=int(np.clip(longest + 16, 120, 300))
        )
    chances = pd.DataFrame(scores[first], columns=[f"score:{name}" for name in names])
    columns |= dict.fromkeys(chances, st.column_config.NumberColumn(format="%.2f"))
    look = {"column_config": columns, "height": min(35 * len(first) + 38, 353), "placeholder": ""}
    alt = "Each row's predicted labels, errors and probabilities"
    elements.table(beside(table, chances), key="new", alt=alt, **look)
    if rows.n_rows > MOST_ROWS:
        st.caption(f"The table shows the first {MOST_ROWS} of {rows.n_rows:,} rows.")
    if has_labels(rows):
        show_metrics(rows.Y, said, np.pad(scores, unlearned))
        n_known = int((~np.isnan(rows.Y)).any(axis=1).sum())
        st.caption(
            f"The metrics are over the {counted(n_known, 'row')} with known labels. Rows that the "
            "model learned from would flatter them."
        )


def _offer_table(model: TrainedModel, rows: Dataset, scores: Floats, predicted: Labels) -> None:
    """Excel comes first, as it keeps every cell exactly and runs none."""

    def content(suffix: str) -> bytes:
        return own_table(rows, suffix, added=model.added(rows, scores, predicted))

    kinds, problem = {".xlsx": "Excel", ".csv": "CSV", ".parquet": "Parquet"}, _xlsx_problem(rows)
    if problem:
        st.info(literal(problem))
        del kinds[".xlsx"]
    for number, (suffix, kind) in enumerate(kinds.items()):
        name = f"{PurePath(rows.name).stem}-labelled{suffix}"
        offer = f"Labelled table ({kind})", partial(content, suffix), name
        elements.download(*offer, type="secondary" if number else "primary", width="stretch")


def _xlsx_problem(rows: Dataset) -> str | None:
    """A download cannot say why it fails, so the header and the oddest texts are tried first."""
    try:
        table_bytes(pd.DataFrame(columns=[*rows.roles, *rows.label_names]), "xlsx")
        for _, cells in rows.written.select_dtypes(["str", "object"]).items():
            texts = cells.astype("str")
            is_odd = texts.str.contains(r"[\x00-\x08\x0b-\x1f]") | (texts.str.len() > 30_000)
            if is_odd.any():
                table_bytes(texts[is_odd].to_frame(), "xlsx")
    except ValueError as error:
        return str(error)
    return None


def headline(predicted: Labels, names: list[str]) -> str:
    counts, rows = predicted.sum(axis=0), counted(len(predicted), "row")
    if not counts.any():
        return f"The model gives no label to your {rows}."
    given = f"The model gives your {rows} {counted(counts.sum(), 'label')}"
    if (counts == counts.max()).sum() > 1:
        return f"{given}."
    return f"{given}, most often {quoted(names[counts.argmax()])}."
