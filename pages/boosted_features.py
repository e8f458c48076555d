"""MLL-BCT's stages 2 and 3: one label's boosted trees, its new columns and their use."""

from mlcore.ui.boosted_features.current import linked_row, show_view
from mlcore.ui.boosted_features.draws import draws_view
from mlcore.ui.boosted_features.leak import leak_view
from mlcore.ui.boosted_features.redundancy import redundancy_view
from mlcore.ui.boosted_features.reliance import reliance_view
from mlcore.ui.boosted_features.residuals import residuals_view
from mlcore.ui.boosted_features.row import row_view
from mlcore.ui.boosted_features.spaces import spaces_view
from mlcore.ui.boosted_features.tree import tree_view
from mlcore.ui.shell import page

VIEWS = {
    "space": spaces_view,
    "tree": tree_view,
    "leak": leak_view,
    "draws": draws_view,
    "residuals": residuals_view,
    "row": row_view,
    "reliance": reliance_view,
    "redundancy": redundancy_view,
}

page.question("Do features grown by small trees make a label easier to see?")
view = page.views(
    {"space": "New space", "tree": "Trees", "leak": "Leak"},
    more={
        "draws": "Feature draws",
        "residuals": "Residuals",
        "row": "One row",
        "reliance": "Reliance",
        "redundancy": "Redundancy",
    },
    default=None if linked_row() is None else "row",
)
show_view(VIEWS[view], offer_shuffle=view in ("residuals", "space", "leak"))
