"""LC-RAKEL beside scikit-multilearn-ng's ``RakelO`` with a linear ``SVC``, k = 3 and m = 2L.

    MLCORE_DATA=FOLDER python -m benchmarks.lc_rakel_speed [SET ...]

Both fit on a set's training file and predict its test file. The peer gets its input dense and
min-max scaled for free. Each time is the median over the same seeds.
"""

import random
import sys
import time
from collections.abc import Callable, Sequence
from itertools import count

import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from skmultilearn.ensemble import RakelO

from mlcore.arrays import Labels, dense
from mlcore.data.sources.library import load_named
from mlcore.evaluation.metrics import set_metrics
from mlcore.methods.labelsets.lc_rakel import LCRakel

SETS = ("emotions", "scene", "medical", "genbase")
TARGET_SPEED_UP = 20
RUNS = 3


def measure(name: str) -> dict[str, float]:
    data = load_named(name)
    X, Y, n = data.X, data.Y, data.n_train
    scaled = MinMaxScaler().fit(dense(X[:n])).transform(dense(X))

    def peer(seed: int) -> Labels:
        random.seed(seed)
        model = RakelO(SVC(kernel="linear"), 2 * data.n_labels, 3, [True, True])
        model.fit(scaled[:n], Y[:n])
        return model.predict(scaled[n:]).toarray()

    def ours(seed: int) -> Labels:
        return LCRakel(random_state=seed).fit(X[:n], Y[:n]).predict(X[n:])

    def timed(who: str, run: Callable[[int], Labels], seed: int) -> dict[str, float]:
        wall, processor = time.perf_counter(), time.process_time()
        predicted = run(seed)
        return {
            f"{who} s": time.perf_counter() - wall,
            f"{who} CPU s": time.process_time() - processor,
            f"{who} micro-F1": set_metrics(Y[n:], predicted)["micro_f1"],
        }

    runs = []
    for seed in count():
        try:
            peers = timed("peer", peer, seed)
        except ValueError as error:
            # The peer fails when it draws three labels that training never saw.
            if "number of classes" not in str(error):
                raise
            continue
        runs.append(peers | timed("ours", ours, seed))
        if len(runs) == RUNS:
            break
    row = pd.DataFrame(runs).median().to_dict()
    return {**row, "speed-up": row["peer s"] / row["ours s"]}


def main(names: Sequence[str] = SETS) -> bool:
    """Print the table, and return whether the target is met."""
    table = pd.DataFrame({name: measure(name) for name in names}).T
    speed_up = np.exp(np.log(table["speed-up"]).mean())
    in_cpu_time = np.exp(np.log(table["peer CPU s"] / table["ours CPU s"]).mean())
    print("LC-RAKEL against scikit-multilearn-ng's RakelO")
    print(table.round(3).to_string())
    print(f"Speed-up, geometric mean: {speed_up:.1f}x (target {TARGET_SPEED_UP}x)")
    print(f"The same in CPU time: {in_cpu_time:.1f}x")
    return bool(speed_up >= TARGET_SPEED_UP)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or SETS))
