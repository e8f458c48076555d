"""A method in a pipeline learns from nothing but its parameters and the arguments of its fit."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import mlcore
from mlcore.engine.pipeline import LabelPipeline
from mlcore.features.encoder import ColumnEncoder
from mlcore.methods.base import label_scores


@pytest.mark.parametrize(
    "method",
    [
        mlcore.BinaryRelevance(),
        mlcore.MLkNN(),
        mlcore.LLSF(),
        make_pipeline(mlcore.LabelPowerset()),
    ],
)
def test_a_clone_of_the_method_fitted_on_the_same_rows_is_the_same_model(method):
    random = np.random.RandomState(0)
    words = random.choice(["rain", "sun", "wind", "snow", "fog", "hail", "frost"], (40, 4))
    table = pd.DataFrame({"report": [" ".join(row) for row in words]})
    table["wet"], table["cold"] = (words == "rain").any(axis=1), (words == "snow").any(axis=1)
    data = mlcore.load_dataset(table, ["wet", "cold"], columns={"report": "text"})
    pipeline = LabelPipeline(ColumnEncoder(), method).fit(data, data.Y)
    encoded = clone(pipeline.encoder).fit_transform(data)
    again = clone(pipeline.method).fit(encoded, data.Y)
    np.testing.assert_allclose(label_scores(again, encoded), pipeline.decision_function(data))
    scaler = getattr(again, "scaler_", None) or again[-1].scaler_
    assert (scaler.span_ == 1).all(), "TF-IDF keeps its weights"
