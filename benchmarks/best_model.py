"""``best_model`` against hindsight, and against FLAML in the same time. Run it on an idle machine.

    python -m venv flaml && flaml/bin/pip install "flaml[automl]"
    MLCORE_DATA=FOLDER python -m benchmarks.best_model [sets | text] [--flaml flaml/bin/python]

Hindsight is each set's best mean over all the methods at their defaults. FLAML runs on each set's
first split only. ``text`` reads ``goemotions`` from the folder ``field`` beside FOLDER.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd

import mlcore
from benchmarks.cross_fitted import GROUPS, SETS
from benchmarks.timed_fits import PROTOCOL
from mlcore.data.dataset import Dataset
from mlcore.features.encoder import ColumnEncoder
from mlcore.methods.registry import METHODS

SECONDS, TEXT_SECONDS = 60, 300
MOST_GAP, MOST_OVERRUN, LEAST_MACRO_F1 = 0.005, 1.2, 0.46


def ours(train: Dataset, test: Dataset, metric: str, seconds: float) -> dict[str, Any]:
    """With an empty store, as at a first use."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, MLCORE_HOME=home):
        start = time.monotonic()
        model = mlcore.best_model(train, metric, seconds, progress=False)
        taken = time.monotonic() - start
    value = mlcore.score(test.Y, model.pipeline.predict(test))[metric]
    print(f"{train.name}: {value:.3f} in {taken:.0f} s. {model!r}\n", file=sys.stderr, flush=True)
    return {"ours": value, "our seconds": taken, "stated": model.score}


def flaml(python: str, train: Dataset, test: Dataset, metric: str, seconds: float) -> dict:
    """It gets text as our tree methods do, for free: all our terms would swamp its trees."""
    encoder = ColumnEncoder("words")
    parts = encoder.fit_transform(train), train.Y, encoder.transform(test)
    with tempfile.TemporaryDirectory() as folder:
        rows, result = Path(folder, "split.joblib"), Path(folder, "result.npz")
        joblib.dump(parts, rows)
        script = Path(__file__).with_name("flaml_answers.py")
        subprocess.run([python, script, rows, result, str(seconds)], check=True, cwd=folder)
        with np.load(result) as saved:
            value = mlcore.score(test.Y, saved["predicted"])[metric]
            return {"FLAML": value, "FLAML seconds": float(saved["seconds"])}


def hindsight() -> pd.DataFrame:
    """Sets x methods, on the splits of ``PROTOCOL``."""
    result = mlcore.compare(SETS, list(METHODS), repeats=PROTOCOL.count, metrics=["micro_f1"])
    return result.frame().pivot_table("value", "dataset", "method", sort=False)


def sets(python: str | None) -> bool:
    defaults, rows = hindsight(), []
    for name in SETS:
        data = replace(mlcore.load_dataset(name), n_train=None)
        for number, split in enumerate(PROTOCOL.splits(data, seed=0)):
            asked = data.take(split.train), data.take(split.test), "micro_f1", SECONDS
            rows.append({"set": name, **ours(*asked)})
            if python and not number:
                rows[-1] |= {"ours, first split": rows[-1]["ours"], **flaml(python, *asked)}
    runs = pd.DataFrame(rows)
    table = runs.groupby("set", sort=False).mean().assign(hindsight=defaults.max(axis=1))
    means = {name: table.loc[group].mean() for name, group in {**GROUPS, "all": SETS}.items()}
    table = pd.concat([table, pd.DataFrame(means).T])
    print(table.round(3).assign(method=defaults.idxmax(axis=1)).to_string(na_rep=""))
    print(f"The longest race took {(longest := runs['our seconds'].max()):.1f} s.")
    is_close = means["all"]["ours"] >= means["all"]["hindsight"] - MOST_GAP
    return bool(is_close and longest <= MOST_OVERRUN * SECONDS)


def text(python: str | None) -> bool:
    folder = Path(os.environ["MLCORE_DATA"]).expanduser().resolve().parent / "field" / "goemotions"
    data = mlcore.load_dataset(folder / "train.tsv.gz", "column 2", test=folder / "test.tsv.gz")
    train, test = map(data.take, np.split(np.arange(data.n_rows), [data.n_train or 0]))
    found = ours(data, test, "macro_f1", TEXT_SECONDS)
    found |= flaml(python, train, test, "macro_f1", TEXT_SECONDS) if python else {}
    print(f"GoEmotions, macro-F1\n{pd.Series(found).round(3).to_string()}")
    return found["ours"] >= LEAST_MACRO_F1 and found["our seconds"] <= MOST_OVERRUN * TEXT_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["sets", "text"])
    parser.add_argument("--flaml", metavar="PYTHON", type=os.path.abspath, help="a Python with it")
    options = parser.parse_args()
    parts = [part for part in (sets, text) if options.part in (None, part.__name__)]
    met = [part(options.flaml) for part in parts]
    sys.exit(not all(met))
