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
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.experiments.experiment_file import Mistake, blaming
from mlcore.experiments.own_estimator import own_method


def load(
    experiment: Experiment, loaded: Mapping[int, Dataset] | None = None
) -> tuple[Experiment, list[Dataset]]:
    """The settled experiment, and each entry's data unless it is ``loaded`` by position."""
    datasets: list[Dataset] = []
    for at, entry in enumerate(experiment.datasets):
        with blaming(f"datasets[{at + 1}]"):
            data = (loaded or {}).get(at) or _load(entry)
            if any(data.name == earlier.name for earlier in datasets):
                raise ValueError(f"{data.name} is there already; remove one, or give it a name.")
        datasets.append(data)
    return settled(experiment, datasets), datasets


def settled(experiment: Experiment, datasets: Sequence[Dataset]) -> Experiment:
    """With the protocol that these data get. A set on its test file has one split."""
    with blaming("split_by"):
        for data in datasets:
            blocks_of(data, experiment.protocol.split_by)
    protocol = experiment.protocol.settled(datasets)
    entries = [
        replace(entry, splits=1) if protocol.keeps_tests and data.n_train else entry
        for entry, data in zip(experiment.datasets, datasets, strict=True)
    ]
    return replace(experiment, protocol=protocol, datasets=entries)


def make_trials(
    experiment: Experiment, datasets: Sequence[Dataset], recipes: Sequence[Recipe] | None = None
) -> list[Trial]:
    """Without ``recipes``, the methods must all be built in: nothing is imported or checked."""
    distinct = {recipe.column: recipe for recipe in recipes or experiment.columns()}
    whole = [experiment.applied_to(recipe) for recipe in distinct.values()]
    return [
        trial
        for entry, data in zip(experiment.datasets, datasets, strict=True)
        for trial in plan(
            [data], whole, experiment.protocol, experiment.seed, metrics=experiment.metrics
        )
        if entry.splits is None or trial.tags["split"] < entry.splits
    ]


def checked_trials(
    experiment: Experiment, datasets: Sequence[Dataset], estimators: Mapping[str, Any] | None = None
) -> list[Trial]:
    """The trials of an experiment that the user trusts: it imports the estimators that it names."""
    protocol = experiment.protocol
    for data in datasets:
        with blaming("given_test" if protocol.kind == "given" else protocol.kind):
            protocol.splits(data, experiment.seed)
    return make_trials(experiment, datasets, checked_recipes(experiment, datasets, estimators))


def checked_recipes(
    experiment: Experiment, datasets: Sequence[Dataset], estimators: Mapping[str, Any] | None = None
) -> list[Recipe]:
    """``estimators`` stand in for the import paths that are their keys."""
    recipes = []
    for number, entry in enumerate(experiment.methods, 1):
        for recipe in entry.columns():
            if entry.method:
                _check_ranges(f"methods[{number}]", recipe, datasets)
                recipes.append(recipe)
                continue
            given = (estimators or {}).get(entry.estimator)
            with blaming(f"methods[{number}].estimator"):
                method = own_method(recipe, experiment.seed, given)
            recipes.append(replace(recipe, own=method))
    return recipes


def _load(entry: DataEntry) -> Dataset:
    source = entry.path or str(entry.name)
    if entry.path or entry.given():
        data = load_dataset(source, test=entry.test, name=entry.name, **entry.given())
    else:
        data = load_named(str(source))
    return data.sample(entry.rows) if entry.rows else data


def _check_ranges(place: str, recipe: Recipe, datasets: Sequence[Dataset]) -> None:
    """Estimators check their settings in ``fit``, which costs nothing on labels that no row has."""
    method = recipe.declared
    data = min(datasets, key=lambda data: data.n_labels)
    defaults = method.defaults(data.n_labels)
    for name, value in recipe.settings.items():
        if value == defaults.get(name):
            continue
        try:
            model = method.build({name: value}, n_jobs=1)
            model.fit(np.eye(4), np.zeros((4, data.n_labels), dtype=int))
        except ValueError as error:
            key = f"{place}.{'sweep' if name == recipe.swept else 'settings'}.{name}"
            raise Mistake(key, f"{error} (Tried on {data.name}.)") from error
