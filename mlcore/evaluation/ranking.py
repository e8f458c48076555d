"""From per-split values to one mean and one rank for each data set and method."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from mlcore.evaluation.context import Context
from mlcore.evaluation.metrics import Metric

# Means that agree to this many decimals tie: what is left is the order of a floating-point sum.
TIE_DECIMALS = 12


@dataclass(frozen=True)
class Standings:
    """One metric's results. Every frame is data sets x methods, with NaN for a missing cell.

    Attributes
    ----------
    deviation : the sample standard deviation over the splits.
    splits : how many splits each mean is of.
    planned : how many splits each data set was to have.
    finished : whether all of those were run. A metric may be undefined on some of them.
    """

    metric: Metric
    mean: pd.DataFrame
    deviation: pd.DataFrame
    splits: pd.DataFrame
    planned: pd.Series
    finished: pd.DataFrame
    context: Context

    @cached_property
    def gains(self) -> pd.DataFrame:
        """The means, signed so that more is better, without those that lack some of the splits."""
        whole = self.finished & self.splits.eq(self.splits.max(axis=1), axis=0)
        return self.mean.where(whole).round(TIE_DECIMALS) * self.metric.gain(1.0)

    @cached_property
    def ranks(self) -> pd.DataFrame:
        """1 is the best on a data set. Ties share their mean rank."""
        return self.gains.rank(axis=1, ascending=False)

    @cached_property
    def complete_ranks(self) -> pd.DataFrame:
        """The ranks of the methods that have any, on the data sets where all of those have one."""
        return self.ranks.dropna(axis=1, how="all").dropna(how="all").dropna()

    @property
    def average_ranks(self) -> pd.Series:
        return self.complete_ranks.mean().dropna()


def standings(
    values: pd.DataFrame,
    metric: Metric,
    planned: pd.Series,
    methods: Sequence[str],
    context: Context,
) -> Standings:
    """``values`` are the metric's rows of ``results.csv``. Splits are averaged, never ranked."""
    cells, datasets = values.groupby(["dataset", "method"])["value"], list(planned.index)
    every_cell = pd.MultiIndex.from_product([datasets, methods])
    figures = cells.agg(["mean", "std", "count", "size"]).reindex(every_cell).to_numpy(dtype=float)
    mean, deviation, splits, run = (
        pd.DataFrame(column.reshape(len(datasets), len(methods)), datasets, list(methods))
        for column in figures.T
    )
    finished = run.ge(planned, axis=0)
    return Standings(metric, mean, deviation, splits.fillna(0), planned, finished, context)
