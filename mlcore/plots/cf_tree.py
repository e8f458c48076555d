"""The CF-Tree drawn out: inner nodes, the chain of leaves, and each leaf's entries below it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mlcore.arrays import Columns
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.methods.boosting.cf_tree import CFTree, count, radius
from mlcore.methods.boosting.cross_fitted import CrossFittedMLLBCT
from mlcore.methods.boosting.mll_bct import MLLBCT
from mlcore.models.trained import TrainedModel
from mlcore.plots import style
from mlcore.plots.fitted import fitted_method
from mlcore.plots.style import group_colours, group_marks

_MOST_NUMBERED = 24
_ENTRY_GAP = 0.3


def plot_cf_tree(model: MLLBCT | CrossFittedMLLBCT | TrainedModel, data: Dataset) -> go.Figure:
    """Draw the CF-Tree with which a fitted MLL-BCT groups its rows.

    Below each numbered leaf hang its entries, larger if they hold more training rows.

    Parameters
    ----------
    model : MLLBCT, CrossFittedMLLBCT or TrainedModel
        Fitted with a CF-Tree, as by default, or what ``train_model`` gives for it.
    data : Dataset
        Pointing at a leaf tells how many of these rows reach it, and their commonest labels. It has
        the columns that the model was fitted on, and any rows.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import mlcore
    >>> data = mlcore.load_dataset("photos")
    >>> model = mlcore.MLLBCT(n_trees=2, random_state=0).fit(data.X, data.Y)
    >>> figure = mlcore.plot_cf_tree(model, data)
    >>> figure.layout.title.text
    'CF-Tree of 400 training rows'
    """
    method, X = fitted_method(model, data, (MLLBCT, CrossFittedMLLBCT), "plot_cf_tree")
    grouper = method.row_grouper_
    if grouper.method != "cf-tree":
        raise ValueError(
            f'This model has no CF-Tree, as its clustering is "{grouper.method}". Fit it with '
            'clustering="cf-tree".'
        )
    tree = grouper.birch_.tree
    table = tree_table(tree)
    figure = go.Figure(tree_figure(table, height=420))
    reached = tree.leaf_of(grouper.points(method.scaler_.transform(X))) + 1
    leaves = next(figure.select_traces({"name": "leaves"}))
    leaves.hovertext = [
        f"{facts}<br>{_commonest_labels(data, reached == leaf)}"
        for facts, leaf in zip(leaves.hovertext, leaves.customdata, strict=True)
    ]
    title = f"CF-Tree of {counted(int(table['N'].max()), 'training row')}"
    return figure.update_layout(template="plotly_white", title=title, margin_t=44)


def _commonest_labels(data: Dataset, rows: np.ndarray) -> str:
    counts = data.Y[rows].sum(axis=0)
    top = [label for label in np.argsort(-counts, kind="stable")[:3] if counts[label]]
    named = [f"{style.plain(data.label_names[label], 28)} in {counts[label]}" for label in top]
    return "<br>".join([f"{counted(int(rows.sum()), 'row')} of {style.plain(data.name)}", *named])


def tree_table(tree: CFTree) -> Columns:
    """A row for each node and entry, with its ``N``, ``radius`` and place (``x``, ``y``).

    ``node`` is the node's number in the tree, or for an entry that of its leaf.
    """
    leaves = {node: position for position, node in enumerate(tree.leaves())}
    rows: list[tuple] = []

    def place(number: int, parent: int, depth: int) -> float:
        node = tree.nodes[number]
        if node.children:
            x = float(np.mean([place(child, number, depth + 1) for child in node.children]))
        else:
            x = leaves[number]
        kind, leaf = ("inner node", 0) if node.children else ("leaf", leaves[number] + 1)
        total = node.cfs.sum(axis=0)
        rows.append((kind, number, parent, leaf, int(count(total)), float(radius(total)), x, depth))
        if not node.children:
            sizes = zip(count(node.cfs).astype(int), radius(node.cfs), strict=True)
            for position, (n, spread) in enumerate(sizes):
                y = depth + 0.5 + _ENTRY_GAP * position
                rows.append(("entry", number, number, leaf, n, spread, x, y))
        return x

    place(tree.root, -1, 0)
    names = ("kind", "node", "parent", "leaf", "N", "radius", "x", "y")
    return dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))


def tree_figure(
    table: Columns,
    *,
    path: Sequence[int] = (),
    marked: Sequence[int] = (),
    marked_entry: int | None = None,
    height: int = 340,
) -> style.Sketch:
    """``path`` is nodes to join by a heavy line. ``marked`` nodes get a frame, as does the entry
    at that position among all entries. A leaf's and its entries' ``customdata`` is its number."""
    kind = table["kind"]
    inner, leaves, entries = (np.flatnonzero(kind == k) for k in ("inner node", "leaf", "entry"))
    depth = table["y"][leaves[0]]
    x, y = table["x"], table["y"]
    row_of = {table["node"][row]: row for row in (*inner, *leaves)}
    edges = [(row_of[table["parent"][r]], r) for r in row_of.values() if table["parent"][r] >= 0]
    numbered = len(leaves) <= _MOST_NUMBERED
    box = 22 if len(leaves) <= 18 else max(5, 400 // len(leaves))

    def lines(name: str, pairs: Sequence[tuple[int, int]], **line: Any) -> dict[str, Any]:
        ends = np.array([[(x[a], y[a]), (x[b], y[b]), (np.nan, np.nan)] for a, b in pairs])
        xs, ys = ends.reshape(-1, 2).T
        return {"name": name, "mode": "lines", "x": xs, "y": ys, "line": line, "hoverinfo": "skip"}

    def dots(name: str, rows: np.ndarray, titles: Sequence[str], **marker: Any) -> dict[str, Any]:
        facts = zip(titles, table["N"][rows], table["radius"][rows], strict=True)
        return {
            "name": name,
            "mode": "markers",
            "x": x[rows],
            "y": y[rows],
            "customdata": table["leaf"][rows].tolist(),
            "hovertext": [f"{title}: N = {n}, radius {r:.3f}" for title, n, r in facts],
            "hoverinfo": "text",
            "marker": marker,
        }

    numbers = table["leaf"][leaves].astype(str).tolist()
    leaf_boxes = dots(
        "leaves", leaves, [f"Leaf {n}" for n in numbers], symbol="square", size=box, color="white"
    )
    leaf_boxes["marker"]["line"] = group_colours(np.arange(len(leaves))) | {"width": 2 + numbered}
    if numbered:
        font = {"color": "black", "size": 13 if box > 20 else 10}
        leaf_boxes |= {"mode": "markers+text", "text": numbers, "textfont": font}
    sizes = table["N"][entries]
    entry_sizes = min(box, 7) + min(box - 5, 12) * np.sqrt((sizes - 1) / max(sizes.max() - 1, 12))
    framed = [row_of[number] for number in marked]
    framed += [] if marked_entry is None else [entries[marked_entry]]
    levels = {y.min(): "root", y[leaves[0]]: "leaves", y[entries[0]]: "entries"}
    traces = [
        lines("branches", edges, color=style.GREY, width=1),
        lines("chain", list(pairwise(leaves)), color=style.GREY, width=1, dash="dot"),
        lines("path", list(pairwise(row_of[n] for n in path)), color=style.VERMILION, width=4),
        dots("inner nodes", inner, ["Inner node"] * len(inner), size=box * 0.6, color=style.GREY),
        leaf_boxes,
        dots(
            "entries",
            entries,
            [f"Entry in leaf {leaf}" for leaf in table["leaf"][entries]],
            size=entry_sizes,
            opacity=1,
            **group_marks(table["leaf"][entries] - 1),
        ),
        {
            "name": "marked",
            "mode": "markers",
            "x": x[framed],
            "y": y[framed],
            "hoverinfo": "skip",
            "marker": {
                "symbol": "square-open",
                "size": [box + (11 if kind[row] != "entry" else 0) for row in framed],
                "color": style.VERMILION,
                "line": {"width": 3},
                "opacity": 1,
            },
        },
    ]
    return style.sketch(
        [{"type": "scatter", **trace} for trace in traces if len(trace["x"])],
        height=height,
        showlegend=False,
        hovermode="closest",
        margin={"l": 64, "r": 10, "t": 10, "b": 10},
        xaxis={"visible": False, "range": [-0.5 - 0.02 * len(leaves), 1.02 * len(leaves) - 0.5]},
        yaxis=style.name_axis(list(levels.values()))
        | {"tickvals": list(levels), "range": [max(y.max(), depth + 1.5) + 0.3, -0.35]},
    )
