"""From the text of an experiment file to an ``Experiment`` (docs/experiments.md)."""

import json
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

from mlcore.checks import check_number
from mlcore.data.formats.bundle import DATA_FILE
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.splits import MAX_SEED, Protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.experiments.experiment import DataEntry, Experiment, MethodEntry
from mlcore.experiments.file_keys import Keys, Mistake, blaming, of_kind, one_of
from mlcore.methods.registry import METHODS, get_method

FORMAT_VERSION = 1
MAX_SPLITS = 1000

_PROTOCOL_KEYS = ("folds", "repeats", "given_test")
_TOP_KEYS = (
    *("version", "title", "description", "datasets", "methods", "metrics", "seed"),
    *(*_PROTOCOL_KEYS, "test_share", "stratified", "threshold_rule", "versions"),
)


def parse_experiment(content: bytes, folder: Path = Path()) -> Experiment:
    """Paths in the file start from ``folder``. They are not opened, and nothing is imported."""
    try:
        table = tomllib.loads(experiment_source(content))
    except UnicodeDecodeError:
        raise ValueError("encoding: this is not UTF-8 text; save it as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            f"syntax: this is not valid TOML: {error}. Text goes in straight quotes, "
            "and paths use / and not \\."
        ) from None
    _check_version(table.get("version", FORMAT_VERSION))
    keys = Keys(table, _TOP_KEYS)
    seed = keys.get("seed", int, default=0)
    with blaming("seed"):
        check_number("it", seed, 0, MAX_SEED, whole=True)
    experiment = Experiment(
        datasets=[_data(key, item, folder) for key, item in keys.items("datasets", str, dict)],
        methods=[_method(key, item, folder) for key, item in keys.items("methods", str, dict)],
        protocol=_protocol(keys),
        seed=seed,
        threshold_rule=_rule(keys) or "fixed",
        metrics=_metrics(keys),
        title=keys.get("title", str, default=Experiment.title),
        description=keys.get("description", str, default=""),
        versions={name: str(text) for name, text in keys.get("versions", dict, default={}).items()},
    )
    _check_names(experiment)
    return experiment


