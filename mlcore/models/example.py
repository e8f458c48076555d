"""A file of new rows as the model wants it, for the user to copy."""

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, dense
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.dataset import Dataset

N_ROWS = 10


def example_rows(data: Dataset, schema: Schema) -> pd.DataFrame:
    """The last rows without their labels, with categories as words again."""
    X = dense(data.X[-N_ROWS:])
    ends = np.cumsum([len(feature.encoded_names) for feature in schema.features])
    blocks = zip(schema.features, np.split(X, ends[:-1], axis=1), strict=True)
    identifiers = {name: values[-N_ROWS:] for name, values in data.identifiers.items()}
    return pd.DataFrame(identifiers | {f.name: _decoded(f, block) for f, block in blocks})


def _decoded(feature: Feature, block: Floats) -> np.ndarray:
    if not feature.categories:
        return block[:, 0]
    if len(feature.categories) == 2:
        block = np.column_stack([1 - block, block])
    words = np.array(feature.categories, dtype=object)[block.argmax(axis=1)]
    words[block.max(axis=1) != 1] = None
    return words
