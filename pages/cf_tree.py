"""MLL-BCT's stage 1: the CF-Tree over the rows."""

from mlcore.ui.cf_tree.growth import growth_view
from mlcore.ui.cf_tree.leaves import leaves_view
from mlcore.ui.cf_tree.phases import phases_view
from mlcore.ui.shell import page

page.show_views(
    {
        "leaves": ("Leaves", "The CF-Tree never sees a label. Does it find themes?", leaves_view),
        "growth": ("Grow", "How does the CF-Tree grow?", growth_view),
        "phases": ("Four phases", "How do many rows become a few clusters?", phases_view),
    }
)
