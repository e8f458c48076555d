"""What MLL-BCT's ``kept_share`` does to its scores and its fit time.

    MLCORE_DATA=FOLDER python -m benchmarks.column_reduction

Times are CPU seconds of a fit on one thread.
"""

import argparse
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.cross_fitted import SETS
from benchmarks.timed_fits import METRICS, PROTOCOL, Registered, mean_results, relative_times

SHARES = (1.0, 0.5, 0.1)


def main(folder: Path | None = None) -> None:
    methods = {f"kept {share}": Registered("mll-bct", {"kept_share": share}) for share in SHARES}
    with tempfile.TemporaryDirectory() as scratch:
        means = mean_results(SETS, methods, folder or Path(scratch))
    for metric in METRICS:
        table = pd.concat([means[metric], means[metric].mean().to_frame("mean").T])
        print(f"\n{metric}, {PROTOCOL.describe()}\n{table.round(3).to_string()}")
    print("\nFit time as a multiple of that with every column kept")
    print(relative_times(means["seconds"], "kept 1.0").round(2).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse each fit here")
    main(parser.parse_args().keep)
