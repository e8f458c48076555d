"""LC-RAKEL opened up: its label clusters, its labelsets and one row's ballot."""

from mlcore.ui.label_clusters.ballot import ballot_view
from mlcore.ui.label_clusters.clusters import clusters_view, distances_view
from mlcore.ui.label_clusters.current import LC_RAKEL
from mlcore.ui.label_clusters.labelsets import labelsets_view
from mlcore.ui.label_clusters.steps import steps_view
from mlcore.ui.shell import page, state

page.question("Which labels does LC-RAKEL group together?")
view = page.views(
    {"clusters": "Shelves", "steps": "Step by step", "labelsets": "Models", "ballot": "Vote"},
    more={"distances": "Distances"},
)
if view == "clusters":
    clusters_view()
elif view == "steps":
    steps_view()
elif view == "labelsets":
    labelsets_view()
elif view == "distances":
    distances_view()
else:
    # Predictions link to their ballot here, and those may be plain RAkEL's.
    method = state.current_method()
    ballot_view(method if method.name == "rakel" else LC_RAKEL)
