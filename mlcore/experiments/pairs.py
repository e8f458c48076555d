"""Each pair of methods on each data set: their difference, its interval, and the word for it."""

from collections.abc import Callable, Sequence
from itertools import combinations
from math import comb

import pandas as pd

from mlcore.evaluation.bootstrap import Bootstrap
from mlcore.evaluation.differences import Difference
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ties import on_splits
from mlcore.experiments.results import Part, Results

COLUMNS = ["dataset", "metric", "first", "second", "difference", "low", "high", "verdict", "test"]
T_TEST, BOOTSTRAP = "corrected resampled t-test", "paired bootstrap"


def pair_differences(results: Results, part: Part, metric: str) -> pd.DataFrame:
    """Of the methods that finished there. One data set's intervals hold together."""
    values = results.values[results.values["metric"] == metric]
    rows = []
    for dataset, own in values.groupby("dataset", sort=False):
        splits = own.pivot(index="split", columns="method", values="value")
        planned = results.planned[str(dataset)]
        names = [name for name in part.titles if (own["method"] == name).sum() >= planned]
        pairs = comb(len(names), 2)
        resampled = (
            _resampled(results, str(dataset), names, metric) if pairs and planned == 1 else None
        )
        columns = {name: splits[name].to_numpy() for name in names}
        for first, second in combinations(names, 2):
            found = (resampled and resampled(first, second, pairs)) or on_splits(
                columns[first],
                columns[second],
                KNOWN_METRICS[metric],
                results.experiment.protocol,
                pairs,
            )
            test = BOOTSTRAP if planned == 1 else T_TEST
            figures = found.mean, found.low, found.high
            rows.append((dataset, metric, first, second, *figures, found.word, test))
    return pd.DataFrame(rows, columns=COLUMNS)


def _resampled(
    results: Results, dataset: str, names: Sequence[str], metric: str
) -> Callable[[str, str, int], Difference | None] | None:
    """For the methods whose rows' answers are at hand, which those run elsewhere are not."""
    evidence = results.evidence
    found = (
        {name: one for name in names for one in evidence.answers(dataset, name)} if evidence else {}
    )
    if len(found) < 2:
        return None
    trial, places = next(iter(found.values()))[0], list(found)
    test, groups = trial.split.test, trial.data.blocks.get("group")
    answers = [(predicted, scores) for _, predicted, scores in found.values()]
    codes = groups.codes[test] if groups else None
    bootstrap = Bootstrap(metric, trial.data.Y[test], answers, codes, trial.seed)

    def difference(first: str, second: str, pairs: int) -> Difference | None:
        if first not in found or second not in found:
            return None
        return bootstrap.difference(places.index(first), places.index(second), pairs)

    return difference
