"""A researcher's own scikit-learn estimator as a method. The app never calls this."""

import dis
import hashlib
import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle
import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from mlcore.engine.recipe import Recipe
from mlcore.engine.units import digest
from mlcore.experiments.experiment import Experiment
from mlcore.experiments.own_modules import (
    Modules,
    code_marks,
    files_in,
    import_from,
    modules_behind,
)
from mlcore.methods.base import Cutoff, MultiLabelEstimator
from mlcore.methods.registry import METHODS, Method, Parameter, Setting
from mlcore.wording import listing


@dataclass(frozen=True, kw_only=True)
class OwnMethod(Method):
    """Its ``parameters`` are those of its entry's space. Its ``summary`` names any own search.

    Attributes
    ----------
    says_yes : its cutoff at its defaults.
    is_cutoff_given : whether the entry gave that, so that no setting moves it.
    """

    says_yes: Cutoff
    is_cutoff_given: bool

    def cutoff(self, setting: Setting | None = None) -> Cutoff:
        if setting and self.says_yes.exact and not self.is_cutoff_given:
            return _cutoff(self._make(setting), None)
        return self.says_yes

    def _make(self, setting: Setting) -> Any:
        # A default may be an object, which only its text stands for.
        defaults = self.defaults(n_labels=2)
        changed = {name: _as_given(value) for name, value in setting.items()}
        changed = {name: value for name, value in changed.items() if value != defaults[name]}
        return self.estimator().set_params(**changed)


def own_method(entry: Recipe, seed: int, given: Any = None) -> Method:
    """Declare the entry's estimator: the one ``given`` in Python, or else the one it names."""
    path, settings = entry.estimator, dict(entry.settings)
    folder = str(Path(entry.folder or "").resolve())
    source = path if given is None else given
    fixed: dict[str, Any] = {"source": source, "folder": folder, "settings": settings}
    try:
        if given is None:
            import_from(Path(folder), module_name(path))
        model = build_estimator(**fixed, seed=seed)
    # The module is the user's, so it can raise anything.
    except Exception as error:
        advice = (
            'Write "module:Name", with the module installed or beside the experiment file.'
            if given is None
            else "It must follow scikit-learn's conventions, so that sklearn.clone can copy it."
        )
        raise ValueError(
            f"cannot make a scikit-learn estimator from {source!r:.80} "
            f"({type(error).__name__}: {error}). {advice}"
        ) from error
    # A given estimator's path holds the hash of all that it is made of.
    code = code_marks([module_name(path)], Path(folder)) if given is None else {}
    free = [p for p in entry.declared.parameters if p.name not in settings]
    return OwnMethod(
        # The name keys the stored results, which an edit of the module must not reuse.
        name=f"{path} {digest([settings, code])}",
        title=entry.title,
        summary=_own_search(model),
        estimator=partial(build_estimator, **fixed, seed=seed),
        parameters=tuple(_parameter(p, entry.space[p.name], model) for p in free),
        deciding=(),
        says_yes=_cutoff(model, entry.cutoff),
        is_cutoff_given=entry.cutoff is not None,
        text=_text_form(model),
    )


def _parameter(declared: Parameter, values: list[Any], model: Any) -> Parameter:
    """One of a space. Its default is the estimator's own value."""
    name, own = declared.name, model.get_params()
    if name not in own:
        inner = [key for key in own if key.endswith(f"__{name}")]
        raise ValueError(f"its space has {name}, which it lacks. Try {listing(inner or own, 20)}.")
    default = own[name].item() if isinstance(own[name], np.generic) else own[name]
    parts = default if isinstance(default, list | tuple) else [default]
    is_plain = all(isinstance(part, int | float | str | None) for part in parts)
    default = _as_given(default) if is_plain else repr(default)
    return replace(declared, default=default, sweep=tuple(map(_as_given, values)))


def _as_given(value: Any) -> Any:
    """A file holds a tuple as a list, and None as a word."""
    if isinstance(value, list | tuple):
        return tuple(map(_as_given, value))
    return None if value == "None" else value


def _own_search(model: Any) -> str:
    """The name of any part that tunes itself, such as ``GridSearchCV`` or ``RidgeClassifierCV``."""
    names = [type(part).__name__ for part in (model, *model.get_params().values())]
    return next((n for n in names if n.endswith("CV") and n != "CalibratedClassifierCV"), "")


def build_estimator(source: Any, folder: str, settings: Mapping[str, Any], seed: int) -> Any:
    """A fresh estimator from an instance, a class, a function or its path. Unset seeds are set."""
    if isinstance(source, str):
        if folder not in sys.path:
            sys.path.append(folder)
        source = resolve_name(source)
    if isinstance(source, type) or not hasattr(source, "fit"):
        model = clone(source(**settings))
    else:
        model = clone(source).set_params(**settings)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, seed))


def identity(estimator: Any) -> str:
    """A hash of its parameters and all its own code, also code that was typed into a notebook."""
    if not isinstance(estimator, type) and hasattr(estimator, "get_params"):
        estimator = clone(estimator)
    pickled = io.BytesIO()
    pickler = _NotingPickler(pickled)
    pickler.dump(estimator)
    return digest([hashlib.sha256(pickled.getvalue()).hexdigest(), code_marks(pickler.modules)])


class _NotingPickler(cloudpickle.Pickler):
    """It notes the name of every module that the pickled code comes from or may import."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, part: Any) -> Any:
        if isinstance(part, ModuleType):
            self.modules.add(part.__name__)
        elif isinstance(part, CodeType):
            self.modules.update(
                step.argval for step in dis.get_instructions(part) if step.opname == "IMPORT_NAME"
            )
        elif isinstance(part, type | FunctionType):
            self.modules.add(str(part.__module__))
        return super().reducer_override(part)


def own_modules(experiment: Experiment) -> Modules:
    """The researcher's own code behind the estimators, which must have been imported."""
    found: Modules = {}
    for entry in experiment.methods:
        if entry.estimator:
            code = modules_behind([module_name(entry.estimator)], entry.folder or Path())
            for path, source in code.items():
                if found.setdefault(path, source) != source:
                    raise ValueError(f"two estimators each have their own {path}. Rename one.")
    return found


def local_modules(experiment: Experiment) -> list[Path]:
    """The single files of the estimators' code in their entries' folders, imported ones first."""
    files = {
        file: None
        for entry in experiment.methods
        if entry.estimator
        for path, file in files_in(entry.folder or Path(), module_name(entry.estimator)).items()
        if "/" not in path
    }
    return list(files)


def _cutoff(model: Any, given: float | None) -> Cutoff:
    """Unless one is given, its ``predict`` decides, and this is for labels too rare for a rule."""
    if given is not None:
        return Cutoff(given, strict=True)
    if isinstance(model, MultiLabelEstimator):
        is_ours = type(model).__module__.startswith("mlcore.")
        return model.cutoff if is_ours else model.cutoff._replace(exact=False)
    gives_margins = hasattr(model, "decision_function") and not hasattr(model, "predict_proba")
    return Cutoff(0.0 if gives_margins else 0.5, strict=True, exact=False)


def _text_form(model: Any) -> Any:
    """As the built-in method of its class, or else sparse if its tags say that it can take that."""
    for method in METHODS.values():
        if type(model) is method.estimator:
            return method.text
    takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
    return "sparse" if takes_sparse else "dense"


def module_name(path: str) -> str:
    return path.partition(":")[0] if ":" in path else path.rpartition(".")[0]
