"""The Significance view: do the methods differ, and which?"""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import MIN_DATASETS
from mlcore.reports import significance_tables as tables
from mlcore.reports.result_charts import difference_chart
from mlcore.reports.verdicts import intervals_verdict, ranks_verdict
from mlcore.ui.compare.exhibits import show_chart, show_table
from mlcore.ui.shell import address, page, widgets
from mlcore.ui.shell.glossary import explain


def show(chosen: Standings, per_metric: Sequence[Standings], fold: DeltaGenerator | None) -> None:
    """It leads with the test that can tell something: of the ranks only with enough data sets."""
    leads_with_ranks = chosen.can_test_ranks and len(chosen.complete_ranks) >= MIN_DATASETS
    if leads_with_ranks:
        page.answer(*ranks_verdict(chosen))
        show_chart(difference_chart(chosen), "ranks")
    else:
        _show_intervals(chosen)
    if not fold:
        return
    with fold:
        if leads_with_ranks:
            names = {name: name for name in chosen.complete_ranks.columns}
            words = explain("Holm test")
            control = widgets.select("Holm's test against", "control", names, width=260, help=words)
            show_table(tables.pairs_table(chosen, control))
            show_table(tables.intervals_table(chosen))
        elif chosen.can_test_ranks:
            show_chart(difference_chart(chosen), "ranks")
        for table in tables.overall_tables(per_metric):
            show_table(table)


def _show_intervals(standings: Standings) -> None:
    table = tables.intervals_table(standings)
    if table.data.empty:
        page.answer("There is nothing to test yet.", "A test needs two methods that have finished.")
        return
    page.answer(
        intervals_verdict(standings.metric.title, table.data["verdict"].tolist()),
        f"That holds for this data alone. A general claim needs {MIN_DATASETS} data sets or more.",
    )
    show_table(table)
    recorded = {"study": "mll-bct", "form": "recorded", "view": "significance"}
    st.button("See a test over many data sets", on_click=address.write, args=(recorded,))
