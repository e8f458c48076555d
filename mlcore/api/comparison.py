"""What ``compare`` and ``sweep`` give."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import pandas as pd

from mlcore.api.arguments import Request, several
from mlcore.api.display import Shown
from mlcore.data.saving import mulan_zip, saved_roles
from mlcore.data.sources.library import listed_sets, load_named
from mlcore.engine.store import ResultStore
from mlcore.engine.units import TrialResult
from mlcore.evaluation.ranking import Standings
from mlcore.experiments.estimator_source import given_modules
from mlcore.experiments.experiment_file import one_of
from mlcore.experiments.own_estimator import own_modules
from mlcore.experiments.own_scores import file_stem
from mlcore.experiments.results import results_of
from mlcore.plots.picture import Picture
from mlcore.reports.folder import check_folder, row_scores, save_folder
from mlcore.reports.result_charts import difference_chart, metric_chart, sweep_chart
from mlcore.reports.result_tables import paper_table
from mlcore.reports.significance_tables import all_tests, pair_differences
from mlcore.reports.table_formats import as_latex


class Comparison(Shown):
    """The scores of some methods on the same splits. ``mlcore.compare`` makes one.

    Attributes
    ----------
    notes : list of str
        What is unfinished or failed, whether a test file was pooled, what a fit had to cut or
        change, how the data were read and split, and what the leak check found.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.compare("photos", ["br", "majority"], folds=2, metrics=["micro_f1"])
    >>> result.summary().shape
    (1, 2)
    >>> figure = result.plot()
    """

    def __init__(self, asked: Request, outcomes: Sequence[TrialResult]) -> None:
        self._asked = asked
        modules, self._unsaved = own_modules(asked.experiment), {}
        for path, estimator in asked.estimators.items():
            try:
                modules |= given_modules(path, estimator)
            except ValueError as error:
                self._unsaved[path] = str(error)
        self._results = results_of(
            asked.experiment, asked.datasets, outcomes, modules, ResultStore()
        )
        assert self._results.evidence
        self._evidence = self._results.evidence
        self._swept = list({name: None for e in asked.experiment.methods for name in e.sweep})
        self._heads = ["method"]
        self.notes = self._results.all_notes

    def frame(self) -> pd.DataFrame:
        """A row for each data set, method, split and metric, as in a run's ``results.csv``.

        Each swept parameter has a column too.
        """
        values, recipes = self._results.values.copy(), self._asked.experiment.columns()
        for at, name in enumerate(self._swept, 2):
            settings = {recipe.column: recipe.settings.get(name) for recipe in recipes}
            values.insert(at, name, values["method"].map(settings))
        return values

    def summary(self) -> pd.DataFrame:
        """The means over the splits: a row for each data set and metric, a column per method.

        In a sweep, each setting has a column.
        """
        return self._by_column("mean")

    def differences(self, metric: str | None = None) -> pd.DataFrame:
        """Each pair of methods on each data set: the difference, its interval and the verdict.

        The verdict says whether the first is better, worse or too close to call. The intervals of
        one data set and metric hold together at 95%.

        Parameters
        ----------
        metric : str, optional
            By default all of the metrics.
        """
        every = self._standings(metric or self._asked.experiment.metrics)
        return self._with_names(pd.concat(map(pair_differences, every), ignore_index=True))

    def tests(self, metric: str | None = None) -> pd.DataFrame:
        """The significance tests that suit the number of data sets, a row for each finding.

        Every data set has the intervals of ``differences``. Several also have Friedman's test, and
        five or more have Nemenyi's, Holm's and Wilcoxon's tests of pairs. In those, ``difference``
        is of the average ranks, and Holm's test is against the first method.

        Parameters
        ----------
        metric : str, optional
            By default micro-F1, or else the first of the metrics.
        """
        return self._with_names(all_tests(self._standings(metric)[0]))

    def to_latex(self, metric: str | None = None) -> str:
        """One metric's table for a paper. It needs only the booktabs package.

        Parameters
        ----------
        metric : str, optional
            By default micro-F1, or else the first of the metrics.
        """
        return as_latex(paper_table(self._standings(metric)[0]))

    def choices(self) -> pd.DataFrame:
        """What tuning chose in each split, with a column for each parameter that it varied."""
        return self._evidence.choices.copy()

    def untuned(self) -> pd.DataFrame:
        """Each tuned method's values beside those that it has untuned, on the same splits."""
        values = self._evidence.untuned
        return values[values["metric"].isin(self._asked.experiment.metrics)].reset_index(drop=True)

    def per_label(self) -> pd.DataFrame:
        """Each label's precision, recall, F1, AUC and average precision, as means over splits."""
        methods = list(self._results.everything.titles)
        frames = [self._evidence.per_label(data.name, methods) for data in self._asked.datasets]
        return pd.concat(frames, ignore_index=True)

    def scores(self, dataset: str | None = None) -> pd.DataFrame:
        """Each test row's true labels, predictions and scores, for every method and split.

        Parameters
        ----------
        dataset : str, optional
            Its name, as in ``frame()``. By default the first.
        """
        names = [data.name for data in self._asked.datasets]
        name = one_of("dataset", dataset or names[0], names, "data set")
        return row_scores(self._results, name)

    def times(self) -> pd.DataFrame:
        """The seconds to fit and to predict. Each method is fitted anew on the first split.

        It runs alone, on one thread, with the setting that tuning chose there. The inner fits of
        tuning and of learned thresholds are not counted.
        """
        return self._evidence.times()

    def plot(self, metric: str | None = None) -> Picture:
        """Each method's mean and deviation, with a panel for each data set.

        Parameters
        ----------
        metric : str, optional
            By default micro-F1, or else the first of the metrics.
        """
        return metric_chart(self._standings(metric)[0]).picture()

    def plot_ranks(self, metric: str | None = None) -> Picture:
        """The critical-difference diagram of the methods' average ranks over the data sets.

        Parameters
        ----------
        metric : str, optional
            By default micro-F1, or else the first of the metrics.
        """
        standings = self._standings(metric)[0]
        if not standings.can_test_ranks:
            raise ValueError(
                "The diagram needs two methods that finished on two data sets or more."
            )
        return difference_chart(standings).picture()

    def save(self, folder: str | Path) -> None:
        """Write the run folder that ``mlcore run`` writes: the values, tables, figures and report.

        ``mlcore run FOLDER/experiment.toml --out NEW`` replays it. For that, data that has no
        name goes into the folder too, and so does the code that makes an estimator of your own.

        Parameters
        ----------
        folder : str or Path
            It is made if need be. An earlier run in it is replaced.
        """
        folder = check_folder(folder, self._results.modules)
        asked, experiment, files = self._asked, self._results.experiment, {}
        entries, listed = list(experiment.datasets), {known.name for known in listed_sets()}
        for at in asked.given_data:
            data = asked.datasets[at]
            if data.name not in listed or load_named(data.name).fingerprint != data.fingerprint:
                path = f"data/{file_stem(at + 1, data)}.zip"
                entries[at] = replace(entries[at], path=folder / path, columns=saved_roles(data))
                files[path] = mulan_zip(data)
        for path, reason in self._unsaved.items():
            module, name = path.split(":")
            advice = f"To replay the run, define {name} in {folder / module}.py."
            warnings.warn(f"The numbers are saved, but {reason}. {advice}", stacklevel=2)
        methods = [
            replace(entry, folder=folder) if entry.estimator in self._unsaved else entry
            for entry in experiment.methods
        ]
        experiment = replace(experiment, datasets=entries, methods=methods)
        save_folder(replace(self._results, experiment=experiment), folder, files, asked.datasets)

    def _standings(self, metrics: str | Sequence[str] | None) -> list[Standings]:
        results, offered = self._results, self._asked.experiment.metrics
        asked = several(metrics or results.main_metric)
        names = [one_of("metric", name, offered, "metric") for name in asked]
        found = results.standings(results.everything, names)
        if not found:
            raise ValueError(f"{names[0]} is undefined on every split. Choose another metric.")
        return list(found.values())

    def _with_names(self, pairs: pd.DataFrame) -> pd.DataFrame:
        """With the methods named as in ``frame()``, not as in a paper's table."""
        names = {title: name for name, title in self._results.everything.titles.items()}
        return pairs.assign(first=pairs["first"].map(names), second=pairs["second"].map(names))

    def _shown(self) -> tuple[str, pd.DataFrame]:
        table, results = self.summary(), self._results
        counts = self._by_column("size").reindex_like(table)
        unfinished = counts.lt(results.planned, axis=0, level="dataset")
        caption = f"Means over {results.context.protocol}"
        if unfinished.any(axis=None):
            texts = table.map("{:.3f}".format)
            table, caption = texts.mask(unfinished, texts + "†"), f"{caption} † is unfinished."
        if len(self._asked.datasets) == 1:
            table = table.droplevel("dataset")
        return caption, table

    def _last_lines(self) -> list[str]:
        caveats = list(self._results.context.caveats)
        return caveats if caveats == self.notes else [*caveats, "The full notes are in .notes"]

    def _by_column(self, how: Literal["mean", "size"]) -> pd.DataFrame:
        cells = self.frame().groupby(["dataset", "metric", *self._heads], sort=False)["value"]
        return (
            cells.agg(how)
            .reset_index()
            .pivot_table("value", ["dataset", "metric"], self._heads, sort=False)
        )


class Sweep(Comparison):
    """The scores of one method at several settings. ``mlcore.sweep`` makes one.

    It has all that a ``Comparison`` has.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.sweep("photos", "lc-rakel", {"k": [2, 3]}, folds=2)
    >>> list(result.summary().columns)
    [2, 3]
    >>> figure = result.plot(["micro_f1", "hamming_loss"])
    """

    def __init__(
        self, asked: Request, outcomes: Sequence[TrialResult], name: str, swept: list[str]
    ) -> None:
        super().__init__(asked, outcomes)
        self._name, self._swept, self._heads = name, swept, swept

    def frame(self) -> pd.DataFrame:
        """A row for each data set, setting, split and metric, with a column per parameter."""
        return super().frame().assign(method=self._name)

    def plot(self, metric: str | Sequence[str] | None = None) -> Picture:
        """The mean and deviation along the first parameter, on each data set.

        Each value of a further parameter has a panel of its own.

        Parameters
        ----------
        metric : str or list of str, optional
            By default micro-F1, or else the first of the metrics.
        """
        results = self._results
        return sweep_chart(results, results.everything, self._standings(metric)).picture()
