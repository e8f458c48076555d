"""The Pinned view: kept settings side by side."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.metrics import METRICS
from mlcore.plots.scoreboard import Line, board_reading, scoreboard
from mlcore.reports.verdicts import board_verdict
from mlcore.ui.shell import address, controls, elements, page, pins, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.tune import panel
from mlcore.ui.tune.panel import TuneSetup


def show(setup: TuneSetup, side: DeltaGenerator, fold: DeltaGenerator | None) -> None:
    recipes = pins.pinned()
    controls.protocol_control()
    if not recipes:
        page.answer("Nothing is pinned yet.", "Press Pin to keep a setting here, beside others.")
        return
    letters = [chr(ord("A") + at) for at in range(len(recipes))]
    for letter, recipe in zip(letters, recipes, strict=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{letter}:** {literal(recipe.name)}", width="stretch")
            setting = recipe.method.defaults(setup.data.n_labels) | dict(recipe.setting)
            values = state.setting_address(recipe.method, setting)
            values |= {"method": recipe.method.name, "rule": recipe.rule}
            address.link("predict", "Predict with it", values)
            key = f"unpin-{letter}"
            st.button("Unpin", key=key, on_click=pins.unpin, args=(recipe.name,), type="tertiary")
    [found] = panel.score("sweep", "Scoring the pinned settings", "Run", (setup, recipes))
    lines = [Line(METRICS[name], [found.placing(METRICS[name])]) for name in found.values]
    page.answer(*board_verdict(letters, lines))
    if lines:
        with st.container(key="table-pinned"):
            board = scoreboard(letters, lines, picks=False)
            elements.drawing(board, key="pinned", alt="The pinned settings' scores")
        panel.offer("pinned", found, reading=board_reading(lines))
    page.next_page("compare", "Compare these on more data sets")
