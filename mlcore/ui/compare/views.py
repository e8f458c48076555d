"""The ways to look at results, and the choice between them."""

from dataclasses import replace
from typing import Any

import streamlit as st

from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Part, Results
from mlcore.reports.result_charts import metric_chart, sensitivity_chart, sweep_cautions
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table
from mlcore.ui.compare import exports, scores
from mlcore.ui.compare.brought import kept_scores
from mlcore.ui.compare.exhibits import STYLE, show_chart, show_table
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import notes
from mlcore.ui.shell.glossary import explain

_VIEWS = {
    "results": "Results",
    "significance": "Significance",
    "datasets": "Data sets",
    "scores": "Add your method",
    "export": "Export",
}
_ALL = "all"
_BARE: dict[str, Any] = {"width": 215, "label_visibility": "collapsed"}


def show(shown: Shown) -> None:
    st.html(STYLE)
    kept = kept_scores()
    results = scores.with_added(shown.results, kept)
    bar = st.container(horizontal=True, vertical_alignment="center")
    with bar:
        view = widgets.segments("View", "view", _VIEWS, label_visibility="collapsed", wrap=True)
    if view == "datasets":
        show_table(dataset_table(results))
        notes(results.notes.get("data", ()))
    elif view == "scores":
        scores.show(shown, kept)
    elif view == "export":
        exports.show(replace(shown, results=results))
    else:
        with bar:
            part = _part_control(results)
            per_metric = results.standings(part)
            if not per_metric:
                return
            chosen = _metric_control(per_metric)
        if view == "significance":
            # SciPy's statistics take a second to import.
            from mlcore.ui.compare import significance

            significance.show(list(per_metric.values()), chosen)
            return
        if part.swept:
            _show_sweep(results, part)
        for position, standings in enumerate(chosen):
            key = f"compare-{standings.metric.name}" if position else "compare"
            if part.swept:
                show_table(metric_table(standings), key)
            else:
                _show_metric(standings, key)
        if len(per_metric) > 1:
            show_table(overview_table(list(per_metric.values())), "overview")
        if more := [note for note in results.all_notes if note not in results.context.caveats]:
            with st.expander(f"Full notes ({len(more)} more)"):
                notes(more)


def _part_control(results: Results) -> Part:
    titles = {slug: part.title for slug, part in results.parts.items()}
    if len(titles) == 1:
        return next(iter(results.parts.values()))
    slug = widgets.select("Ranked together", "part", titles, help=explain("Extra method"), **_BARE)
    return results.parts[slug]


def _metric_control(per_metric: dict[str, Standings]) -> list[Standings]:
    headings = {name: standings.metric.heading for name, standings in per_metric.items()}
    name = widgets.select(
        "Metric", "metric", headings | {_ALL: "Every metric"}, help=explain("Metric"), **_BARE
    )
    return list(per_metric.values()) if name == _ALL else [per_metric[name]]


def _show_metric(standings: Standings, key: str) -> None:
    n_datasets, n_methods = standings.mean.shape
    beside = n_datasets == 1 and n_methods <= 6
    left, right = st.columns([3, 2], gap="medium") if beside else (st.container(), st.container())
    with left:
        show_table(metric_table(standings), key)
    with right:
        show_chart(metric_chart(standings), key, wide=n_datasets > 1)


def _show_sweep(results: Results, part: Part) -> None:
    names = {name: name for name in results.values_of(part)["dataset"].unique()}
    name = widgets.select("Curves on", "on", names, width=220, help=explain("Sweep"))
    show_chart(sensitivity_chart(results, part, name), "sensitivity")
    if cautions := sweep_cautions(results, part, name):
        with st.expander(f"Cautions ({len(cautions)})", icon=":material/warning:"):
            notes(cautions)
