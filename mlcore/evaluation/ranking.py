"""From per-split values to one mean and one rank for each data set and method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.evaluation.differences import Placing, placing
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.splits import Protocol

# Means that agree to this many decimals tie: what is left is the order of a floating-point sum.
TIE_DECIMALS = 12

# From a data set's name and some methods' positions to their margins, as ``placing`` takes them.
Resample = Callable[[str, Integers], Floats]


@dataclass(frozen=True)
class Context:
    """The sentences that must stand wherever a result's numbers are shown.

    ``protocol`` tells what was really run, and ``software`` what ran it.
    """

    protocol: str
    caveats: tuple[str, ...] = ()
    software: str = ""

    @property
    def brief(self) -> str:
        """For a page, where the software goes without saying."""
        return " ".join([self.protocol, *self.caveats])

    @property
    def whole(self) -> str:
        return f"{self.brief} {self.software}".strip()


@dataclass(frozen=True)
class Standings:
    """One metric's results. Every frame is data sets x methods, with NaN for a missing cell.

    Attributes
    ----------
    deviation : the sample standard deviation over the splits.
    splits : how many splits each mean is of.
    planned : how many splits each data set was to have.
    finished : whether all of those were run. A metric may be undefined on some of them.
    values : the metric's rows of ``results.csv``, from the splits of ``protocol``.
    resample : tests the methods on a data set that has one split, if their answers are at hand.
    by_time : the data sets that are split by time, though the protocol leaves that to the data.
    """

    metric: Metric
    mean: pd.DataFrame
    deviation: pd.DataFrame
    splits: pd.DataFrame
    planned: pd.Series
    finished: pd.DataFrame
    context: Context
    values: pd.DataFrame
    protocol: Protocol
    resample: Resample | None = None
    by_time: Sequence[str] = ()

    @property
    def is_of_several(self) -> bool:
        """Whether there is more than one data set."""
        return len(self.planned) > 1

    @cached_property
    def placings(self) -> dict[str, Placing]:
        """For each data set, each pair's interval and each method's standing."""
        rows, (split, splits) = self.values, pd.factorize(self.values["split"])
        values = np.full((*self.mean.shape, len(splits)), np.nan)
        dataset = self.mean.index.get_indexer(pd.Index(rows["dataset"]))
        method = self.mean.columns.get_indexer(pd.Index(rows["method"]))
        values[dataset, method, split] = rows["value"].to_numpy()
        placings = {}
        for name, cells, ranked in zip(
            self.mean.index, values, self.gains.notna().to_numpy(), strict=True
        ):
            resample = None
            if self.resample and self.planned[name] == 1:
                resample = partial(self.resample, name)
            own = replace(self.protocol, split_by="time") if name in self.by_time else self.protocol
            placings[name] = placing(cells, ranked, self.metric, own, resample)
        return placings

    @cached_property
    def places(self) -> pd.DataFrame:
        """Each cell's standing in ``placings``."""
        rows = [each.standings for each in self.placings.values()]
        return pd.DataFrame(rows, self.mean.index, self.mean.columns)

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
    def can_test_ranks(self) -> bool:
        """Whether there are two methods with ranks on two data sets."""
        return min(self.complete_ranks.shape) > 1

    @cached_property
    def average_ranks(self) -> pd.Series:
        return self.complete_ranks.mean().dropna()


def standings(
    values: pd.DataFrame,
    metric: Metric,
    planned: pd.Series,
    methods: Sequence[str],
    context: Context,
    protocol: Protocol,
    resample: Resample | None = None,
    by_time: Sequence[str] = (),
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
    splits = splits.fillna(0)
    return Standings(
        metric,
        mean,
        deviation,
        splits,
        planned,
        finished,
        context,
        values,
        protocol,
        resample,
        by_time,
    )
