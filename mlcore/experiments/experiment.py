"""What an experiment file says. Nothing here opens a data file or imports an estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator, StrictInt, with_config

from mlcore.data.options import ReadingOptions
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.metrics import KNOWN_METRICS, METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.wording import counted


def _labels(value: Any) -> Any:
    names = value if isinstance(value, list) and value else [value]
    if type(value) is int or all(isinstance(name, str) for name in names):
        return value
    raise ValueError(f"it is {value!r:.80}; write a name in quotes, a number, or a list of names.")


def _label_names(value: Any) -> Any:
    if isinstance(value, str | Path):
        return Path(value)
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return value
    raise ValueError(f"it is {value!r:.80}; write a path in quotes, or a list of names.")


@dataclass(frozen=True)
class _Files:
    """The keys that come first, before the reading options."""

    name: str | None = None
    path: Path | None = None
    test: Path | None = None


@with_config(extra="forbid")
@dataclass(frozen=True)
class DataEntry(ReadingOptions, _Files):
    """A listed or catalogue set by ``name``, or a file with the options of ``load_dataset``.

    Attributes
    ----------
    rows : use a random sample of this many.
    splits : use only this many of the protocol's splits.
    sha256 : the fingerprint that the data had when the experiment was run.
    """

    labels: Annotated[Path | int | str | list[str], PlainValidator(_labels)] | None = None
    header: Any = None
    label_names: Annotated[Path | list[str], PlainValidator(_label_names)] | None = None
    rows: Annotated[StrictInt, Field(ge=2)] | None = None
    splits: Annotated[StrictInt, Field(ge=1)] | None = None
    sha256: str | None = None

    @property
    def files(self) -> list[Path]:
        """The data file, and any of its labels or test rows."""
        return [value for value in vars(self).values() if isinstance(value, Path)]


@dataclass(frozen=True)
class Experiment:
    """
    Attributes
    ----------
    versions : of the software that ran it; empty until it has run.
    hierarchy : whether a label obeys its parent where the training rows' labels do.
    """

    datasets: list[DataEntry]
    methods: list[Recipe]
    protocol: Protocol = field(default_factory=Protocol)
    seed: int = 0
    threshold_rule: str = "fixed"
    metrics: list[str] = field(default_factory=lambda: list(METRICS))
    title: str = "Comparison"
    description: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)
    hierarchy: bool = True

    def columns(self) -> list[Recipe]:
        return [recipe for entry in self.methods for recipe in entry.columns()]

    def titles(self) -> dict[str, str]:
        """Each column's heading. If every method is tuned, no heading needs to say so."""
        are_all_tuned = all(recipe.tune for recipe in self.methods)
        return {
            recipe.column: (replace(recipe, tune=None) if are_all_tuned else recipe).title
            for recipe in self.columns()
        }

    def applied_to(self, recipe: Recipe) -> Recipe:
        """One column under the experiment's threshold rule and hierarchy, with its name kept."""
        return replace(
            recipe,
            name=recipe.column,
            sweep={},
            threshold_rule=recipe.threshold_rule or self.threshold_rule,
            hierarchy=recipe.hierarchy if self.hierarchy else bool(recipe.hierarchy),
        )

    def describe(self, splits: str | None = None) -> str:
        """The plan. ``Results.context`` tells what came of it, with other words for ``splits``."""
        budgets = {(e.tune.metric, e.tune.trials): None for e in self.methods if e.tune}
        return (
            f"{counted(len(self.datasets), 'data set')}, {splits or self.protocol.describe()}, "
            f"seed {self.seed}. Threshold rule: {RULES[self.threshold_rule].lower()}."
        ) + "".join(
            f" Tuned within each split for {KNOWN_METRICS[metric].title}, over at most "
            f"{counted(trials, 'setting')}."
            for metric, trials in budgets
        )
