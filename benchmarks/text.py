"""Real text against scikit-learn by hand, and a real hierarchy of labels.

    MLCORE_DATA=FOLDER python -m benchmarks.text [ROWS]

It reads ``goemotions`` and ``eisen_FUN`` from the folder ``field`` beside FOLDER. ROWS limits the
text's training rows, for profiling. The sides run at once, each in a process with one thread.
"""

import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import average_precision_score, f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from mlcore import load_dataset, train_model

MOST_GIGABYTES = 2
MOST_TIME_RATIO = 1.5
MOST_SCORE_GAP = 0.01
LEAST_PRECISION = 0.27


def ours(folder: Path, n_rows: int) -> tuple[Any, Any]:
    """The test file's true and predicted labels."""
    data = load_dataset(folder / "train.tsv.gz", "column 2", test=folder / "test.tsv.gz")
    test = data.take(np.arange(data.n_train or 0, data.n_rows))
    train = data.take(np.arange(min(n_rows, data.n_train or 0)))
    return test.Y, train_model(train, "br", threshold_rule="fixed", n_jobs=1).pipeline.predict(test)


def by_hand(folder: Path, n_rows: int) -> tuple[Any, Any]:
    train, test = (
        pd.read_csv(folder / f"{part}.tsv.gz", sep="\t", header=None, dtype=str)
        for part in ("train", "test")
    )
    common = {"min_df": 2, "max_features": 50_000, "sublinear_tf": True}
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", **common),
        TfidfVectorizer(ngram_range=(2, 4), analyzer="char_wb", **common),
    )
    tags = MultiLabelBinarizer()
    Y = tags.fit_transform(train[1].str.split(","))
    model = make_pipeline(terms, OneVsRestClassifier(LinearSVC(dual=False)))
    model.fit(train[0][:n_rows], Y[:n_rows])
    return tags.transform(test[1].str.split(",")), model.predict(test[0])


def measured(side: Callable[[Path, int], Any], folder: Path, n_rows: int) -> dict[str, float]:
    wall, processor = time.perf_counter(), time.process_time()
    with threadpool_limits(1):
        truth, predicted = side(folder, n_rows)
    # macOS counts bytes, Linux kibibytes.
    unit = 1 if sys.platform == "darwin" else 1024
    return {
        "s": time.perf_counter() - wall,
        "CPU s": time.process_time() - processor,
        "peak GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9,
        "micro-F1": f1_score(truth, predicted, average="micro"),
        "macro-F1": f1_score(truth, predicted, average="macro", zero_division=0),
    }


def text(folder: Path, n_rows: int) -> bool:
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        runs = {side: pool.submit(measured, side, folder, n_rows) for side in (ours, by_hand)}
    found = {side.__name__: run.result() for side, run in runs.items()}
    table = pd.DataFrame(found)
    ratios = table["ours"] / table["by_hand"]
    gap = (table["ours"] - table["by_hand"])[["micro-F1", "macro-F1"]].abs().max()
    print(f"GoEmotions, BR\n{table.assign(ratio=ratios).round(3)}", flush=True)
    is_small = found["ours"]["peak GB"] < MOST_GIGABYTES
    return bool(is_small and ratios["CPU s"] <= MOST_TIME_RATIO and gap <= MOST_SCORE_GAP)


def hierarchy(folder: Path) -> bool:
    data = load_dataset(folder / "eisen_FUN.train.arff", test=folder / "eisen_FUN.test.arff")
    test = data.take(np.arange(data.n_train or 0, data.n_rows))
    model = train_model(data, {"method": "extra-trees", "hierarchy": True}).pipeline
    scores, predicted = model.decision_function(test), model.predict(test)
    children, parents = np.array([list(map(data.label_names.index, p)) for p in data.hierarchy]).T
    violations = sum(int((own[:, children] > own[:, parents]).sum()) for own in (scores, predicted))
    precision = average_precision_score(test.Y, scores, average="micro")
    print(f"eisen_FUN, extra trees: {violations} violations, average precision {precision:.4f}")
    return not violations and precision >= LEAST_PRECISION


def main() -> bool:
    field = Path(os.environ.get("MLCORE_DATA", "data")).expanduser().resolve().parent / "field"
    if not field.is_dir():
        sys.exit(__doc__)
    n_rows = int(sys.argv[1]) if sys.argv[1:] else sys.maxsize
    return all([text(field / "goemotions", n_rows), hierarchy(field / "eisen_FUN")])


if __name__ == "__main__":
    sys.exit(not main())
