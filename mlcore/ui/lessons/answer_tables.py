"""Lesson 2's small tables, whose every cell can be changed."""

import re

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Labels
from mlcore.evaluation.metrics import METRICS, label_ranking, ranking_metrics, set_metrics
from mlcore.ui.lessons.frame import beside, question
from mlcore.ui.lessons.metric_arithmetic import (
    COUNTED,
    Fractions,
    best_flip,
    ranking_fractions,
    set_fractions,
    written,
)
from mlcore.ui.lessons.metric_figures import ranking_figure
from mlcore.ui.shell import address, widgets
from mlcore.ui.shell.elements import chart
from mlcore.ui.shell.glossary import explain

LABELS = ("sea", "beach", "sun", "boat")
# A table is in the address as its cells, row after row.
_CELLS = {"truth": "1100" + "1010" + "1001", "predicted": "1100" + "1110" + "1000"}
_SCORES = (0.9, 0.55, 0.7, 0.1)


def show_set_metrics() -> None:
    truth, predicted = _table("truth"), _table("predicted")
    words, picture = st.columns([2, 3])
    with words:
        st.markdown(
            "A prediction can be *partly* right, and each metric counts that in its own way. "
            "**Click a cell** to flip it. A ✗ marks a wrong answer."
        )
        _grid("truth", "The truth", truth, truth)
        _grid("predicted", "The prediction", predicted, truth)
    with picture:
        _working(set_metrics(truth, predicted), set_fractions(truth, predicted))
        st.caption("A *hit* is a label that is both true and predicted. ↑ means more is better.")
    question(
        "flip",
        "Mend one wrong answer. Which one helps macro-F1 most? Does Hamming loss care which?",
        lambda: _best_flip(truth, predicted),
    )


def show_ranking_metrics() -> None:
    truth = _table("truth")[:1]
    words, picture = beside()
    with words:
        shown = " and ".join(f"**{name}**" for name in np.array(LABELS)[truth[0] == 1])
        st.markdown(
            "Most models give each label a **score**. Ranking metrics ask only for the order: "
            f"are the true labels on top? Photo 1 shows {shown or 'none of the four'}."
        )
        scores = np.array([[_score(*each) for each in zip(LABELS, _SCORES, strict=True)]])
    with picture:
        ranked = pd.DataFrame({"label": LABELS, "score": scores[0], "true": truth[0] == 1})
        ranked = ranked.iloc[label_ranking(scores)[0]]
        chart(
            ranking_figure(ranked),
            "The labels in the order of their scores. In a tie, the later label goes first.",
            key="ranking",
            data=None,
        )
        _working(ranking_metrics(truth, scores), ranking_fractions(truth[0], scores[0]))
    question(
        "halve",
        "Halve every score. What happens to ranking loss? And to Hamming loss, if yes means a "
        "score above 0.5?",
        lambda: _halved(truth, scores),
    )


def _table(key: str) -> Labels:
    text = address.read(key) or ""
    cells = text if re.fullmatch("[01]{12}", text) else _CELLS[key]
    return np.array(list(cells), dtype=int).reshape(-1, len(LABELS))


def _grid(key: str, title: str, table: Labels, truth: Labels) -> None:
    with st.container(gap="xxsmall"):
        st.markdown(f"**{title}**")
        for row, cells in enumerate(table):
            with st.container(
                horizontal=True, wrap=False, gap="xxsmall", vertical_alignment="center"
            ):
                st.text(f"Photo {row + 1}", width=54)
                for label, on in enumerate(cells):
                    flipped = table.copy()
                    flipped[row, label] = 1 - on
                    name = f"**{LABELS[label]}**" if on else f"~~{LABELS[label]}~~"
                    st.button(
                        name + " ✗" * int(on != truth[row, label]),
                        key=f"{key}-{row + 1}-{LABELS[label]}",
                        type="primary" if on else "secondary",
                        width=82 if label == 1 else 70,
                        on_click=address.write,
                        args=({key: "".join(map(str, flipped.ravel()))},),
                    )


def _score(label: str, default: float) -> float:
    return widgets.slider(
        f"Score of {label}", f"score-{label}", 0.0, 1.0, default, 0.05, help=explain("Score")
    )


def _working(values: dict[str, float], fractions: dict[str, Fractions]) -> None:
    rows = {
        METRICS[name].heading.replace(" ", "\N{NO-BREAK SPACE}"): {
            "What is counted": COUNTED[name],
            "Working": (_equation(terms, values[name]) if terms else "no true label"),
        }
        for name, terms in fractions.items()
    }
    st.table(pd.DataFrame(rows).T, border="horizontal", alt="Each metric with its arithmetic")


def _equation(terms: Fractions, value: float) -> str:
    working = written(terms)
    text = f"**{working}**" if working.isdigit() else f"{working} = **{value:.2f}**"
    return text.replace(" ", "\N{NO-BREAK SPACE}")


def _best_flip(truth: Labels, predicted: Labels) -> str:
    found = best_flip(truth, predicted, "macro_f1")
    if found is None:
        return "Nothing is wrong at the moment. Flip a cell first."
    row, label, after = found
    return (
        f"Mending {LABELS[label]} in photo {row + 1} takes macro-F1 from "
        f"{set_metrics(truth, predicted)['macro_f1']:.2f} to {after:.2f}: each label has an equal "
        f"say, however rare. Hamming loss falls by 1/{truth.size} whichever you mend."
    )


def _halved(truth: Labels, scores: np.ndarray) -> str:
    ranking, hamming = (
        [ranking_metrics(truth, each)["ranking_loss"] for each in (scores, scores / 2)],
        [
            set_metrics(truth, (each > 0.5).astype(int))["hamming_loss"]
            for each in (scores, scores / 2)
        ],
    )
    return (
        f"Ranking loss is {ranking[0]:.2f} before and {ranking[1]:.2f} after, since the order is "
        f"the same. But no score passes 0.5 now, so nothing is predicted: Hamming loss is "
        f"{hamming[0]:.2f} before and {hamming[1]:.2f} after."
    )
