"""Peak memory on large data, and how fit time grows with the rows.

    MLCORE_DATA=FOLDER python -m benchmarks.scale [METHOD ...]

Each case runs in a new process, so its peak is its own. The peak includes loading the data.
On Linux a case may reserve at most 6 GB, so it fails before it can exhaust the machine.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor

import pandas as pd

from benchmarks.generated import N_ROWS, mediamill_shaped
from mlcore.data.sources.library import load_named
from mlcore.evaluation.metrics import set_metrics
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import get_method

METHODS = ("lc-rakel", "mll-bct")
GENERATED = f"generated, {N_ROWS:,} rows"
SETS = ("corel5k", "bibtex", "arts1", GENERATED)
GROWTH_ROWS = (4_000, 40_000)
MOST_GIGABYTES = 4
MOST_GROWTH = 15
CAP_BYTES = 6 * 10**9


def cap_memory() -> None:
    """As ``ulimit -v`` does, unless the limit is lower already. Only Linux enforces it."""
    limit, hard = resource.getrlimit(resource.RLIMIT_AS)
    if sys.platform == "linux" and (limit == resource.RLIM_INFINITY or limit > CAP_BYTES):
        resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, hard))


def one_split(method: str, name: str) -> dict[str, float]:
    """Fit and predict one 50/50 split with the default settings."""
    data = mediamill_shaped() if name == GENERATED else load_named(name)
    [(train, test)] = Protocol("repeats", 1).splits(data, seed=0)
    model = get_method(method).build()
    wall, processor = time.perf_counter(), time.process_time()
    predicted = model.fit(data.X[train], data.Y[train]).predict(data.X[test])
    # macOS counts bytes, Linux kibibytes.
    unit = 1 if sys.platform == "darwin" else 1024
    return {
        "s": time.perf_counter() - wall,
        "CPU s": time.process_time() - processor,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9,
        "micro-F1": set_metrics(data.Y[test], predicted)["micro_f1"],
    }


def fit_seconds(method: str, n_rows: int) -> dict[str, float]:
    data, model = mediamill_shaped(n_rows), get_method(method).build()
    wall, processor = time.perf_counter(), time.process_time()
    model.fit(data.X, data.Y)
    return {"s": time.perf_counter() - wall, "CPU s": time.process_time() - processor}


def main(methods: Sequence[str] = METHODS) -> bool:
    """Print two tables for each method, and return whether every target is met."""
    met = True
    # A child of the fork server starts small; a spawned one would inherit this process's peak.
    fresh = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, fresh, cap_memory, max_tasks_per_child=1) as alone:
        for method in methods:
            splits = pd.DataFrame({s: alone.submit(one_split, method, s).result() for s in SETS}).T
            print(f"{get_method(method).title}: one 50/50 split (under {MOST_GIGABYTES} GB)")
            print(splits.round(3).to_string(), flush=True)
            fits = pd.DataFrame(
                {f"{n:,} rows": alone.submit(fit_seconds, method, n).result() for n in GROWTH_ROWS}
            )
            fits["growth"] = fits.iloc[:, 1] / fits.iloc[:, 0]
            print(f"{get_method(method).title}: fit on generated rows (at most {MOST_GROWTH}x)")
            print(fits.round(2).to_string(), flush=True)
            met &= splits["peak GB"].max() < MOST_GIGABYTES and fits.growth["s"] <= MOST_GROWTH
    return bool(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or METHODS))
