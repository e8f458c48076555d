"""An experiment's results, and which of its columns are ranked together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.data.statistics import summarise
from mlcore.engine.recipe import results_table
from mlcore.engine.units import TrialResult
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.ranking import Standings, standings
from mlcore.experiments.experiment import Experiment, Variant
from mlcore.experiments.provenance import stamped

KEY_COLUMNS = ["dataset", "method", "split", "metric"]
STATISTICS = ("rows", "features", "labels", "cardinality", "density", "labelsets", "mean_ir")


@dataclass(frozen=True)
class Part:
    """Columns that are ranked together: the methods, or the values of one sweep.

    Attributes
    ----------
    titles : each column's heading, by its name in ``results.csv``.
    swept : for a sweep, its columns.
    """

    slug: str
    title: str
    titles: Mapping[str, str]
    swept: Sequence[Variant] = field(default_factory=tuple)


@dataclass(frozen=True, eq=False)
class Results:
    """
    Attributes
    ----------
    values : the columns of ``results.csv``. A method that the experiment does not list, as for
        uploaded scores, is ranked with the rest.
    datasets : ``dataset`` and its ``STATISTICS``, in the order of the experiment's entries.
    written : the experiment file as it was read, whose paths mean nothing on this machine.
    """

    experiment: Experiment
    values: pd.DataFrame
    datasets: pd.DataFrame
    written: bytes | None = None

    @cached_property
    def parts(self) -> dict[str, Part]:
        columns = self.experiment.variants()
        listed = {column.name for column in columns}
        outside = {name: name for name in self.values["method"].unique() if name not in listed}
        plain = [column for column in columns if not column.swept]
        main = {column.name: column.title for column in plain if not column.entry.extra} | outside
        extras = {column.name: column.title for column in plain if column.entry.extra}
        parts = (
            [Part("methods", "Without the extras" if extras else "Methods", main)] if main else []
        )
        if extras:
            parts.append(Part("with-extras", "With the extras", main | extras))
        sweeps = [(entry, name) for entry in self.experiment.methods for name in entry.sweep]
        for number, (entry, name) in enumerate(sweeps, 1):
            swept = [column for column in entry.variants() if column.swept == name]
            letter = swept[0].letters.get(name, name)
            titles = {column.name: f"{letter} = {column.settings[name]}" for column in swept}
            held = Variant(entry, {k: v for k, v in entry.settings.items() if k != name})
            parts.append(Part(f"sweep-{number}", f"{held.title} by {letter}", titles, swept))
        return {part.slug: part for part in parts}

    @property
    def everything(self) -> Part:
        titles = {variant.name: variant.title for variant in self.experiment.variants()}
        return Part("everything", "Everything", titles)

    def values_of(self, part: Part) -> pd.DataFrame:
        """The part's rows of ``values``, with headings in place of names."""
        values = self.values[self.values["method"].isin(part.titles)]
        return values.assign(method=values["method"].map(part.titles))

    def standings(self, part: Part) -> dict[str, Standings]:
        """By metric, for those that have a value."""
        datasets, methods = list(self.datasets["dataset"]), list(part.titles.values())
        by_metric = dict(list(self.values_of(part).dropna().groupby("metric")))
        return {
            name: standings(by_metric[name], METRICS[name], datasets, methods)
            for name in self.experiment.metrics
            if name in by_metric
        }


@lru_cache(maxsize=32)
def _statistics(data: Dataset) -> dict[str, Any]:
    summary = asdict(summarise(data))
    return {"dataset": data.name, **{name: summary[name] for name in STATISTICS}}


def results_of(
    experiment: Experiment, datasets: Sequence[Dataset], outcomes: Sequence[TrialResult]
) -> Results:
    """With the experiment stamped by its data's hashes and the software's versions."""
    values = results_table(outcomes)[[*KEY_COLUMNS, "value"]]
    values = values[values["metric"].isin(experiment.metrics)].reset_index(drop=True)
    return Results(stamped(experiment, datasets), values, pd.DataFrame(map(_statistics, datasets)))


def fit_notes(outcomes: Sequence[TrialResult]) -> list[str]:
    """What each method had to say on each data set, on the first split where it said anything."""
    notes: dict[str, str] = {}
    for outcome in outcomes:
        if outcome.notes:
            where = f"{outcome.trial.tags['method']} on {outcome.trial.tags['dataset']}"
            notes.setdefault(where, " ".join(outcome.notes))
    return [f"{where}: {note}" for where, note in notes.items()]


def failures(outcomes: Sequence[TrialResult]) -> list[str]:
    """A sentence for each reason why a method failed on a data set."""
    counts = Counter(
        (outcome.trial.tags["method"], outcome.trial.tags["dataset"], outcome.error)
        for outcome in outcomes
        if outcome.error is not None
    )
    return [
        f"{method} failed on {counted(count, 'split')} of {dataset}: {error}"
        for (method, dataset, error), count in counts.items()
    ]
