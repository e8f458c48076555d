"""RAkELd and ten chains beside scikit-multilearn-ng's, over the same linear SVM.

    MLCORE_DATA=FOLDER python -m benchmarks.ensembles_speed [SET ...]

Both fit on a set's training file and predict its test file. The peer gets its input dense and
min-max scaled for free. Its chains get the very orders and bootstrap samples that ours draw, less
the labels that are constant in a sample, which it refuses.
"""

import sys
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from skmultilearn import ensemble, problem_transform

from mlcore import ChainEnsemble, RakelD
from mlcore.arrays import dense
from mlcore.data.sources.library import load_named

SETS = ("emotions", "scene", "medical", "genbase")
TARGET_SPEED_UP = 4


def seconds(run: Callable[[], object]) -> tuple[float, float]:
    """On the wall, and of the processor."""
    wall, processor = time.perf_counter(), time.process_time()
    run()
    return time.perf_counter() - wall, time.process_time() - processor


def measure(name: str) -> pd.DataFrame:
    data = load_named(name)
    X, n = data.X, data.n_train
    # The peer fails on a labelset whose labels training never saw.
    Y = data.Y[:n, data.Y[:n].any(axis=0)]
    scaled = MinMaxScaler().fit(dense(X[:n])).transform(dense(X))
    svm = SVC(kernel="linear")

    def peer_rakeld() -> None:
        ensemble.RakelD(svm, 3, [True, True]).fit(scaled[:n], Y).predict(scaled[n:])

    def peer_chains() -> None:
        for order, rows in ChainEnsemble(random_state=0).draw(*Y.shape):
            labels = Y[np.ix_(rows, order)]
            chain = problem_transform.ClassifierChain(svm, [True, True])
            chain.fit(scaled[rows], labels[:, np.ptp(labels, axis=0) > 0]).predict(scaled[n:])

    def ours(kind: type[RakelD | ChainEnsemble]) -> None:
        kind(random_state=0).fit(X[:n], Y).predict(X[n:])

    rows = []
    for method, peer, kind, runs in (
        ("RAkELd", peer_rakeld, RakelD, 3),
        ("ten chains", peer_chains, ChainEnsemble, 1),
    ):
        theirs = np.median([seconds(peer) for _ in range(runs)], axis=0)
        own = np.median([seconds(partial(ours, kind)) for _ in range(3)], axis=0)
        rows.append((method, name, theirs[0], own[0], *(theirs / own)))
    return pd.DataFrame(
        rows, columns=["method", "set", "peer s", "ours s", "speed-up", "in CPU time"]
    )


def main(names: Sequence[str] = SETS) -> bool:
    """Print the table, and return whether the target is met."""
    table = pd.concat(map(measure, names)).set_index(["method", "set"]).sort_index()
    means = np.exp(np.log(table[["speed-up", "in CPU time"]]).groupby("method").mean())
    print(table.round(3).to_string())
    print(f"Geometric means (target {TARGET_SPEED_UP}x)", means.round(1).to_string(), sep="\n")
    return bool((means["speed-up"] >= TARGET_SPEED_UP).all())


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or SETS))
