"""A generated data set of mediamill's shape, for measuring scale. It is not mediamill."""

import numpy as np

from mlcore.data.dataset import Dataset

N_ROWS, N_FEATURES, N_LABELS, CARDINALITY = 43_907, 120, 101, 4.376
_HIDDEN_CAUSES = 20


def mediamill_shaped(n_rows: int = N_ROWS, seed: int = 0) -> Dataset:
    """Dense, correlated features and a long tail of noisy, correlated labels.

    Features and labels follow the same hidden causes, which depend on the seed alone.
    """
    random = np.random.RandomState(seed)
    to_features = random.normal(size=(_HIDDEN_CAUSES, N_FEATURES))
    to_labels = random.normal(size=(_HIDDEN_CAUSES, N_LABELS))
    causes = random.normal(size=(n_rows, _HIDDEN_CAUSES)) / np.sqrt(_HIDDEN_CAUSES)
    signal = causes @ to_features + 0.5 * random.normal(size=(n_rows, N_FEATURES))
    leaning = causes @ to_labels + 0.7 * random.normal(size=(n_rows, N_LABELS))
    tail = (np.arange(N_LABELS) + 2.0) ** -1.25
    frequencies = random.permutation(CARDINALITY * tail / tail.sum())
    places = leaning.argsort(axis=0).argsort(axis=0)
    return Dataset(
        name="generated, mediamill's shape",
        X=1 / (1 + np.exp(-signal)),
        Y=(places < frequencies * n_rows).astype(np.int64),
        feature_names=[f"feature {number}" for number in range(1, N_FEATURES + 1)],
        label_names=[f"label {number}" for number in range(1, N_LABELS + 1)],
        notes=["This data is generated."],
    )
