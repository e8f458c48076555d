"""Rows and CF-Tree entries on a flat map: the finished groups, and the four phases."""

from typing import Any

import numpy as np
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Columns, Floats, Integers
from mlcore.data.errors import counted
from mlcore.methods.boosting.cf_tree import centroid, count
from mlcore.plots import style
from mlcore.plots.row_tree import RowTree
from mlcore.ui.cf_tree.leaves import chosen_leaf
from mlcore.ui.shell import address, elements, page, widgets

_MOST_NUMBERED = 32
_PHASES = {1: "1 Grow", 2: "2 Condense", 3: "3 Cluster", 4: "4 Assign"}


def map_view(study: RowTree, beside: DeltaGenerator) -> str:
    options = {"leaf": "By leaf", "cluster": "By final cluster"}
    by = widgets.segments("Colour by", "colour", options, label_visibility="collapsed")
    rows, leaf = map_table(study), chosen_leaf(study)

    def choose(point: dict[str, Any]) -> None:
        address.write({"leaf": point.get("customdata")})

    _show(study, row_map(rows, by, leaf), "Each mark is a row.", rows, "row-map", choose)
    leaves = counted(len(study.birch.tree.leaves()), "leaf", "leaves")
    page.answer(
        f"The rows fall into {leaves}, and {counted(len(study.birch.centres), 'cluster')}.",
        "" if leaf is None else f"The large marks are {study.leaf_labels().title(leaf)}.",
    )
    return "Click a row to pick out its leaf."


def phases_view(study: RowTree, beside: DeltaGenerator) -> str:
    phase = widgets.segments("Phase", "phase", _PHASES, 2, label_visibility="collapsed")
    rows = map_table(study)
    reading = "a row" if phase == 4 else "an entry, larger if it holds more rows"
    _show(study, phase_map(study, rows, phase), f"Each mark is {reading}.", rows, "four-phases")
    page.answer(*phase_answer(study, phase))
    return "Go through the phases, and watch the marks merge."


def phase_answer(study: RowTree, phase: int) -> tuple[str, str]:
    rounds, limit = study.birch.rounds, study.grouper.max_entries
    first, last = (counted(size, "entry", "entries") for _, size in (rounds[0], rounds[-1]))
    clusters = counted(len(study.birch.centres), "cluster")
    if phase == 1:
        return (
            f"The training rows go in one by one, and make {first}.",
            "An entry is a group of rows that is tighter than the threshold.",
        )
    if phase == 2:
        raised, aside = study.condensed_threshold, counted(study.n_set_aside, "row")
        detail = (
            ""
            if raised is None
            else f"The threshold rises to {raised:.2f}, until at most {limit} are left."
        )
        detail += f" Set aside as outliers, and marked ×: {aside}." * bool(study.n_set_aside)
        if len(rounds) == 1:
            return f"There is nothing to condense: {first}, with room for {limit}.", ""
        return f"Condensing takes {first} down to {rounds[-1][1]}.", detail.strip()
    if phase == 3:
        detail = "Ward's method joins the closest entries, whichever leaves they are in."
        return f"From {last} to {clusters}.", detail
    return (
        "Every row goes to the nearest cluster, and that becomes a feature.",
        f"Held-out rows do so too. The tree has {clusters}.",
    )


def _show(
    study: RowTree, figure: style.Sketch, reading: str, rows: Columns, key: str, click: Any = None
) -> None:
    reading += f" This flat map shows {study.map_share:.0%} of the spread, so groups can overlap."
    if len(study.shown_rows) < study.data.n_rows:
        reading += f" At most {len(study.shown_rows):,} marks are drawn."
    elements.chart(figure, reading, key=key, data=rows, on_click=click)


def map_table(study: RowTree) -> Columns:
    """``assignments`` of the rows that are drawn, with ``x`` and ``y``."""
    x, y = study.on_map(study.points[study.shown_rows]).T
    columns = study.assignment_columns()
    return {name: column[study.shown_rows] for name, column in columns.items()} | {"x": x, "y": y}


