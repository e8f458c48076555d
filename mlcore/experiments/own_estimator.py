"""A researcher's own scikit-learn estimator as a method. The app never calls this."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import cloudpickle
from sklearn.base import clone
from sklearn.utils import get_tags

from mlcore.engine.units import digest
from mlcore.experiments.experiment import Experiment, Variant
from mlcore.experiments.own_modules import Modules, import_from, modules_behind, modules_in
from mlcore.methods.base import Cutoff, MultiLabelEstimator
from mlcore.methods.registry import METHODS, Method, Setting


@dataclass(frozen=True, kw_only=True)
class OwnMethod(Method):
    says_yes: Cutoff

    def cutoff(self, setting: Setting | None = None) -> Cutoff:
        return self.says_yes


def own_method(variant: Variant, seed: int, given: Any = None) -> Method:
    """Declare the variant's estimator: the one ``given`` in Python, or else the one it names."""
    entry = variant.entry
    path, settings = str(entry.estimator), dict(variant.settings)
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
    code = _code_hash(Path(folder), module_name(path)) if given is None else ""
    return OwnMethod(
        # The name keys the stored results, which an edit of the module must not reuse.
        name=f"{path} {digest([settings, code])}",
        title=variant.title,
        summary="",
        estimator=build_estimator,
        fixed=fixed | {"seed": seed},
        says_yes=_cutoff(model, entry.cutoff),
        text=_text_form(model),
    )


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
    """A hash of its parameters and its code, also of code that was typed into a notebook."""
    if not isinstance(estimator, type) and hasattr(estimator, "get_params"):
        estimator = clone(estimator)
        parts = [estimator, *estimator.get_params().values()]
    else:
        parts = [estimator]
    modules = sorted({getattr(part, "__module__", None) or "builtins" for part in parts})
    pickled = hashlib.sha256(cloudpickle.dumps(estimator)).hexdigest()
    return digest([pickled, [_source_hash(name) for name in modules if name in sys.modules]])


def own_modules(experiment: Experiment) -> Modules:
    """The researcher's own code behind the estimators, which must have been imported."""
    found: Modules = {}
    for entry in experiment.methods:
        if entry.estimator:
            for path, source in _code(entry.folder or Path(), module_name(entry.estimator)).items():
                if found.setdefault(path, source) != source:
                    raise ValueError(f"two estimators each have their own {path}. Rename one.")
    return found


def local_modules(experiment: Experiment) -> list[Path]:
    """The single files of the estimators' code in their entries' folders, imported ones first."""
    files = {
        Path(entry.folder or "", path): None
        for entry in experiment.methods
        if entry.estimator
        for path in modules_in(entry.folder or Path(), [module_name(entry.estimator)])
        if "/" not in path
    }
    return list(files)


def _code(folder: Path, module: str) -> Modules:
    return modules_in(folder, [module]) or modules_behind([module])


def _code_hash(folder: Path, module: str) -> str:
    """Of the module, and of the researcher's own that it imports."""
    code = _code(folder, module)
    return digest(code) if len(code) > 1 else _source_hash(module)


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


def _source_hash(module: str) -> str:
    file = Path(getattr(resolve_name(module), "__file__", None) or "")
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.is_file() else ""
