"""The cross-fitted MLL-BCT against the paper's form and four other methods.

    python -m venv boomer && boomer/bin/pip install mlrl-boomer==0.12.3
    MLCORE_DATA=FOLDER python -m benchmarks.cross_fitted --boomer boomer/bin/python

Every method runs with its defaults on the same splits, on one thread, and says yes above its
fixed cutoff: a probability of 0.5, or a margin of 0. Times are CPU seconds of a fit.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mlcore.arrays import Floats, dense
from mlcore.data.dataset import Dataset
from mlcore.data.library import load_named
from mlcore.evaluation.metrics import all_metrics
from mlcore.evaluation.splits import Protocol, Split
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS, Setting

TUNING_SETS = ("emotions", "birds", "yeast", "medical", "enron")
HELD_OUT_SETS = ("flags", "scene", "genbase", "cal500")
PROTOCOL = Protocol("repeats", 3, 0.5)
OURS, PAPERS = "mll-bct-cross-fitted", "mll-bct"
COMPARED = (OURS, PAPERS, "br-xgboost", "extra-trees", "lift")
KEPT_SHARES = (0.5, 0.25, 0.1)
METRICS = ["average_precision", "micro_f1"]


def registry_run(name: str, setting: Setting, data: Dataset, split: Split) -> tuple[Floats, float]:
    """Test scores less the method's cutoff, and the seconds of the fit."""
    model = METHODS[name].build(setting, seed=0, n_jobs=1)
    start = time.process_time()
    model.fit(data.X[split.train], data.Y[split.train])
    seconds = time.process_time() - start
    return label_scores(model, data.X[split.test]) - METHODS[name].cutoff, seconds


def boomer_run(python: str, folder: Path, data: Dataset, split: Split) -> tuple[Floats, float]:
    """The same from BOOMER, whose result is kept in ``folder`` because it is slow."""
    result = folder / f"{data.fingerprint[:16]}-{split.key[:16]}.npz"
    if not result.exists():
        X, rows = dense(data.X), folder / "split.npz"
        np.savez(rows, X=X[split.train], Y=data.Y[split.train], X_test=X[split.test])
        script = Path(__file__).with_name("boomer_scores.py")
        subprocess.run([python, script, rows, result], check=True)
        rows.unlink()
    with np.load(result) as saved:
        return saved["scores"], float(saved["seconds"])


def measure(boomer: str | None, folder: Path) -> Iterator[dict[str, object]]:
    for name in TUNING_SETS + HELD_OUT_SETS:
        data = load_named(name)
        for split in PROTOCOL.splits(data, seed=0):
            runs = {method: registry_run(method, {}, data, split) for method in COMPARED}
            for share in KEPT_SHARES:
                runs[f"kept {share}"] = registry_run(PAPERS, {"kept_share": share}, data, split)
            if boomer:
                runs["boomer"] = boomer_run(boomer, folder, data, split)
            for method, (scores, seconds) in runs.items():
                metrics = all_metrics(data.Y[split.test], (scores > 0).astype(int), scores)
                yield {"set": name, "method": method, "seconds": seconds, **metrics}


def with_summaries(table: pd.DataFrame) -> pd.DataFrame:
    """Sets x methods, then the mean and average rank of each group of sets."""
    groups = {"tuning": TUNING_SETS, "held-out": HELD_OUT_SETS, "all": table.index}
    # Differences below the printed digits count as ties.
    ranks = table.round(3).rank(axis=1, ascending=False)
    means = {f"mean, {name}": table.loc[list(sets)].mean() for name, sets in groups.items()}
    places = {f"rank, {name}": ranks.loc[list(sets)].mean() for name, sets in groups.items()}
    return pd.concat([table, pd.DataFrame(means | places).T])


def main(boomer: str | None = None, folder: Path | None = None) -> None:
    with threadpool_limits(1), tempfile.TemporaryDirectory() as scratch:
        results = pd.DataFrame(measure(boomer, folder or Path(scratch)))
    means = {
        value: results.pivot_table(value, "set", "method", sort=False)
        for value in [*METRICS, "seconds"]
    }
    compared = [*COMPARED, "boomer"] if boomer else list(COMPARED)
    for metric in METRICS:
        print(f"\n{metric}, {PROTOCOL.describe()}")
        print(with_summaries(means[metric][compared]).round(3).to_string())
    times = means["seconds"].div(means["seconds"][PAPERS], axis=0)
    times.loc["geometric mean"] = np.exp(np.log(times).mean())
    print(f"\nFit time as a multiple of {PAPERS}'s (target for {OURS}: at most 6)")
    print(times.round(2).to_string())
    reduced = [PAPERS, *(f"kept {share}" for share in KEPT_SHARES)]
    print("\nMLL-BCT with fewer columns, mean of all sets")
    print(pd.DataFrame({m: means[m][reduced].mean() for m in METRICS}).round(3).to_string())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boomer", metavar="PYTHON", help="a Python that has mlrl-boomer")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="reuse BOOMER's results here")
    options = parser.parse_args()
    if options.keep:
        options.keep.mkdir(parents=True, exist_ok=True)
    main(options.boomer, options.keep)
