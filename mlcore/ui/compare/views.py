"""The ways to look at results."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.evaluation.ranking import Standings
from mlcore.experiments.results import Part, Results
from mlcore.plots.scoreboard import board_reading, scoreboard
from mlcore.reports.result_charts import metric_chart, sweep_chart
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table, paper_table
from mlcore.reports.table_formats import as_latex
from mlcore.reports.verdicts import board_verdict
from mlcore.ui.compare import exports, scores, significance
from mlcore.ui.compare.exhibits import show_chart, show_table
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell import address, elements, page, widgets
from mlcore.ui.shell.glossary import explain

VIEWS = {"results": "Scoreboard", "significance": "Significance", "export": "Report"}
_BOARD = "board"


def show(view: str, shown: Shown, figure: DeltaGenerator) -> None:
    kept = scores.kept_scores()
    results = scores.with_added(shown.results, kept)
    if view != "export":
        _show_standings(view, results, figure)
        return
    with figure:
        exports.show(replace(shown, results=results))
        fold = page.details("Add a method that you ran elsewhere", "own-method")
        if fold:
            with fold:
                scores.show(shown, kept)


def _show_standings(view: str, results: Results, figure: DeltaGenerator) -> None:
    with page.beside():
        part = _part_control(results)
        per_metric = results.standings(part)
        if not per_metric:
            return
        headings = {name: standings.metric.heading for name, standings in per_metric.items()}
        # A sweep's curves and the tests are of one metric at a time.
        has_board = view == "results" and not part.swept
        offered = {_BOARD: "All, in brief"} | headings if has_board else headings
        usual = _BOARD if has_board else results.main_metric
        name = widgets.select("Metric", "metric", offered, usual)
    everything, fold = list(per_metric.values()), page.details()
    with figure:
        for leak in results.notes.get("leaks", ())[:1]:
            st.warning(elements.literal(leak))
        if view == "significance":
            significance.show(per_metric[name], everything, fold)
        elif name == _BOARD:
            _show_board(results, everything)
        else:
            _show_metric(results, part, per_metric[name])
    if fold and view == "results":
        with fold:
            show_table(overview_table(everything), "overview")
            show_table(dataset_table(results))
            if results.evidence and not results.evidence.choices.empty:
                st.caption("The setting that tuning chose in each split, from its training rows.")
                elements.table(results.evidence.choices, key="tuning", alt="The chosen settings")
            said = results.context.caveats
            elements.notes(note for note in results.all_notes if note not in said)


def _part_control(results: Results) -> Part:
    titles = {slug: part.title for slug, part in results.parts.items()}
    if len(titles) == 1:
        return next(iter(results.parts.values()))
    slug = widgets.select("Ranked together", "part", titles, help=explain("Extra method"))
    return results.parts[slug]


def _show_board(results: Results, per_metric: Sequence[Standings]) -> None:
    page.answer(*board_verdict(per_metric))
    with st.container(key="table-board"):
        board = scoreboard(per_metric)
        elements.drawing(board, key="board", alt="Each method on each metric", on_pick=_open)
    # What a fit had to say is under Details, with the tables.
    caveats = [note for note in results.context.caveats if note not in results.notes.get("fit", ())]
    sentences = [board_reading(per_metric), results.context.protocol, *caveats]
    st.caption(elements.literal(" ".join(sentences)))
    elements.export_csv("Scoreboard (CSV)", lambda: overview_table(per_metric).data, "scoreboard")
    elements.export(
        "Scoreboard (LaTeX)", lambda: as_latex(overview_table(per_metric)), "scoreboard.tex"
    )
    page.try_this("Click a metric's name to see its table. Does the winner change?")


def _show_metric(results: Results, part: Part, standings: Standings) -> None:
    page.answer(*board_verdict([standings]))
    if part.swept:
        show_chart(sweep_chart(results, part, [standings]), "sensitivity")
    else:
        st.button("All metrics", icon=":material/arrow_back:", on_click=_open, type="tertiary")
        show_chart(metric_chart(standings), "compare")
    show_table(metric_table(standings), "compare", paper_table(standings))


def _open(metric: str | None = None) -> None:
    address.write({"metric": metric})
    page.scroll_to()
