"""What this is, and where to start."""

import streamlit as st

from mlcore.ui.lessons.label_matrix import label_marks, label_matrix
from mlcore.ui.shell import address, sources
from mlcore.ui.shell.elements import chart, heading, literal

STARTS = {
    "New to this?": {
        "learn": "Take six short lessons",
        "label-clusters": "See LC-RAKEL's label clusters",
        "cf-tree": "See MLL-BCT's CF-Tree",
    },
    "Have data?": {
        "data": "Upload ARFF, CSV or xlsx",
        "tune": "Sweep ratio, T and k",
        "predict": "Label new rows",
    },
    "Writing a paper?": {
        "compare": "Compare, test and export",
        "boosted-features": "Look inside the boosted features",
    },
}

heading(
    "Multi-Label Lab",
    "A photo can show a beach *and* a sunset. **Multi-label learning** predicts all the labels "
    "that fit a row. Here you can watch two methods do it, **LC-RAKEL** and **MLL-BCT**, tune "
    "them, and compare them with their rivals.",
)

for column, (question, pages) in zip(st.columns(3, border=True), STARTS.items(), strict=True):
    with column, st.container(gap=None):
        st.markdown(f"**{question}**")
        for page, label in pages.items():
            address.link(page, label, icon=":material/arrow_forward:")

data = sources.current_data()
marks = label_marks(data)
chart(
    label_matrix(marks),
    f"Each column is one of the first rows of {literal(data.name)}, with a square for each of "
    "the commonest labels that it has.",
    key="first-labels",
    data=marks,
)
