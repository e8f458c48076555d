"""Reading and writing an experiment file. Each mistake in one is reported by its key."""

import json
import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import tomli_w
from pydantic import (
    BeforeValidator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    TypeAdapter,
    ValidationError,
    with_config,
)

from mlcore.data.formats.bundle import DATA_FILE
from mlcore.data.options import names_a_file
from mlcore.engine.recipe import Recipe
from mlcore.engine.tuning import Tune
from mlcore.evaluation.metrics import CONVENTIONS, DEFAULT, KNOWN_METRICS, METRICS
from mlcore.evaluation.splits import MAX_SEED, SPLIT_BY, Protocol, make_protocol
from mlcore.evaluation.thresholds import RULES
from mlcore.experiments.experiment import DataEntry, Experiment
from mlcore.methods.declaration import TEXT_PARAMETERS
from mlcore.methods.registry import METHODS, get_method
from mlcore.upgrades.experiment import VERSION, upgraded_experiment

MAX_SPLITS = 1000
_FALSE_MATTERS = ("header", "hierarchy")
HEADER = "# Written by Multi-Label Lab. To replay: mlcore run experiment.toml --out NEW_FOLDER\n"

# Our wording for pydantic's kinds of error.
_PROBLEMS = {
    "string_type": "it is {value}; write text in quotes.",
    "path_type": "it is {value}; write a path in quotes.",
    "int_type": "it is {value}; write a whole number.",
    "float_type": "it is {value}; write a number.",
    "bool_type": "it is {value}; write true or false.",
    "list_type": "it is {value}; write a list in [ ].",
    "tuple_type": "it is {value}; write a list in [ ].",
    "dict_type": "it is {value}; write a table in {{ }}.",
    "dataclass_type": "it is {value}; write text in quotes or a table in {{ }}.",
    "greater_than_equal": "it is {value}; choose {ge} or more.",
    "less_than_equal": "it is {value}; choose at most {le}.",
    "too_short": "it is missing or empty; list at least one, in [ ].",
    "missing": "it is missing or empty; list at least one, in [ ].",
}


class Mistake(ValueError):
    """Something wrong in an experiment. The message begins with the key."""

    def __init__(self, key: str, problem: object) -> None:
        super().__init__(f"{key}: {problem}")


@contextmanager
def blaming(key: str) -> Iterator[None]:
    """A ``ValueError`` within this block becomes a mistake in ``key``."""
    try:
        yield
    except Mistake:
        raise
    except ValidationError as error:
        raise _reworded(key, error.errors()) from None
    except ValueError as error:
        raise Mistake(key, error) from error


def _data_table(item: object) -> object:
    if not isinstance(item, str):
        return item
    return {"path" if DATA_FILE.fullmatch(Path(item).name) else "name": item}


def _method_table(item: object) -> object:
    if not isinstance(item, str):
        return item
    return {"estimator": item} if ":" in item or "." in item else {"method": get_method(item).name}


@with_config(extra="forbid")
@dataclass
class _File:
    datasets: Annotated[
        list[Annotated[DataEntry, BeforeValidator(_data_table)]], Field(min_length=1)
    ]
    methods: Annotated[list[Annotated[Recipe, BeforeValidator(_method_table)]], Field(min_length=1)]
    version: StrictInt = VERSION
    title: str = Experiment.title
    description: str = ""
    metrics: Annotated[list[str], Field(min_length=1)] | None = None
    seed: Annotated[StrictInt, Field(ge=0, le=MAX_SEED)] = 0
    folds: Annotated[StrictInt, Field(ge=2, le=MAX_SPLITS)] | None = None
    repeats: Annotated[StrictInt, Field(ge=1, le=MAX_SPLITS)] | None = None
    given_test: StrictBool = False
    test_share: StrictFloat | None = None
    stratified: StrictBool = False
    split_by: str | None = None
    convention: str = DEFAULT
    hierarchy: StrictBool = True
    threshold_rule: str = "fixed"
    tune: Any = None
    versions: dict[str, Any] = field(default_factory=dict)


_FILE, _TUNE = TypeAdapter(_File), TypeAdapter(Tune)
_VALUES: dict[type, TypeAdapter] = {kind: TypeAdapter(kind) for kind in (bool, int, float, str)}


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
    return experiment_of(table, folder)


