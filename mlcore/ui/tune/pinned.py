"""The Pinned view: kept settings side by side."""

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.evaluation.metrics import METRICS
from mlcore.experiments.plans import plan, results_table
from mlcore.experiments.sweeps import summarise
from mlcore.ui import address, pins, results, state
from mlcore.ui.elements import literal, table
from mlcore.ui.tune.panel import Bench, cell_text


def show(bench: Bench) -> None:
    entrants = pins.pinned()
    if not entrants:
        st.info("Press **Pin** under the sliders to keep a setting here, beside others.")
        return
    letters = {entrant.name: chr(ord("A") + at) for at, entrant in enumerate(entrants)}
    for entrant in entrants:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{letters[entrant.name]}:** {literal(entrant.name)}", width="stretch")
            setting = entrant.method.defaults(bench.data.n_labels) | dict(entrant.setting)
            values = state.setting_address(entrant.method, setting)
            values |= {"method": entrant.method.name, "rule": entrant.rule}
            address.link("predict", "Predict with it", values)
            key = f"unpin-{letters[entrant.name]}"
            st.button("Unpin", key=key, on_click=pins.unpin, args=(entrant.name,), type="tertiary")

    trials = plan([bench.data], entrants, bench.protocol, bench.seed)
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
        st.caption(f"Mean ± deviation over {bench.protocol.describe()}; the star marks the best.")
    address.link("compare", "Compare these on more data sets", icon=":material/arrow_forward:")
