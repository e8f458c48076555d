"""Whether a CF-Tree's leaves have themes, and a fitted model's tree as a Plotly figure."""

from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go

from mlcore.arrays import Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.methods.boosting.cross_fitted import CrossFittedMLLBCT
from mlcore.methods.boosting.mll_bct import MLLBCT
from mlcore.models.trained import TrainedModel
from mlcore.plots import style
from mlcore.plots.fitted import fitted_method
from mlcore.plots.icicle import Box, LeafLabels, boxes

N_SHUFFLES = 199


class Agreement(NamedTuple):
    """Labels that a row shares with another row of its group, on average.

    Attributes
    ----------
    chance, low, high : the mean and the middle 95% when rows are dealt at random to groups of the
        same sizes.
    p_value : how often such a deal does at least as well.
    """

    shared: float
    chance: float
    low: float
    high: float
    p_value: float


def agreement(Y: Labels, groups: Integers, seed: int) -> Agreement | None:
    """None if no group has two rows. A row that is alone in its group is left out."""
    sizes = np.bincount(groups)
    n_with_company = sizes[sizes > 1].sum()
    if not n_with_company:
        return None
    rows, labels = np.nonzero(Y)
    n_labels = Y.shape[1]

    def shared(dealt: Integers) -> float:
        cells = np.bincount(dealt[rows] * n_labels + labels, minlength=len(sizes) * n_labels)
        pairs = (cells * (cells - 1)).reshape(-1, n_labels).sum(axis=1)
        return float((pairs / np.maximum(sizes - 1, 1)).sum() / n_with_company)

    random = np.random.RandomState(seed)
    by_chance = np.array([shared(random.permutation(groups)) for _ in range(N_SHUFFLES)])
    found = shared(groups)
    low, high = np.quantile(by_chance, [0.025, 0.975])
    p_value = (1 + (by_chance >= found - 1e-12).sum()) / (1 + N_SHUFFLES)
    return Agreement(found, float(by_chance.mean()), float(low), float(high), float(p_value))


def themes_answer(found: LeafLabels, alike: Agreement | None) -> tuple[str, str]:
    """Whether the leaves say anything about the labels, and the figures that say so."""
    if len(found.sizes) == 1:
        return (
            "No: all the rows are in one leaf.",
            "A lower threshold gives more entries and leaves.",
        )
    if alike is None:
        return "No leaf has two rows, so there is nothing to compare.", ""
    themed, leaves = sum(map(bool, found.themes)), counted(len(found.sizes), "leaf", "leaves")
    if alike.p_value > 0.05:
        headline = "No: the rows of a leaf share no more labels than by chance."
    elif themed:
        yes = "Yes" if 2 * themed >= len(found.sizes) else "In part"
        headline = f"{yes}: {themed} of its {leaves} {'has' if themed == 1 else 'have'} a theme."
    else:
        headline = "Faintly: the leaves beat chance, but none has a clear theme."
    return headline, (
        f"A theme is a label unusually common in a leaf. Two rows of a leaf share "
        f"{alike.shared:.2f} labels, against {alike.chance:.2f} by chance "
        f"(p = {alike.p_value:.3f})."
    )


def plot_cf_tree(model: MLLBCT | CrossFittedMLLBCT | TrainedModel, data: Dataset) -> go.Figure:
    """Draw the CF-Tree of a fitted MLL-BCT over the labels of its leaves' rows.

    The tree never saw a label. The subtitle says whether its leaves have themes all the same.

    Parameters
    ----------
    model : MLLBCT, CrossFittedMLLBCT or TrainedModel
        Fitted with a CF-Tree, as by default, or what ``train_model`` gives for it.
    data : Dataset
        A leaf is as wide as the number of these rows that reach it, and shows their labels. It has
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
    reached = tree.leaf_of(grouper.points(method.scaler_.transform(X)))
    found = LeafLabels.of(tree, reached, data.Y, data.label_names)
    nodes, labels = boxes(tree, found.sizes), found.shown()
    leaves, depth = [box for box in nodes if box.leaf is not None], nodes[-1].depth
    titles = [style.plain(found.title(leaf)) for leaf in range(len(leaves))]

    def bars(name: str, some: list[Box], tall: float, **more: object) -> dict[str, object]:
        return {
            "type": "bar",
            "name": name,
            "x": [(box.left + box.right) / 2 for box in some],
            "width": [box.right - box.left for box in some],
            "base": [box.depth / max(depth, 1) for box in some],
            "y": [tall] * len(some),
            **more,
        }

    inner = [box for box in nodes if box.leaf is None]
    tints = [style.faint(style.BLUE if theme else style.GREY) for theme in found.themes]
    cells = {
        "type": "heatmap",
        "name": "labels",
        "yaxis": "y2",
        "x": [0, *(box.right for box in leaves)],
        "z": found.shares[:, labels].T,
        "zmin": 0,
        "zmax": 1,
        "xgap": 1,
        "ygap": 1,
        "colorscale": style.SHADES,
        "colorbar": {
            "tickformat": ".0%",
            "thickness": 12,
            "len": 0.55,
            "y": 0,
            "yanchor": "bottom",
        },
        "hovertext": [titles] * len(labels),
        "hovertemplate": "%{hovertext}<br>%{z:.0%} have this label<extra></extra>",
    }
    names = [style.plain(found.name(leaf), 30) for leaf in range(len(leaves))]
    words = {"text": names, "insidetextanchor": "middle", "hovertext": titles, "hoverinfo": "text"}
    title = f"CF-Tree of {counted(len(grouper.groups_), 'training row')}"
    answer = themes_answer(found, agreement(data.Y, reached, seed=0))[0]
    return style.figure(
        [
            bars("nodes", inner, 1 / max(depth, 1), marker_color="#D5DAE0", hoverinfo="skip"),
            bars("leaves", leaves, 3, marker_color=tints, textposition="inside", **words),
            cells,
        ],
        560,
        template="plotly_white",
        title={"text": title, "subtitle": {"text": f"Does it find themes? {answer}"}},
        barmode="overlay",
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 80, "b": 10},
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"visible": False, "domain": [0.56, 1], "range": [3 + bool(depth), 0]},
        yaxis2=style.name_axis([data.label_names[label] for label in labels])
        | {"domain": [0, 0.55], "autorange": "reversed"},
    )
