"""What a step works with: the data, the positions of its controls, and fitted models."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

import pandas as pd

from mlcore.api import plans
from mlcore.api.plans import Fit, Plan, ResultStore, Trial
from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import Protocol, Split
from mlcore.lessons.rows import fully_known
from mlcore.lessons.toy_photos import toy_photos
from mlcore.methods.registry import Method, Value
from mlcore.wording import link_text

Option = TypeVar("Option")
SWITCH = {False: "no", True: "yes"}


class Control(NamedTuple):
    """A slider or a choice among ``options``, {value: wording}. ``key`` is its name in a link."""

    key: str
    label: str
    options: Mapping[Any, str]
    default: Any
    value: Any
    is_slider: bool


class NoFrame(Exception):
    """A step has nothing to show: for the reason given, or else because its fits are under way."""


@dataclass
class Lab:
    """It waits for each fit. The page has a subclass that leaves them to the background.

    Attributes
    ----------
    given : the data set. The steps see ``data``, its part with no unknown label.
    is_own : whether the user chose it. Some steps otherwise prefer a generated example.
    positions : the controls' values by key, as text. A control that is absent is at its default.
    is_live : whether a click in a picture can ask for a new frame.
    controls : those that the current step has read.
    """

    given: Dataset
    protocol: Protocol
    seed: int = 0
    is_own: bool = False
    store: ResultStore = field(default_factory=ResultStore)
    positions: Mapping[str, str] = field(default_factory=dict)
    is_live: bool = False
    controls: list[Control] = field(default_factory=list)
    finished: dict[str, list[Any]] = field(default_factory=dict)

    @property
    def data(self) -> Dataset:
        return fully_known(self.given)

    @cached_property
    def split(self) -> Split:
        """The protocol's first, as on every page that draws one model."""
        return self.protocol.splits(self.data, self.seed)[0]

    def row_number(self, row: int) -> int:
        """What a row of ``data`` is called: its place in the user's table, from 0."""
        return int(self.data.positions[row])

    def toy(self, **setting: Any) -> Dataset:
        """Generated photos, at this seed."""
        return toy_photos(**setting, seed=self.seed)

    def choose(
        self,
        label: str,
        key: str,
        options: Mapping[Option, str],
        default: Option,
        is_slider: bool = False,
    ) -> Option:
        """Offer a choice among {value: wording}, and give the chosen value."""
        value = self._position(key, options, default)
        self.controls.append(Control(key, label, options, default, value, is_slider))
        return value

    def slide(self, label: str, key: str, stops: Iterable[Any], default: Any) -> Any:
        """Offer a slider over some numbers, and give the chosen one."""
        options = {stop: link_text(stop) for stop in sorted({*stops, default})}
        return self.choose(label, key, options, default, is_slider=True)

    def slide_parameter(self, method: Method, name: str) -> None:
        """Offer a slider for one value of ``setting``, over its usual sweep."""
        parameter, n_labels = method.parameter(name), self.data.n_labels
        stops = [*parameter.sweep_for(n_labels), self.setting(method)[name]]
        self.slide(parameter.label, f"{method.name}.{name}", stops, parameter.default_for(n_labels))

    def setting(self, method: Method) -> dict[str, Any]:
        """Every parameter of the method. In the app, all pages share these."""
        n_labels = self.data.n_labels
        return {
            each.name: self._position(
                f"{method.name}.{each.name}", each.values_for(n_labels), each.default_for(n_labels)
            )
            for each in method.parameters
        }

    def trial(self, method: Method, **changes: Value) -> Trial:
        """Its words may end up in a shared file, so it learns no contact detail or rare word."""
        setting = self.setting(method) | changes
        return Trial(self.data, method, setting, self.split, self.seed, private=True)

    def fitted(self, trial: Trial) -> Fit:
        [fit] = self.run(plans.fitting(trial, self.store))
        return Fit.of(trial, fit, trial.fixed_thresholds)

    def micro_f1(self, title: str, trials: Sequence[Trial]) -> pd.Series:
        """Each trial's score, in their order."""
        stored, plan = plans.scoring(title, trials, self.store)
        results = {result.trial.key: result for result in (self.run(plan) if plan else stored)}
        for result in results.values():
            if result.error:
                raise NoFrame(f"{result.trial.method.title} cannot be fitted: {result.error}")
        return pd.Series([results[trial.key].metrics["micro_f1"] for trial in trials])

    def predictions(self, title: str, trials: Sequence[Trial]) -> list[Labels]:
        """Each trial's labels for its held-out rows."""
        keys, units = [trial.key for trial in trials], [trial.units[0] for trial in trials]
        predict = partial(held_out_predictions, trials, self.store)
        return self.run(plans.computing(title, keys, predict, units, trials[0].data.n_rows))[0]

    def run(self, plan: Plan) -> list[Any]:
        """All the results of a plan."""
        if plan.key not in self.finished:
            self.finished[plan.key] = list(plan.produce())
        return self.finished[plan.key]

    def _position(self, key: str, options: Iterable[Option], default: Option) -> Option:
        text = self.positions.get(key)
        return next((option for option in options if link_text(option) == text), default)


def held_out_predictions(trials: Sequence[Trial], store: ResultStore | None) -> list[Labels]:
    """Each trial's labels for its test rows, by its method's own threshold."""
    scores = plans.fold_scores([trial.units[0] for trial in trials], store)
    return [trial.fixed_thresholds.apply(own) for trial, own in zip(trials, scores, strict=True)]
