"""Sliders, sweeps and a search for one method on one data set."""

import streamlit as st

from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import heading
from mlcore.ui.tune import heatmap, panel, pinned, search, sweep

# Wording, what draws it, and how many parameters the method needs for it.
VIEWS = {
    "sweep": ("Sweep", sweep.show, 1),
    "heatmap": ("Heatmap", heatmap.show, 2),
    "search": ("Find the best setting", search.show, 1),
    "pinned": ("Pinned", pinned.show, 0),
}

heading("Tune", "Move a slider to score that setting on held-out rows, or sweep it over a range.")
left, right = st.columns([1, 3.1], gap="medium")
with left:
    setup = panel.setup_controls()
with right, st.container(gap="xsmall"):
    panel.show_metrics(setup)
    n_parameters = len(setup.recipe.method.parameters)
    offered = {name: view[0] for name, view in VIEWS.items() if n_parameters >= view[2]}
    view = widgets.segments("View", "view", offered, label_visibility="collapsed")
    VIEWS[view][1](setup)
