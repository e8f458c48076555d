"""The Pinned view: kept settings side by side."""

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.engine.recipe import plan, results_table
from mlcore.evaluation.metrics import METRICS
from mlcore.experiments.sweeps import summarise
from mlcore.ui.shell import address, pins, results, state
from mlcore.ui.shell.elements import literal, table
from mlcore.ui.tune.panel import TuneSetup, cell_text


def show(setup: TuneSetup) -> None:
    recipes = pins.pinned()
    if not recipes:
        st.info("Press **Pin** under the sliders to keep a setting here, beside others.")
        return
    letters = {recipe.name: chr(ord("A") + at) for at, recipe in enumerate(recipes)}
    for recipe in recipes:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{letters[recipe.name]}:** {literal(recipe.name)}", width="stretch")
            setting = recipe.method.defaults(setup.data.n_labels) | dict(recipe.setting)
            values = state.setting_address(recipe.method, setting)
            values |= {"method": recipe.method.name, "rule": recipe.rule}
            address.link("predict", "Predict with it", values)
            key = f"unpin-{letters[recipe.name]}"
            st.button("Unpin", key=key, on_click=pins.unpin, args=(recipe.name,), type="tertiary")

    trials = plan([setup.data], recipes, setup.protocol, setup.seed)
    outcomes = results.outcomes("sweep", "Scoring the pinned settings", trials)
    rows = []
    for name, cells in summarise(results_table(outcomes), ["method"]).groupby("metric", sort=False):
        gains = cells["mean"].map(METRICS[name].gain).to_numpy()
        is_best = np.isclose(gains, gains.max(), rtol=0, atol=1e-12) & (len(cells) > 1)
        texts = {
            letters[cell.method]: cell_text(cell.mean, cell.sd) + " ★" * bool(best)
            for cell, best in zip(cells.itertuples(), is_best, strict=True)
        }
        rows.append({"Metric": METRICS[name].heading, **texts})
    if rows:
        table(
            pd.DataFrame(rows), key="pinned", alt="The pinned settings' metrics", height="content"
        )
        st.caption(f"Mean ± deviation over {setup.protocol.describe()}; the star marks the best.")
    address.link("compare", "Compare these on more data sets", icon=":material/arrow_forward:")
