"""Sliders, sweeps and a search for one method on one data set."""

from mlcore.ui.shell import page
from mlcore.ui.tune import heatmap, panel, search, sweep

# Each with its title, how many parameters the method needs for it, and what draws it.
VIEWS = {
    "sweep": ("Sweep", 0, sweep.show),
    "heatmap": ("Heatmap", 2, heatmap.show),
    "search": ("Search", 1, search.show),
}

page.question("Which settings matter?")
setup = panel.current_setup()
view = page.views(
    {name: title for name, (title, needs, _) in VIEWS.items() if len(setup.parameters) >= needs}
)
figure = page.stage()
with page.beside():
    panel.setup_controls(setup)
fold = page.details()
with figure:
    VIEWS[view][2](setup, fold)
if fold:
    with fold:
        panel.offer_to_clear()
