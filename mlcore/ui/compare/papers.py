"""The papers' experiments: our recorded results, the quick form, or the whole of it."""

from dataclasses import replace
from functools import cache

import streamlit as st

from mlcore.data.sources.library import listed_sets
from mlcore.experiments.presets import QUICK, load_preset, recorded_folder
from mlcore.experiments.run_folder import read_folder
from mlcore.ui.compare.running import Shown, finished, run_live
from mlcore.ui.shell import page, sources, state, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_FORMS = {"recorded": "Recorded results", "quick": "Quick run", "full": "Full run"}

_recorded = cache(read_folder)


def show(study: str) -> Shown | None:
    with page.beside():
        form = widgets.select("Form", "form", _FORMS, help=explain("Preset"))
    if form == "recorded":
        found = _recorded(recorded_folder(study))
        page.beside().caption(
            f"**Recorded earlier, not computed here.** {literal(found.experiment.description)}"
        )
        return finished(found)
    preset = load_preset(study + QUICK if form == "quick" else study)
    experiment = replace(preset, seed=state.current_seed())
    page.beside().caption(literal(f"{experiment.description} The plan: {experiment.describe()}"))
    wanted = [str(entry.name) for entry in experiment.datasets]
    names = [name for name in wanted if name in sources.choices()]
    if missing := [name for name in wanted if name not in names]:
        used = names or [listed.name for listed in listed_sets() if listed.origin == "sample"]
        st.warning(
            f"Not on this machine: {', '.join(missing)}. Without them it runs on "
            f"{', '.join(used)}. To download a set, choose **Open a benchmark set** on Data."
        )
        change = f"Run on {', '.join(used)}, without {', '.join(missing)}."
        experiment, names = replace(experiment, description=change), used
    return run_live(experiment, names, button="Run the experiment", ask=True)
