"""Does modelling label dependence help on the current data?"""

from functools import partial

import streamlit as st

from mlcore.api.dependence import question
from mlcore.experiments.dependence import headline
from mlcore.reports.significance_tables import dependence_table
from mlcore.ui.compare.exhibits import show_table
from mlcore.ui.compare.own import learner_control
from mlcore.ui.shell import page, results, sources, state

QUESTION = "Does label dependence help?"
_TITLE = "BR against a chain and labelsets"
_DETAIL = "BR learns each label alone. A chain and labelsets learn the labels together."


def show() -> None:
    data, store = state.current_data(), state.result_store()
    with page.beside():
        learner = learner_control()
        st.caption(sources.origin_note())
    if data.n_labels < 2:
        page.answer("With one label, none can depend on another.")
        return
    split_by, seed = state.current_protocol().split_by, state.current_seed()
    asked = question(data, learner, split_by=split_by, seed=seed)
    units, answer = asked.units, partial(asked.answer, store)
    key, lacking = [unit.key for unit in units], store.lacking(units)
    answers = results.computed("dependence", key, _TITLE, answer, lacking, button="Find out")
    if answers is None:
        page.answer("No answer yet.", _DETAIL)
    else:
        page.answer(headline(answers), _DETAIL)
        show_table(dependence_table(asked, answers))
