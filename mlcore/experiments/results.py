"""An experiment's results: what they are, and which of their columns are ranked together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import pandas as pd

from mlcore.data.caching import per_dataset
from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, results_table
from mlcore.engine.store import ResultStore
from mlcore.engine.units import TrialResult
from mlcore.evaluation.leaks import leak_notes
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.evaluation.ranking import Context, Standings, standings
from mlcore.evaluation.splits import Protocol, given_test_rows, split_ways
from mlcore.experiments.evidence import Evidence
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.own_modules import Modules
from mlcore.experiments.provenance import changes, stamped
from mlcore.wording import counted, joined

KEY_COLUMNS = ["dataset", "method", "split", "metric"]
# Stored with a run, whose tests go by it.
_BY_TIME = "{} is split by time."
STATISTICS = ("rows", "features", "labels", "cardinality", "density", "labelsets", "mean_ir")
# A caption names this many cells, or notes of one kind, and counts the rest.
MOST_NAMED = 4

# Sentences by kind: "origin", "changed", "pooled", "failed", "leaks", "tuning", "fit", "data".
Notes = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class Part:
    """Columns that are ranked together: the methods, or the values of one sweep.

    Attributes
    ----------
    titles : each column's heading, by its name in ``results.csv``.
    swept : those of its columns that belong to a sweep.
    """

    slug: str
    title: str
    titles: Mapping[str, str]
    swept: Sequence[Recipe] = field(default_factory=tuple)


@dataclass(frozen=True, eq=False)
class Results:
    """
    Attributes
    ----------
    values : the columns of ``results.csv``. A method that the experiment does not list, as for
        uploaded scores, is ranked with the rest.
    datasets : ``dataset`` and its ``STATISTICS``, in the order of the experiment's entries.
    notes : what the run had to say.
    modules : the researcher's own code, as it was run.
    written : the experiment file as it was read, whose paths mean nothing on this machine.
    evidence : what lies behind the values, which results that were read from files lack.
    """

    experiment: Experiment
    values: pd.DataFrame
    datasets: pd.DataFrame
    notes: Notes = field(default_factory=dict)
    modules: Modules = field(default_factory=dict)
    written: bytes | None = None
    evidence: Evidence | None = None

    @cached_property
    def planned(self) -> pd.Series:
        """How many splits each data set was to have."""
        most = self.experiment.protocol.n_splits
        counts = [min(entry.splits or most, most) for entry in self.experiment.datasets]
        return pd.Series(counts, list(self.datasets["dataset"]))

    @cached_property
    def finished(self) -> pd.DataFrame:
        """Data sets x methods: how many splits have all their metrics."""
        counts = self.values.groupby(["dataset", "method", "metric"]).size().unstack(fill_value=0)
        methods = dict.fromkeys([*self.everything.titles, *self.values["method"].unique()])
        cells = counts.min(axis=1).unstack() if len(counts) else pd.DataFrame()
        return cells.reindex(index=self.planned.index, columns=[*methods]).fillna(0).astype(int)

    @cached_property
    def by_split(self) -> dict[tuple[str, str, str], dict[int, float]]:
        """``values`` by data set, method and metric: for a page, it is quicker than pandas."""
        cells: dict[tuple[str, str, str], dict[int, float]] = {}
        columns = (self.values[name].tolist() for name in [*KEY_COLUMNS, "value"])
        for dataset, method, split, metric, value in zip(*columns, strict=True):
            cells.setdefault((dataset, method, metric), {})[split] = value
        return cells

    @cached_property
    def context(self) -> Context:
        """For the caption of every table and figure."""
        caveats = self._gaps(MOST_NAMED + 1)
        for kind, notes in self.notes.items():
            if kind != "data":
                caveats += notes[:MOST_NAMED]
                if len(notes) > MOST_NAMED:
                    caveats.append(f"The full notes have {len(notes) - MOST_NAMED} more like that.")
        versions = ", ".join(map(" ".join, self.experiment.versions.items()))
        software = f"Made with {versions}." if versions else ""
        return Context(self.experiment.describe(self.splits_run()), tuple(caveats), software)

    @property
    def all_notes(self) -> list[str]:
        """The context's caveats with nothing left out."""
        return [*self._gaps(None), *(note for notes in self.notes.values() for note in notes)]

    def splits_run(self) -> str | None:
        """In place of the protocol's name, where that would claim too much for some mean."""
        protocol, done = self.experiment.protocol, self.finished
        is_partial = (done.gt(0) & done.lt(self.planned, axis=0)).any(axis=None)
        if not is_partial and self.planned.max() == protocol.n_splits:
            return None
        counts = [count for count in done.to_numpy().flat if count] or [0]
        span = " to ".join(map(str, sorted({min(counts), max(counts)})))
        drawn = "stratified" if protocol.stratified else "random"
        held = f" that each hold out {protocol.test_share:.0%}"
        kind = "folds" if protocol.kind == "folds" else f"splits{held}"
        return f"{span} of {protocol.n_splits} {drawn} {kind}"

    def _gaps(self, most: int | None) -> list[str]:
        titles, whole = self.everything.titles, self.experiment.protocol.n_splits
        lacking = [
            (f"{titles.get(str(method), method)} on {dataset}", done, planned)
            for dataset, planned in self.planned.items()
            for method, done in self.finished.loc[str(dataset)].items()
            if done < planned
        ]
        gaps = {
            "Unfinished, and so not ranked": [
                f"{cell} ({done} of {planned} splits)" for cell, done, planned in lacking if done
            ],
            "No results": [cell for cell, done, _ in lacking if not done],
            "Planned with fewer splits": [
                f"{name} ({count} of {whole})"
                for name, count in self.planned.items()
                if count < whole
            ],
        }
        return [f"{what}: {joined(cells, most)}." for what, cells in gaps.items() if cells]

    @cached_property
    def parts(self) -> dict[str, Part]:
        listed = self.everything.titles
        outside = {name: name for name in self.values["method"].unique() if name not in listed}
        plain = [recipe for recipe in self.experiment.columns() if not recipe.swept]
        main = {one.column: listed[one.column] for one in plain if not one.extra} | outside
        extras = {one.column: listed[one.column] for one in plain if one.extra}
        parts = (
            [Part("methods", "Without the extras" if extras else "Methods", main)] if main else []
        )
        if extras:
            parts.append(Part("with-extras", "With the extras", main | extras))
        sweeps = [(entry, name) for entry in self.experiment.methods for name in entry.sweep]
        for number, (entry, name) in enumerate(sweeps, 1):
            swept = [recipe for recipe in entry.columns() if recipe.swept == name]
            letter = swept[0].letters.get(name, name)
            titles = {recipe.column: f"{letter} = {recipe.settings[name]}" for recipe in swept}
            held = entry.without(name)
            parts.append(Part(f"sweep-{number}", f"{held.title} by {letter}", titles, swept))
        return {part.slug: part for part in parts}

    @cached_property
    def everything(self) -> Part:
        swept = [recipe for recipe in self.experiment.columns() if recipe.swept]
        return Part("everything", "Everything", self.experiment.titles(), swept)

    @property
    def main_metric(self) -> str:
        """The one that is shown unless another is asked for."""
        metrics = self.experiment.metrics
        return "micro_f1" if "micro_f1" in metrics else metrics[0]

    def standings(self, part: Part, metrics: Sequence[str] = ()) -> dict[str, Standings]:
        """By metric, for those that have a value; by default of all the experiment's metrics."""
        own = self.values[self.values["method"].isin(part.titles)]
        by_metric = dict(list(own.assign(method=own["method"].map(part.titles)).groupby("metric")))
        said = self.notes.get("time", ())
        by_time = [name for name in self.planned.index if _BY_TIME.format(name) in said]
        return {
            name: standings(
                by_metric[name],
                KNOWN_METRICS[name],
                self.planned,
                list(part.titles.values()),
                self.context,
                self.experiment.protocol,
                partial(self.evidence.margins, list(part.titles), name) if self.evidence else None,
                by_time,
            )
            for name in metrics or self.experiment.metrics
            if name in by_metric and by_metric[name]["value"].notna().any()
        }


