"""The model that is put to use: the current setting, fitted on all the rows."""

from dataclasses import replace

import streamlit as st

from mlcore.engine.units import Trial
from mlcore.models.trained import TrainedModel, final_split
from mlcore.ui.shell import elements, results


def final_trial(trial: Trial) -> Trial:
    return replace(trial, split=final_split(trial.data))


def final_model(trial: Trial) -> TrainedModel | None:
    """None while the page shows progress or asks first."""
    data, final = trial.data, final_trial(trial)
    rows = "rows" if data.n_train is None else "rows of the training file"
    st.caption(
        f"For use, the model learns from all {len(final.split.train):,} {rows}, with none held out."
    )
    fit = results.fitted("final", final, button="Fit on all rows")
    if fit is None:
        return None
    elements.notes(getattr(fit.model, "notes_", []))
    return TrainedModel.of(fit)
