"""Does modelling label dependence help on the current data?"""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.engine.estimates import estimate_seconds
from mlcore.engine.units import digest
from mlcore.experiments.dependence import PROTOCOL, Question, headline
from mlcore.reports.detail_tables import dependence_table
from mlcore.ui.compare.exhibits import STYLE, show_table
from mlcore.ui.compare.fairness import learner_control
from mlcore.ui.shell import address, background, page, state

QUESTION = "Does label dependence help?"
_CLICKED = "compare-dependence-clicked"


def offer() -> None:
    """A button that asks the question, and starts the work however long it is."""

    def ask() -> None:
        st.session_state[_CLICKED] = True
        address.write({"study": "dependence"})
        page.scroll_to()

    st.button(QUESTION, on_click=ask, type="tertiary", icon=":material/link:")


def show(figure: DeltaGenerator) -> None:
    data, store, learner = state.current_data(), state.result_store(), learner_control()
    is_clicked = st.session_state.pop(_CLICKED, False)
    if data.n_labels < 2:
        page.answer("With one label, none can depend on another.")
        return
    protocol = replace(PROTOCOL, split_by=state.current_protocol().split_by).suited_to(data)
    question = Question(data, learner, protocol, state.current_seed())
    units = question.units
    stored = store.stored(units)
    missing = [unit for unit in units if unit.key not in stored]
    work = background.Work(
        key=digest([QUESTION, [unit.key for unit in units]]),
        title="BR against a chain and labelsets",
        produce=lambda: [question.answer(store)],
        seconds=estimate_seconds(missing),
        rows=data.n_rows,
        units=missing,
    )
    if is_clicked:
        store.open_run(work.key)
    with figure:
        job = background.run("dependence", work, button="Find out")
        if not job or not job.items:
            page.answer("No answer yet.", question.describe())
            return
        page.answer(
            headline(job.items[0]), "BR, which takes each label alone, meets two that do not."
        )
        st.html(STYLE)
        show_table(dependence_table(question, job.items[0]))
