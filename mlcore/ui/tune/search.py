"""The Search view: the best setting on training rows, tested once."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.engine.estimates import estimate_seconds
from mlcore.engine.units import INNER_FOLDS
from mlcore.experiments.search import Candidate, Search, Verdict
from mlcore.plots.search_history import attempts_table, search_figure
from mlcore.ui.shell import address, background, page, pins, state, widgets
from mlcore.ui.shell.elements import chart, literal, notes, table
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor
from mlcore.ui.tune import headlines, panel
from mlcore.ui.tune.panel import TuneSetup


def show(setup: TuneSetup, side: DeltaGenerator, fold: DeltaGenerator | None) -> None:
    method, store = setup.method, state.result_store()
    labels = {parameter.name: parameter.label for parameter in setup.parameters}
    with panel.toolbar(setup), st.popover("What to try"):
        main = [parameter.name for parameter in setup.main_parameters]
        key, hint = f"search-{method.name}", explain("Searched parameters")
        names = widgets.several("Parameters to vary", key, labels, main, help=hint)
        hint = explain("Search budget")
        budget = widgets.slider("Settings to try", "budget", 5, 100, 20, 5, help=hint)
    if not names:
        page.answer("Choose at least one parameter to vary.")
        return

    trial = state.current_trial(method, setup.setting, setup.rule)
    search = Search(trial, names, setup.metric, budget)
    plan = (
        f"It tunes by {INNER_FOLDS}-fold cross-validation within {len(trial.split.train):,} "
        f"training rows, then tests its choice once, on {len(trial.split.test):,} held-out rows."
    )
    page.answer(f"A search tries up to {budget} settings for the best {setup.metric.title}.", plan)
    # A search that anyone has finished is only read again, which needs no click.
    stored = not background.BOARD.get(visitor(), search.key) and search.is_stored(store)
    one = estimate_seconds(
        unit for inner in search.inner_trials(trial.setting) for unit in inner.units
    )
    work = background.Work(
        key=search.key,
        title="The search",
        produce=partial(search.run, store),
        seconds=0 if stored else 1.5 * one * (budget + 1),
        total=budget + 1,
        rows=setup.data.n_rows,
    )
    with st.container():
        job = background.run("search", work, button="Start the search", ask=not stored)
    items = list(job.items) if job else []
    attempts = [item for item in items if isinstance(item, Candidate)]
    verdict = next((item for item in items if isinstance(item, Verdict)), None)
    if attempts:
        tried = attempts_table(attempts, names)
        chart(
            search_figure(tried, setup.metric, budget, verdict.chosen_test if verdict else None),
            "Each dot is one setting's tuning score, the default first, and the diamond is what "
            f"the best of them scores on rows that the search never saw. {plan}",
            key="search",
            data=tried,
        )
    for error in dict.fromkeys(attempt.error for attempt in attempts if attempt.error):
        st.error(literal(f"A setting failed and was passed over: {error}"))
    if verdict:
        _show_verdict(setup, search, verdict)


def _show_verdict(setup: TuneSetup, search: Search, verdict: Verdict) -> None:
    method, chosen = setup.method, verdict.chosen
    page.answer(*headlines.of_search(verdict, setup.metric))
    scores = ["Tuning score", "Held-out score"]
    number = {name: st.column_config.NumberColumn(format="%.3f") for name in scores}
    table(
        search.table(verdict),
        key="verdict",
        alt="The chosen setting beside the default and the baseline",
        column_config=number,
        placeholder="–",
    )
    notes(verdict.cautions)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Move the sliders there", on_click=setup.move_sliders, args=(chosen.setting,))
        pin = (method, chosen.setting, setup.rule, setup.data.n_labels)
        st.button("Pin this choice", on_click=pins.pin, args=pin, disabled=pins.is_full())
        values = state.setting_address(method, chosen.setting)
        address.link("predict", "Predict with it", values, icon=":material/arrow_forward:")
