"""From Python's arguments to an experiment. The keywords are the experiment file's keys."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from mlcore.api.plans import ResultStore, Trial, TrialResult, run_with_progress
from mlcore.checks import check_number
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import MAX_SEED
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.experiment_file import Mistake, blaming, experiment_of
from mlcore.experiments.own_estimator import identity
from mlcore.experiments.preparation import checked_trials, load
from mlcore.experiments.results import failures

# A data set, its name or path, or a dict like its table in an experiment file.
DataLike: TypeAlias = Dataset | str | os.PathLike | Mapping[str, Any]
# A name, a dict like a method's table in an experiment file, or a scikit-learn estimator.
MethodLike: TypeAlias = str | Mapping[str, Any] | Any
# Gives sentences to the user.
Tell: TypeAlias = Callable[[Iterable[str]], None]


@dataclass(frozen=True)
class Request:
    """A settled experiment, with what was given as objects and so has no file yet.

    Attributes
    ----------
    given_data : the positions of those ``datasets`` that were given loaded.
    estimators : by the import path that the experiment gives them.
    """

    experiment: Experiment
    datasets: list[Dataset]
    given_data: list[int] = field(default_factory=list)
    estimators: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def trials(self) -> list[Trial]:
        return checked_trials(self.experiment, self.datasets, self.estimators)

    def run(self, warn: Tell, progress: bool | None = None) -> list[TrialResult]:
        """Fit what the result store lacks. It is an error only if every trial fails."""
        store = ResultStore()
        outcomes = run_with_progress(self.trials, store, progress=progress)
        failed = failures(outcomes)
        if all(outcome.error is not None for outcome in outcomes):
            raise ValueError(" ".join(failed))
        warn(filter(None, [*failed, store.problem]))
        return outcomes


def request(data: Any, methods: Any, **keys: Any) -> Request:
    """Every mistake that needs no fit is found here, and named by its argument."""
    loaded: dict[int, Dataset] = {}
    estimators: dict[str, Any] = {}
    table = {
        "datasets": [_data_entry(at, item, loaded) for at, item in enumerate(several(data))],
        "methods": [_method_entry(at, m, estimators) for at, m in enumerate(several(methods))],
        **{key: plain(value) for key, value in keys.items() if value is not None},
    }
    if isinstance(table.get("metrics"), str):
        table["metrics"] = [table["metrics"]]
    return Request(*load(experiment_of(table), loaded), list(loaded), estimators)


def one_dataset(caller: str, data: Any, seed: int) -> Dataset:
    """The loaded ``data`` of a function that takes one set and a seed, with both checked."""
    check_number("seed", seed, 0, MAX_SEED, whole=True)
    if len(several(data)) != 1:
        raise ValueError(f"{caller} takes one data set; call it once for each.")
    return request(data, "br").datasets[0]


def several(value: Any) -> list[Any]:
    """One thing, or a list of them, as a list."""
    return list(value) if isinstance(value, list | tuple) else [value]


def with_keys(method: MethodLike, **keys: Any) -> dict[str, Any]:
    """The method as a dict, with these further keys."""
    if isinstance(method, Mapping):
        return {**method, **keys}
    is_built_in = isinstance(method, str) and ":" not in method
    return {"method" if is_built_in else "estimator": method, **keys}


def plain(value: Any) -> Any:
    """With Python's own numbers, lists and dicts, as a file would give them."""
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items() if item is not None}
    if isinstance(value, Iterable) and not isinstance(value, str) and not hasattr(value, "fit"):
        return [plain(item) for item in value]
    return value


def _data_entry(at: int, item: Any, loaded: dict[int, Dataset]) -> Any:
    if isinstance(item, Dataset):
        if any(item.name == earlier.name for earlier in loaded.values()):
            item = replace(item, name=f"{item.name} ({at + 1})")
        loaded[at] = item
        return {"name": item.name or "data"}
    if isinstance(item, os.PathLike) or (isinstance(item, str) and Path(item).is_file()):
        return {"path": os.fspath(item)}
    if isinstance(item, str | Mapping):
        return plain(item)
    if isinstance(item, pd.DataFrame):
        advice = "first say which columns are labels, with load_dataset(frame, labels=...)"
    else:
        advice = "give what load_dataset returns, a set's name such as 'photos', or a path"
    raise Mistake("data", f"it is a {type(item).__name__}; {advice}.")


def _method_entry(at: int, item: Any, estimators: dict[str, Any]) -> Any:
    if isinstance(item, str):
        return item
    entry = dict(item) if isinstance(item, Mapping) else {"estimator": item}
    if hasattr(entry.get("method"), "fit"):
        entry["estimator"] = entry.pop("method")
    estimator, place = entry.get("estimator"), f"methods[{at + 1}]"
    if isinstance(item, Mapping) and (estimator is None or isinstance(estimator, str)):
        return plain(entry)
    if not hasattr(estimator, "fit") or not hasattr(estimator, "get_params"):
        raise Mistake(
            place,
            f"it is {estimator!r:.60}; give a method's name such as 'br', a dict such as "
            "{'method': 'br'}, or a scikit-learn estimator.",
        )
    name = re.sub(r"\W", "_", getattr(estimator, "__name__", type(estimator).__name__))
    namesakes = sum(path.endswith(f":{name}") for path in estimators)
    if namesakes:
        entry.setdefault("name", f"{name} ({namesakes + 1})")
    with blaming(place):
        path = f"estimator_{identity(estimator)[:16]}:{name}"
    estimators[path] = estimator
    return plain(entry | {"estimator": path})
