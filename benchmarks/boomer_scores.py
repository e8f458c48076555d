"""BOOMER's scores for one split. ``benchmarks.cross_fitted`` runs this with BOOMER's own Python.

python boomer_scores.py SPLIT.npz RESULT.npz
"""

import sys
import time

import numpy as np
from mlrl.boosting import BoomerClassifier


def main(split_path: str, result_path: str) -> None:
    split = np.load(split_path)
    model = BoomerClassifier(
        random_state=1,
        parallel_rule_refinement="false",
        parallel_statistic_update="false",
        parallel_prediction="false",
    )
    start = time.process_time()
    model.fit(split["X"], split["Y"])
    seconds = time.process_time() - start
    margins = model.predict(split["X_test"], predict_scores=True)
    np.savez(result_path, scores=margins, predicted=margins > 0, seconds=seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
