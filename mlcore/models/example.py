"""A file of new rows as the model wants it, for the user to copy."""

import pandas as pd

from mlcore.arrays import dense
from mlcore.data.columns.schema import Schema
from mlcore.data.columns.typed import decoded
from mlcore.data.dataset import Dataset

N_ROWS = 10


def example_rows(data: Dataset, schema: Schema) -> pd.DataFrame:
    """The last rows without their labels, with categories as words again."""
    identifiers = {name: values[-N_ROWS:] for name, values in data.identifiers.items()}
    return pd.DataFrame(identifiers | dict(decoded(dense(data.X[-N_ROWS:]), schema.features)))
