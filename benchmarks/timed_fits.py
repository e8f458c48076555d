"""Scores and fit times on shared splits, for the benchmarks that compare accuracy."""

import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from mlcore.arrays import dense
from mlcore.data.dataset import Dataset
from mlcore.data.sources.library import load_named
from mlcore.engine.units import Unit, digest
from mlcore.evaluation.metrics import all_metrics
from mlcore.evaluation.splits import Protocol, Split
from mlcore.methods.base import label_scores
from mlcore.methods.registry import METHODS, Setting

PROTOCOL = Protocol("repeats", 3, 0.5, split_by="row")
METRICS = ("average_precision", "micro_f1")


@dataclass(frozen=True)
class Registered:
    """A method of the registry, on one thread."""

    name: str
    setting: Setting = field(default_factory=dict)

    def result(self, data: Dataset, split: Split, folder: Path) -> Path:
        """A file with the test rows' scores and predictions, and the CPU seconds of the fit."""
        unit = Unit(data, METHODS[self.name], self.setting, split, seed=0)
        # A unit's key leaves out the cutoff, on which the predictions depend.
        path = folder / f"{self.name}-{digest([unit.key, unit.method.cutoff(self.setting)])}.npz"
        if not _is_complete(path):
            model = unit.build(n_jobs=1).method
            with threadpool_limits(1):
                start = time.process_time()
                model.fit(data.X[split.train], data.Y[split.train])
                seconds = time.process_time() - start
                scores = label_scores(model, data.X[split.test])
                predicted = model.predict(data.X[split.test])
            np.savez(path, scores=scores, predicted=predicted, seconds=seconds)
        return path


@dataclass(frozen=True)
class Boomer:
    """BOOMER, run by a Python of its own because it needs an older scikit-learn."""

    python: str

    def result(self, data: Dataset, split: Split, folder: Path) -> Path:
        path = folder / f"boomer-{digest([data.fingerprint, split.key])}.npz"
        if not _is_complete(path):
            X, rows = dense(data.X), path.with_suffix(".rows.npz")
            # Our methods drop constant columns. Among genbase's, BOOMER gives up after one rule.
            X = X[:, np.ptp(X[split.train], axis=0) != 0]
            np.savez(rows, X=X[split.train], Y=data.Y[split.train], X_test=X[split.test])
            script = Path(__file__).with_name("boomer_scores.py")
            subprocess.run([self.python, script, rows, path], check=True)
            rows.unlink()
        return path


def _is_complete(path: Path) -> bool:
    """A file that an earlier release kept has no predictions."""
    if not path.exists():
        return False
    with np.load(path) as saved:
        return "predicted" in saved


def mean_results(
    sets: Sequence[str], methods: Mapping[str, Registered | Boomer], folder: Path
) -> dict[str, pd.DataFrame]:
    """For each metric and for "seconds", the means over the splits: sets x methods.

    A fit whose result is in ``folder`` already is not run again.
    """
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for data in map(load_named, sets):
        for split in PROTOCOL.splits(data, seed=0):
            for name, method in methods.items():
                with np.load(method.result(data, split, folder)) as saved:
                    metrics = all_metrics(data.Y[split.test], saved["predicted"], saved["scores"])
                    seconds = float(saved["seconds"])
                rows.append({"set": data.name, "method": name, "seconds": seconds, **metrics})
    table = pd.DataFrame(rows)
    return {
        value: table.pivot_table(value, "set", "method", sort=False)
        for value in (*METRICS, "seconds")
    }


def relative_times(seconds: pd.DataFrame, reference: str) -> pd.DataFrame:
    times = seconds.div(seconds[reference], axis=0)
    times.loc["geometric mean"] = np.exp(np.log(times).mean())
    return times
