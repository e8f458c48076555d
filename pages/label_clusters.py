"""LC-RAKEL opened up: its label clusters, its labelsets and one row's ballot."""

import streamlit as st

from mlcore.ui.label_clusters.ballot import show_ballot
from mlcore.ui.label_clusters.clusters import show_clusters, show_distances
from mlcore.ui.label_clusters.current import LC_RAKEL
from mlcore.ui.label_clusters.labelsets import show_labelsets
from mlcore.ui.label_clusters.steps import show_steps
from mlcore.ui.shell import controls, elements, state, widgets

VIEWS = {
    "clusters": "Clusters",
    "distances": "Distances",
    "steps": "Step by step",
    "labelsets": "Labelsets",
    "ballot": "One row's ballot",
}

elements.heading(
    "Label clusters",
    "LC-RAKEL sorts the labels into k clusters of even size. Each model takes one label from each.",
)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    view = widgets.segments("View", "view", VIEWS, label_visibility="collapsed")
    # Predictions link to their ballot here, and those may be plain RAkEL's.
    current = state.current_method()
    method = current if view == "ballot" and current.name == "rakel" else LC_RAKEL
    controls.parameter_control(method, "labelset_size")
    if view in ("labelsets", "ballot"):
        controls.parameter_control(method, "n_models")

if view == "clusters":
    show_clusters()
elif view == "distances":
    show_distances()
elif view == "steps":
    show_steps()
elif view == "labelsets":
    show_labelsets()
else:
    show_ballot(method)
