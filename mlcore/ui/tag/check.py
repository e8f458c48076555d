"""The Check view: untagged rows one at a time, or the given tags that look wrong."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mlcore.api.plans import digest
from mlcore.api.tagging import BATCH, Tagging
from mlcore.data.columns.cells import cell_texts
from mlcore.data.sources.decisions import Decisions
from mlcore.features.vectors import joined_texts
from mlcore.ui.shell import background, elements, page, widgets
from mlcore.ui.tag.current import Work, current_tagging, current_work, learning_plan, store
from mlcore.ui.tag.suspects import proposal, show_suspects
from mlcore.wording import counted

_KINDS = {"untagged": "Untagged", "suspects": "Suspects"}
_PICKS = {"doubt": "In doubt", "random": "At random"}
_N_OFFERED = 10
_MOST_COLUMNS = 60


def show_check() -> None:
    work = current_work()
    with page.beside():
        has_open = work.sheet.is_open.any()
        kind = widgets.segments("What to check", "rows", _KINDS) if has_open else "suspects"
    if kind == "suspects":
        show_suspects(work)
    else:
        tagging = current_tagging(work)
        if tagging:
            _show_batch(work, tagging)
        _describe_labels(work, has_model=tagging is not None)
    _offer_undo(work)


def _show_batch(work: Work, tagging: Tagging) -> None:
    page.answer(tagging.headline, tagging.detail)
    # The batch stays the same until the model has learned it.
    learned = Tagging(tagging.suggestions, tagging.suggestions.edits, tagging.precision)
    pick, answers = "random", work.decided.answers
    with page.beside():
        if not learned.needs_random_rows:
            hint = "Rows in doubt teach a little more. Random rows also sharpen the counts."
            pick = widgets.segments("Next rows", "pick", _PICKS, help=hint)
        page.try_this(f"Confirm or change {BATCH} rows. The model then learns from them.")
    rows = learned.next_rows(BATCH, pick).index.tolist()
    is_undone = any(answers.get(row) != tags for row, tags in learned.edits.answers.items())
    if is_undone or (rows and answers.keys() >= set(rows)):
        background.start(learning_plan(work, tagging.suggestions))
        st.rerun()
    if rows:
        _show_card(work, tagging, rows)
    scores = tagging.model.about["tagging"].get("scores")
    if scores and None not in scores:
        st.markdown(
            f"The model has learned {counted(len(learned.edits.answers), 'answer')}. The last "
            f"batch took its score from {scores[0]:.3f} to **{scores[1]:.3f}**.",
            help="Macro average precision on the random sample. A small change can be luck.",
        )
    elements.notes(tagging.notes)


def _show_card(work: Work, tagging: Tagging, rows: list[int]) -> None:
    data, suggestions = work.sheet.data, tagging.suggestions
    names = np.array(data.label_names, dtype=object)
    shown = [name for name, role in data.roles.items() if role != "label"][:_MOST_COLUMNS]
    cells = {name: cell_texts(data.table[name].iloc[rows]) for name in shown}

    def described(at: int, row: int) -> dict[str, Any]:
        given = work.sheet.given[row]
        likeliest = np.argsort(-suggestions.probabilities[row], kind="stable")[:_N_OFFERED]
        suggested = np.where(np.isnan(given), suggestions.predicted[row], given)
        return {
            "position": row,
            "cells": [(name, cells[name][at], name in data.texts) for name in shown],
            # With few labels, each keeps its key from row to row.
            "offered": (names if len(names) <= _N_OFFERED else names[likeliest]).tolist(),
            "suggested": names[suggested == 1].tolist(),
            "fixed": names[~np.isnan(given)].tolist(),
        }

    batch = digest([str(work.decisions.path), rows, st.session_state.get("_undone")])
    key, answers = f"batch-{batch}", work.decided.answers
    content = {
        "batch": batch,
        "labels": data.label_names,
        "rows": [described(at, row) for at, row in enumerate(rows)],
        "stored": {str(row): answers[row] for row in rows if row in answers},
    }
    elements.component("mlcore.ui.tag", "card", has_css=True)(
        key=key, data=content, on_changes_change=partial(_store_answers, work.decisions, key, rows)
    )


def _store_answers(decisions: Decisions, card: str, rows: list[int]) -> None:
    changes = elements.reported(card, "changes") or {}
    store(decisions, "answers", {row: changes[str(row)] for row in rows if str(row) in changes})


def _undo(decisions: Decisions, kind: str, key: object) -> None:
    store(decisions, kind, {key: None})
    # The card starts afresh, or it would report that answer again.
    st.session_state["_undone"] = st.session_state.get("_undone", 0) + 1


def _offer_undo(work: Work) -> None:
    """Any answer can be taken back here, also after its batch or its list has gone."""
    answers, verdicts = work.decided.answers, work.decided.suspects
    fold = page.details("Undo an answer", "answers") if answers or verdicts else None
    if fold is None:
        return
    texts = joined_texts(work.sheet.rows.texts) or [""] * len(work.sheet.given)
    titles: dict[tuple[str, object], str] = {
        ("answers", row): f"Row {row}: {'; '.join(tags) or 'no tag'} · {texts[row][:80]}"
        for row, tags in reversed(answers.items())
    }
    for pair, is_accepted in reversed(verdicts.items()):
        verdict = "Accepted" if is_accepted else "Rejected"
        titles["suspects", pair] = f"{verdict}: {proposal(work, pair)}"
    with fold, st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox("The latest first", titles, format_func=titles.__getitem__)
        st.button("Undo this answer", on_click=_undo, args=(work.decisions, *chosen))


def _describe_labels(work: Work, *, has_model: bool) -> None:
    fold = page.details("Say what your labels mean", "describe") if work.sheet.data.texts else None
    if fold is None:
        return
    names = work.sheet.label_names
    table = {"label": names, "meaning": [work.decided.descriptions.get(name, "") for name in names]}
    with fold, st.form("descriptions", border=False):
        st.caption("A few words help most where a label's name is a code or says little.")
        with st.container(key="table-descriptions"):
            meanings = st.data_editor(table, disabled=["label"], hide_index=True)["meaning"]
        if st.form_submit_button("Save and learn again" if has_model else "Save"):
            pairs = zip(names, meanings, strict=True)
            store(work.decisions, "descriptions", {name: words or None for name, words in pairs})
            if has_model:
                background.start(learning_plan(current_work()))
            st.rerun()
