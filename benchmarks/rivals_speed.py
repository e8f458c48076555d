"""What MLL-BCT's rivals cost on one 50/50 split, beside LIFT put together from scikit-learn.

    MLCORE_DATA=FOLDER python -m benchmarks.rivals_speed [SET ...]

Times are CPU seconds on one thread, to fit and predict.
"""

import sys
import time
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from mlcore.arrays import Floats, Labels, Matrix
from mlcore.data.sources.library import load_named
from mlcore.evaluation.metrics import ranking_metrics
from mlcore.evaluation.splits import Protocol
from mlcore.features.scaling import FeatureScaler
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS

SETS = ("emotions", "yeast", "medical", "enron", "cal500", "corel5k", "bibtex", "arts1")
RIVALS = ("lift", "reel", "llsf", "llsf-dl", "lf-lplc")
PEER = "plain LIFT"


def plain_lift(X: Matrix, Y: Labels, X_test: Matrix) -> Floats:
    """A label with one row on a side cannot be calibrated by folds, and gets its frequency."""
    scaler = FeatureScaler().fit(X)
    X, X_test = scaler.transform(X), scaler.transform(X_test)
    scores = np.tile(Y.mean(axis=0), (X_test.shape[0], 1))
    for label, y in enumerate(Y.T):
        fewer = min(y.sum(), len(y) - y.sum())
        if fewer < 2:
            continue
        k_means = KMeans(-(-fewer // 10), n_init=1, max_iter=100, random_state=0)
        centres = np.vstack([k_means.fit(X[y == side]).cluster_centers_ for side in (1, 0)])
        svm = CalibratedClassifierCV(SVC(kernel="linear"), cv=min(fewer, 5), ensemble=False)
        svm.fit(pairwise_distances(X, centres), y)
        scores[:, label] = svm.predict_proba(pairwise_distances(X_test, centres))[:, 1]
    return scores


def measure(name: str) -> pd.DataFrame:
    data = load_named(name)
    [(train, test)] = Protocol("repeats", 1).splits(data, seed=0)
    X, Y, X_test = data.X[train], data.Y[train], data.X[test]
    rows = []
    for method in (*(METHODS[rival] for rival in RIVALS), None):
        start = time.process_time()
        if method:
            scores = label_scores(method.build(n_jobs=1).fit(X, Y), X_test)
        else:
            scores = plain_lift(X, Y, X_test)
        seconds = time.process_time() - start
        precision = ranking_metrics(data.Y[test], scores)["average_precision"]
        rows.append((name, method.name if method else PEER, seconds, precision))
    return pd.DataFrame(rows, columns=["set", "method", "seconds", "precision"])


def main(sets: Sequence[str] = SETS) -> None:
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        results = pd.concat(map(measure, sets))
    table = results.pivot_table(index="set", columns="method", sort=False)
    seconds = table["seconds"].assign(ratio=lambda times: times[PEER] / times["lift"])
    print("CPU seconds", seconds.round(2).to_string(), sep="\n")
    print("Average precision", table["precision"].round(3).to_string(), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
