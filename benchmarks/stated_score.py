"""Does the score that ``best_model`` states hold on fresh rows? A seeded simulation.

    python -m benchmarks.stated_score [--draws N] [--rows 200 500] [--quick]

The data is generated: 16 labels, from common to rare. With ``--quick`` only two linear methods
race, untuned, which takes a second or two for each draw. Otherwise the whole short list does.
"""

import argparse
import os
import sys
import tempfile
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import norm

import mlcore
from mlcore.api.best import race_for
from mlcore.api.plans import Recipe
from mlcore.data.dataset import Dataset

MOST_GAP, LEAST_COVERAGE = 0.04, 0.85
FREQUENCIES = np.geomspace(0.35, 0.005, 16)
N_FEATURES, N_FRESH, SECONDS = 20, 10_000, 60
QUICK = [
    [Recipe("br", {"learner": "logistic"}, "BR, logistic")],
    [Recipe("br", {"cost": 8.0}, "BR, SVM")],
]


def generated(n_rows: int, seed: int) -> tuple[Dataset, Dataset]:
    """Rows to learn from, and fresh ones. The seed also draws how noisy the labels are."""
    random = np.random.RandomState(seed)
    weights = random.normal(size=(N_FEATURES, len(FREQUENCIES)))
    X, noise = random.normal(size=(n_rows + N_FRESH, N_FEATURES)), random.uniform(0.3, 1.2)
    leaning = X @ (weights / np.linalg.norm(weights, axis=0))
    leaning += noise * random.normal(size=leaning.shape)
    Y = leaning > norm.isf(FREQUENCIES) * np.hypot(1, noise)
    table = pd.DataFrame(X).add_prefix("x").join(pd.DataFrame(Y.astype(int)).add_prefix("y"))
    data = mlcore.load_dataset(table, -len(FREQUENCIES))
    return data.take(np.arange(n_rows)), data.take(np.arange(n_rows, data.n_rows))


def one_draw(n_rows: int, metric: str, seed: int, quick: bool) -> dict[str, float]:
    data, fresh = generated(n_rows, seed)
    race = race_for(data, metric, SECONDS, seed, entrants=QUICK if quick else None, tune=not quick)
    *_, winner = race.run()
    assert not isinstance(winner, tuple)
    real = mlcore.score(fresh.Y, winner.model.pipeline.predict(fresh))[metric]
    low, high = winner.interval
    gap = winner.score - real
    return {
        "fresh": real,
        "bias": gap,
        "gap": abs(gap),
        "held": low <= real <= high,
        "width": high - low,
    }


def simulate(sizes: list[int], draws: int, quick: bool) -> pd.DataFrame:
    cases = product(["micro_f1", "macro_f1"], sizes, range(draws))
    return pd.DataFrame(
        {"metric": metric, "rows": n_rows, **one_draw(n_rows, metric, n_rows + draw, quick)}
        for metric, n_rows, draw in cases
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=10, help="for each size and metric")
    parser.add_argument("--rows", type=int, nargs="+", default=[200, 500, 1000, 2000])
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["MLCORE_HOME"]:
        runs = simulate(options.rows, options.draws, options.quick)
    print(runs.groupby(["metric", "rows"]).mean().round(3).to_string(), end="\n\n")
    means = runs.drop(columns="rows").groupby("metric").mean()
    print(means.round(3).to_string())
    sys.exit(bool((means["gap"] > MOST_GAP).any() or (means["held"] < LEAST_COVERAGE).any()))
