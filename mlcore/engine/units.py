"""The unit of work, and the trial that turns units into metrics."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.tuning import TUNING_REVISION, Choice, Tune, default_first
from mlcore.evaluation.hierarchy import Links, label_links, obeying
from mlcore.evaluation.metrics import KNOWN_METRICS, all_metrics, metric_value
from mlcore.evaluation.splits import Split
from mlcore.evaluation.thresholds import Thresholds, check_rule, learn_thresholds
from mlcore.features.encoder import ColumnEncoder
from mlcore.methods.registry import DECISION_PARAMETERS, Method, Setting

INNER_FOLDS = 3
# Raise it when a metric or threshold rule changes: stored scores stay, and are measured anew.
MEASURE_REVISION = 1
# Raise it when text is encoded in another way.
TEXT_REVISION = 2


@dataclass(frozen=True, eq=False)
class Unit:
    """One fit on a split's training rows, giving scores for its test rows.

    If ``predicts``, it also gives the labels of the method's own ``predict``.
    """

    data: Dataset
    method: Method
    setting: Setting
    split: Split
    seed: int
    predicts: bool = False

    def build(self, n_jobs: int) -> LabelPipeline:
        """The unfitted pipeline."""
        method = self.method.build(self.setting, self.seed, n_jobs)
        return LabelPipeline(ColumnEncoder(self.method.text), method, split_by=self.split.by)

    @cached_property
    def key(self) -> str:
        """Equal for units that must give equal scores, however they were spelled."""
        defaults = self.method.defaults(self.data.n_labels)
        given = {
            name: defaults.get(name) if value is None else value
            for name, value in self.method.in_effect(self.setting).items()
        }
        # Defaults are left out, so that a new parameter does not orphan stored results.
        changed = {
            name: value
            for name, value in given.items()
            if name not in DECISION_PARAMETERS and (name not in defaults or value != defaults[name])
        }
        method = [self.method.name, self.method.revision, *["predicts"] * self.predicts]
        if self.data.texts:
            method += [self.method.text, TEXT_REVISION]
        return digest([self.data.fingerprint, method, changed, self.split.key, self.seed])


@dataclass(frozen=True)
class UnitResult:
    """A unit's test scores and the notes of its fit, or the reason why it has none."""

    key: str
    scores: Floats | None = None
    error: str | None = None
    notes: tuple[str, ...] = ()
    predicted: Labels | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """One method and setting, measured on one split.

    ``rule`` says how scores become labels. ``tags`` are this trial's columns in the results
    table, such as the split's number or a swept parameter's value. With ``hierarchy``, scores and
    predictions obey the data's. That comes after the fit, which is the same either way. With
    ``tune``, ``setting`` is only what is held, and the inner folds choose the rest. ``also`` names
    metrics beyond the usual twelve. ``cutoffs``, one for all labels or one for each, replace the
    method's own under the fixed rule.
    """

    data: Dataset
    method: Method
    setting: Setting
    split: Split
    seed: int
    rule: str = "fixed"
    tags: Mapping[str, Any] = field(default_factory=dict)
    hierarchy: bool = False
    tune: Tune | None = None
    also: tuple[str, ...] = ()
    cutoffs: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        check_rule(self.rule)
        if self.hierarchy and not self.data.hierarchy:
            raise ValueError(
                f"The labels of {self.data.name} have no hierarchy to obey. Leave out hierarchy, "
                "or load a Clus file or a nested XML list of labels."
            )
        # A stored unit serves any threshold, so no fit may ever refuse a bad one.
        self.method.cutoff(self.setting)

    @cached_property
    def units(self) -> list[Unit]:
        """The test unit, then the inner folds from which a threshold or setting is learned.

        A tuned trial's test unit is the untuned one, as that of its choice is not yet known.
        """
        if self.tune:
            folds = self.split.inner_folds(INNER_FOLDS, self.seed)
            first = self.settled({}).units[0]
            return [first] + [
                replace(first, setting={**self.setting, **drawn}, split=fold)
                for drawn in self.candidates
                for fold in folds
            ]
        fixed = self.rule == "fixed"
        inner = [] if fixed else self.split.inner_folds(INNER_FOLDS, self.seed)
        predicts = fixed and not self.cutoffs and not self.method.cutoff(self.setting).exact
        return [
            Unit(self.data, self.method, self.setting, split, self.seed, predicts)
            for split in (self.split, *inner)
        ]

    @cached_property
    def key(self) -> str:
        score, strict, _ = self.method.cutoff(self.setting)
        parts = [self.units[0].key, self.rule, score, strict, MEASURE_REVISION]
        parts += [self.links] * self.hierarchy + [self.also] * bool(self.also)
        parts += [self.cutoffs] * bool(self.cutoffs)
        if self.tune:
            parts += [self.tune.metric, self.candidates, self._decisions, TUNING_REVISION]
        return digest(parts)

    @cached_property
    def candidates(self) -> list[Setting]:
        """The values that tuning fits, the defaults first."""
        assert self.tune
        return self.tune.draw(self.method, self.setting, self.data.n_labels, self.seed)

    @cached_property
    def _decisions(self) -> list[Setting]:
        """The method's own thresholds, which cost no fit, and so are all tried where they count."""
        assert self.tune
        if self.rule != "fixed" or KNOWN_METRICS[self.tune.metric].uses_ranking:
            return [{}]
        offered = {
            p.name: default_first(p, self.data.n_labels)
            for p in self.tune.varied(self.method, self.setting)
            if p.name in DECISION_PARAMETERS
        }
        return [dict(zip(offered, values, strict=True)) for values in product(*offered.values())]

    def settled(self, chosen: Setting) -> "Trial":
        """The untuned trial with these further values."""
        return replace(self, setting={**self.setting, **chosen}, tune=None)

    def choose(self, inner: Sequence[UnitResult]) -> Choice:
        """From the results of ``units[1:]``, which hold training rows only. The earlier wins a tie.

        A candidate is judged on its inner folds' scores together, and passed over if a fit failed.
        """
        assert self.tune
        metric, n_folds = KNOWN_METRICS[self.tune.metric], len(inner) // len(self.candidates)
        truth = self.data.Y[np.concatenate([u.split.test for u in self.units[1 : 1 + n_folds]])]
        judged: list[tuple[Setting, float]] = []
        for at, drawn in enumerate(self.candidates):
            results = inner[at * n_folds : (at + 1) * n_folds]
            if any(result.scores is None for result in results):
                continue
            scores = obeying(
                np.vstack([r.scores for r in results if r.scores is not None]), self.links
            )
            own = [result.predicted for result in results if result.predicted is not None]
            for decision in self._decisions:
                setting = {**drawn, **decision}
                fixed = self.settled(setting).fixed_thresholds
                rule = "fixed" if metric.uses_ranking else self.rule
                said = (
                    np.vstack(own)
                    if own
                    else learn_thresholds(rule, truth, scores, fixed).apply(scores)
                )
                value = metric_value(metric.name, truth, obeying(said, self.links), scores)
                judged.append((setting, value))
        if not judged:
            raise ValueError(next(result.error for result in inner if result.error))
        # Rounded, so that the order of a sum breaks no tie.
        gains = np.nan_to_num([round(metric.gain(value), 12) for _, value in judged], nan=-np.inf)
        default = np.nan if any(result.error for result in inner[:n_folds]) else judged[0][1]
        return Choice(*judged[int(gains.argmax())], default, len(self.candidates))

    @property
    def links(self) -> Links:
        return label_links(self.data) if self.hierarchy else ()

    @property
    def fixed_thresholds(self) -> Thresholds:
        score, strict, _ = self.method.cutoff(self.setting)
        return Thresholds(np.full(self.data.n_labels, self.cutoffs or score), strict)

    def thresholds(self, inner_scores: Sequence[Floats]) -> Thresholds:
        """From the scores of ``units[1:]``, which hold training rows only."""
        if self.rule == "fixed":
            return self.fixed_thresholds
        truth = self.data.Y[np.concatenate([unit.split.test for unit in self.units[1:]])]
        scores = obeying(np.vstack(inner_scores), self.links)
        return learn_thresholds(self.rule, truth, scores, self.fixed_thresholds)

    def answers(self, results: Sequence[UnitResult]) -> tuple[Labels, Floats]:
        """The test rows' predictions and scores, from the results of an untuned trial's units."""
        scores, *inner = [result.scores for result in results if result.scores is not None]
        scores, predicted = obeying(scores, self.links), results[0].predicted
        if predicted is None:
            predicted = self.thresholds(inner).apply(scores)
        return obeying(predicted, self.links), scores

    def measure(self, results: Sequence[UnitResult]) -> dict[str, float]:
        return all_metrics(self.data.Y[self.split.test], *self.answers(results), self.also)


@dataclass(frozen=True)
class TrialResult:
    """A trial's metrics and the notes of its fit, or the reason why it has none.

    A tuned trial also has its ``choice``, and the metrics that it would have had ``untuned``.
    """

    trial: Trial
    metrics: Mapping[str, float] = field(default_factory=dict)
    error: str | None = None
    notes: tuple[str, ...] = ()
    choice: Choice | None = None
    untuned: Mapping[str, float] = field(default_factory=dict)

    @property
    def settled(self) -> Trial:
        """The trial that gave the metrics."""
        return self.trial.settled(self.choice.setting) if self.choice else self.trial


def digest(value: object) -> str:
    """A short, stable name for a JSON-like value."""
    text = json.dumps(value, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:32]
