"""``best_model``'s scores and probabilities on real sets. Run it on an idle machine.

    MLCORE_DATA=FOLDER python -m benchmarks.best_model [PART] [--only SET ...] [--draws N]

PART is ``sets`` (nine sets, halved), ``few`` (texts, from 300 and 3,000 rows), ``privacy`` (what
leaving out rare words costs) or ``text`` (all of GoEmotions). Texts are read from the folder
``field`` beside FOLDER. ``--hindsight`` adds each set's best default method to ``sets``, and
``--flaml PYTHON``, a Python that has ``flaml[automl]``, adds FLAML on the first split.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd

import mlcore
from benchmarks.cross_fitted import SETS
from benchmarks.timed_fits import PROTOCOL
from mlcore.api.plans import ResultStore, Trial
from mlcore.data.dataset import Dataset
from mlcore.evaluation.calibration import calibration_error
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.splits import blocks_of
from mlcore.features.encoder import ColumnEncoder
from mlcore.methods.registry import METHODS, Setting
from mlcore.models.folds import final_split
from mlcore.models.training import model_for_use

SECONDS, TEXT_SECONDS = 60, 300
MOST_OVERRUN, MOST_CALIBRATION_ERROR = 1.2, 0.05
# The first split alone is a little easier than all three.
LEAST_MICRO_F1, LEAST_ON_FIRST_SPLIT, LEAST_MACRO_F1 = 0.710, 0.718, 0.46
FEW_ROWS, N_FRESH = (300, 3000), 3000
_PRIVACY_METRICS = ["micro_f1", "macro_average_precision"]
TEXT_SETS: dict[str, tuple[str, str | int]] = {
    "goemotions": ("goemotions/train.tsv.gz", "column 2"),
    "anes": ("anes/anes-open-answers.csv.gz", -33),
    "annif": ("annif/annif-archaeology.csv.gz", "subject_uris"),
}


def ours(train: Dataset, test: Dataset, metric: str, seconds: float) -> dict[str, Any]:
    """With an empty store, as at a first use."""
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, MLCORE_HOME=home):
        start = time.monotonic()
        model = mlcore.best_model(train, metric, seconds, progress=False)
        taken = time.monotonic() - start
    probabilities, predicted = model.answers(test)
    value = mlcore.score(test.Y, predicted)[metric]
    error = calibration_error(test.Y, probabilities)
    report = f"{train.name}: {value:.3f}, calibration error {error:.3f}, in {taken:.0f} s."
    print(f"{report} {model!r}\n", file=sys.stderr, flush=True)
    return {"ours": value, "stated": model.score, "calibration": error, "our seconds": taken}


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


def hindsight(names: list[str]) -> pd.DataFrame:
    """Sets x methods, on the splits of ``PROTOCOL``."""
    result = mlcore.compare(names, list(METHODS), repeats=PROTOCOL.count, metrics=["micro_f1"])
    return result.frame().pivot_table("value", "dataset", "method", sort=False)


def sets(options: argparse.Namespace) -> bool:
    names, rows = options.only or SETS, []
    for name in names:
        data = replace(mlcore.load_dataset(name), n_train=None)
        for number, split in enumerate(PROTOCOL.splits(data, seed=0)[: options.draws]):
            asked = data.take(split.train), data.take(split.test), "micro_f1", SECONDS
            rows.append({"set": name, **ours(*asked)})
            if options.flaml and not number:
                rows[-1] |= {"ours, first split": rows[-1]["ours"], **flaml(options.flaml, *asked)}
    runs = pd.DataFrame(rows)
    table = runs.groupby("set", sort=False).mean()
    if options.hindsight:
        table["hindsight"] = hindsight(names).max(axis=1)
    mean, longest = table.mean(), runs["our seconds"].max()
    print(pd.concat([table, mean.to_frame("mean").T]).round(3).to_string(na_rep=""))
    print(f"The longest race took {longest:.1f} s.")
    least = LEAST_ON_FIRST_SPLIT if options.draws == 1 else LEAST_MICRO_F1
    is_good = mean["ours"] >= least and mean["calibration"] <= MOST_CALIBRATION_ERROR
    return bool(is_good and longest <= MOST_OVERRUN * SECONDS)


def field_file(name: str) -> Path:
    return Path(os.environ["MLCORE_DATA"]).expanduser().resolve().parent / "field" / name


def text_draws(options: argparse.Namespace) -> Iterator[tuple[str, Dataset, Dataset]]:
    """For each text set, size and draw: rows to learn from, and fresh rows of other groups."""
    for name in options.only or TEXT_SETS:
        file, labels = TEXT_SETS[name]
        data = mlcore.load_dataset(field_file(file), labels)
        blocks = blocks_of(data, None)
        codes = blocks.codes if blocks else np.arange(data.n_rows)
        for size, seed in product(options.rows, range(options.draws)):
            order = np.random.RandomState(seed).permutation(codes.max() + 1)[codes].argsort()
            fresh = order[size:][codes[order[size:]] != codes[order[size - 1]]][:N_FRESH]
            yield name, data.take(order[:size]), data.take(fresh)


def few(options: argparse.Namespace) -> bool:
    runs = pd.DataFrame(
        {"set": name, "rows": train.n_rows, **ours(train, fresh, "micro_f1", SECONDS)}
        for name, train, fresh in text_draws(options)
    )
    table = runs.groupby(["set", "rows"], sort=False).mean()
    print(table.round(3).to_string())
    return bool(table["calibration"].max() <= MOST_CALIBRATION_ERROR)


def privacy(options: argparse.Namespace) -> bool:
    """Logistic BR for use, with every word and with only those that a model file may hold."""
    rows = []
    setting: Setting = {"learner": "logistic", "cost": 4.0}
    for name, train, test in text_draws(options):
        for words, private in (("all", False), ("kept", True)):
            trial = Trial(train, METHODS["br"], setting, final_split(train), 0, private=private)
            model = model_for_use(trial, METRICS["micro_f1"], ResultStore())
            probabilities, predicted = model.answers(test)
            found = mlcore.score(test.Y, predicted, probabilities, metrics=_PRIVACY_METRICS)
            found = {metric: found[metric] for metric in _PRIVACY_METRICS}
            found["calibration"] = calibration_error(test.Y, probabilities)
            rows.append({"set": name, "rows": train.n_rows, "words": words, **found})
    print(pd.DataFrame(rows).groupby(["set", "rows", "words"], sort=False).mean().round(3))
    return True


def text(options: argparse.Namespace) -> bool:
    file, labels = TEXT_SETS["goemotions"]
    data = mlcore.load_dataset(field_file(file), labels, test=field_file("goemotions/test.tsv.gz"))
    train, test = map(data.take, np.split(np.arange(data.n_rows), [data.n_train or 0]))
    found = ours(data, test, "macro_f1", TEXT_SECONDS)
    if options.flaml:
        found |= flaml(options.flaml, train, test, "macro_f1", TEXT_SECONDS)
    print(f"GoEmotions, macro-F1\n{pd.Series(found).round(3).to_string()}")
    return found["ours"] >= LEAST_MACRO_F1 and found["our seconds"] <= MOST_OVERRUN * TEXT_SECONDS


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sets, few, privacy, text)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=parts)
    parser.add_argument("--only", metavar="SET", nargs="+")
    parser.add_argument("--draws", type=int, default=3)
    parser.add_argument("--rows", type=int, nargs="+", default=FEW_ROWS)
    parser.add_argument("--hindsight", action="store_true")
    parser.add_argument("--flaml", metavar="PYTHON", type=os.path.abspath)
    given = parser.parse_args()
    met = [part(given) for name, part in parts.items() if given.part in (None, name)]
    sys.exit(not all(met))
