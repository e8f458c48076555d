"""FLAML's answers for one split. ``benchmarks.best_model`` runs this with FLAML's own Python.

    python flaml_answers.py SPLIT.joblib RESULT.npz SECONDS

FLAML has no multi-label task, so each label gets a search for F1, with an equal share of the time.
"""

import sys
import time

import joblib
import numpy as np
from flaml import AutoML


def main(split_path: str, result_path: str, seconds: str) -> None:
    X, Y, X_test = joblib.load(split_path)
    start, columns, predicting = time.monotonic(), [], 0.0
    for done, y in enumerate(Y.T):
        if np.bincount(y, minlength=2).min() < 2:
            columns.append(np.full(X_test.shape[0], round(y.mean())))
            continue
        left = float(seconds) - (time.monotonic() - start - predicting)
        search = AutoML(metric="f1", seed=0, verbose=0)
        search.fit(X, y, task="classification", time_budget=max(left / (Y.shape[1] - done), 0.05))
        before = time.monotonic()
        said = search.predict(X_test)
        columns.append(np.zeros(X_test.shape[0]) if said is None else said)
        predicting += time.monotonic() - before
    taken = time.monotonic() - start - predicting
    np.savez(result_path, predicted=np.column_stack(columns).astype(int), seconds=taken)


if __name__ == "__main__":
    main(*sys.argv[1:])
