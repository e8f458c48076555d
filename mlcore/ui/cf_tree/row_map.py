"""Rows and CF-Tree entries on a two-dimensional map."""

from typing import Any

import numpy as np

from mlcore.arrays import Columns, Floats, Integers
from mlcore.methods.boosting.cf_tree import centroid, count
from mlcore.plots import style
from mlcore.plots.row_tree import RowTree
from mlcore.plots.style import group_colours, group_marks

_MOST_NUMBERED = 32
_NO_AXIS = {"showticklabels": False, "showgrid": False, "zeroline": False}


def map_table(study: RowTree) -> Columns:
    """``assignments`` of the rows that are drawn, with ``x`` and ``y``."""
    x, y = study.on_map(study.points[study.shown_rows]).T
    columns = study.assignment_columns()
    return {name: column[study.shown_rows] for name, column in columns.items()} | {"x": x, "y": y}


def row_map(table: Columns, by: str, chosen_leaf: int | None, height: int = 340) -> style.Sketch:
    """Rows marked ``by`` leaf or cluster. A row's ``customdata`` is its leaf."""
    rows = _rows(table, by)
    if chosen_leaf is not None:
        chosen = table["leaf"] == chosen_leaf
        rows["marker"] |= {"size": np.where(chosen, 10, 6), "opacity": np.where(chosen, 1, 0.3)}
    numbers = _numbers(table, by, 400)
    return style.sketch(
        [rows, numbers],
        height=height,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=_NO_AXIS | {"range": _range(rows["x"])},
        yaxis=_NO_AXIS | {"range": _range(np.append(rows["y"], numbers["y"]))},
    )


def growth_map(
    study: RowTree, entries: Floats, leaves: Integers, row: int, joined: int, height: int = 340
) -> style.Sketch:
    """The entries so far, each in its leaf's colour, with the newest row and its entry."""
    x, y = study.on_map(study.points[study.shown_rows]).T
    ends = study.on_map(np.array([study.points[row], centroid(entries[joined])]))
    newest = {
        "type": "scatter",
        "name": "newest row",
        "mode": "lines+markers",
        "x": ends[:, 0],
        "y": ends[:, 1],
        "hoverinfo": "skip",
        "line": {"color": style.VERMILION, "width": 2},
        "marker": {"symbol": "x", "size": [14, 0], "color": style.VERMILION, "opacity": 1},
    }
    tag = {"text": f"row {row}", "bgcolor": "white", "font": {"color": "black"}, "standoff": 8}
    tag |= {"bordercolor": style.VERMILION, "arrowcolor": style.VERMILION, "ax": 0, "ay": -32}
    return style.sketch(
        [_entries(study, entries, leaves, "leaf", largest=30), newest],
        annotations=[tag | {"x": ends[0, 0], "y": ends[0, 1]}],
        height=height,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 24, "b": 10},
        xaxis=_NO_AXIS | {"range": _range(x)},
        yaxis=_NO_AXIS | {"range": _range(y)},
    )


