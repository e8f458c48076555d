"""MLL-BCT's stage 2: one label's boosted trees, and the columns that they make."""

from mlcore.ui.boosted_features.separation import leak_view, space_view
from mlcore.ui.boosted_features.tree import tree_view
from mlcore.ui.shell import page

page.show_views(
    {
        "tree": ("Trees", "How does a small tree make a new feature?", tree_view),
        "space": ("New space", "Do the new features make a label easier to see?", space_view),
        "leak": ("Leak", "Do the new features look better than they are?", leak_view),
    }
)
