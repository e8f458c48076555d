"""Add any sample that tests/formats lacks: ``python -m tests.models.make_samples``.

A sample stands for the files that users have saved, so one that exists is never written again.
"""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from mlcore import load_dataset, train_model
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS
from tests.models.walks import FEATURES, LABELS, quick, walks, word_counts, written
from tests.real_data import ROOT

FOLDER = ROOT / "tests" / "formats" / "model-1"
# Beside each method's own sample: the name, training set, method and setting of the other paths.
OTHERS = [
    ("k-means", "two labels", "mll-bct", {"clustering": "k-means", "kept_share": 0.5}),
    ("dbscan", "two labels", "mll-bct", {"clustering": "dbscan"}),
    ("leaves", "two labels", "mll-bct", {"cluster_feature": "leaf"}),
    ("no-ridge", "two labels", "mll-bct-cross-fitted", {"use_ridge": False, "n_folds": 2}),
    ("mixed-scores", "plain", "reel", {"adjust_scores": True, "min_correlation": 0.5}),
    ("constant-labels", "constant", "rakel", {"labelset_size": 1, "strict": True}),
    ("many-rows", "long", "lp", {}),
    ("tags", "tags", "br", {}),
    ("logistic", "plain", "lp", {"learner": "logistic"}),
    ("random-forest", "two labels", "cc", {"learner": "random-forest"}),
    ("xgboost", "two labels", "rakel", {"learner": "xgboost"}),
    ("sparse-trees", "sparse", "mll-bct", {}),
    ("sparse-centres", "sparse", "lift", {}),
]


def training_sets(scratch):
    def loaded(frame, labels=LABELS):
        return load_dataset(written(frame, scratch / "walks.csv"), labels)

    frame = walks(90)
    tags = [";".join(np.array(LABELS)[row == 1]) for row in frame[LABELS].to_numpy()]
    return {
        "plain": loaded(frame),
        "two labels": loaded(frame.drop(columns=LABELS[2:]), LABELS[:2]),
        "constant": loaded(frame.assign(lake=0, busy=1)),
        "long": loaded(walks(5001).drop(columns=LABELS[2:]), LABELS[:2]),
        "tags": loaded(frame[FEATURES].assign(tags=tags), "tags"),
        "sparse": load_dataset(word_counts(scratch / "words.arff")),
    }


def main():
    FOLDER.mkdir(exist_ok=True)
    if not (FOLDER / "rows.csv").exists():
        written(walks(8, seed=1).drop(columns=LABELS), FOLDER / "rows.csv")
        word_counts(FOLDER / "rows.arff", 8, seed=1)
    with TemporaryDirectory() as scratch:
        sets = training_sets(Path(scratch))
    samples = [(name, "plain", name, {}) for name in METHODS] + OTHERS
    for number, (name, kind, method, setting) in enumerate(samples):
        if not (FOLDER / f"{name}.mlcore").exists():
            rule = "fixed" if "strict" in setting else list(RULES)[number % len(RULES)]
            setting = quick(METHODS[method]) | setting
            model = train_model(sets[kind], method, setting, threshold_rule=rule)
            model.save(FOLDER / f"{name}.mlcore")
            rows = "rows.arff" if kind == "sparse" else "rows.csv"
            model.predict(FOLDER / rows, out=FOLDER / f"{name}.csv")


def text_samples():
    """What only version 2 can hold."""
    folder = FOLDER.with_name("model-2")
    folder.mkdir(exist_ok=True)
    frame = pd.read_csv(ROOT / "sample_data" / "tickets.csv")[:24]
    frame["sizes"] = [[len(text), text.count(".")] for text in frame["text"]]
    if not (folder / "rows.csv").exists():
        written(frame[20:].drop(columns="tags"), folder / "rows.csv")
    roles = {"customer": "group", "text": "text", "sizes": "number"}
    data = load_dataset(frame[:20], "tags", columns=roles)
    data = replace(data, schema=replace(data.schema, hierarchy=(("refund", "billing"),)))
    for method in ("br", "br-xgboost", "llsf"):
        if not (folder / f"{method}.mlcore").exists():
            model = train_model(data, {"method": method, "hierarchy": True}, quick(METHODS[method]))
            model.save(folder / f"{method}.mlcore")
            model.predict(folder / "rows.csv", out=folder / f"{method}.csv")


def notation_sample():
    """Version 2 with a file's notation: no header, its separator, a unit, and the day first."""
    folder = FOLDER.with_name("model-2-notation")
    if folder.exists():
        return
    folder.mkdir()
    lines = [f"{km} km;{km + 9}/04/2024;{['easy', 'long,hill'][km > 8]}\n" for km in range(16)]
    (folder / "rows.csv").write_text("2 km;01/05/2024\n15;02/05/2024\n")
    with TemporaryDirectory() as scratch:
        (path := Path(scratch) / "walks.csv").write_text("".join(lines))
        data = load_dataset(path, "column 3", header=False, columns={"column 2": "time"})
    model = train_model(data, "br")
    assert model.schema.notation.separator
    assert model.schema.notation.units
    model.save(folder / "br.mlcore")
    model.predict(folder / "rows.csv", out=folder / "br.csv")


if __name__ == "__main__":
    main()
    text_samples()
    notation_sample()
