"""What an experiment file says. Nothing here opens a data file or imports an estimator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainValidator, StrictBool, StrictFloat, StrictInt, with_config

from mlcore.data.errors import counted
from mlcore.data.options import ReadingOptions
from mlcore.engine.tuning import Tune
from mlcore.evaluation.metrics import KNOWN_METRICS, METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS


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


@with_config(extra="forbid")
@dataclass(frozen=True)
class MethodEntry:
    """A ``method`` of the registry, or the import path of an outside ``estimator``.

    Attributes
    ----------
    folder, cutoff : where else to look for the estimator's module, and the score above which it
        says yes. Without a cutoff or a learned rule, its ``predict`` decides.
    sweep : values for some parameters. Each is varied alone, the others being held.
    threshold_rule : in place of the experiment's.
    extra : left out of the main ranking, and ranked with the others in a second one.
    hierarchy : no label's score or prediction may outrank its parent's.
    learner, paper : the base learner, and whether to start from the setting that is closest to
        the method's paper. Reading a file puts both into ``settings``.
    tune : a file's table, or what stands for one. Reading the file makes it a ``Tune`` or None.
    """

    method: str | None = None
    estimator: str | None = None
    folder: Path | None = None
    cutoff: StrictFloat | None = None
    name: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = field(default_factory=dict)
    threshold_rule: str | None = None
    extra: StrictBool = False
    hierarchy: StrictBool = False
    learner: str | None = None
    paper: StrictBool = False
    tune: Annotated[Tune | None, PlainValidator(lambda given: given)] = None

    def variants(self) -> list["Variant"]:
        swept = [
            Variant(self, {**self.settings, parameter: value}, parameter)
            for parameter, values in self.sweep.items()
            for value in values
        ]
        return swept or [Variant(self, self.settings)]


@dataclass(frozen=True)
class Variant:
    """An entry at one setting: a column of the tables. ``swept`` names the parameter varied."""

    entry: MethodEntry
    settings: Mapping[str, Any]
    swept: str | None = None

    @property
    def name(self) -> str:
        """As in ``results.csv``: ``lc-rakel (labelset_size = 4)``."""
        return self._described(self.entry.method or self._class_name, {})

    @property
    def title(self) -> str:
        """As in tables and figures: ``LC-RAKEL (k = 4)``."""
        method = METHODS.get(self.entry.method or "")
        title = self._described(method.title if method else self._class_name, self.letters)
        return f"{title} (extra)" if self.entry.extra else title

    @property
    def letters(self) -> dict[str, str]:
        """Each parameter's short name, which is the paper's letter if it has one."""
        method = METHODS.get(self.entry.method or "")
        return {p.name: p.short for p in method.parameters} if method else {}

    @property
    def _class_name(self) -> str:
        return (self.entry.estimator or "").replace(":", ".").rpartition(".")[2]

    def _described(self, base: str, letters: Mapping[str, str]) -> str:
        entry, method = self.entry, METHODS.get(self.entry.method or "")
        defaults = {p.name: p.default for p in method.parameters} if method else {}
        defaults |= dict(method.paper) if method and entry.paper else {}
        details = [
            f"{letters.get(name, name)} = {value}"
            for name, value in sorted(self.settings.items())
            if name == self.swept or not (entry.name or value == defaults.get(name))
        ]
        if entry.threshold_rule and not entry.name:
            details.append(f"{entry.threshold_rule} threshold")
        if entry.hierarchy and not entry.name:
            details.append("hierarchy")
        if not entry.name:
            details += ["as in the paper"] * entry.paper + ["tuned"] * bool(entry.tune)
        base = entry.name or base
        return f"{base} ({', '.join(details)})" if details else base


@dataclass(frozen=True)
class Experiment:
    """``versions`` are those of the software that ran it, and empty until it has run."""

    datasets: list[DataEntry]
    methods: list[MethodEntry]
    protocol: Protocol = field(default_factory=Protocol)
    seed: int = 0
    threshold_rule: str = "fixed"
    metrics: list[str] = field(default_factory=lambda: list(METRICS))
    title: str = "Comparison"
    description: str = ""
    versions: Mapping[str, str] = field(default_factory=dict)

    def variants(self) -> list[Variant]:
        return [variant for entry in self.methods for variant in entry.variants()]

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