@per_dataset
def _statistics(data: Dataset) -> dict[str, Any]:
    summary = data.describe()
    return {"dataset": data.name, **{name: summary[name] for name in STATISTICS}}


def results_of(
    experiment: Experiment,
    datasets: Sequence[Dataset],
    outcomes: Sequence[TrialResult],
    modules: Modules | None = None,
    store: ResultStore | None = None,
) -> Results:
    """With the experiment stamped by its data's hashes and the software's versions.

    With the ``store`` that holds the fits, the results have their evidence.
    """
    values = results_table(outcomes)[[*KEY_COLUMNS, "value"]]
    values = values[values["metric"].isin(experiment.metrics)].reset_index(drop=True)
    now = stamped(experiment, datasets, modules)
    notes = {
        "changed": changes(experiment, now),
        "pooled": pair_notes(experiment.protocol, datasets),
        "time": [_BY_TIME.format(name) for name in _by_time(experiment.protocol, datasets)],
        "failed": [f"{failure.rstrip('.')}." for failure in failures(outcomes)],
        "leaks": leaks(experiment, datasets),
        "tuning": tuning_notes(experiment, outcomes),
        "fit": fit_notes(experiment.titles(), outcomes),
        "data": data_notes(experiment, datasets),
    }
    statistics = pd.DataFrame(map(_statistics, datasets))
    evidence = Evidence([one for one in outcomes if one.error is None], store) if store else None
    return Results(now, values, statistics, notes, modules or {}, evidence=evidence)