def phases_figure(study: RowTree, table: Columns) -> style.Sketch:
    """The four phases in four panels with the same axes. ``table`` is ``map_table``'s."""
    birch = study.birch
    grown, entries = (birch.grown or birch.tree).entries(), birch.tree.entries()
    largest = count(entries).max()
    biggest_first = np.argsort(-count(grown), kind="stable")[: len(table["row"])]
    panels = {
        "1. Grow": _entries(study, grown[biggest_first], None, "", largest),
        "2. Condense": _entries(study, entries, None, "", largest),
        "3. Cluster": _entries(study, entries, birch.entry_clusters, "cluster", largest),
        "4. Assign": _rows(table, "cluster"),
    }
    sizes = len(grown), len(entries), len(birch.centres), study.data.n_rows
    units = "entries", "entries", "clusters", "rows"
    layout: dict[str, Any] = {"annotations": []}
    frame = _NO_AXIS | {"showline": True, "mirror": True, "linecolor": style.GREY}
    x_range, y_range = _range(table["x"]), _range(table["y"])
    for position, (title, trace) in enumerate(panels.items()):
        axis, left = str(position + 1) if position else "", position * 0.253
        axes = {"xaxis": f"x{axis}", "yaxis": f"y{axis}"}
        trace |= axes | {"name": title}
        across = {"domain": [left, left + 0.24], "range": x_range, "anchor": f"y{axis}"}
        layout[f"xaxis{axis}"] = frame | across
        layout[f"yaxis{axis}"] = frame | {"range": y_range, "anchor": f"x{axis}"}
        above = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "bottom"}
        words = f"{title}<br>{sizes[position]:,} {units[position]}"
        layout["annotations"].append(
            {"text": words, "x": left + 0.12, "y": 1, "yshift": 12, "showarrow": False, **above}
        )
    numbers = _numbers(table, "cluster", 200) | {"xaxis": "x4", "yaxis": "y4"}
    traces = [*panels.values(), numbers]
    margin = {"l": 10, "r": 10, "t": 56, "b": 10}
    return style.sketch(traces, 340, showlegend=False, margin=margin, **layout)


def _rows(table: Columns, by: str) -> dict[str, Any]:
    facts = zip(*(table[name].tolist() for name in ("row", "part", "leaf", "cluster")), strict=True)
    return {
        "type": "scatter",
        "name": "rows",
        "mode": "markers",
        # Shorter to send, and still far finer than a pixel.
        "x": table["x"].round(5),
        "y": table["y"].round(5),
        "customdata": table["leaf"],
        "hovertext": ["Row {} ({}): leaf {}, cluster {}".format(*each) for each in facts],
        "hoverinfo": "text",
        "marker": group_marks(table[by] - 1) | {"size": 6, "line": {"width": 0}},
    }


def _entries(
    study: RowTree, entries: Floats, groups: Integers | None, by: str, largest: float
) -> dict[str, Any]:
    x, y = study.on_map(centroid(entries)).T
    sizes = count(entries)
    facts = [f"Entry with N = {n:.0f}" for n in sizes]
    if groups is not None:
        facts = [f"{fact}, in {by} {group + 1}" for fact, group in zip(facts, groups, strict=True)]
    marker = {"color": style.GREY} if groups is None else group_marks(groups)
    area = 7 + 18 * np.sqrt((sizes - 1) / max(largest, sizes.max(), 30))
    return {
        "type": "scatter",
        "name": "entries",
        "mode": "markers",
        "x": x,
        "y": y,
        "hovertext": facts,
        "hoverinfo": "text",
        "marker": marker | {"size": area, "opacity": 0.8},
    }


def _numbers(table: Columns, by: str, width: int) -> dict[str, Any]:
    """Each group's number at the middle of its rows, or as near above as is free.

    ``width`` is the map's, roughly, in pixels. Annotations would draw far more slowly.
    """
    groups, places = table[by], np.column_stack([table["x"], table["y"]])
    numbers = np.unique(groups)
    numbers = numbers if len(numbers) <= _MOST_NUMBERED else numbers[:0]
    middles = np.reshape([np.median(places[groups == n], axis=0) for n in numbers], (-1, 2))
    box = np.ptp(places, axis=0) * [19 / width, 19 / 240]
    for position, middle in enumerate(middles):
        while (np.abs(middles[:position] - middle) < box).all(axis=1).any():
            middle[1] += box[1] / 2
    outline = group_colours(numbers - 1) | {"width": 2}
    return {
        "type": "scatter",
        "name": "numbers",
        "mode": "markers+text",
        "x": middles[:, 0],
        "y": middles[:, 1],
        "text": numbers.astype(str),
        "textfont": {"color": "black", "size": 12},
        "hoverinfo": "skip",
        "marker": {"symbol": "square", "size": 17, "color": "white", "line": outline},
    }


def _range(values: Any) -> list[float]:
    margin = 0.08 * (values.max() - values.min()) or 1
    return [values.min() - margin, values.max() + margin]
