"""MLL-BCT's stages 2 and 3: one label's boosted trees, its new columns and their use."""

from mlcore.ui.boosted_features.current import chosen_study, linked_row
from mlcore.ui.boosted_features.draws import show_draws
from mlcore.ui.boosted_features.leak import show_leak
from mlcore.ui.boosted_features.redundancy import show_redundancy
from mlcore.ui.boosted_features.reliance import show_reliance
from mlcore.ui.boosted_features.residuals import show_residuals
from mlcore.ui.boosted_features.row import show_row
from mlcore.ui.boosted_features.spaces import show_spaces
from mlcore.ui.boosted_features.tree import show_boosted_tree
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import heading

VIEWS = {
    "draws": ("Feature draws", show_draws),
    "tree": ("One tree", show_boosted_tree),
    "residuals": ("Residuals", show_residuals),
    "row": ("One row", show_row),
    "space": ("New space", show_spaces),
    "reliance": ("Reliance", show_reliance),
    "redundancy": ("Redundancy", show_redundancy),
    "leak": ("Leak and repair", show_leak),
}

heading(
    "Boosted features",
    "MLL-BCT grows T small trees for each label. A row's leaf values become that label's new "
    "columns.",
)
titles = {name: title for name, (title, _) in VIEWS.items()}
first = "draws" if linked_row() is None else "row"
view = widgets.segments("View", "view", titles, first, label_visibility="collapsed")
if study := chosen_study(offer_shuffle=view in ("residuals", "space", "leak")):
    VIEWS[view][1](study)
