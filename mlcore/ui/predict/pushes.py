"""A table of contributions, in words and as bars."""

from importlib.resources import files
from typing import Any

import pandas as pd

from mlcore.plots.markup import Markup, sheet, shorten, tag
from mlcore.wording import quoted

_STYLE = files("mlcore.ui.predict").joinpath("pushes.css").read_text("utf-8")


def push_name(line: Any, n_texts: int) -> str:
    """For a line of ``explain``'s table. A word names its column only if there are several."""
    value = shorten(line.value, 320)
    where = f" in {line.column}" if n_texts > 1 else ""
    return {
        "column": f"{line.column} =\u00a0{value}",
        "word": quoted(value) + where,
        "absent word": f"no {quoted(value)}{where}",
        "label": f"has the label {quoted(value)}",
        "absent label": f"lacks the label {quoted(value)}",
        "others": "all the rest together",
        "base": f"how {'common' if line.contribution > 0 else 'rare'} the label is",
    }[line.kind]


def push_bars(
    table: pd.DataFrame,
    n_texts: int,
    ways: tuple[str, str] = ("against", "for"),
    *,
    with_base: bool = False,
) -> Markup:
    """From the strongest push up to the strongest push down, and then the rest."""
    named = table[~table["kind"].isin(["others", "base"])]
    rest = table[table["kind"].isin(["others", "base"] if with_base else ["others"])]
    rest = rest[rest["contribution"].abs() >= 0.005]
    shown = pd.concat([named.sort_values("contribution", ascending=False, kind="stable"), rest])
    longest = shown["contribution"].abs().max()
    digits = 2 if longest >= 0.1 else 3

    def bar(line: Any) -> Markup:
        name, push = push_name(line, n_texts), line.contribution
        # The mean says whether a number is high or low, which 0 and 1 show for themselves.
        has_mean = pd.notna(line.mean) and line.value not in ("0", "1")
        mean = tag("small", f" (mean\u00a0{_rounded(line.mean)})") if has_mean else None
        return tag(
            "div",
            tag("span", name, mean, title=name),
            tag("span", tag("i", style={"width": f"{abs(push) / longest / 2:.2%}"})),
            tag("span", f"{push:+z.{digits}f}".replace("-", "−")),
            data_way="up" if push > 0 else "down",
            class_="rest" if line.kind in ("others", "base") else None,
        )

    sides = tag("span", tag("span", f"← {ways[0]}"), tag("b", f"{ways[1]} →"))
    head = tag("div", tag("span"), sides, tag("span"), class_="ways")
    return tag("div", sheet(_STYLE), head, map(bar, shown.itertuples()), class_="pushes")


def _rounded(number: float) -> str:
    return f"{number:.0f}" if abs(number) >= 100 else f"{number:.3g}"
