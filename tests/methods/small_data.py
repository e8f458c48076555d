"""Small generated data for the estimators' tests."""

import numpy as np


def learnable(n_rows=80, n_features=8, n_labels=4, seed=0):
    """X, Y, X_test and Y_test, where each label is a noisy linear rule."""
    random = np.random.RandomState(seed)
    X = random.normal(size=(2 * n_rows, n_features))
    rules = np.eye(n_features, n_labels) + 0.2 * random.normal(size=(n_features, n_labels))
    Y = (X @ rules + 0.2 * random.normal(size=(len(X), n_labels)) > 0.2).astype(int)
    return X[:n_rows], Y[:n_rows], X[n_rows:], Y[n_rows:]


def _only_row(n_rows, row):
    return (np.arange(n_rows) == row).astype(int)


AWKWARD = {
    "one positive and one negative": lambda X, Y: (
        X,
        np.column_stack([Y[:, :2], _only_row(len(Y), 3), 1 - _only_row(len(Y), 4)]),
    ),
    "most rows have no label": lambda X, Y: (X, Y * (np.arange(len(Y)) % 4 == 0)[:, None]),
    "no row has a label": lambda X, Y: (X, 0 * Y),
    "every row has every label": lambda X, Y: (X, 0 * Y + 1),
    "identical labels": lambda X, Y: (X, Y[:, [0, 0, 0, 0]]),
    "three labels": lambda X, Y: (X, Y[:, :3]),
    "two labels": lambda X, Y: (X, Y[:, :2]),
    "one label": lambda X, Y: (X, Y[:, :1]),
    "one feature": lambda X, Y: (X[:, :1], Y),
    "constant features": lambda X, Y: (0 * X + 7, Y),
    "repeated rows that disagree": lambda X, Y: (X[np.arange(len(X)) % 3], Y),
    "two rows": lambda X, Y: (X[:2], np.array([[1, 0, 1], [0, 1, 1]])),
    "one row": lambda X, Y: (X[:1], np.array([[1, 0, 1]])),
}
