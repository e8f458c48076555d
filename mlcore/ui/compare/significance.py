"""The Significance view: do the methods differ, and which?"""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Part, Results
from mlcore.reports import significance_tables as tables
from mlcore.reports.detail_tables import intervals_table, intervals_verdict
from mlcore.reports.verdicts import ranks_verdict, why_untested
from mlcore.ui.compare.exhibits import show_chart, show_table
from mlcore.ui.shell import address, page, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_PAIRWISE = {"holm": "Holm", "nemenyi": "Nemenyi", "wilcoxon": "Wilcoxon"}


def show(
    results: Results,
    part: Part,
    per_metric: Sequence[Standings],
    chosen: Sequence[Standings],
    fold: DeltaGenerator | None,
) -> None:
    """The ``chosen`` metrics' diagrams. The tests of pairs, and of all metrics, are in ``fold``."""
    testable = [standings for standings in chosen if not why_untested(standings)]
    names = [standings.metric.name for standings in chosen] if fold or not testable else []
    intervals = [table for name in names if (table := intervals_table(results, part, name, 200))]
    if not testable:
        if intervals:
            page.answer(intervals_verdict(intervals[0]), "That holds for this data alone.")
            for table in intervals:
                show_table(table)
            st.caption(literal(f"As for data in general: {why_untested(chosen[0])}"))
        else:
            page.answer("There is nothing to test yet.", why_untested(chosen[0]) or "")
        recorded = {"study": "mll-bct", "form": "recorded", "view": "significance"}
        st.button("See the tests on recorded results", on_click=address.write, args=(recorded,))
        return
    page.answer(*ranks_verdict(testable[0]))
    for standings in testable:
        chart = tables.difference_chart(standings)
        show_chart(chart, chart.slug, wide=False)
        st.markdown(f"**{standings.metric.title}.** {literal(tables.metric_verdict(standings))}")
    if fold:
        with fold:
            _show_tests(per_metric, testable)
            for table in intervals:
                show_table(table)


def _show_tests(per_metric: Sequence[Standings], testable: Sequence[Standings]) -> None:
    _show_pairs(testable)
    everything = [standings for standings in per_metric if not why_untested(standings)]
    show_table(tables.friedman_table(everything))
    with st.spinner("Testing each pair…"):
        scores = tables.scores_table(everything)
    if isinstance(scores, str):
        st.info(literal(scores))
    else:
        show_table(scores)


def _show_pairs(testable: Sequence[Standings]) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        test = widgets.segments("Test of pairs", "pairs", _PAIRWISE, help=explain("Test of pairs"))
        control = None
        if test == "holm":
            names = {name: name for name in testable[0].complete_ranks.columns}
            control = widgets.select(
                "Against", "control", names, width=260, help=explain("Holm test")
            )
    for standings in testable:
        if test == "holm":
            show_table(tables.holm_table(standings, control))
        else:
            show_table(
                (tables.nemenyi_table if test == "nemenyi" else tables.pairs_table)(standings)
            )
