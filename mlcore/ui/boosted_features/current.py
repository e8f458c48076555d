"""The chosen label's model on the current data, split, seed and sliders."""

import streamlit as st

from mlcore.api.plans import Fit, digest
from mlcore.plots.label_study import MLL_BCT, SLIDERS, LabelStudy, for_one_label, opening_label
from mlcore.ui.shell import controls, page, results, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import counted, quoted


def label_controls() -> int:
    """The label, the ratio and T. Gives the label."""
    data = state.current_data()
    counts = (data.Y == 1).sum(axis=0).tolist()
    names = {j: f"{name} ({counted(counts[j], 'row')})" for j, name in enumerate(data.label_names)}
    with page.beside():
        label = widgets.select(
            "Label", "label", names, opening_label(data), help=explain("Boosted label")
        )
        controls.parameter_controls(MLL_BCT, SLIDERS)
    return label


def label_study(label: int, *, shuffled: bool = False) -> LabelStudy | None:
    """None while the page shows progress, or says why the label has no trees."""
    trial = for_one_label(state.current_trial(MLL_BCT), label, shuffled=shuffled)
    data, fit = trial.data, results.fitted("boosted-features", trial)
    if fit is None:
        page.answer("The answer comes once the trees have grown.")
        return None
    if fit.model.label_models_[0] is None:
        y = data.Y[trial.split.train]
        page.answer(
            f"No tree can grow for {quoted(data.label_names[0])}. Choose another label.",
            f"It is on {(y == 1).sum():,} of the {len(y):,} training rows. A tree needs more rows "
            "with the label, and more without it.",
        )
        return None
    # Sets with equal numbers share a key but not their names.
    key = digest([trial.key, data.label_names, data.feature_names, list(data.texts)])
    return _study(key, fit)


@st.cache_resource(max_entries=1, scope="session", show_spinner=False)
def _study(key: str, _fit: Fit) -> LabelStudy:
    return LabelStudy(_fit)
