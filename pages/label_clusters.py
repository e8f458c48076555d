"""LC-RAKEL opened up: its label clusters, its labelsets and one row's votes."""

from mlcore.ui.label_clusters.ballot import ballot_view
from mlcore.ui.label_clusters.clusters import clusters_view, steps_view
from mlcore.ui.label_clusters.labelsets import labelsets_view
from mlcore.ui.shell import page

page.show_views(
    {
        "clusters": ("Shelves", "Which labels does LC-RAKEL group together?", clusters_view),
        "steps": ("Step by step", "How does a label find its shelf?", steps_view),
        "labelsets": ("Models", "Which labels does each model learn?", labelsets_view),
        "ballot": ("Vote", "How do the models agree on a row's labels?", ballot_view),
    }
)
