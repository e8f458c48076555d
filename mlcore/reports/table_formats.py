"""A table as booktabs LaTeX and as HTML. Names stay text in both."""

import re
import textwrap
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import zip_longest

from mlcore.plots.markup import Markup, tag
from mlcore.reports.exhibits import ReportTable

# In points: the text of a 10-point article.
_PAGE = 345
# Each size of type, largest first, with the points of a bold digit and of the gap between columns.
_SIZES = {
    "": (5.8, 12),
    r"\small\setlength{\tabcolsep}{4pt}": (5.4, 8),
    r"\scriptsize\setlength{\tabcolsep}{2pt}": (4.6, 4),
    r"\fontsize{6}{7}\selectfont\setlength{\tabcolsep}{1.5pt}": (4.2, 3),
}
_SMALLEST = list(_SIZES)[-1]
# The characters on a line of a folded cell.
_LINE = 10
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


def as_latex(table: ReportTable) -> str:
    """A ``table`` environment, which needs only the booktabs package.

    What was run, and any caveat, stand above it as comments, so that the caption stays short.
    A table that is too wide for the smallest type goes on in a second one.
    """
    header, rows = [list(table.header)], [[list(row)] for row in table.rows]
    if _largest_type([table.header, *table.rows]) in (_SMALLEST, None):
        header, rows = _folded(table.header), [_folded(row) for row in table.rows]
    size = _largest_type([*header, *(line for lines in rows for line in lines)])
    if size is None and len(table.header) > table.names + 1:
        return "\n".join(map(as_latex, _halves(table)))
    body = []
    for number, lines in enumerate(rows):
        if table.summary and number == len(rows) - 1:
            body.append(r"\midrule")
        bold = {column for row, column in table.bold if row == number}
        body += [_latex_row(line, bold) for line in lines]
    remarks = [r"Needs \usepackage{booktabs}.", table.context.protocol, *table.context.caveats]
    columns = "l" * table.names + "c" * (len(table.header) - table.names)
    lines_of_file = [
        *(f"% {_typeable(_one_line(remark))}" for remark in remarks),
        r"\begin{table}[htbp]",
        f"\\caption{{{latex_text(table.title)}. {latex_text(table.note)}}}",
        f"\\label{{tab:{table.slug}}}",
        rf"\smallskip\centering{_SMALLEST if size is None else size}",
        f"\\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        *(_latex_row(line, set()) for line in header),
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines_of_file) + "\n"


def _largest_type(rows: Sequence[Sequence[str]]) -> str | None:
    """The largest of ``_SIZES`` in which these rows fit the page, if any."""
    widths = [max(map(_width_in_digits, column)) for column in zip(*rows, strict=True)]
    for size, (digit, gap) in _SIZES.items():
        if digit * sum(widths) + gap * len(widths) <= _PAGE:
            return size
    return None


def _width_in_digits(text: str) -> float:
    """Roughly: a capital is wider than a digit, and other characters are narrower."""
    return 0.8 * len(text) + 0.2 * sum(map(str.isdigit, text)) + 0.5 * sum(map(str.isupper, text))


def _folded(row: Sequence[str]) -> list[list[str]]:
    """A row on several lines. A deviation goes under its mean and rank, and a name is wrapped."""
    cells = []
    for text in row:
        numbers = re.fullmatch(r"(\S+) (± \S+) (\(\S+\))", text)
        if numbers:
            cells.append([f"{numbers[1]} {numbers[3]}", numbers[2]])
        else:
            cells.append(textwrap.wrap(text, _LINE, break_long_words=False))
    return [list(line) for line in zip_longest(*cells, fillvalue="")]


def _halves(table: ReportTable) -> tuple[ReportTable, ReportTable]:
    """Each has the columns of names, and half of the others."""
    n_columns = len(table.header)
    middle = (table.names + n_columns + 1) // 2
    first = table.with_columns(range(middle))
    second = table.with_columns([*range(table.names), *range(middle, n_columns)])
    return first, replace(second, slug=f"{table.slug}-from-{middle}", note="Continued.")


def _latex_row(texts: Sequence[str], bold: Collection[int]) -> str:
    cells = [
        rf"\textbf{{{latex_text(text)}}}" if text and column in bold else latex_text(text)
        for column, text in enumerate(texts)
    ]
    return " & ".join(cells) + r" \\"


def as_html(table: ReportTable) -> Markup:
    """The table alone, for ``TABLE_STYLE``."""

    def cell(text: str, row: int, column: int) -> Markup:
        # A narrow column then breaks between a mean and its deviation, and nowhere else.
        mean, sign, rest = text.partition(" ±")
        content = [f"{mean} ", tag("span", f"±{rest}")] if sign else text
        shown = tag("b", content) if (row, column) in table.bold else content
        return tag("td", shown, class_="name" if column < table.names else None)

    headings = [
        tag("th", text, class_="name" if column < table.names else None)
        for column, text in enumerate(table.header)
    ]
    body = [
        tag("tr", (cell(text, row, column) for column, text in enumerate(texts)))
        for row, texts in enumerate(table.rows)
    ]
    foot = tag("tfoot", body.pop()) if table.summary else None
    parts = [tag("caption", table.title), tag("thead", tag("tr", headings)), tag("tbody", body)]
    kind = "results crowded" if len(table.header) > 6 else "results"
    return tag("div", tag("table", parts, foot), class_=kind)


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
.results td:has(b) {background: var(--accent-soft, #56b4e933)}
"""


def latex_text(text: str) -> str:
    escaped = _typeable(unicodedata.normalize("NFC", _one_line(text)).translate(_LATEX))
    if re.fullmatch(r"-[\d.]+", escaped):
        return f"$-${escaped[1:]}"
    # Doubled hyphens and apostrophes would be set as dashes and quotation marks.
    return re.sub(r"([-'])(?=\1)", r"\1{}", escaped).replace("–", "--")


def _typeable(text: str) -> str:
    return _UNSET.sub(lambda sign: f"{{[U+{ord(sign[0]):04X}]}}", text)


def _one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", text).split())