def experiment_source(content: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows PowerShell writes."""
    return content.decode(json.detect_encoding(content))


def _check_version(version: object) -> None:
    if of_kind("version", version, int) > FORMAT_VERSION:
        raise Mistake(
            "version",
            f"the file has format {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade Multi-Label Lab.",
        )


def _protocol(keys: Keys) -> Protocol:
    folds, repeats = keys.count("folds", 2), keys.count("repeats", 1)
    given = keys.get("given_test", bool)
    chosen = [name for name in _PROTOCOL_KEYS if keys.table.get(name)]
    if len(chosen) > 1:
        raise Mistake(chosen[1], f"it cannot go with {chosen[0]}; keep one of them.")
    if (folds or repeats or 0) > MAX_SPLITS:
        raise Mistake(chosen[0], f"it is {folds or repeats}; choose at most {MAX_SPLITS}.")
    stratified = keys.get("stratified", bool, default=False)
    if repeats:
        with blaming("test_share"):
            return Protocol(
                "repeats", repeats, keys.get("test_share", float, default=0.5), stratified
            )
    keys.refuse(["test_share"], "it needs repeats, such as repeats = 10.")
    if given and stratified:
        raise Mistake("stratified", "a given test file cannot be stratified; keep one of them.")
    return Protocol("given") if given else Protocol("folds", folds or 5, stratified=stratified)


def _rule(keys: Keys) -> str | None:
    rule = keys.get("threshold_rule", str)
    return None if rule is None else one_of(keys.key("threshold_rule"), rule, RULES, "rule")


def _metrics(keys: Keys) -> list[str]:
    if "metrics" not in keys.table:
        return list(METRICS)
    chosen = (one_of(key, name, METRICS, "metric") for key, name in keys.items("metrics", str))
    return list(dict.fromkeys(chosen))


def _entry_keys(item: dict[str, Any], entry: type[DataEntry | MethodEntry], place: str) -> Keys:
    known = [field.name for field in fields(entry)]
    for name in item:
        if name in _TOP_KEYS and name not in known:
            raise Mistake(f"{place}.{name}", "it belongs at the top of the file, above any [[ ]].")
    return Keys(item, known, place)


def _data(place: str, item: str | dict[str, Any], folder: Path) -> DataEntry:
    if isinstance(item, str):
        item = {"path" if DATA_FILE.fullmatch(Path(item).name) else "name": item}
    keys = _entry_keys(item, DataEntry, place)
    if not keys.get("path", str):
        if not keys.get("name", str):
            raise Mistake(place, "give a data set's name, or the path of its file.")
        keys.refuse(["test", "labels", "ignore", "encoding"], "it needs path, the data file.")
    labels = keys.get("labels", str, int, list)
    if isinstance(labels, list):
        labels = [name for _, name in keys.items("labels", str)]
    elif isinstance(labels, str) and labels.lower().endswith(".xml"):
        labels = _path(keys, "labels", folder)
    return DataEntry(
        name=keys.get("name", str),
        path=_path(keys, "path", folder),
        test=_path(keys, "test", folder),
        labels=labels,
        ignore=[name for _, name in keys.items("ignore", str)] if keys.get("ignore", list) else [],
        encoding=keys.get("encoding", str),
        rows=keys.count("rows", 2),
        splits=keys.count("splits", 1),
        sha256=keys.get("sha256", str),
    )


def _path(keys: Keys, name: str, folder: Path) -> Path | None:
    text = keys.get(name, str)
    if not text:
        return None
    return Path.home() / text[2:] if text.startswith("~/") else folder / text


def _method(place: str, item: str | dict[str, Any], folder: Path) -> MethodEntry:
    if isinstance(item, str):
        if ":" in item or "." in item:
            return MethodEntry(estimator=item, folder=folder)
        with blaming(place):
            return MethodEntry(get_method(item).name)
    keys = _entry_keys(item, MethodEntry, place)
    method, estimator = keys.get("method", str), keys.get("estimator", str)
    if bool(method) == bool(estimator):
        raise Mistake(place, 'give either method = "NAME" or estimator = "module:Class".')
    if method:
        keys.refuse(["folder", "cutoff"], "it is only for an estimator of your own.")
        with blaming(keys.key("method")):
            method = get_method(method).name
    settings, sweep = (_by_name(keys, name, method) for name in ("settings", "sweep"))
    return MethodEntry(
        method=method,
        estimator=estimator,
        folder=None if method else _path(keys, "folder", folder) or folder,
        cutoff=keys.get("cutoff", float),
        name=keys.get("name", str),
        settings={
            name: _value(keys.key(f"settings.{name}"), method, name, value)
            for name, value in settings.items()
        },
        sweep={
            name: _swept(keys.key(f"sweep.{name}"), method, name, values)
            for name, values in sweep.items()
        },
        threshold_rule=_rule(keys),
        extra=keys.get("extra", bool, default=False),
    )


def _by_name(keys: Keys, table: str, method: str | None) -> dict[str, Any]:
    """A table of parameters, with any of the paper's letters spelled out."""
    given = keys.get(table, dict, default={})
    names = {p.symbol: p.name for p in METHODS[method].parameters if p.symbol} if method else {}
    spelled = {names.get(name, name): value for name, value in given.items()}
    if len(spelled) < len(given):
        raise Mistake(keys.key(table), "it has a parameter by both name and letter; keep one.")
    return spelled


def _swept(key: str, method: str | None, name: str, values: object) -> list[Any]:
    if not of_kind(key, values, list):
        raise Mistake(key, "it is empty; list the values to try.")
    return [_value(key, method, name, value) for value in of_kind(key, values, list)]


def _value(key: str, method: str | None, name: str, value: object) -> Any:
    """The value in the parameter's own type. Its range is for the estimator to check."""
    if method is None:
        if name in ("random_state", "n_jobs"):
            raise Mistake(key, "the run sets it; use seed, at the top of the file.")
        return value
    parameters = {parameter.name: parameter for parameter in METHODS[method].parameters}
    parameter = parameters[one_of(key, name, parameters, f"{method} parameter")]
    return of_kind(key, value, type(parameter.default_for(n_labels=2)))


def _check_names(experiment: Experiment) -> None:
    seen: set[str] = set()
    for number, entry in enumerate(experiment.methods, 1):
        # Two sweeps of one entry can meet in a point.
        own = {(column.name, column.title): None for column in entry.columns()}
        if repeated := [text for names in own for text in names if text in seen]:
            raise Mistake(
                f"methods[{number}]",
                f"{repeated[0]} is there already; remove one, or give it a name of its own.",
            )
        seen.update(text for names in own for text in names)
