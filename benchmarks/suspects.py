"""``suspect_labels`` against cleanlab with logistic regression, on planted mistakes.

    MLCORE_DATA=FOLDER python -m benchmarks.suspects [SET ...]

One label is flipped in a tenth of the rows. A list is cut at as many entries as there are flips,
and scored by the share of them that are planted: as pairs of a row and a label, and as rows.
"""

import os
import sys
import tempfile
from dataclasses import replace
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from cleanlab.multilabel_classification import filter as issues
from cleanlab.multilabel_classification import rank

import mlcore
from mlcore.arrays import Floats, Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.runner import run_units
from mlcore.engine.store import ResultStore
from mlcore.models.suspects import Search

GROUPS = {
    "design sets": ["emotions", "birds", "yeast", "medical", "enron"],
    "other sets": ["flags", "genbase", "scene", "cal500", "arts1", "bibtex", "corel5k"],
}
# The design was chosen on another draw. A large set has enough flips in one.
SEEDS, LARGE = (1, 2, 3), 4000


def logistic_scores(data: Dataset, seed: int) -> Floats:
    """scikit-learn's logistic regression for each label, on the folds that we use."""
    units = {trial.units[0].key: trial.units[0] for trial in Search(data, seed).linear}
    scores = np.zeros(data.Y.shape)
    for result in run_units(list(units.values()), ResultStore()):
        scores[units[result.key].split.test] = result.scores
    return scores


def cleanlab_shares(Y: Labels, scores: Floats, planted: Labels) -> tuple[float, float]:
    """Of pairs and of rows. Each is the better of its quality alone, and its flagged ones first."""
    lists, count = [np.flatnonzero(row).tolist() for row in Y], planted.sum()
    flagged = issues.find_multilabel_issues_per_class(lists, scores, n_jobs=1)

    def share(quality: Floats, first: Any, wrong: Any) -> float:
        orders = (np.argsort(own.ravel(), kind="stable") for own in (quality, quality - first))
        return max(wrong.ravel()[order[:count]].mean() for order in orders)

    return (
        share(rank.get_label_quality_scores_per_class(lists, scores), flagged, planted),
        share(rank.get_label_quality_scores(lists, scores), flagged.any(1), planted.any(1)),
    )


def measured(data: Dataset, seed: int) -> dict[str, float]:
    random, planted = np.random.RandomState(seed), np.zeros_like(data.Y)
    count = data.n_rows // 10
    planted[random.permutation(data.n_rows)[:count], random.randint(data.n_labels, size=count)] = 1
    noisy = replace(data, Y=data.Y ^ planted, n_train=None)
    ours = mlcore.suspect_labels(noisy, seed)
    rows, labels = ours["row"], pd.Index(data.label_names).get_indexer(ours["label"])
    theirs = cleanlab_shares(noisy.Y, logistic_scores(noisy, seed), planted)
    return {
        "our pairs": planted[rows, labels][:count].sum() / count,
        "cleanlab's pairs": theirs[0],
        "our rows": planted[rows.unique()[:count]].sum() / count,
        "cleanlab's rows": theirs[1],
    }


def main(names: list[str]) -> bool:
    found = {}
    for name in names or [name for group in GROUPS.values() for name in group]:
        data = mlcore.load_dataset(name)
        with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, MLCORE_HOME=home):
            draws = [measured(data, seed) for seed in (SEEDS[:1] if data.n_rows > LARGE else SEEDS)]
        found[name] = pd.DataFrame(draws).mean()
        print(name, found[name].round(3).tolist(), file=sys.stderr, flush=True)
    table = pd.DataFrame(found).T
    means = {title: table[table.index.isin(group)].mean() for title, group in GROUPS.items()}
    mean = table.mean()
    print(pd.concat([table, pd.DataFrame(means | {"all": mean}).T]).dropna().round(3).to_string())
    return all(mean[f"our {unit}"] >= mean[f"cleanlab's {unit}"] for unit in ("pairs", "rows"))


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))