def _by_time(protocol: Protocol, datasets: Sequence[Dataset]) -> list[str]:
    """The sets that are split by time among others that are not, so the protocol cannot say it."""
    unsaid = [data for data in datasets if not (protocol.split_by or protocol.uses_test_file(data))]
    return [data.name for data in unsaid if split_ways(data)[0] == "time"]


def pair_notes(protocol: Protocol, datasets: Sequence[Dataset]) -> list[str]:
    """Where a score is not on a set's test file as it stands."""
    pooled, notes = [], []
    for data in datasets:
        if data.n_train and not protocol.uses_test_file(data):
            pooled.append(data.name)
        elif data.n_train:
            n_test = data.n_rows - data.n_train
            n_copies = n_test - len(given_test_rows(data, protocol.split_by))
            if n_copies:
                notes.append(
                    f"{data.name}: {n_copies:,} of the test file's {n_test:,} rows are copies of "
                    'training rows, and are not scored unless split_by (--split-by) is "row".'
                )
    if pooled:
        notes.append(
            f"The test file is pooled with the training rows and split anew for {', '.join(pooled)}"
            ", so these are not scores on the test file."
        )
    return notes


def data_notes(experiment: Experiment, datasets: Sequence[Dataset]) -> list[str]:
    """How each set was read, how it shapes the splits, and whether it has a hierarchy to obey."""
    notes = []
    for data in datasets:
        own = [*data.notes, *experiment.protocol.notes(data)]
        if data.hierarchy and experiment.hierarchy:
            own.append("No label outranks its parent, where the training labels never do.")
        notes += [f"{data.name}: {note}" for note in own]
    return notes


def leaks(experiment: Experiment, datasets: Sequence[Dataset]) -> list[str]:
    return [
        f"{data.name}: {note}"
        for data in datasets
        for note in leak_notes(data, experiment.protocol.splits(data, experiment.seed))
    ]


def tuning_notes(experiment: Experiment, outcomes: Sequence[TrialResult]) -> list[str]:
    """Which estimators tune themselves, and which swept thresholds a learned rule replaces."""
    methods = {outcome.trial.tags["method"]: outcome.trial.method for outcome in outcomes}
    notes = []
    for entry in experiment.columns():
        own = methods.get(entry.column) if entry.estimator else None
        if own and own.summary:
            notes.append(
                f"{entry.title} tuned itself by its own {own.summary}, on the training rows alone, "
                "with its own folds and budget."
            )
        rule = entry.threshold_rule or experiment.threshold_rule
        if entry.swept in entry.declared.deciding and rule != "fixed":
            letter = entry.letters[str(entry.swept)]
            notes.append(f"{letter} has no effect where the threshold rule learns a threshold.")
    return list(dict.fromkeys(notes))


def fit_notes(titles: Mapping[str, str], outcomes: Sequence[TrialResult]) -> list[str]:
    """What each method had to say on each data set, on the first split where it said anything."""
    notes: dict[str, str] = {}
    for outcome in outcomes:
        if outcome.notes:
            where = f"{titles[outcome.trial.tags['method']]} on {outcome.trial.data.name}"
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
