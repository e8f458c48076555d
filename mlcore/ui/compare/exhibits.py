"""A report's tables and charts on the page, each with its downloads."""

from functools import partial

import streamlit as st

from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.table_formats import FORMATS, TABLE_STYLE, as_html
from mlcore.ui.shell.elements import chart, download, export, literal

FORMAT_NAMES = {"csv": "CSV", "md": "Markdown", "tex": "LaTeX"}
# On a phone a chart of several panels scrolls sideways, as squeezing it would hide its points.
STYLE = f"""<style>{TABLE_STYLE}
[class*="st-key-wide-"] {{overflow-x: auto; overflow-y: hidden}}
[class*="st-key-wide-"] [class*="st-key-chart-"] {{min-width: 620px}}
@media (max-width: 640px) {{
  [class*="st-key-wide-"]::before, .results:has(th:nth-child(5))::before {{
    content: "Swipe sideways for more →"; position: sticky; left: 0; color: var(--muted)}}
}}
.results td:has(b) {{background: var(--accent-soft)}}
[class*="st-key-note-"] {{row-gap: 0}}
[class*="st-key-note-"] > :first-child {{flex: 1 1 17em}}
</style>"""


def show_table(table: ReportTable, key: str | None = None) -> None:
    with st.container(gap="xsmall"):
        with st.container(key=f"table-{key or table.slug}"):
            st.html(as_html(table))
        with st.container(horizontal=True, vertical_alignment="center", key=f"note-{table.slug}"):
            st.caption(literal(f"{table.note} {table.context.brief}"))
            with st.container(horizontal=True, wrap=False, width="content"):
                for suffix, write in FORMATS.items():
                    name = f"{table.slug}.{suffix}"
                    download(FORMAT_NAMES[suffix], partial(write, table), name, type="tertiary")


def show_chart(exhibit: Chart, key: str, *, wide: bool = True) -> None:
    with st.container(key=f"wide-{key}" if wide else None, gap="xsmall"):
        figure = exhibit.figure(100 if wide else 56)
        chart(figure, literal(exhibit.note), key=key, data=exhibit.data, alt=exhibit.caption)
    export(f"{exhibit.title} (PDF)", partial(_pdf, exhibit), f"{exhibit.slug}.pdf")


def _pdf(exhibit: Chart) -> bytes:
    # Matplotlib is slow to import.
    from mlcore.plots.vector import as_pdf

    return as_pdf(exhibit.drawing, exhibit.caption)
