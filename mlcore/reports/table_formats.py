"""A table as Markdown, booktabs LaTeX and HTML. Names stay text in each."""

import html
import re
import unicodedata
from collections.abc import Callable

from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.reports.exhibits import ReportTable

# Characters across a page of 10-point type. A wider table gets small type and two-line cells.
_PAGE_WIDTH = 80
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "λ": "lambda", "ρ": "rho", "σ": "sigma"}
_MATHS = _GREEK | {"τ": "tau", "χ": "chi", "±": "pm", "×": "times", "∞": "infty", "≻": "succ"}
_MATHS |= {"≥": "geq", "≤": "leq", "→": "rightarrow", "μ": "mu", "δ": "delta", "ε": "epsilon"}
_MATHS |= {"↑": "uparrow", "↓": "downarrow", "†": "dagger"}
_WORDS = {"\\": "backslash", "~": "asciitilde", "^": "asciicircum", "<": "less", ">": "greater"}
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"$\\{name}$" for sign, name in _MATHS.items()}
    | {sign: f"\\text{name}{{}}" for sign, name in (_WORDS | {"|": "bar"}).items()}
    # After the end of a row, LaTeX would read [ and * as its options.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "`": "\\`{}", '"': '\\texttt{"}', "²": "$^2$"}
)
# Plain pdflatex stops at any other character, so its code stands in for it.
_UNSET = re.compile("[^ -~¡£§©®°µ·¿À-ÏÑ-Ýß-ïñ-ýÿĀ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”…€]")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|$~&#]")


def as_markdown(table: ReportTable) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN.sub(r"\\\g<0>", _one_line(text))

    rule = [":--"] * table.names + ["--:"] * (len(table.header) - table.names)
    rows = [list(map(escape, table.header)), rule, *_cells(table, escape, "**{}**")]
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return f"**{escape(table.title)}**\n\n{lines}\n\n{escape(table.caption)}\n"


def as_latex(table: ReportTable) -> str:
    """A ``table`` environment, which needs only the booktabs package."""
    width = sum(max(map(len, column)) + 2 for column in zip(table.header, *table.rows, strict=True))
    wide = width > _PAGE_WIDTH

    def cell(text: str) -> str:
        # A deviation goes under its mean and rank, and a remark in brackets under its name.
        parts = re.fullmatch(r"(\S+) (± \S+) (\(\S+\))", text)
        lines = (
            [f"{parts[1]} {parts[3]}", parts[2]]
            if parts
            else re.split(r"(?<=\D) (?=\()", text, maxsplit=1)
        )
        if not wide or len(lines) == 1:
            return latex_text(text)
        stacked = r"\\".join(map(latex_text, lines))
        return f"\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{stacked}\\end{{tabular}}"

    context = latex_text(table.context.whole)
    end = r" \\[2pt]" if wide else r" \\"
    body = [" & ".join(row) + end for row in _cells(table, cell, r"\textbf{{\boldmath {}}}")]
    if table.summary:
        body.insert(-1, r"\midrule")
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}[htbp]",
            r"\centering",
            f"\\caption{{{latex_text(table.title)}. {latex_text(table.note)}}}",
            f"\\label{{tab:{table.slug}}}\\smallskip",
            *[r"\scriptsize\setlength{\tabcolsep}{3pt}"] * wide,
            f"\\begin{{tabular}}{{{'l' * table.names}{'c' * (len(table.header) - table.names)}}}",
            r"\toprule",
            " & ".join(map(cell, table.header)) + r" \\",
            r"\midrule",
            *body,
            r"\bottomrule",
            r"\end{tabular}",
            f"\\par\\smallskip{{\\footnotesize\\raggedright {context}\\par}}",
            "\\end{table}\n",
        ]
    )


def as_html(table: ReportTable) -> str:
    """The table alone, for ``TABLE_STYLE``."""

    def cell(text: str) -> str:
        # A narrow column then breaks between a mean and its deviation, and nowhere else.
        mean, sign, rest = html.escape(text).partition(" ±")
        return f"{mean} <span>±{rest}</span>" if sign else mean

    def row(cells: list[str], tag: str) -> str:
        kinds = [' class="name"'] * table.names + [""] * len(cells)
        tagged = (f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(kinds, cells, strict=False))
        return f"<tr>{''.join(tagged)}</tr>"

    body = [row(cells, "td") for cells in _cells(table, cell, "<b>{}</b>")]
    foot = f"<tfoot>{body.pop()}</tfoot>" if table.summary else ""
    return (
        f'<div class="results{" crowded" * (len(table.header) > 6)}"><table>'
        f"<caption>{html.escape(table.title)}</caption>"
        f"<thead>{row(list(map(html.escape, table.header)), 'th')}</thead>"
        f"<tbody>{''.join(body)}</tbody>{foot}</table></div>"
    )


TABLE_STYLE = """
.results {overflow-x: auto}
.results table {border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums}
.results caption {caption-side: top; text-align: left; color: inherit; font-weight: 600;
  font-size: 1.1em; padding: 0 0 .3em}
.results th, .results td {padding: .25em .5em; text-align: center}
.results .name {text-align: left}
.results th.name {white-space: nowrap}
.results span {white-space: nowrap}
.results.crowded span {display: block}
.results.crowded td {line-height: 1.3}
.results thead, .results tfoot {border-block: 1.5px solid #888}
.results tbody tr {border-bottom: 1px solid #8884}
.results td:has(b) {background: #56b4e933}
"""

# By file suffix.
FORMATS: dict[str, Callable[[ReportTable], bytes]] = {
    "csv": lambda table: spreadsheet_csv(table.data),
    "md": lambda table: as_markdown(table).encode(),
    "tex": lambda table: as_latex(table).encode(),
}


def _cells(table: ReportTable, escape: Callable[[str], str], bold: str) -> list[list[str]]:
    return [
        [
            bold.format(escape(text)) if (row, column) in table.bold else escape(text)
            for column, text in enumerate(texts)
        ]
        for row, texts in enumerate(table.rows)
    ]


def latex_text(text: str) -> str:
    escaped = unicodedata.normalize("NFC", _one_line(text)).translate(_LATEX)
    escaped = _UNSET.sub(lambda sign: f"{{[U+{ord(sign[0]):04X}]}}", escaped)
    if re.fullmatch(r"-[\d.]+", escaped):
        return f"$-${escaped[1:]}"
    # Doubled hyphens and apostrophes would be set as dashes and quotation marks.
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped).replace("–", "--")


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