def experiment_source(content: bytes) -> str:
    """UTF-8, or the UTF-16 that Windows PowerShell writes."""
    return content.decode(json.detect_encoding(content))


def experiment_of(table: Mapping[str, Any], folder: Path = Path()) -> Experiment:
    """From a file's keys, which are also the keywords of ``mlcore.compare``."""
    version = table.get("version")
    if isinstance(version, int) and version > VERSION:
        raise Mistake(
            "version",
            f"the file has format {version}, and this release reads up to {VERSION}. "
            "Upgrade Multi-Label Lab.",
        )
    with blaming(""):
        file = _FILE.validate_python(upgraded_experiment(table))
    named = _keyed("metrics", file.metrics or [])
    metrics = [one_of(key, name, KNOWN_METRICS, "metric") for key, name in named]
    tune = _tune("tune", file.tune)
    if tune and tune.parameters:
        raise Mistake("tune.parameters", "it belongs in one method's own tune.")
    experiment = Experiment(
        datasets=[_data(*item, folder) for item in _keyed("datasets", file.datasets)],
        methods=[
            resolved(entry, tune, key, folder) for key, entry in _keyed("methods", file.methods)
        ],
        protocol=_protocol(file),
        seed=file.seed,
        threshold_rule=one_of("threshold_rule", file.threshold_rule, RULES, "rule"),
        metrics=list(dict.fromkeys(metrics or METRICS)),
        title=file.title,
        description=file.description,
        versions={name: str(text) for name, text in file.versions.items()},
        hierarchy=file.hierarchy,
    )
    _check_names(experiment)
    return experiment


def resolved(entry: Recipe, tune: Tune | None, key: str = "", folder: Path = Path()) -> Recipe:
    """A recipe as it was written, checked and with its ``learner``, ``paper`` and budget in effect.

    ``tune`` is the budget of the whole experiment.
    """
    return _tuned(key, _method(key, entry, folder), tune)


def experiment_text(experiment: Experiment, folder: Path = Path()) -> str:
    """For a file in ``folder``, from which its paths start. It reads back the same."""

    protocol = experiment.protocol
    counts: dict[str, dict[str, Any]] = {
        "folds": {"folds": protocol.count, "repeats": protocol.rounds > 1 and protocol.rounds},
        "repeats": {"repeats": protocol.count, "test_share": protocol.test_share},
        "given": {},
    }
    table: dict[str, Any] = {
        "version": VERSION,
        "title": experiment.title,
        "description": experiment.description,
        "given_test": protocol.kind == "given" or protocol.keeps_tests,
        **counts[protocol.kind],
        "stratified": protocol.stratified,
        "split_by": protocol.split_by,
        "convention": protocol.convention,
        "hierarchy": None if experiment.hierarchy else False,
        "seed": experiment.seed,
        "threshold_rule": experiment.threshold_rule,
        "metrics": experiment.metrics,
        "datasets": [_given(vars(entry), folder) for entry in experiment.datasets],
        "methods": [
            _given(
                asdict(entry) | {"tune": entry.tune and _given(vars(entry.tune), folder)}, folder
            )
            for entry in experiment.methods
        ],
        "versions": experiment.versions,
    }
    return HEADER + tomli_w.dumps(_given(table, folder))


