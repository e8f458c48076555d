"""The pages' pictures of a fitted model, for a notebook."""

from typing import Any

import pandas as pd

from mlcore.arrays import Matrix
from mlcore.data.dataset import Dataset
from mlcore.engine.pipeline import LabelPipeline
from mlcore.methods.boosting.cross_fitted import CrossFittedMLLBCT
from mlcore.methods.boosting.mll_bct import MLLBCT
from mlcore.methods.labelsets.lc_rakel import LCRakel
from mlcore.models.trained import TrainedModel
from mlcore.plots.cf_tree import leaves_picture
from mlcore.plots.label_draws import cluster_of_label, clusters_answer
from mlcore.plots.leaf_labels import LeafLabels, agreement, themes_answer
from mlcore.plots.picture import Picture
from mlcore.plots.shelves import LabelFacts, shelves_picture
from mlcore.wording import counted

_WIDTH = 760


def plot_label_clusters(model: LCRakel | TrainedModel, data: Dataset) -> Picture:
    """Draw a fitted LC-RAKEL's label clusters as shelves, and say what explains them.

    Lines join labels that occur together. Of more than 40 labels, a shelf names its commonest.

    Parameters
    ----------
    model : LCRakel or TrainedModel
        A fitted ``LCRakel``, or what ``train_model`` gives for it. The clusters are its own.
    data : Dataset
        Gives the labels their names and lines. It has the columns that the model was fitted on,
        and any rows.

    Returns
    -------
    Picture
        Its ``frame()`` has each label's cluster, counted from 1.

    Examples
    --------
    >>> import mlcore
    >>> data = mlcore.load_dataset("photos")
    >>> model = mlcore.LCRakel(n_models=4, random_state=0).fit(data.X, data.Y)
    >>> mlcore.plot_label_clusters(model, data).frame()["cluster"].value_counts().tolist()
    [4, 4, 4]
    """
    method, _ = _fitted_method(model, data, (LCRakel,), "plot_label_clusters")
    clusters = method.label_clusters_
    picture = shelves_picture(LabelFacts.of(data.Y, data.label_names), clusters, _WIDTH)
    answer, _ = clusters_answer(data.Y, clusters)
    homes = cluster_of_label(clusters, data.n_labels) + 1
    table = pd.DataFrame({"label": data.label_names, "cluster": homes})
    return Picture(picture, table, f"{counted(len(clusters), 'label cluster')}. {answer}")


def plot_cf_tree(model: MLLBCT | CrossFittedMLLBCT | TrainedModel, data: Dataset) -> Picture:
    """Draw the CF-Tree of a fitted MLL-BCT, with each leaf named after its rows' labels.

    The tree never saw a label. The caption says whether its leaves have themes all the same.
    The leaves have the numbers that ``apply`` gives.

    Parameters
    ----------
    model : MLLBCT, CrossFittedMLLBCT or TrainedModel
        Fitted with a CF-Tree, as by default, or what ``train_model`` gives for it.
    data : Dataset
        The rows that are counted in the leaves, and whose labels name them. It has the columns
        that the model was fitted on, and any rows.

    Returns
    -------
    Picture
        Its ``frame()`` has each leaf's rows and theme, and the share of them with each label.

    Examples
    --------
    >>> import mlcore
    >>> data = mlcore.load_dataset("photos")
    >>> model = mlcore.MLLBCT(n_trees=2, random_state=0).fit(data.X, data.Y)
    >>> leaves = mlcore.plot_cf_tree(model, data).frame().drop_duplicates("leaf")
    >>> int(leaves["rows"].sum())
    400
    """
    method, X = _fitted_method(model, data, (MLLBCT, CrossFittedMLLBCT), "plot_cf_tree")
    grouper = method.row_grouper_
    if grouper.method != "cf-tree":
        raise ValueError(
            f'This model has no CF-Tree, as its clustering is "{grouper.method}". Fit it with '
            'clustering="cf-tree".'
        )
    tree = grouper.birch_.tree
    reached = tree.leaf_of(grouper.points(method.scaler_.transform(X)))
    found = LeafLabels(tree, reached, data.Y, data.label_names)
    answer = themes_answer(found, agreement(data.Y, reached, seed=0))
    title = f"CF-Tree of {counted(len(grouper.groups_), 'training row')}"
    caption = f"{title}. Does it find themes? {answer}"
    return Picture(leaves_picture(tree, found, _WIDTH), found.table(), caption)


def _fitted_method(model: Any, data: Any, kinds: tuple[type, ...], plot: str) -> tuple[Any, Matrix]:
    """The fitted estimator in ``model``, and the rows of ``data`` as that estimator takes them."""
    if isinstance(model, Dataset):
        raise TypeError(f"The model comes first: call {plot}(model, data).")
    pipeline = model.pipeline if isinstance(model, TrainedModel) else model
    method: Any = pipeline.method if isinstance(pipeline, LabelPipeline) else pipeline
    example = f"mlcore.{kinds[0].__name__}().fit(data.X, data.Y)"
    if not issubclass(type(method), kinds):
        wanted = " or ".join(kind.__name__ for kind in kinds)
        given = (
            f"the class {method.__name__}" if isinstance(method, type) else type(method).__name__
        )
        raise TypeError(f"{plot} draws a fitted {wanted}, not {given}. Give it {example}.")
    if not isinstance(data, Dataset):
        raise TypeError(
            f"data must be a data set, not {type(data).__name__}. Use mlcore.load_dataset."
        )
    if not hasattr(method, "notes_"):
        raise ValueError("The model is not fitted yet. Call model.fit(data.X, data.Y) first.")
    X = pipeline.encoder.transform(data) if isinstance(pipeline, LabelPipeline) else data.X
    if (X.shape[1], data.n_labels) != (method.n_features_in_, method.n_labels_):
        raise ValueError(
            f"The model was fitted on {method.n_features_in_} features and {method.n_labels_} "
            f"labels, but {data.name} has {X.shape[1]} and {data.n_labels}. Give the data set "
            "that it was fitted on, or one with the same columns."
        )
    return method, X
