"""From an experiment to its trials, finding every mistake that can be found without a real fit."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_dataset
from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import blocks_of
from mlcore.experiments.experiment import DataEntry, Experiment, Variant
from mlcore.experiments.experiment_file import Mistake, blaming
from mlcore.experiments.own_estimator import own_method
from mlcore.methods.registry import METHODS


def load_datasets(
    experiment: Experiment, loaded: Mapping[int, Dataset] | None = None
) -> list[Dataset]:
    """Each entry's data, unless it is ``loaded`` by position. A catalogue set is downloaded."""
    datasets: list[Dataset] = []
    for at, entry in enumerate(experiment.datasets):
        with blaming(f"datasets[{at + 1}]"):
            data = (loaded or {}).get(at) or _load(entry)
            if any(data.name == earlier.name for earlier in datasets):
                raise ValueError(f"{data.name} is there already; remove one, or give it a name.")
        datasets.append(data)
    return datasets


def make_trials(
    experiment: Experiment, datasets: Sequence[Dataset], recipes: Sequence[Recipe] | None = None
) -> list[Trial]:
    """Without ``recipes``, the methods must all be built in: nothing is imported or checked."""
    recipes = recipes or [_recipe(experiment, variant) for variant in experiment.variants()]
    distinct = list({recipe.name: recipe for recipe in recipes}.values())
    return [
        trial
        for entry, data in zip(experiment.datasets, datasets, strict=True)
        for trial in plan(
            [data], distinct, experiment.protocol, experiment.seed, metrics=experiment.metrics
        )
        if entry.splits is None or trial.tags["split"] < entry.splits
    ]


def checked_trials(
    experiment: Experiment, datasets: Sequence[Dataset], estimators: Mapping[str, Any] | None = None
) -> list[Trial]:
    """The trials of an experiment that the user trusts: it imports the estimators that it names."""
    protocol = experiment.protocol
    for data in datasets:
        with blaming("split_by"):
            blocks_of(data, protocol.split_by)
        with blaming("given_test" if protocol.kind == "given" else protocol.kind):
            protocol.splits(data, experiment.seed)
    return make_trials(experiment, datasets, checked_recipes(experiment, datasets, estimators))


def checked_recipes(
    experiment: Experiment, datasets: Sequence[Dataset], estimators: Mapping[str, Any] | None = None
) -> list[Recipe]:
    """``estimators`` stand in for the import paths that are their keys."""
    recipes = []
    for number, entry in enumerate(experiment.methods, 1):
        for variant in entry.variants():
            if entry.method:
                _check_ranges(f"methods[{number}]", variant, datasets)
                recipes.append(_recipe(experiment, variant))
                continue
            given = (estimators or {}).get(str(entry.estimator))
            with blaming(f"methods[{number}].estimator"):
                method = own_method(variant, experiment.seed, given)
            rule = entry.threshold_rule or experiment.threshold_rule
            recipes.append(Recipe(variant.name, method, rule=rule, hierarchy=entry.hierarchy))
    return recipes


def _recipe(experiment: Experiment, variant: Variant) -> Recipe:
    rule = variant.entry.threshold_rule or experiment.threshold_rule
    method = METHODS[str(variant.entry.method)]
    return Recipe(
        variant.name, method, variant.settings, rule, variant.entry.hierarchy, variant.entry.tune
    )


def _load(entry: DataEntry) -> Dataset:
    if entry.path is None:
        data = load_named(str(entry.name))
    else:
        data = load_dataset(entry.path, test=entry.test, **entry.given())
        data = replace(data, name=entry.name or data.name)
    return data.sample(entry.rows) if entry.rows else data


def _check_ranges(place: str, variant: Variant, datasets: Sequence[Dataset]) -> None:
    """Estimators check their settings in ``fit``, which costs nothing on labels that no row has."""
    method = METHODS[str(variant.entry.method)]
    data = min(datasets, key=lambda data: data.n_labels)
    defaults = method.defaults(data.n_labels)
    for name, value in variant.settings.items():
        if value == defaults[name]:
            continue
        try:
            model = method.build({name: value}, n_jobs=1)
            model.fit(np.eye(4), np.zeros((4, data.n_labels), dtype=int))
        except ValueError as error:
            key = f"{place}.{'sweep' if name == variant.swept else 'settings'}.{name}"
            raise Mistake(key, f"{error} (Tried on {data.name}.)") from error
