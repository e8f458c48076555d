"""MLL-BCT beside a plain version of it: two ``XGBClassifier`` fits per label on dense input.

    MLCORE_DATA=FOLDER python -m benchmarks.mll_bct_speed [--one-thread] [SET ...]

Both fit on a set's training file and predict its test file, on all cores. That needs an idle
machine: XGBoost's own threads crawl on a busy one, which flatters us many times over.
``--one-thread`` compares CPU time on one thread instead, and holds on any machine.
The two take turns, and each time is the median of its runs.
"""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from mlcore.arrays import Floats, Labels, Matrix, dense
from mlcore.data.sources.library import load_named
from mlcore.evaluation.metrics import ranking_metrics
from mlcore.methods.boosting import leaf_trees, training
from mlcore.methods.boosting.mll_bct import MLLBCT

SETS = ("emotions", "scene", "yeast", "medical", "genbase")
TARGET_SPEED_UP = 5
MOST_PRECISION_LOST = 0.005
RUNS = 3


def plain_scores(X: Matrix, Y: Labels, X_test: Matrix, n_jobs: int) -> Floats:
    """Stages 2 and 3 with XGBoost's defaults. It is spared the time of stage 1, and we are not."""
    paper = MLLBCT()
    X, X_test = dense(X), dense(X_test)
    scores = np.tile(Y.mean(axis=0), (len(X_test), 1))
    for label in np.flatnonzero(np.ptp(Y, axis=0)):
        trees = XGBClassifier(
            n_estimators=paper.n_trees,
            max_depth=leaf_trees.DEPTH,
            learning_rate=leaf_trees.LEARNING_RATE,
            colsample_bytree=paper.feature_ratio,
            random_state=0,
            n_jobs=n_jobs,
        ).fit(X, Y[:, label])
        final = XGBClassifier(
            n_estimators=training.FINAL_ROUNDS,
            random_state=0,
            n_jobs=n_jobs,
            **training.FINAL_TREES,
        ).fit(with_leaf_values(trees, X), Y[:, label])
        scores[:, label] = final.predict_proba(with_leaf_values(trees, X_test))[:, 1]
    return scores


def with_leaf_values(trees: XGBClassifier, X: Floats) -> Floats:
    tables = leaf_trees.tree_tables(trees.get_booster())
    per_tree = zip(tables, trees.apply(X).astype(int).T, strict=True)
    return np.column_stack([X, *(np.take(t["split_conditions"], ends) for t, ends in per_tree)])


def our_scores(X: Matrix, Y: Labels, X_test: Matrix, n_jobs: int) -> Floats:
    return MLLBCT(random_state=0, n_jobs=n_jobs).fit(X, Y).predict_proba(X_test)


def measure(name: str, n_jobs: int) -> dict[str, float]:
    data = load_named(name)
    n = data.n_train
    versions: dict[str, Callable[..., Floats]] = {"plain": plain_scores, "ours": our_scores}
    clock = time.process_time if n_jobs == 1 else time.perf_counter
    runs = defaultdict(list)
    for version, score in RUNS * list(versions.items()):
        start = clock()
        scores = score(data.X[:n], data.Y[:n], data.X[n:], n_jobs)
        runs[f"{version} s"].append(clock() - start)
        precision = ranking_metrics(data.Y[n:], scores)["average_precision"]
        runs[f"{version} precision"].append(precision)
    row = pd.DataFrame(runs).median().to_dict()
    return {**row, "speed-up": row["plain s"] / row["ours s"]}


def main(n_jobs: int = -1, sets: Sequence[str] = SETS) -> bool:
    """Print the table, and return whether both targets are met."""
    # Neither version should pay for imports or for starting threads.
    X = np.random.RandomState(0).random_sample((40, 400))
    for score in (plain_scores, our_scores):
        score(X, (X[:, :2] > 0.5).astype(int), X, n_jobs)
    table = pd.DataFrame({name: measure(name, n_jobs) for name in sets}).T
    speed_up = np.exp(np.log(table["speed-up"]).mean())
    lost = (table["plain precision"] - table["ours precision"]).mean()
    print("MLL-BCT against two plain XGBClassifier fits per label")
    print(table.round(3).to_string())
    print(f"Speed-up, geometric mean: {speed_up:.1f}x (target {TARGET_SPEED_UP}x)")
    print(f"Average precision lost, mean: {lost:+.4f} (at most {MOST_PRECISION_LOST})")
    return bool(speed_up >= TARGET_SPEED_UP and lost <= MOST_PRECISION_LOST)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--one-thread", action="store_true")
    parser.add_argument("sets", nargs="*", default=SETS, metavar="SET")
    options = parser.parse_args()
    with threadpool_limits(1 if options.one_thread else None):
        sys.exit(not main(1 if options.one_thread else -1, options.sets))
