"""MLL-BCT's stage 1: the CF-Tree over the rows."""

import streamlit as st

from mlcore.ui.cf_tree.chance import show_chance
from mlcore.ui.cf_tree.current import current_tree, tree_controls
from mlcore.ui.cf_tree.descent import show_descent
from mlcore.ui.cf_tree.growth import show_growth
from mlcore.ui.cf_tree.leaves import show_leaves
from mlcore.ui.cf_tree.phases import show_phases
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import download_csv, heading, notes

VIEWS = {
    "leaves": ("Leaves", show_leaves),
    "chance": ("Against chance", show_chance),
    "growth": ("Watch it grow", show_growth),
    "phases": ("Four phases", show_phases),
    "path": ("One row's path", show_descent),
}

heading(
    "CF-Tree",
    "MLL-BCT first groups similar rows, without their labels. A row's group becomes a feature.",
)
tree_controls()
study = current_tree()
if study:
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        titles = {name: title for name, (title, _) in VIEWS.items()}
        view = widgets.segments("View", "view", titles, label_visibility="collapsed")
        download_csv("Each row's leaf and cluster", study.assignments, "leaves-and-clusters")
    VIEWS[view][1](study)
    notes(study.notes)
