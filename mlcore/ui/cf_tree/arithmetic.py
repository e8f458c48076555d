"""A clustering feature's sums, as LaTeX with the numbers filled in."""

from mlcore.arrays import Floats
from mlcore.methods.boosting.cf_tree import (
    SPREADS,
    count,
    linear_sum,
    radius,
    square_sum,
    squared_length,
)

_SHOWN = 2


def cf_formula(cf: Floats) -> str:
    """N, LS and SS."""
    rows = [rf"N &= {count(cf):.0f}", rf"LS &= {_vector(cf)}", rf"SS &= {square_sum(cf):.2f}"]
    return r"\small \begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}"


def sum_formula(entry: Floats, row: Floats) -> str:
    """An entry's CF, a row's CF, and the two added up."""
    parts = {"entry": entry, "+ row": row, "=": entry + row}
    rows = [
        rf"\text{{{name}}} & {count(cf):.0f} & {_vector(cf)} & {square_sum(cf):.2f}"
        for name, cf in parts.items()
    ]
    return (
        r"\small \begin{array}{rccc} & N & LS & SS \\ "
        rf"{rows[0]} \\ {rows[1]} \\ \hline {rows[2]} \end{{array}}"
    )


def spread_formula(cf: Floats, absorption: str, threshold: float | None = None) -> str:
    """The radius or diameter worked out, and compared with ``threshold`` if there is one."""
    n, spread = int(count(cf)), SPREADS[absorption](cf)
    formula = (
        r"\small \begin{aligned} \text{radius} &= \sqrt{\tfrac{SS}{N} - \tfrac{\|LS\|^2}{N^2}} \\ "
        rf"&= \sqrt{{\tfrac{{{square_sum(cf):.2f}}}{{{n}}} - "
        rf"\tfrac{{{squared_length(linear_sum(cf)):.2f}}}{{{n}^2}}}} \\ &= {radius(cf):.2f}"
    )
    if absorption == "diameter":
        formula += (
            r" \\ \text{diameter} &= \text{radius} \times \sqrt{\tfrac{2N}{N - 1}} \\ "
            rf"&= {spread:.2f}"
        )
    if threshold is not None:
        sign = r"\le" if spread <= threshold else ">"
        formula += rf" {sign} {threshold:.2f} \text{{, the threshold}}"
    return formula + r"\end{aligned}"


def _vector(cf: Floats) -> str:
    values = linear_sum(cf)
    more = [r"\dots"] if len(values) > _SHOWN else []
    return f"({', '.join([f'{value:.2f}' for value in values[:_SHOWN]] + more)})"
