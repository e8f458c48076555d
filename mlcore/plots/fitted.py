"""The arguments of the plots that draw a fitted model."""

from typing import Any

from mlcore.arrays import Matrix
from mlcore.data.dataset import Dataset
from mlcore.engine.pipeline import LabelPipeline
from mlcore.models.trained import TrainedModel


def fitted_method(model: Any, data: Any, kinds: tuple[type, ...], plot: str) -> tuple[Any, Matrix]:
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
