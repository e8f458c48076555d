"""Sliders, sweeps and a search for one method on one data set."""

from mlcore.ui.shell import page
from mlcore.ui.tune import heatmap, panel, pinned, search, sweep

# Wording, what draws it, and how many parameters the method needs for it.
VIEWS = {
    "sweep": ("Sweep", sweep.show, 0),
    "heatmap": ("Heatmap", heatmap.show, 2),
    "search": ("Search", search.show, 1),
    "pinned": ("Pinned", pinned.show, 0),
}

page.question("Which settings matter?")
setup = panel.current_setup()
view = page.views({name: v[0] for name, v in VIEWS.items() if len(setup.parameters) >= v[2]})
figure, controls = page.figure_and_controls()
with controls:
    panel.setup_controls(setup)
fold = page.details()
if fold:
    with fold:
        panel.show_scores(setup)
with figure:
    VIEWS[view][1](setup, controls, fold)
