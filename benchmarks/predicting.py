"""``mlcore predict`` against the same pipeline in plain scikit-learn, in time and memory.

    MLCORE_DATA=FOLDER python -m benchmarks.predicting [ROWS]

Both learn logistic BR from 3,000 GoEmotions texts, in the folder ``field`` beside FOLDER. Both
label ROWS texts (default 20,000) and write the same columns; ours then labels ten times as many.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline, make_union

import mlcore

MOST_FILE_RATIO, MOST_ROW_RATIO, MOST_MEMORY_RATIO = 1.2, 1.5, 1.3
# A child's peak memory would start from its parent's, so a small process in between measures it.
_METER = """
import os, subprocess, sys
_, status, used = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status != 0)
"""
_OURS = "import sys; from mlcore.cli import main; sys.exit(main())"
_BY_HAND = """
import sys, joblib, numpy as np, pandas as pd
(model, names), rows = joblib.load(sys.argv[1]), pd.read_csv(sys.argv[2], keep_default_na=False)
scores = model.predict_proba(rows["text"])
said = scores > 0.3
rows["row"], rows["predicted labels"] = rows.index, ["; ".join(names[row]) for row in said]
predicted = pd.DataFrame(said.astype(int), columns=names).add_prefix("predicted:")
chances = pd.DataFrame(scores, columns=names).add_prefix("score:")
pd.concat([rows, predicted, chances], axis=1).to_csv(sys.argv[3], index=False)
"""


def measured(program: str, *arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak memory of a Python program."""
    command = [sys.executable, "-c", _METER, sys.executable, "-c", program, *map(str, arguments)]
    seconds, peak = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()
    return float(seconds), float(peak)


def median_seconds(label: Callable[[str], Any], texts: pd.Series) -> float:
    taken = []
    for text in texts:
        start = time.thread_time()
        label(text)
        taken.append(time.thread_time() - start)
    return float(np.median(taken))


def main(folder: Path, n_rows: int) -> bool:
    field = Path(os.environ["MLCORE_DATA"]).expanduser().resolve().parent / "field"
    names = ["text", "tags", "id"]
    table = pd.read_csv(field / "goemotions" / "train.tsv.gz", sep="\t", names=names, dtype=str)
    data = mlcore.load_dataset(table[:3000], "tags")
    ours = mlcore.train_model(data, "br", {"learner": "logistic", "cost": 4.0})
    common = {"min_df": 3, "max_features": 50_000, "sublinear_tf": True}
    terms = make_union(
        TfidfVectorizer(ngram_range=(1, 2), token_pattern=r"\w+", **common),
        TfidfVectorizer(ngram_range=(2, 4), analyzer="char_wb", **common),
    )
    plain = make_pipeline(terms, OneVsRestClassifier(LogisticRegression(C=4.0)))
    plain.fit(data.texts["text"], data.Y)
    ours.save(folder / "ours.mlcore")
    joblib.dump((plain, np.array(data.label_names)), folder / "plain.joblib")

    texts = table["text"][3000:3300]
    one_row = median_seconds(lambda text: ours.predict({"text": text}), texts)
    plain_row = median_seconds(lambda text: plain.predict_proba([text]), texts)
    print(f"One row: {1000 * one_row:.1f} ms, {one_row / plain_row:.2f} of scikit-learn's time")

    def labelled(count: int, *program: Any) -> tuple[float, float]:
        new, out = folder / "new.csv", folder / "out.csv"
        table[["id", "text"]].iloc[np.arange(count) % len(table)].to_csv(new, index=False)
        if program:
            return measured(*program, new, out)
        return measured(_OURS, "predict", folder / "ours.mlcore", new, "--out", out)

    seconds, peak = labelled(n_rows)
    plain_seconds, _ = labelled(n_rows, _BY_HAND, folder / "plain.joblib")
    file_ratio = seconds / plain_seconds
    print(f"{n_rows:,} rows: {seconds:.1f} CPU s, {file_ratio:.2f} of scikit-learn's", flush=True)
    memory_ratio = labelled(10 * n_rows)[1] / peak
    print(f"Ten times the rows: {memory_ratio:.2f} of the peak memory")
    is_quick = file_ratio <= MOST_FILE_RATIO and one_row <= MOST_ROW_RATIO * plain_row
    return is_quick and memory_ratio <= MOST_MEMORY_RATIO


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 20_000))
