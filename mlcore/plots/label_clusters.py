"""What explains a set of label clusters, and a fitted model's clusters as a Plotly figure."""

from typing import Any

import plotly.graph_objects as go

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.methods.labelsets.balanced_kmeans import Groups
from mlcore.methods.labelsets.frequency_control import explain_clusters
from mlcore.methods.labelsets.lc_rakel import LCRakel
from mlcore.models.trained import TrainedModel
from mlcore.plots import style
from mlcore.plots.fitted import fitted_method
from mlcore.plots.shelves import LabelFacts, Shelves

_WIDTH = 760
_VERDICTS = {
    "co-occurrence": "Labels that occur together share a shelf.",
    "frequency": "Frequency is enough to explain these shelves: common labels sit together.",
    "both": "Labels on one shelf occur together, and are also about equally common.",
    "neither": "Neither occurring together nor frequency clearly explains these shelves.",
}


def clusters_answer(Y: Labels, clusters: Groups) -> tuple[str, str]:
    """Whether co-occurrence or frequency explains the clusters, and the figures that say so."""
    if len(clusters) in (1, Y.shape[1]):
        held = (
            "All labels share one shelf" if len(clusters) == 1 else "Each label has its own shelf"
        )
        return f"{held}, so there is no grouping to explain.", ""
    found = explain_clusters(Y, clusters)
    return _VERDICTS[found.verdict], (
        f"On a shelf, labels correlate by {found.correlation:z.2f}; on random shelves of like "
        f"frequency, by {found.matched_correlation:z.2f}. The shelf explains "
        f"{max(found.banding, 0):.0%} of how common a label is."
    )


def plot_label_clusters(model: LCRakel | TrainedModel, data: Dataset) -> go.Figure:
    """Draw a fitted LC-RAKEL's label clusters as shelves, and say what explains them.

    Arcs join labels that occur together. Of more than 40 labels, a shelf names its commonest.

    Parameters
    ----------
    model : LCRakel or TrainedModel
        A fitted ``LCRakel``, or what ``train_model`` gives for it. The clusters are its own.
    data : Dataset
        Gives the labels their names and arcs. It has the columns that the model was fitted on,
        and any rows.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import mlcore
    >>> data = mlcore.load_dataset("photos")
    >>> model = mlcore.LCRakel(n_models=4, random_state=0).fit(data.X, data.Y)
    >>> figure = mlcore.plot_label_clusters(model, data)
    >>> figure.layout.title.text
    '3 label clusters'
    """
    method, _ = fitted_method(model, data, (LCRakel,), "plot_label_clusters")
    clusters, facts = method.label_clusters_, LabelFacts.of(data.Y, data.label_names)
    laid = Shelves(facts, clusters, _WIDTH)
    w, h = laid.seat_width, laid.seat_height
    shapes = [
        _box(x, y, x + long, end, style.faint(style.GREY, 0.1)) for x, y, long, end in laid.boards
    ]
    for arc in laid.arcs():
        look = {"color": style.BLUE} if arc.on_one_shelf else {"color": style.GREY, "dash": "dash"}
        line = look | {"width": 1 + 5 * arc.correlation}
        shapes.append({"type": "path", "path": arc.path, "line": line, "layer": "below"})
    shapes += [_box(s.x, s.y, s.x + w, s.y + h, "white", edge=1) for s in laid.seats]
    seats = [seat for seat in laid.seats if seat.words]
    labels = {
        "name": "Labels",
        "mode": "text",
        "x": [seat.x + w / 2 for seat in seats],
        "y": [seat.y + h / 2 for seat in seats],
        "text": ["<br>".join(map(style.plain, laid.lines(seat.words))) for seat in seats],
        "textfont": {"size": 13},
        "hovertext": [style.plain(seat.words) for seat in seats],
        "customdata": [f"Cluster {seat.shelf + 1}" for seat in seats],
        "hovertemplate": "%{hovertext}<extra>%{customdata}</extra>",
    }
    numbers = {
        "mode": "text",
        "x": [x + 13 for x, *_ in laid.boards],
        "y": [end - h / 2 - 6 for *_, end in laid.boards],
        "text": [f"<b>{number + 1}</b>" for number in range(len(clusters))],
        "hoverinfo": "skip",
    }
    title = counted(len(clusters), "label cluster")
    return style.figure(
        [labels, numbers],
        int(laid.height) + 90,
        template="plotly_white",
        title={"text": title, "subtitle": {"text": clusters_answer(data.Y, clusters)[0]}},
        shapes=shapes,
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 80, "b": 10},
        xaxis={"visible": False, "range": [0, _WIDTH]},
        yaxis={"visible": False, "range": [laid.height, 0]},
    )


def _box(x0: float, y0: float, x1: float, y1: float, fill: str, edge: int = 0) -> dict[str, Any]:
    corners = {"type": "rect", "x0": x0, "y0": y0, "x1": x1, "y1": y1, "layer": "below"}
    return corners | {"fillcolor": fill, "line": {"color": style.GREY, "width": edge}}
