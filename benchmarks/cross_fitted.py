"""The cross-fitted MLL-BCT against the paper's form and four other methods.

    python -m venv boomer && boomer/bin/pip install mlrl-boomer==0.12.3
    MLCORE_DATA=FOLDER python -m benchmarks.cross_fitted --boomer boomer/bin/python

Every method runs with its defaults on the same splits, on one thread, and says yes above its
fixed cutoff: a probability of 0.5, or a margin of 0. Times are CPU seconds of a fit.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.timed_fits import (
    METRICS,
    PROTOCOL,
    Boomer,
    Registered,
    mean_results,
    relative_times,
)
from mlcore.evaluation.ranking import TIE_DECIMALS

# The defaults were chosen on the first group alone. Keep it so.
GROUPS = {
    "tuning": ["emotions", "birds", "yeast", "medical", "enron"],
    "held-out": ["flags", "scene", "genbase", "cal500"],
}
SETS = GROUPS["tuning"] + GROUPS["held-out"]
OURS, PAPERS = "mll-bct-cross-fitted", "mll-bct"
COMPARED = (OURS, PAPERS, "br-xgboost", "extra-trees", "lift")
# Shown but not ranked: how much of the gain comes from cross-fitting alone.
NO_RIDGE = "without ridge"
MOST_TIME = 6


def with_summaries(table: pd.DataFrame) -> pd.DataFrame:
    """Sets x methods, then the mean and the average rank of each group of sets."""
    groups = {**GROUPS, "all": SETS}
    ranks = table.drop(columns=NO_RIDGE).round(TIE_DECIMALS).rank(axis=1, ascending=False)
    means = {f"mean, {name}": table.loc[sets].mean() for name, sets in groups.items()}
    places = {f"rank, {name}": ranks.loc[sets].mean() for name, sets in groups.items()}
    return pd.concat([table, pd.DataFrame(means | places).T])


def leads(summary: pd.DataFrame) -> bool:
    """A higher mean than MLL-BCT and BR-XGBoost, and the best average rank of all."""
    means, ranks = summary.loc["mean, all"], summary.loc["rank, all"]
    higher = means[OURS] > means[[PAPERS, "br-xgboost"]].max()
    return bool(higher and ranks[OURS] < ranks.drop(OURS).min())


def main(boomer: str | None = None, folder: Path | None = None) -> bool:
    """Print the tables, and return whether the targets are met."""
    methods: dict[str, Registered | Boomer] = {name: Registered(name) for name in COMPARED}
    if boomer:
        methods["boomer"] = Boomer(boomer)
    methods[NO_RIDGE] = Registered(OURS, {"use_ridge": False})
    with tempfile.TemporaryDirectory() as scratch:
        means = mean_results(SETS, methods, folder or Path(scratch))
    summaries = {metric: with_summaries(means[metric]) for metric in METRICS}
    for metric, summary in summaries.items():
        print(f"\n{metric}, {PROTOCOL.describe()}\n{summary.round(3).to_string(na_rep='')}")
    times = relative_times(means["seconds"], PAPERS)
    print(f"\nFit time as a multiple of {PAPERS}'s (target for {OURS}: at most {MOST_TIME})")
    print(times.round(2).to_string())
    return all(map(leads, summaries.values())) and bool(times[OURS].max() <= MOST_TIME)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boomer", metavar="PYTHON", help="a Python that has mlrl-boomer")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse each fit here")
    options = parser.parse_args()
    sys.exit(not main(options.boomer, options.keep))
