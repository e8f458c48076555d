"""The Search view: the best setting on training rows, tested once."""

from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.api.plans import INNER_FOLDS, TrialResult, Tune, why_idle
from mlcore.api.tuning import Tuning, searching
from mlcore.experiments.search import SCORE, attempts_table
from mlcore.plots.search_history import READING, search_drawing
from mlcore.ui.shell import background, elements, page, state, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup
from mlcore.wording import counted


def show(setup: TuneSetup, fold: DeltaGenerator | None) -> None:
    names, budget = _what_to_try(setup)
    if not names:
        page.answer("Choose at least one parameter to vary.")
        return
    method, metric = setup.method, setup.metric
    held = {name: value for name, value in setup.setting.items() if name not in names}
    tune = Tune(metric.name, budget, tuple(names))
    trial = replace(state.current_trial(method, held, setup.rule), tune=tune)
    plan = searching(trial, state.result_store())
    # Progress comes and goes below the picture, which so keeps its place.
    place = st.container()
    with st.container():
        job = background.run("search", plan, button="Start the search")
    items = list(job.items) if job else []
    tried = attempts_table([item for item in items if isinstance(item, TrialResult)])
    tuning = next((item for item in items if isinstance(item, Tuning)), None)
    protocol = (
        f"It chooses by {INNER_FOLDS}-fold cross-validation on {len(trial.split.train):,} training "
        f"rows. Then it tests its choice once, on {len(trial.split.test):,} held-out rows."
    )
    answer = f"The search tries {counted(plan.total - 1, 'setting')}.", protocol
    if tuning:
        answer = headlines.of_search(tuning, metric)
        chosen = method.describe(tuning.best_settings, setup.data.n_labels)
        with place.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"It chose **{elements.literal(chosen)}**.", width="content")
            move = partial(state.move_sliders, method, tuning.best_settings)
            st.button("Move the sliders there", on_click=move)
    if items and tried[SCORE].notna().any():
        tested = tuning.test_score if tuning else None
        draw = partial(
            search_drawing, attempts=tried, metric=metric, budget=plan.total - 1, tested=tested
        )
        with place:
            panel.show_figure(
                "search",
                draw,
                READING,
                alt=" ".join(answer),
                table=lambda: tried,
                protocol=lambda: protocol,
                moves={},
            )
    if tuning:
        elements.notes(tuning.notes)
    if fold:
        with fold:
            st.caption(protocol)
            elements.table(tried, key="attempts", alt="Each attempt's setting and score")
    page.answer(*answer)


def _what_to_try(setup: TuneSetup) -> tuple[list[str], int]:
    """The parameters to vary, of those that can help, and how many settings to try."""
    method = setup.method
    labels = {
        parameter.name: parameter.label
        for parameter in setup.parameters
        if not why_idle(method, parameter.name, setup.rule, setup.metric)
    }
    learner = {"learner": setup.setting.get("learner")}
    usual = [p.name for p in Tune().varied(method, learner) if p.name in labels]
    with panel.toolbar(setup), st.popover("What to try"):
        key, hint = f"search-{method.name}", explain("Searched parameters")
        names = widgets.several("Parameters to vary", key, labels, usual, help=hint)
        hint = explain("Search budget")
        return names, widgets.slider("Settings to try", "budget", 5, 100, 20, 5, help=hint)