def _given(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Without what is empty or off, unless false says something there."""
    return {
        key: _relative(value, folder) if isinstance(value, Path) else value
        for key, value in table.items()
        if value or type(value) in (int, float) or (value is False and key in _FALSE_MATTERS)
    }


def one_of(key: str, value: object, choices: Collection[str], noun: str) -> str:
    """``value``, if it is among the choices."""
    if isinstance(value, str) and value in choices:
        return value
    raise _unknown(key, str(value), choices, noun)


def _unknown(key: str, value: str, choices: Collection[str], noun: str) -> Mistake:
    close = get_close_matches(value.lower(), choices, n=1)
    hint = f" Did you mean {close[0]}?" if close else ""
    offer = f"Choose from {', '.join(choices)}." if choices else "It takes none."
    return Mistake(key, f"there is no {noun} {value[:80]!r}.{hint} {offer}")


def _reworded(key: str, errors: list[Any]) -> Mistake:
    top = Tune if key.endswith("tune") else _File
    # A misspelled key also makes the right one missing, so it is told first.
    error = min(errors, key=lambda error: error["type"] != "unexpected_keyword_argument")
    place, value, context = error["loc"], error["input"], error.get("ctx", {})
    key += "".join(f"[{at + 1}]" if isinstance(at, int) else f".{at}" for at in place)
    key = key.removeprefix(".")
    if error["type"] == "unexpected_keyword_argument":
        table = {"datasets": DataEntry, "methods": Recipe}.get(place[0], top)
        if table is not top and place[-1] in {known.name for known in fields(_File)}:
            return Mistake(key, "it belongs at the top of the file, above any [[ ]].")
        keys = [known.name for known in fields(table) if known.name != "own"]
        return _unknown(key, place[-1], keys, "key")
    shown = str(value).lower() if isinstance(value, bool) else repr(value)[:80]
    if error["type"] in _PROBLEMS:
        return Mistake(key, _PROBLEMS[error["type"]].format(value=shown, **context))
    return Mistake(key, context.get("error", error["msg"]))


def _keyed(name: str, items: list[Any]) -> list[tuple[str, Any]]:
    return [(f"{name}[{number}]", item) for number, item in enumerate(items, 1)]


def _refuse(place: str, entry: object, names: Collection[str], why: str) -> None:
    for name in names:
        if getattr(entry, name) not in (None, []):
            raise Mistake(f"{place}.{name}".removeprefix("."), why)


def _protocol(file: _File) -> Protocol:
    if (file.folds or 1) * (file.repeats or 1) > MAX_SPLITS:
        raise Mistake("repeats", f"with the folds, that is over {MAX_SPLITS} splits; choose fewer.")
    if file.split_by is not None:
        one_of("split_by", file.split_by, SPLIT_BY, "way")
    return make_protocol(
        folds=file.folds,
        repeats=file.repeats,
        test_share=file.test_share,
        given_test=file.given_test,
        stratified=file.stratified,
        split_by=file.split_by,
        convention=one_of("convention", file.convention, CONVENTIONS, "convention"),
    )


def _data(place: str, entry: DataEntry, folder: Path) -> DataEntry:
    if not entry.path:
        if not entry.name:
            raise Mistake(place, "give a data set's name, or the path of its file.")
        _refuse(place, entry, ["test", "labels", "test_labels"], "it needs path, the data file.")
    labels, names = entry.labels, entry.label_names
    return replace(
        entry,
        path=_within(folder, entry.path),
        test=_within(folder, entry.test),
        labels=_within(folder, Path(str(labels))) if names_a_file(labels) else labels,
        label_names=_within(folder, names) if isinstance(names, Path) else names,
        test_labels=_within(folder, entry.test_labels),
    )


def _within(folder: Path, path: Path | None) -> Path | None:
    if path is None or not path.parts:
        return None
    return folder / (path.expanduser() if path.parts[0] == "~" else path)


def _relative(path: Path, folder: Path) -> str:
    path, folder = path.resolve(), folder.resolve()
    # On Windows no relative path leads to another drive.
    return Path(os.path.relpath(path, folder) if path.drive == folder.drive else path).as_posix()


def _method(place: str, entry: Recipe, folder: Path) -> Recipe:
    if bool(entry.method) == bool(entry.estimator):
        raise Mistake(place, 'give either method = "NAME" or estimator = "module:Class".')
    if entry.threshold_rule is not None:
        one_of(f"{place}.threshold_rule", entry.threshold_rule, RULES, "rule")
    _refuse(place, entry, ["own"], "there is no such key; use estimator.")
    method = ""
    if entry.method:
        _refuse(place, entry, ["folder", "cutoff"], "it is only for an estimator of your own.")
        if entry.space:
            raise Mistake(f"{place}.space", "it is only for an estimator of your own; use sweep.")
        with blaming(f"{place}.method"):
            method = get_method(entry.method).name
    elif entry.learner is not None or entry.paper:
        key = "learner" if entry.learner is not None else "paper"
        raise Mistake(f"{place}.{key}", "it is only for a built-in method; use settings or sweep.")
    elif entry.tune and not entry.space:
        advice = "say which values to try, with a space such as C = [0.1, 1, 10]"
        raise Mistake(f"{place}.space", f"it is missing; {advice}.")
    paper = dict(METHODS[method].paper) if method and entry.paper else {}
    settings = paper | _by_name(f"{place}.settings", entry.settings, method)
    if method and entry.learner is not None:
        learner = _learner(f"{place}.learner", method, entry.learner)
        if settings.setdefault("learner", learner) != learner:
            raise Mistake(f"{place}.learner", "settings names another learner; keep one.")
    return replace(
        entry,
        learner=None,
        paper=bool(paper),
        method=method,
        folder=None if method else _within(folder, entry.folder) or folder,
        settings={
            name: _value(f"{place}.settings.{name}", method, name, value)
            for name, value in settings.items()
        },
        sweep={
            name: [_value(f"{place}.sweep.{name}", method, name, value) for value in values]
            for name, values in _by_name(f"{place}.sweep", entry.sweep, method).items()
        },
        space={
            name: [_space_value(f"{place}.space.{name}", name, value) for value in values]
            for name, values in entry.space.items()
        },
    )


def _space_value(key: str, name: str, value: object) -> Any:
    """Only what a file can hold, so that the run replays."""
    if isinstance(value, list):
        return [_space_value(key, name, item) for item in value]
    if not isinstance(value, int | float | str | None):
        advice = "list numbers, words or tuples, and give each other object a method of its own"
        raise Mistake(key, f"it has {value!r:.60}; {advice}.")
    return "None" if value is None else _value(key, "", name, value)


def _learner(key: str, method: str, name: str) -> str:
    if "learner" not in METHODS[method].defaults(n_labels=2):
        raise Mistake(key, f"{method} wraps no base learner; leave it out.")
    offered = METHODS[method].parameter("learner").values_for(n_labels=2)
    return one_of(key, name.strip().lower().replace("_", "-"), list(map(str, offered)), "learner")


def _tune(key: str, given: Any) -> Tune | None:
    """A table, a metric's name, or true or false."""
    if given is None or given is False:
        return None
    table = {} if given is True else {"metric": given} if isinstance(given, str) else given
    with blaming(key):
        tune = _TUNE.validate_python(table)
    one_of(f"{key}.metric", tune.metric, KNOWN_METRICS, "metric")
    return tune


def _tuned(place: str, entry: Recipe, usual: Tune | None) -> Recipe:
    """With its own budget or else the file's. With nothing left to vary, it stays untuned."""
    tune = usual if entry.tune is None else _tune(f"{place}.tune", entry.tune)
    if not tune:
        return replace(entry, tune=None)
    method, held = entry.declared, {**entry.settings, **dict.fromkeys(entry.sweep)}
    names = {key: p.name for p in tune.free(method, held) for key in (p.name, p.symbol) if key}
    key, noun = f"{place}.tune.parameters", f"free {method.title} parameter"
    tune = replace(
        tune, parameters=tuple(names[one_of(key, n, names, noun)] for n in tune.parameters)
    )
    return replace(entry, tune=tune if tune.varied(method, held) else None)


def _by_name(key: str, given: Mapping[str, Any], method: str) -> dict[str, Any]:
    """A table of parameters, with any of the paper's letters spelled out."""
    names = {p.symbol: p.name for p in METHODS[method].parameters if p.symbol} if method else {}
    spelled = {names.get(name, name): value for name, value in given.items()}
    if len(spelled) < len(given):
        raise Mistake(key, "it has a parameter by both name and letter; keep one.")
    return spelled


def _value(key: str, method: str, name: str, value: object) -> Any:
    """The value in the parameter's own type. Its range is for the estimator to check."""
    if not method:
        if name in ("random_state", "n_jobs"):
            raise Mistake(key, "the run sets it; use seed, at the top of the file.")
        return value
    parameters = {parameter.name: parameter for parameter in METHODS[method].parameters}
    parameters |= TEXT_PARAMETERS
    parameter = parameters[one_of(key, name, parameters, f"{method} parameter")]
    with blaming(key):
        return _VALUES[type(parameter.default_for(n_labels=2))].validate_python(value, strict=True)


def _check_names(experiment: Experiment) -> None:
    seen: set[str] = set()
    for place, entry in _keyed("methods", experiment.methods):
        # Two sweeps of one entry can meet in a point.
        own = [text for recipe in entry.columns() for text in (recipe.column, recipe.title)]
        repeated = [text for text in own if text in seen]
        if repeated:
            advice = "remove one, or give it a name of its own"
            raise Mistake(place, f"{repeated[0]} is there already; {advice}.")
        seen.update(own)
