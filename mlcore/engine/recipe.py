"""Recipes, their trials on each split, and the results as a tidy table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import Field, PlainValidator, StrictBool, StrictFloat, with_config

from mlcore.data.dataset import Dataset
from mlcore.engine.tuning import Tune
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.metrics import further
from mlcore.evaluation.splits import Protocol, Split
from mlcore.methods.registry import METHODS, Method, Parameter, Value


@with_config(extra="forbid")
@dataclass(frozen=True)
class Recipe:
    """A method with its settings: a column of a results table, and a table of an experiment file.

    It has a ``method`` of the registry, or the import path of an outside ``estimator``.

    Attributes
    ----------
    folder, cutoff : where else to look for the estimator's module, and the score above which it
        says yes. Without a cutoff or a learned rule, its ``predict`` decides.
    sweep : values for some parameters. Each is varied alone, the others being held.
    space : the values that tuning may try for an estimator's parameters. "None" stands for None.
    threshold_rule : in place of the experiment's.
    extra : left out of the main ranking, and ranked with the others in a second one.
    hierarchy : whether every label must obey its parent, in place of what the experiment says.
    learner, paper : the base learner, and whether to start from the setting that is closest to
        the method's paper. Reading a file puts both into ``settings``.
    tune : a file's table, or what stands for one. Reading the file makes it a ``Tune`` or None.
    own : the estimator as a method, once it has been imported. No file can give this.
    """

    method: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    estimator: str = ""
    folder: Path | None = None
    cutoff: StrictFloat | None = None
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)
    space: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)
    threshold_rule: str | None = None
    extra: StrictBool = False
    hierarchy: StrictBool | None = None
    learner: str | None = None
    paper: StrictBool = False
    tune: Annotated[Tune | None, PlainValidator(lambda given: given)] = None
    own: Any = None

    def trial(self, data: Dataset, split: Split, seed: int, **more: Any) -> Trial:
        """On one split. ``more`` are further fields of the trial."""
        # An estimator has its settings built in.
        setting = {} if self.estimator else self.settings
        rule = self.threshold_rule or "fixed"
        more = {"hierarchy": self.hierarchy, "tune": self.tune, **more}
        return Trial(data, self.declared, setting, split, seed, rule, **more)

    def columns(self) -> list["Recipe"]:
        """The recipe at each swept value, or else itself."""
        swept = [
            replace(self, settings={**self.settings, name: value}, sweep={name: [value]})
            for name, values in self.sweep.items()
            for value in values
        ]
        return swept or [self]

    @property
    def swept(self) -> str | None:
        """The parameter that one column of a sweep stands for."""
        at = (name for name, values in self.sweep.items() if values == [self.settings.get(name)])
        return next(at, None)

    @property
    def declared(self) -> Method:
        """The method. Of an estimator that is not yet imported, only its ``space`` is known."""
        if self.own or self.method:
            return self.own or METHODS[self.method]
        parameters = tuple(Parameter(name, name, "", None, (), symbol=name) for name in self.space)
        return Method(self.estimator, self.title, "", dict, parameters, deciding=())

    @property
    def tuned(self) -> list[Parameter]:
        """The parameters that tuning varies."""
        return self.tune.varied(self.declared, self.columns()[0].settings) if self.tune else []

    def without(self, *parameters: str | None) -> "Recipe":
        """What a sweep of these parameters holds."""
        held = {name: value for name, value in self.settings.items() if name not in parameters}
        return replace(self, settings=held, sweep={})

    @cached_property
    def column(self) -> str:
        """As in ``results.csv``: ``lc-rakel (labelset_size = 4)``."""
        return self._described(self.method, {})

    @property
    def title(self) -> str:
        """As in tables and figures: ``LC-RAKEL (k = 4)``."""
        title = self._described(self.method and METHODS[self.method].title, self.letters)
        if self.name and self.tune:
            title += " (tuned)"
        return f"{title} (extra)" if self.extra else title

    @property
    def letters(self) -> dict[str, str]:
        """Each parameter's short name, which is the paper's letter if it has one."""
        return {p.name: p.short for p in METHODS[self.method].parameters} if self.method else {}

    def _described(self, method_name: str, letters: Mapping[str, str]) -> str:
        method = METHODS.get(self.method)
        defaults = {p.name: p.default for p in method.parameters} if method else {}
        defaults |= dict(method.paper) if method and self.paper else {}
        details = [
            f"{letters.get(name, name)} = {value}"
            for name, value in sorted(self.settings.items())
            if name == self.swept or not (self.name or value == defaults.get(name))
        ]
        marks = {
            f"{self.threshold_rule} threshold": self.threshold_rule,
            "hierarchy": self.hierarchy,
            "no hierarchy": self.hierarchy is False,
            "as in the paper": self.paper,
            "tuned": self.tune,
        }
        details += [mark for mark, applies in marks.items() if applies and not self.name]
        base = self.name or method_name or re.split("[:.]", self.estimator)[-1]
        return f"{base} ({', '.join(details)})" if details else base


def plan(
    datasets: Sequence[Dataset],
    recipes: Sequence[Recipe],
    protocol: Protocol,
    seed: int,
    grid: Mapping[str, Sequence[Value]] | None = None,
    metrics: Iterable[str] = (),
) -> list[Trial]:
    """Every recipe on the same splits of every data set, at each point of ``grid``.

    Trials are tagged with ``dataset``, ``method``, ``split`` (from 0) and the grid's parameters.
    They measure the usual twelve metrics, and any others among ``metrics``.
    """
    grid, also = grid or {}, further(metrics)
    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    return [
        replace(recipe, settings={**recipe.settings, **point}).trial(
            data,
            split,
            seed,
            tags={"dataset": data.name, "method": recipe.column, **point, "split": number},
            also=also,
            convention=protocol.convention,
        )
        for data in datasets
        for number, split in enumerate(protocol.splits(data, seed))
        for recipe in recipes
        for point in points
    ]


def results_table(outcomes: Iterable[TrialResult]) -> pd.DataFrame:
    """A row for each trial and metric: the tags, ``metric`` and ``value``. Failures have none."""
    rows = [
        {**outcome.trial.tags, "metric": name, "value": value}
        for outcome in outcomes
        for name, value in outcome.metrics.items()
    ]
    return pd.DataFrame(
        rows, columns=None if rows else ["dataset", "method", "split", "metric", "value"]
    )
