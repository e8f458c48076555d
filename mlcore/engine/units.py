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
from mlcore.checks import check_choice
from mlcore.data.dataset import Dataset
from mlcore.engine.pipeline import LabelPipeline
from mlcore.engine.tuning import TUNING_REVISION, Choice, Space, Tune, draw, why_idle
from mlcore.evaluation.hierarchy import Links, links_to_obey, obeying
from mlcore.evaluation.judging import judge, merit
from mlcore.evaluation.metrics import DEFAULT, KNOWN_METRICS, MULAN, Metric, all_metrics
from mlcore.evaluation.splits import Split
from mlcore.evaluation.thresholds import RULES, Thresholds, learn_thresholds
from mlcore.features.encoder import ColumnEncoder, encoding_key
from mlcore.features.sentences import folder_stamp, usual_model
from mlcore.features.vectors import Meaning
from mlcore.methods.declaration import TEXT_PARAMETERS
from mlcore.methods.registry import Method, Setting

INNER_FOLDS = 3
# Raise it when a metric or threshold rule changes: stored scores stay, and are measured anew.
MEASURE_REVISION = 1


@dataclass(frozen=True, eq=False)
class Unit:
    """One fit on a split's training rows, giving scores for its test rows.

    If ``predicts``, it also gives the labels of the method's own ``predict``. If ``private``, its
    encoder keeps nothing that would single out a row, as befits a model that is handed on.
    """

    data: Dataset
    method: Method
    setting: Setting
    split: Split
    seed: int
    predicts: bool = False
    private: bool = False

    def build(self, n_jobs: int) -> LabelPipeline:
        """The unfitted pipeline."""
        method = self.method.build(self.setting, self.seed, n_jobs)
        if self.meaning and self.meaning.descriptions:
            method.set_params(hinted=True)
        encoder = ColumnEncoder(self.method.text, self.private, self.meaning)
        return LabelPipeline(encoder, method, split_by=self.split.by)

    @cached_property
    def meaning(self) -> Meaning | None:
        """How the encoder uses sentence vectors, if the setting asks for them."""
        way = self.setting.get("text") or "words"
        if way == "words" or not self.data.texts:
            return None
        described = json.loads(str(self.setting.get("descriptions") or "{}"))
        names = self.data.label_names if self.method.takes_hints else []
        descriptions = tuple(described.get(name, name.replace("_", " ")) for name in names)
        model_name = str(self.setting.get("sentence_model") or usual_model())
        return Meaning(model_name, way == "both", descriptions)

    @cached_property
    def key(self) -> str:
        """Equal for units that must give equal scores, however they were spelled."""
        defaults = self.method.defaults(self.data.n_labels)
        automatic = {p.name for p in self.method.parameters if p.automatic}
        given = {
            name: defaults[name] if value is None and name in automatic else value
            for name, value in self.method.in_effect(self.setting).items()
            if name not in TEXT_PARAMETERS
        }
        # Defaults are left out, so that a new parameter does not orphan stored results.
        changed = {
            name: value
            for name, value in given.items()
            if name not in self.method.deciding
            and (name not in defaults or value != defaults[name])
        }
        method = [self.method.name, self.method.revision]
        if self.predicts:
            method.append("predicts")
        if self.private:
            method.append("private")
        method += encoding_key(self.data, self.method.text)
        if self.meaning:
            method += [self.meaning, folder_stamp(self.meaning.model_name)]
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
    table, such as the split's number or a swept parameter's value. ``hierarchy`` is as for
    ``links_to_obey``; it comes after the fit, which is the same either way. With
    ``tune``, ``setting`` is only what is held, and the inner folds choose the rest. ``also`` names
    metrics beyond the usual twelve. ``cutoffs``, one for all labels or one for each, replace the
    method's own under the fixed rule. ``private`` is as for ``Unit``.
    """

    data: Dataset
    method: Method
    setting: Setting
    split: Split
    seed: int
    rule: str = "fixed"
    tags: Mapping[str, Any] = field(default_factory=dict)
    hierarchy: bool | None = None
    tune: Tune | None = None
    also: tuple[str, ...] = ()
    cutoffs: tuple[float, ...] = ()
    convention: str = DEFAULT
    private: bool = False

    def __post_init__(self) -> None:
        check_choice("The threshold rule", self.rule, list(RULES))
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
            drawn = [unit for setting in self.candidates for unit in self.inner_units(setting)]
            return [self.settled({}).units[0], *drawn]
        fixed = self.rule == "fixed"
        inner = [] if fixed else self._inner_folds
        predicts = fixed and not self.cutoffs and not self.method.cutoff(self.setting).exact
        return [
            Unit(self.data, self.method, self.setting, split, self.seed, predicts, self.private)
            for split in (self.split, *inner)
        ]

    @cached_property
    def key(self) -> str:
        score, strict, _ = self.method.cutoff(self.setting)
        parts = [self.units[0].key, self.rule, score, strict, MEASURE_REVISION]
        parts += [part for part in (self.links, self.also, self.cutoffs) if part]
        if self.convention != MULAN:
            parts.append(self.convention)
        if self.tune:
            parts += [self.tune.metric, self.candidates, self._decisions, TUNING_REVISION]
        return digest(parts)

    @property
    def goal(self) -> Metric:
        """What a tuned trial is tuned for."""
        assert self.tune
        return KNOWN_METRICS[self.tune.metric]

    @cached_property
    def space(self) -> Space:
        """The values that tuning may fit."""
        return {n: values for n, values in self._offered.items() if n not in self.method.deciding}

    @cached_property
    def candidates(self) -> list[Setting]:
        """The settings that ``tune=`` fits, the defaults first."""
        assert self.tune
        return draw(self.space, self.tune.trials, self.seed)

    @cached_property
    def _offered(self) -> Space:
        assert self.tune
        return self.tune.space(self.method, self.setting, self.data.n_labels)

    @cached_property
    def _decisions(self) -> list[Setting]:
        """The method's own thresholds, which cost no fit, and so are all tried where they count."""
        free = {
            name: values
            for name, values in self._offered.items()
            if name not in self.space and not why_idle(self.method, name, self.rule, self.goal)
        }
        return [dict(zip(free, values, strict=True)) for values in product(*free.values())]

    @cached_property
    def _inner_folds(self) -> list[Split]:
        return self.split.inner_folds(INNER_FOLDS, self.seed)

    def inner_units(self, setting: Setting) -> list[Unit]:
        """The fits by which these further values are judged. They hold training rows only."""
        unit = replace(self.settled(setting), rule="fixed").units[0]
        predicts = unit.predicts and self.rule == "fixed"
        return [replace(unit, split=fold, predicts=predicts) for fold in self._inner_folds]

    def settled(self, chosen: Setting) -> "Trial":
        """The untuned trial with these further values."""
        return replace(self, setting={**self.setting, **chosen}, tune=None)

    def choose(self, inner: Sequence[UnitResult], tried: Sequence[Setting] = ()) -> Choice:
        """From the results of the ``inner_units`` of each setting tried, by default the candidates.

        A setting is judged on its inner folds' scores together, and passed over if a fit failed.
        The earlier wins a tie.
        """
        tried, n_folds, goal = tried or self.candidates, len(self._inner_folds), self.goal
        truth = self.data.Y[np.concatenate([fold.test for fold in self._inner_folds])]
        rule = "fixed" if goal.uses_ranking else self.rule
        judged: list[tuple[Setting, float]] = []
        for at, drawn in enumerate(tried):
            results = inner[at * n_folds : (at + 1) * n_folds]
            if any(result.scores is None for result in results):
                continue
            scores = np.vstack([result.scores for result in results if result.scores is not None])
            own = [result.predicted for result in results if result.predicted is not None]
            said = np.vstack(own) if own else None
            for decision in self._decisions:
                setting = {**drawn, **decision}
                fixed = self.settled(setting).fixed_thresholds
                found = judge(goal, truth, scores, fixed, self.links, rule, self.convention, said)
                judged.append((setting, found.value))
        if not judged:
            raise ValueError(next(result.error for result in inner if result.error))
        chosen, score = max(judged, key=lambda pair: merit(goal, pair[1]))
        default = np.nan if any(result.error for result in inner[:n_folds]) else judged[0][1]
        return Choice(chosen, score, default, len(tried))

    @cached_property
    def links(self) -> Links:
        return links_to_obey(self.data, self.split.train, self.hierarchy)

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
        truth = self.data.Y[self.split.test]
        return all_metrics(truth, *self.answers(results), self.also, self.convention)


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
