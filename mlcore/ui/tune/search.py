"""The "Find the best setting" view."""

from functools import partial

import streamlit as st

from mlcore.engine.estimates import estimate_seconds
from mlcore.engine.units import INNER_FOLDS
from mlcore.experiments.search import Candidate, Search, Verdict
from mlcore.plots.search_history import attempts_table, search_figure
from mlcore.ui.shell import address, background, pins, state, widgets
from mlcore.ui.shell.elements import chart, literal, table
from mlcore.ui.shell.glossary import explain
from mlcore.ui.tune.panel import TuneSetup, show_cautions
from mlcore.ui.tune.ranges import move_sliders


def show(setup: TuneSetup) -> None:
    method = setup.recipe.method
    left, right = st.columns([3, 2], gap="medium")
    with left:
        labels = {parameter.name: parameter.label for parameter in method.parameters}
        main = [parameter.name for parameter in method.parameters if parameter.main]
        key, hint = f"search-{method.name}", explain("Searched parameters")
        names = widgets.several("Parameters to vary", key, labels, main, help=hint)
    with right:
        budget = widgets.slider(
            "Settings to try", "budget", 5, 100, 20, 5, help=explain("Search budget")
        )
    if not names:
        st.info("Choose at least one parameter to vary.")
        return

    trial = state.current_trial(method, setup.recipe.setting, setup.recipe.rule)
    search = Search(trial, names, setup.metric, budget)
    st.caption(
        f"It looks for the best {setup.metric.title} by {INNER_FOLDS}-fold cross-validation within "
        f"the first split's {len(trial.split.train):,} training rows. Only then does it score its "
        f"choice, once, on the {len(trial.split.test):,} held-out rows."
    )
    one = estimate_seconds(
        unit for inner in search.inner_trials(trial.setting) for unit in inner.units
    )
    work = background.Work(
        key=search.key,
        title="The search",
        produce=partial(search.run, state.result_store()),
        seconds=1.5 * one * (budget + 1),
        total=budget + 1,
        rows=setup.data.n_rows,
    )
    with st.container():
        job = background.run("search", work, button="Start the search", ask=True)
    items = list(job.items) if job else []
    attempts = [item for item in items if isinstance(item, Candidate)]
    verdict = next((item for item in items if isinstance(item, Verdict)), None)
    if attempts:
        tried = attempts_table(attempts, names)
        chart(
            search_figure(tried, setup.metric, budget, verdict.chosen_test if verdict else None),
            "Each dot is one setting's tuning score, the default first, and the star is what the "
            "best of them scores on rows that the search never saw.",
            key="search",
            data=tried,
        )
    for error in dict.fromkeys(attempt.error for attempt in attempts if attempt.error):
        st.error(literal(f"A setting failed and was passed over: {error}"))
    if verdict:
        _show_verdict(setup, search, verdict)


def _show_verdict(setup: TuneSetup, search: Search, verdict: Verdict) -> None:
    method, metric = setup.recipe.method, setup.metric
    chosen, default = verdict.chosen, verdict.default
    scores = ["Tuning score", "Held-out score"]
    number = {name: st.column_config.NumberColumn(format="%.3f") for name in scores}
    table(
        search.table(verdict),
        key="verdict",
        alt="The chosen setting beside the default and the baseline",
        column_config=number,
        placeholder="–",
    )
    flattery = metric.gain(chosen.score) - metric.gain(verdict.chosen_test)
    promised = metric.gain(chosen.score) - metric.gain(default.score)
    delivered = metric.gain(verdict.chosen_test) - metric.gain(verdict.default_test)
    st.markdown(
        (
            f"The tuning score **flattered by {flattery:.3f}**."
            if flattery > 0
            else f"The tuning score **did not flatter**: the held-out score is {-flattery:.3f} "
            "better, as can happen since the final model learns from more rows."
        )
        + f" Tuning promised {promised + 0:+.3f} over the default, and the held-out rows "
        f"gave {delivered + 0:+.3f}."
    )
    show_cautions(verdict.cautions)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Move the sliders there", on_click=move_sliders, args=(setup, chosen.setting))
        pin = (method, chosen.setting, setup.recipe.rule, setup.data.n_labels)
        st.button("Pin this choice", on_click=pins.pin, args=pin, disabled=pins.is_full())
        values = state.setting_address(method, chosen.setting)
        address.link("predict", "Predict with it", values, icon=":material/arrow_forward:")
