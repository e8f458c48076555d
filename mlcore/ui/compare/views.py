"""The ways to look at results."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.data.errors import counted
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Part, Results
from mlcore.plots.scoreboard import Line, board_reading, scoreboard
from mlcore.reports.result_charts import metric_chart, sensitivity_chart, sweep_cautions
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table
from mlcore.reports.table_formats import FORMATS
from mlcore.reports.verdicts import board_verdict
from mlcore.ui.compare import details, exports, scores, significance
from mlcore.ui.compare.brought import kept_scores
from mlcore.ui.compare.exhibits import FORMAT_NAMES, STYLE, show_chart, show_table
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.shell.glossary import explain

FRONT = {"results": "Scoreboard", "significance": "Significance", "export": "Report"}
MORE = details.VIEWS | {"datasets": "Data sets", "scores": "Add your method"}
_BOARD, _ALL = "board", "all"
_OVER_SETS = "1 is first. The bluer a cell, the more often it is at or near the best."


def show(view: str, shown: Shown, figure: DeltaGenerator, side: DeltaGenerator) -> None:
    st.html(STYLE)
    kept = kept_scores()
    results = scores.with_added(shown.results, kept)
    if view in ("results", "significance"):
        _show_standings(view, results, figure, side)
        return
    with figure:
        if view == "scores":
            scores.show(shown, kept)
        elif view in details.VIEWS:
            details.show(view, results, side)
        elif view == "export":
            exports.show(replace(shown, results=results))
        else:
            page.answer(f"The methods met on {counted(len(results.datasets), 'data set')}.")
            show_table(dataset_table(results))
            elements.notes(results.notes.get("data", ()))


def _show_standings(
    view: str, results: Results, figure: DeltaGenerator, side: DeltaGenerator
) -> None:
    with side:
        part = _part_control(results)
        per_metric = results.standings(part)
        if not per_metric:
            return
        headings = {name: standings.metric.heading for name, standings in per_metric.items()}
        board = {_BOARD: "All, in brief"} if view == "results" else {}
        name = widgets.select("Metric", "metric", board | headings | {_ALL: "All, one by one"})
    everything = list(per_metric.values())
    chosen = [per_metric[name]] if name in per_metric else everything
    # A link that names a test of pairs is to open on it.
    is_asked_for = view == "significance" and (address.read("pairs") or address.read("control"))
    fold = st.container() if is_asked_for else page.details()
    with figure:
        if leaks := results.notes.get("leaks"):
            st.warning(elements.literal(leaks[0]))
        if view == "significance":
            significance.show(results, part, everything, chosen, fold)
        else:
            _show_results(results, part, chosen, name == _BOARD, side)
    if fold:
        with fold:
            if view == "results" and len(everything) > 1:
                show_table(overview_table(everything), "overview")
            said = results.context.caveats
            elements.notes(note for note in results.all_notes if note not in said)


def _part_control(results: Results) -> Part:
    titles = {slug: part.title for slug, part in results.parts.items()}
    if len(titles) == 1:
        return next(iter(results.parts.values()))
    slug = widgets.select("Ranked together", "part", titles, help=explain("Extra method"))
    return results.parts[slug]


def _show_results(
    results: Results, part: Part, chosen: Sequence[Standings], brief: bool, side: DeltaGenerator
) -> None:
    methods, several = list(chosen[0].mean.columns), len(chosen[0].mean) > 1
    lines = [
        Line(
            each.metric,
            list(each.placings.values()),
            each.average_ranks.reindex(methods).to_numpy() if several else None,
        )
        for each in chosen
    ]
    page.answer(*board_verdict(methods, lines))
    if part.swept:
        _show_sweep(results, part, side)
    if brief:
        with st.container(key="table-board"):
            alt = "Each method's result on each metric"
            elements.drawing(scoreboard(methods, lines), key="board", alt=alt, on_pick=_open)
        reading = _OVER_SETS if several else board_reading(lines)
        st.caption(elements.literal(f"{reading} {results.context.brief}"))
        for suffix, write in FORMATS.items():
            content = partial(lambda write: write(overview_table(chosen)), write)
            elements.export(f"Scoreboard ({FORMAT_NAMES[suffix]})", content, f"scoreboard.{suffix}")
        with side:
            page.try_this("Click a metric's name for its table. Does the winner change?")
        return
    st.button("All metrics", icon=":material/arrow_back:", on_click=_open, type="tertiary")
    for position, standings in enumerate(chosen):
        key = f"compare-{standings.metric.name}" if position else "compare"
        show_table(metric_table(standings), key)
        if not part.swept:
            show_chart(metric_chart(standings), key, wide=several)


def _open(metric: str | None = None) -> None:
    address.write({"metric": metric})
    page.scroll_to()


def _show_sweep(results: Results, part: Part, side: DeltaGenerator) -> None:
    names = {name: name for name in results.values_of(part)["dataset"].unique()}
    with side:
        name = widgets.select("Curves on", "on", names, help=explain("Sweep"))
    show_chart(sensitivity_chart(results, part, name), "sensitivity")
    if cautions := sweep_cautions(results, part, name):
        with st.expander(f"Cautions ({len(cautions)})", type="compact"):
            elements.notes(cautions)
