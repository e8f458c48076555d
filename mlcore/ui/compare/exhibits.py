"""A report's tables and charts on the page, each with its downloads."""

from collections.abc import Callable

import streamlit as st

from mlcore.plots.picture import Picture
from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.table_formats import TABLE_STYLE, as_html, as_latex
from mlcore.ui.shell.elements import (
    Data,
    download,
    download_csv,
    drawing,
    export,
    export_csv,
    literal,
)

STYLE = f"""<style>{TABLE_STYLE}
@media (max-width: 640px) {{
  .results:has(th:nth-child(5))::before {{
    content: "Swipe sideways for more →"; position: sticky; left: 0; color: var(--muted)}}
}}
[class*="st-key-note-"] {{row-gap: 0}}
[class*="st-key-note-"] > :first-child {{flex: 1 1 17em}}
</style>"""


def show_table(
    table: ReportTable, key: str | None = None, paper: ReportTable | None = None
) -> None:
    """``paper`` is its form for LaTeX, if that differs."""
    with st.container(gap="xsmall"):
        with st.container(key=f"table-{key or table.slug}"):
            st.html(as_html(table))
        with st.container(horizontal=True, vertical_alignment="center", key=f"note-{table.slug}"):
            st.caption(literal(" ".join([table.note, *table.context.caveats])))
            with st.container(horizontal=True, wrap=False, width="content"):
                download_csv("CSV", table.data, table.slug, type="tertiary")
                download(
                    "LaTeX", lambda: as_latex(paper or table), f"{table.slug}.tex", type="tertiary"
                )


def export_picture(title: str, stem: str, picture: Callable[[], Picture], numbers: Data) -> None:
    """Offer a figure's files under Export."""
    export(f"{literal(title)} (PDF)", lambda: picture().pdf(), f"{stem}.pdf")
    export(f"{literal(title)} (SVG)", lambda: picture().svg(), f"{stem}.svg")
    export_csv(f"{literal(title)} (CSV)", numbers, f"{stem}-figure")


def show_chart(chart: Chart, key: str) -> None:
    drawing(chart.draw, literal(chart.note), key=key, alt=f"{chart.title}. {chart.note}")
    export_picture(chart.title, chart.slug, chart.picture, chart.data)
