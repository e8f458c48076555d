"""How the time and memory of loading grow with a file. All rows but arts1's are generated.

Run ``python -m benchmarks.loading``. With MLCORE_DATA set to a folder that has arts1, it is
measured too. Time is CPU time. Ten loads of a small file take turns with one of a file ten times
as long, so that both meet the same ups and downs of the machine.
"""

import gzip
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy import sparse

from mlcore.data import saving
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_dataset
from mlcore.data.sources.library import listed_sets

# The larger size has mediamill's shape.
ROWS, FEATURES, LABELS = 43_907, 120, 101
MOST_GROWTH = 12
RUNS = 2
MOST_ARTS1_MEGABYTES = 1024

Result = TypeVar("Result")


def generated(n_rows: int, *, is_sparse: bool = False) -> Dataset:
    random = np.random.default_rng(0)
    if is_sparse:
        X = sparse.random(n_rows, 5_000, density=0.01, format="csr", rng=random)
    else:
        X = random.random((n_rows, FEATURES)).round(6)
    Y = (random.random((n_rows, LABELS)) < 0.043).astype(np.int64)
    features = [f"feature {j}" for j in range(X.shape[1])]
    return Dataset("generated", X, Y, features, [f"label {j}" for j in range(LABELS)])


def workbook(data: Dataset, path: Path) -> None:
    pd.DataFrame(
        np.hstack([data.X, data.Y]), columns=data.feature_names + data.label_names
    ).to_excel(path, index=False)


def write(ending: str, n_rows: int, path: Path) -> None:
    data = generated(n_rows, is_sparse="sparse" in ending)
    if ending == "xlsx":
        workbook(data, path)
    else:
        content = saving.table_csv(data) if "csv" in ending else saving.mulan_arff(data)
        path.write_bytes(gzip.compress(content, 1) if "gz" in ending else content)


def load(paths: list[Path], labels: int | None) -> tuple[pd.Series, float]:
    """Each file's mean CPU seconds, and the process's peak in megabytes."""
    seconds = []
    for path in paths:
        start = time.process_time()
        load_dataset(path, labels)
        seconds.append(time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    means = pd.Series(seconds).groupby(np.array(paths), sort=False).mean()
    return means, peak / (2**20 if sys.platform == "darwin" else 2**10)


def apart(work: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def main() -> int:
    """The exit status: 1 if a target was missed."""
    missed = False
    print(f"Ten times the rows should take at most {MOST_GROWTH} times as long.")
    print(f"{'format':12} {'rows':>7} {'file MB':>8} {'seconds':>8} {'growth':>7} {'peak MB':>8}")
    sizes = {"arff": ROWS, "sparse.arff": ROWS, "csv": ROWS, "csv.gz": ROWS, "xlsx": ROWS // 20}
    with tempfile.TemporaryDirectory() as folder:
        for ending, n_rows in sizes.items():
            small, large = (Path(folder, f"{size}.{ending}") for size in ("small", "large"))
            apart(write, ending, n_rows // 10, small)
            apart(write, ending, n_rows, large)
            seconds, peak = apart(load, RUNS * [*5 * [small], large, *5 * [small]], -LABELS)
            growth = seconds[large] / seconds[small]
            missed |= growth > MOST_GROWTH
            print(
                f"{ending:12} {n_rows:7,} {large.stat().st_size / 2**20:8.0f} "
                f"{seconds[large]:8.2f} {growth:6.1f}x {peak:8.0f}"
            )
    for listed in listed_sets():
        if listed.name == "arts1":
            (taken,), peak = apart(load, [listed.path], None)
            missed |= peak >= MOST_ARTS1_MEGABYTES
            print(
                f"arts1: {taken:.2f} s, peak {peak:.0f} MB (target: under {MOST_ARTS1_MEGABYTES})."
            )
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
