"""Lesson 1: what multi-label data is."""

from dataclasses import replace

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.statistics import imbalance_ratios, labelset_counts
from mlcore.ui.lessons import toy_photos as plots
from mlcore.ui.lessons.frame import LessonStep, beside, question, toy_data
from mlcore.ui.lessons.label_matrix import label_marks, label_matrix
from mlcore.ui.lessons.toy_photos import CLUES
from mlcore.ui.shell import address, state, widgets
from mlcore.ui.shell.elements import chart, literal
from mlcore.ui.shell.glossary import explain

_SHOWN_ROWS = 20


def _many_labels() -> None:
    words, picture = beside()
    data = toy_data().take(np.arange(_SHOWN_ROWS))
    true = int(data.Y.sum())
    # The one class is the true label with the clearest clue, if the photo has any.
    one_class = np.eye(data.n_labels, dtype=int)[(data.X + 100 * data.Y).argmax(axis=1)]
    with words:
        st.markdown(
            "Here are 20 made-up photos. In **multi-class** learning each must go in exactly one "
            "box. But a photo can show the sea *and* a boat, or nothing on our list.\n\n"
            "In **multi-label** learning a row has any number of labels. Their mean number is the "
            "**cardinality**."
        )
        kinds = {"multi-label": "Multi-label", "multi-class": "Multi-class"}
        kind = widgets.segments("Tag the photos as", "kind", kinds, help=explain("Multi-label"))
        shown = data if kind == "multi-label" else replace(data, Y=one_class)
        total = shown.Y.sum()
        st.latex(rf"\frac{{{total}\text{{ labels}}}}{{20\text{{ photos}}}} = {total / 20:.2f}")
    with picture:
        marks = label_marks(shown)
        chart(
            label_matrix(marks).update_layout(
                height=300, xaxis={"title": "Photo", "range": [-1, _SHOWN_ROWS]}
            ),
            "Each column is a photo, with a square for each label that it has.",
            key="toy-labels",
            data=marks,
        )
    kept = int((data.Y & one_class).sum())
    question(
        "one-class",
        "How many true labels are lost if each photo may keep only one?",
        lambda: (
            f"{true - kept} of {true}. And a photo that shows none of the six things would get a "
            f"wrong label; there are {_SHOWN_ROWS - kept} here."
        ),
    )


def _correlation() -> None:
    words, picture = beside()
    with words:
        st.markdown(
            "Labels come together. If a photo shows the sea, a beach is more likely. Raise the "
            "**correlation**, and knowing one label tells you more about the others."
        )
        data = toy_data("correlation")
        sea, beach = data.Y[:, 0], data.Y[:, 1]
        st.latex(
            rf"\small \begin{{aligned}} P(\text{{beach}}) &= {_share(beach)} \\[4pt] "
            rf"P(\text{{beach}} \mid \text{{sea}}) &= {_share(beach[sea == 1])} \end{{aligned}}"
        )
    with picture:
        shares = plots.conditional_shares(data)
        chart(
            plots.conditional_figure(shares),
            "Pick a line: its cells say how often the other labels come with it. At correlation 0, "
            "a column is much the same on every line.",
            key="toy-correlation",
            data=shares.reset_index,
        )


def _imbalance() -> None:
    words, picture = beside()
    with words:
        st.markdown(
            "Some labels are rare, and a rare label gives a model few examples to learn from. A "
            "label's **imbalance ratio** (IRLbl) is the commonest label's count over its own."
        )
        data = toy_data("imbalance")
        counts = pd.DataFrame({"label": data.label_names, "rows": data.Y.sum(axis=0)})
        most, least = counts["rows"].iloc[[0, -1]]
        st.latex(
            rf"\text{{IRLbl({data.label_names[-1]})}} = \frac{{{most}}}{{{least}}} "
            rf"= {imbalance_ratios(data.Y)[-1]:.1f}"
        )
    with picture:
        chart(
            plots.count_figure(counts, data.n_rows),
            f"Each bar counts the photos, of {data.n_rows}, that have the label.",
            key="toy-imbalance",
            data=counts,
        )


def _noise() -> None:
    words, picture = beside()
    with words:
        st.markdown(
            "A model sees only a photo's **features**, such as how blue it is. Here blue is a "
            "clue to the sea, and sand colour to a beach. **Noise** blurs the clues."
        )
        data = toy_data("noise", "correlation")
        right = (data.X[:, 0] > 0) == data.Y[:, 0]
        st.markdown(
            f"The rule “sea if blue is above 0” is right for **{right.sum()} of {data.n_rows}** "
            "photos. The correlation comes from a cause that no feature records, so it blurs too."
        )
    with picture:
        clues = plots.clue_table(data)
        chart(
            plots.clue_figure(clues),
            "Each mark is a photo. With perfect clues, each kind keeps to its own quarter.",
            key="toy-noise",
            data=clues,
        )


def _labelsets() -> None:
    words, picture = beside()
    with words:
        st.markdown(
            "A row's labels together are its **labelset**. Each new label doubles the possible "
            "ones, so most are rare or never seen."
        )
        most = len(CLUES)
        n_labels = widgets.slider("Labels", "labels", 2, most, most, 1, help=explain("Toy labels"))
        data = toy_data("correlation", "imbalance", n_labels=n_labels)
        seen = plots.seen_labelsets(data)
        st.latex(rf"2^{n_labels} = {2**n_labels} \text{{ possible, }} {len(seen)} \text{{ seen}}")
    with picture:
        chart(
            plots.long_tail_figure(seen, 2**n_labels),
            f"Each bar is a labelset of the {data.n_rows} photos: a few are common, then comes "
            "a long tail.",
            key="toy-labelsets",
            data=seen,
        )
    current = state.current_data()
    question(
        "unseen",
        f"The data set in the sidebar, {literal(current.name)}, has {current.n_labels} labels and "
        f"{current.n_rows:,} rows. Could we just treat each labelset as one class?",
        _unseen_labelsets,
    )
    address.link("data", "See the same pictures for that data set", icon=":material/table:")


def _unseen_labelsets() -> str:
    data, (train, test) = state.current_data(), state.current_split()
    known = {labelset.tobytes() for labelset in labelset_counts(data.Y[train])[0]}
    new = sum(labelset.tobytes() not in known for labelset in data.Y[test])
    outcome = (
        f"Among the {len(test):,} held-out rows, {new:,} have another and could never be got right."
        if new
        else "Here that is enough: every held-out row has one of them."
    )
    return (
        f"Of the $2^{{{data.n_labels}}}$ possible labelsets, the training rows show "
        f"{len(known):,}. {outcome}"
    )


def _share(marks: np.ndarray) -> str:
    return rf"\tfrac{{{marks.sum()}}}{{{len(marks)}}} = {marks.mean():.2f}"


STEPS = (
    LessonStep("many", "Many labels", _many_labels),
    LessonStep("correlation", "Correlation", _correlation),
    LessonStep("imbalance", "Imbalance", _imbalance),
    LessonStep("noise", "Noise", _noise),
    LessonStep("labelsets", "The long tail", _labelsets),
)
