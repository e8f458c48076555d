"""MLL-BCT's stage 1: the CF-Tree over the rows."""

from mlcore.ui.cf_tree.chance import chance_view
from mlcore.ui.cf_tree.current import show_view
from mlcore.ui.cf_tree.growth import growth_view, path_view
from mlcore.ui.cf_tree.leaves import leaves_view
from mlcore.ui.cf_tree.row_map import map_view, phases_view
from mlcore.ui.shell import address, page

VIEWS = {
    "leaves": leaves_view,
    "growth": growth_view,
    "phases": phases_view,
    "map": map_view,
    "chance": chance_view,
    "path": path_view,
}

page.question("The CF-Tree never sees a label. Does it find themes?")
view = page.views(
    {"leaves": "Leaves", "growth": "Grow", "phases": "Four phases"},
    more={"map": "Map of the rows", "chance": "Against chance", "path": "One row's path"},
    default="map" if address.read("colour") else None,
)
show_view(VIEWS[view], with_clusters=view not in ("leaves", "growth"))
