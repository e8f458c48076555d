"""Sliders, sweeps and a search for one method on one data set, and a race for the best model."""

from mlcore.ui.shell import page, widgets
from mlcore.ui.tune import best, heatmap, panel, pinned, search, sweep

# Each with how many parameters the method needs for it.
FRONT = {
    "sweep": ("Sweep", 0),
    "heatmap": ("Heatmap", 2),
    "search": ("Search", 1),
    "best": ("Best model", 0),
}
OF_A_METHOD = {
    "sweep": sweep.show,
    "heatmap": heatmap.show,
    "search": search.show,
    "pinned": pinned.show,
}

is_race = widgets.read_choice("view", ["best"], "")
page.question("What is the best model for this data?" if is_race else "Which settings matter?")
setup = panel.current_setup()
offered = {name: title for name, (title, needs) in FRONT.items() if len(setup.parameters) >= needs}
view = page.views(offered, {"pinned": "Pinned"})
if is_race:
    best.show()
else:
    figure, controls = page.figure_and_controls()
    with controls:
        panel.setup_controls(setup)
    fold = page.details()
    if fold:
        with fold:
            panel.show_scores(setup)
    with figure:
        OF_A_METHOD[view](setup, controls, fold)
