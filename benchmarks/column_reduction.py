"""What MLL-BCT's ``kept_share`` does to its scores and its fit time.

    MLCORE_DATA=FOLDER python -m benchmarks.column_reduction [SET ...]

Times are CPU seconds of a fit on one thread.
"""

import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks.cross_fitted import SETS
from benchmarks.timed_fits import METRICS, PROTOCOL, Registered, mean_results, relative_times

SHARES = (1.0, 0.5, 0.1)


def main(sets: Sequence[str] = SETS) -> None:
    methods = {f"kept {share}": Registered("mll-bct", {"kept_share": share}) for share in SHARES}
    with tempfile.TemporaryDirectory() as scratch:
        means = mean_results(sets, methods, Path(scratch))
    for metric in METRICS:
        table = pd.concat([means[metric], means[metric].mean().to_frame("mean").T])
        print(f"\n{metric}, {PROTOCOL.describe()}\n{table.round(3).to_string()}")
    print("\nFit time as a multiple of that with every column kept")
    print(relative_times(means["seconds"], "kept 1.0").round(2).to_string())


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)
