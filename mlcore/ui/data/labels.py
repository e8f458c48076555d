"""How often a data set's labels occur: alone, in pairs, and under their parents."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from scipy.special import kl_div

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.data.statistics import imbalance_ratios
from mlcore.plots.markup import Markup, shorten, svg, tag
from mlcore.ui.shell import elements, page, widgets
from mlcore.ui.shell.glossary import explain
from mlcore.wording import counted, quoted

_MOST_BARS, _COMMONEST, _RAREST = 20, 11, 3
_MOST_PAIRED_LABELS, _MOST_PAIRS = 100, 10
_MOST_BRANCHES = 30
_STEP, _INDENT = 25, 18


class Bar(NamedTuple):
    """``said`` is its value in words. Without that, the line is only a remark."""

    name: str
    value: float = 0
    said: str = ""
    level: int = 0


def show_labels(data: Dataset) -> None:
    counts, pairs = label_counts(data), label_pairs(data)
    page.answer(headline(counts), _sizes(data))
    bars = [Bar(name, rows, f"{rows:,}") for name, rows in counts[["label", "rows"]].to_numpy()]
    if len(bars) > _MOST_BARS:
        between = Bar(f"… {len(bars) - _COMMONEST - _RAREST:,} more labels, in Export …")
        bars = [*bars[:_COMMONEST], between, *bars[-_RAREST:]]
    left, right = st.columns(2, gap="large")
    with left:
        _draw("Rows with each label", bars, "labels", counts)
    with right:
        bars = [
            Bar(f"{label} + {other}", both, f"{both:,} (chance: {chance:,.0f})")
            for label, other, both, chance in pairs.to_numpy()
        ]
        none = [Bar("No pair is clearly above chance.")]
        _draw("Rows with labels that go together", bars or none, "pairs", pairs)
        if data.hierarchy:
            _show_hierarchy(data, counts)


def _draw(title: str, bars: list[Bar], key: str, table: pd.DataFrame) -> None:
    st.markdown(f"**{title}**")
    elements.drawing(partial(_bars_picture, bars), key=key, alt=title, data=table)


def _sizes(data: Dataset) -> str:
    rows = counted(data.n_rows, "row")
    if data.n_train:
        n_test = data.n_rows - data.n_train
        rows = f"{counted(data.n_train, 'training row')} and {counted(n_test, 'test row')}"
    n_untagged = len(data.untagged_positions)
    untagged = f" Not tagged yet: {counted(n_untagged, 'row')}." if n_untagged else ""
    return (
        f"There are {data.n_labels:,} labels on {rows}.{untagged} "
        "A rare label is hard to learn, as it has few rows."
    )


@per_dataset
def label_counts(data: Dataset) -> pd.DataFrame:
    """Each ``label`` with its ``rows`` and its ``IRLbl``, the commonest first."""
    columns = {"rows": (data.Y == 1).sum(axis=0), "IRLbl": imbalance_ratios(data.Y)}
    counts = pd.DataFrame({"label": data.label_names, **columns})
    return counts.sort_values("rows", ascending=False, kind="stable")


def headline(counts: pd.DataFrame) -> str:
    (first, most), (last, least) = counts[["label", "rows"]].iloc[[0, -1]].to_numpy()
    if most <= 1.5 * least or not most:
        return "The labels are about equally common."
    ends = f"{quoted(first)} is on {counted(most, 'row')}, {quoted(last)} on {least:,}"
    return f"The labels are uneven: {ends}."


@per_dataset
def label_pairs(data: Dataset) -> pd.DataFrame:
    """The pairs of common labels that share the most rows beyond chance.

    Each passes Fisher's exact test at 5%, corrected for the number of pairs. A pair is counted
    in the rows where both of its labels are known.
    """
    from scipy.stats import hypergeom

    common = label_counts(data).head(_MOST_PAIRED_LABELS)
    Y, names = data.Y[:, common.index], common["label"].to_numpy()
    yes, known = (Y == 1).astype(np.float32), (Y >= 0).astype(np.float32)
    a, b = np.triu_indices(len(names), 1)
    own = (yes.T @ known).astype(int)
    both, n_known = (yes.T @ yes).astype(int)[a, b], (known.T @ known).astype(int)[a, b]
    chance = own[a, b] * own[b, a] / np.maximum(n_known, 1)
    top = np.argsort(-np.where(both > chance, kl_div(both, chance), 0))[:_MOST_PAIRS]
    p_values = hypergeom.sf(both[top] - 1, n_known[top], own[a, b][top], own[b, a][top])
    pairs = pd.DataFrame({"label": names[a], "other": names[b], "both": both, "chance": chance})
    return pairs.iloc[top[p_values * len(pairs) <= 0.05]].sort_values("both", ascending=False)


def _show_hierarchy(data: Dataset, counts: pd.DataFrame) -> None:
    """Two levels, down from the chosen branch."""
    rows = dict(counts[["label", "rows"]].to_numpy())
    links = pd.DataFrame(data.hierarchy, columns=["label", "parent"])
    children = links.groupby("parent")["label"].agg(list).to_dict()
    branches = {at: name for at, name in enumerate(data.label_names) if name in children}
    branch = widgets.select(
        "Branch", "branch", {-1: "All labels"} | branches, help=explain("Hierarchy")
    )
    nested = set(links["label"])
    tops = children[branches[branch]] if branch >= 0 else [n for n in rows if n not in nested]
    bars = []
    for top in tops:
        bars.append(Bar(top, rows[top], f"{rows[top]:,}"))
        bars += [Bar(name, rows[name], f"{rows[name]:,}", 1) for name in children.get(top, [])]
    if len(bars) > _MOST_BRANCHES:
        bars[_MOST_BRANCHES:] = [Bar(f"… {len(bars) - _MOST_BRANCHES:,} more. Choose a branch.")]
    _draw("Labels under their parents", bars, "hierarchy", links)


def _bars_picture(bars: list[Bar], width: int) -> Markup:
    """The bars carry their own names, so that long names and narrow screens need no axis."""
    full = max(bar.value for bar in bars) or 1
    lines = []
    for number, bar in enumerate(bars):
        top, left = _STEP * number, 6 + _INDENT * bar.level
        name = shorten(bar.name, width - left - 8 * len(bar.said) - 10)
        size = {"y": top, "width": width * bar.value / full, "height": _STEP - 3, "rx": 3}
        ink = "var(--ink)" if bar.said else "var(--muted)"
        line = [
            tag("title", f"{bar.name}: {bar.said}"),
            tag("rect", **size, fill="var(--accent)", fill_opacity=0.25),
            tag("text", name, x=left, y=top + 16, fill=ink),
            tag("text", bar.said, x=width - 6, y=top + 16, text_anchor="end"),
        ]
        lines.append(tag("g", line))
    return svg(width, _STEP * len(bars), lines)
