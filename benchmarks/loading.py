"""Loading beside pandas.read_csv, and as a file grows. All rows but arts1's are generated.

Run ``python -m benchmarks.loading``. With MLCORE_DATA set to a folder that has arts1, it is
measured too. Time is CPU time, with pandas and pyarrow imported beforehand. Small and large files,
and pandas, take turns, so that all meet the same ups and downs of the machine.
"""

import gzip
import resource
import shutil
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
MOST_TIMES_PANDAS = 2
RUNS = 3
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


def write(folder: Path, size: str, n_rows: int) -> None:
    """The dense files hold the same rows, and the workbook a fortieth of them."""
    data = generated(n_rows)
    table = saving.table_csv(data)
    header = saving.mulan_arff(data.take(np.arange(0)))
    files = {
        "csv": table,
        "csv.gz": gzip.compress(table, 1),
        "arff": header + table.partition(b"\n")[2].replace(b"\r", b""),
        "sparse.arff": saving.mulan_arff(generated(n_rows // 4, is_sparse=True)),
    }
    for ending, content in files.items():
        (folder / f"{size}.{ending}").write_bytes(content)
    few = pd.read_csv(folder / f"{size}.csv", nrows=n_rows // 40)
    few.to_excel(folder / f"{size}.xlsx", index=False)


def load(
    paths: list[Path], labels: int | None, peer: Path | None = None
) -> tuple[pd.Series, float]:
    """Each file's mean CPU seconds, and the process's peak in megabytes. pandas reads ``peer``."""
    seconds = []
    for path in paths:
        start = time.process_time()
        if path == peer:
            pd.read_csv(path)
        else:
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
    print(f"Dense CSV and ARFF should take at most {MOST_TIMES_PANDAS} times as long as pandas.")
    print("format          rows  file MB  seconds  growth  peak MB  to pandas")
    sizes = {
        "arff": ROWS,
        "csv": ROWS,
        "csv.gz": ROWS,
        "sparse.arff": ROWS // 4,
        "xlsx": ROWS // 40,
    }
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        apart(write, folder, "small", ROWS // 10)
        apart(write, folder, "large", ROWS)
        peer = Path(shutil.copy(folder / "large.csv", folder / "peer.csv"))
        for ending, n_rows in sizes.items():
            small, large = folder / f"small.{ending}", folder / f"large.{ending}"
            has_peer = ending in ("arff", "csv")
            turns = RUNS * [small, large, peer, small] if has_peer else [small, large, small]
            seconds, peak = apart(load, turns, -LABELS, peer)
            growth = seconds[large] / seconds[small]
            ratio = seconds[large] / seconds[peer] if has_peer else 0
            missed |= growth > MOST_GROWTH or ratio > MOST_TIMES_PANDAS
            print(
                f"{ending:12} {n_rows:7,} {large.stat().st_size / 2**20:8.0f} "
                f"{seconds[large]:8.2f} {growth:6.1f}x {peak:8.0f}" + f" {ratio:9.2f}x" * has_peer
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
