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
    samples = [(name, "plain", name, {}) for name in METHODS if name != "kernel-ridge"]
    samples += OTHERS
    for number, (name, kind, method, setting) in enumerate(samples):
        if not (FOLDER / f"{name}.mlcore").exists():
            rule = "fixed" if "strict" in setting else list(RULES)[number % len(RULES)]
            setting = quick(METHODS[method]) | setting
            model = train_model(sets[kind], method, setting, threshold_rule=rule)
            model.save(FOLDER / f"{name}.mlcore")
            rows = "rows.arff" if kind == "sparse" else "rows.csv"
            model.predict(FOLDER / rows, out=FOLDER / f"{name}.csv")


def text_samples():
    """Text in each of its forms, categories, lists of numbers and a hierarchy."""
    folder = FOLDER.with_name("model-3")
    folder.mkdir(exist_ok=True)
    frame = pd.read_csv(ROOT / "sample_data" / "tickets.csv")[:24]
    frame["sizes"] = [[len(text), text.count(".")] for text in frame["text"]]
    frame["via"] = ["mail", "mail;chat", "chat;phone", "phone;mail"] * 6
    if not (folder / "rows.csv").exists():
        written(frame[20:].drop(columns="tags"), folder / "rows.csv")
    data = replace(load_dataset(frame[:20], "tags"), links=(("refund", "billing"),))
    # The sentence model is a table of random numbers for a few words, to keep its sample small.
    meaning = {"text": "both", "sentence_model": "tests/models/tiny-sentence-model"}
    for method, setting in {"br": {}, "llsf": {}, "kernel-ridge": meaning}.items():
        if not (folder / f"{method}.mlcore").exists():
            setting = quick(METHODS[method]) | setting
            model = train_model(data, {"method": method, "hierarchy": True}, setting)
            model.save(folder / f"{method}.mlcore")
            model.predict(folder / "rows.csv", out=folder / f"{method}.csv")


if __name__ == "__main__":
    main()
    text_samples()
