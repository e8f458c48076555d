"""The Significance view: do the methods differ, and which?"""

from collections.abc import Sequence

import streamlit as st

from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import MIN_DATASETS
from mlcore.reports import significance_tables as tables
from mlcore.reports.verdicts import why_untested
from mlcore.ui.compare.exhibits import show_chart, show_table
from mlcore.ui.shell import address, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.glossary import explain

_PAIRWISE = {"holm": "Holm", "nemenyi": "Nemenyi", "wilcoxon": "Wilcoxon"}


def show(per_metric: Sequence[Standings], chosen: Sequence[Standings]) -> None:
    """The diagram and the tests of pairs for the ``chosen`` metrics, then all metrics together."""
    testable = [standings for standings in chosen if not why_untested(standings)]
    if not testable:
        st.warning(literal(why_untested(chosen[0])))
        recorded = {"study": "mll-bct", "form": "recorded", "view": "significance"}
        st.button("See the tests on recorded results", on_click=address.write, args=(recorded,))
        return
    for standings in testable:
        say = st.warning if len(standings.complete_ranks) < MIN_DATASETS else st.markdown
        say(f"**{standings.metric.title}.** {literal(tables.metric_verdict(standings))}")
        chart = tables.difference_chart(standings)
        show_chart(chart, chart.slug)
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