def row_map(table: Columns, by: str, leaf: int | None) -> style.Sketch:
    """Rows marked ``by`` leaf or cluster. A row's ``customdata`` is its leaf, from 1."""
    facts = zip(*(table[name].tolist() for name in ("row", "part", "leaf", "cluster")), strict=True)
    marker: dict[str, Any] = style.group_marks(table[by] - 1) | {"size": 7}
    if leaf is not None:
        chosen = table["leaf"] == leaf + 1
        marker |= {"size": np.where(chosen, 11, 6), "opacity": np.where(chosen, 1, 0.25)}
    rows = {
        "name": "rows",
        "mode": "markers",
        # Shorter to send, and still far finer than a pixel.
        "x": table["x"].round(5),
        "y": table["y"].round(5),
        "customdata": table["leaf"],
        "hovertext": ["Row {} ({}): leaf {}, cluster {}".format(*each) for each in facts],
        "hoverinfo": "text",
        "marker": marker | {"line": {"width": 0}},
    }
    return _map([rows, _numbers(table, by)], table)


def phase_map(study: RowTree, table: Columns, phase: int) -> style.Sketch:
    """All four have the same axes. ``table`` is ``map_table``'s."""
    birch = study.birch
    if phase == 4:
        return row_map(table, "cluster", None)
    entries = birch.tree.entries()
    largest = max(count(entries).max(), 30)
    if phase == 1:
        grown = (birch.grown or birch.tree).entries()
        entries = grown[np.argsort(-count(grown), kind="stable")[: len(table["row"])]]
    groups = birch.entry_clusters if phase == 3 else None
    traces = [_entries(study, entries, groups, largest)]
    if phase > 1 and len(birch.outliers):
        marker = {"symbol": "x", "color": style.WRONG, "size": 8}
        aside = _entries(study, birch.outliers, None, largest)
        traces.append(aside | {"name": "set aside", "marker": marker})
    return _map(traces, table)


def _entries(
    study: RowTree, entries: Floats, groups: Integers | None, largest: float
) -> dict[str, Any]:
    (x, y), sizes = study.on_map(centroid(entries)).T, count(entries)
    marker = {"color": style.GREY} if groups is None else style.group_marks(groups)
    return {
        "name": "entries",
        "mode": "markers",
        "x": x,
        "y": y,
        "hovertext": [counted(int(n), "row") for n in sizes],
        "hoverinfo": "text",
        "marker": marker | {"size": 6 + 26 * np.sqrt((sizes - 1) / largest), "opacity": 0.7},
    }


def _numbers(table: Columns, by: str) -> dict[str, Any]:
    """Each group's number at the middle of its rows, or as near above as is free.

    Annotations would draw far more slowly.
    """
    groups, places = table[by], np.column_stack([table["x"], table["y"]])
    numbers = np.unique(groups)
    numbers = numbers if len(numbers) <= _MOST_NUMBERED else numbers[:0]
    middles = np.reshape([np.median(places[groups == n], axis=0) for n in numbers], (-1, 2))
    box = np.ptp(places, axis=0) * 0.085
    for position, middle in enumerate(middles):
        while (np.abs(middles[:position] - middle) < box).all(axis=1).any():
            middle[1] += box[1] / 2
    outline = style.group_colours(numbers - 1) | {"width": 2}
    return {
        "name": "numbers",
        "mode": "markers+text",
        "x": middles[:, 0],
        "y": middles[:, 1],
        "text": numbers.astype(str),
        "textfont": {"color": "black"},
        "hoverinfo": "skip",
        "marker": {"symbol": "square", "size": 21, "color": "white", "line": outline},
    }


def _map(traces: list[dict[str, Any]], table: Columns) -> style.Sketch:
    def axis(name: str) -> dict[str, Any]:
        values = np.append(table[name], traces[-1][name])
        margin = 0.08 * np.ptp(values) or 1
        return {"visible": False, "range": [values.min() - margin, values.max() + margin]}

    return style.sketch(
        [{"type": "scatter", **trace} for trace in traces],
        height=360,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
        xaxis=axis("x"),
        yaxis=axis("y"),
    )
