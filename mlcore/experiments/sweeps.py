"""Which values a sweep tries, and what its results say."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers
from mlcore.engine.recipe import Recipe
from mlcore.engine.units import TrialResult
from mlcore.evaluation.context import Context
from mlcore.evaluation.differences import Difference
from mlcore.evaluation.metrics import KNOWN_METRICS, Metric
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.ties import Placing, on_splits, placing
from mlcore.experiments.results import failures, fit_notes
from mlcore.methods.registry import Parameter, Value

MIN_STEPS, MAX_STEPS = 4, 19


def sweep_values(parameter: Parameter, n_labels: int, low: Value, high: Value) -> tuple[Value, ...]:
    """From ``low`` to ``high``, about as closely spaced as the default sweep."""
    offered, usual = parameter.values_for(n_labels), parameter.sweep_for(n_labels)
    if (low, high) == (usual[0], usual[-1]):
        return usual
    within = offered[offered.index(low) : offered.index(high) + 1]
    width = len(within) - 1
    stride = (offered.index(usual[-1]) - offered.index(usual[0])) // max(len(usual) - 1, 1)
    stride = max(1, min(stride, width // MIN_STEPS), -(-width // MAX_STEPS))
    return tuple(dict.fromkeys([*within[::stride], high]))


def summarise(results: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """``mean``, ``sd`` and ``splits`` over the splits, for each metric and each value of ``by``.

    ``sd`` is the sample deviation, and NaN for a single split.
    """
    if results.empty:
        return pd.DataFrame(columns=[*by, "metric", "mean", "sd", "splits"])
    values = results.groupby([*by, "metric"], sort=False)["value"]
    summary = {"mean": values.mean(), "sd": values.std(), "splits": values.count()}
    return pd.DataFrame(summary).reset_index()


@dataclass(frozen=True, eq=False)
class Scored:
    """Some settings on the same splits of one data set, as far as they have come.

    It is to a slider what ``Results`` is to a report: the same caveats, in plain arrays.

    Attributes
    ----------
    values : by metric, settings x splits, with NaN for a gap.
    done : how many splits each setting has.
    """

    dataset: str
    recipes: Sequence[Recipe]
    protocol: Protocol
    values: dict[str, Floats]
    done: Integers
    context: Context

    @property
    def finished(self) -> np.ndarray:
        return self.done == self.protocol.n_splits

    def placing(self, metric: Metric) -> Placing:
        return placing(self._of(metric), self.finished, metric, self.protocol)

    def difference(self, metric: Metric, first: int, second: int) -> Difference:
        values = self._of(metric)
        return on_splits(values[first], values[second], metric, self.protocol)

    def summary(self, metrics: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each metric and setting. Its notes go wherever the table is taken."""
        frames = [
            self._named().assign(
                metric=name,
                mean=(placed := self.placing(KNOWN_METRICS[name])).means,
                sd=pd.DataFrame(self._of(KNOWN_METRICS[name])).std(axis=1),
                splits=self.done,
                planned_splits=self.protocol.n_splits,
                standing=placed.standings,
            )
            for name in metrics or self.values
        ]
        return pd.concat(frames, ignore_index=True).assign(notes=self.context.whole)

    def per_split(self) -> pd.DataFrame:
        frames = [
            self._named().assign(split=split, metric=name, value=column, finished=self.finished)
            for name, values in self.values.items()
            for split, column in enumerate(values.T)
        ]
        return pd.concat(frames).dropna(subset="value").assign(notes=self.context.whole)

    def _of(self, metric: Metric) -> Floats:
        nothing = np.full((len(self.recipes), self.protocol.n_splits), np.nan)
        return self.values.get(metric.name, nothing)

    def _named(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"dataset": self.dataset, "method": each.name, **each.setting} for each in self.recipes
        )


def scored(
    recipes: Sequence[Recipe],
    protocol: Protocol,
    outcomes: Sequence[TrialResult],
    dataset: str,
    about: Context,
) -> Scored:
    """From the outcomes of ``plan``. ``about`` names the plan, and gains what came of it."""
    shape = len(recipes), protocol.n_splits
    position = {recipe.name: at for at, recipe in enumerate(recipes)}
    measured = [outcome for outcome in outcomes if outcome.metrics]
    rows = np.array([position[each.trial.tags["method"]] for each in measured], dtype=int)
    splits = [each.trial.tags["split"] for each in measured]
    values = {name: np.full(shape, np.nan) for each in measured[:1] for name in each.metrics}
    for name, table in values.items():
        table[rows, splits] = [each.metrics.get(name, np.nan) for each in measured]
    done = np.bincount(rows, minlength=len(recipes))
    # Most settings of one method have the same to say.
    remarks = fit_notes(list({each.notes: each for each in reversed(measured)}.values()))
    caveats = [*about.caveats, *failures(outcomes)[:2], *remarks[::-1][:2]]
    if lacking := int((done < shape[1]).sum()):
        gap = f"Unfinished, and so not ranked: {lacking} of {shape[0]} settings, which have"
        caveats.insert(0, f"{gap} at most {done[done < shape[1]].max()} of {shape[1]} splits.")
    context = Context(about.protocol, tuple(caveats), about.software)
    return Scored(dataset, recipes, protocol, values, done, context)
