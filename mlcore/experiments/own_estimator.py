"""A researcher's own scikit-learn estimator as a method. Only the command line comes here."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mlcore.engine.units import digest
from mlcore.experiments.experiment import Experiment, Variant
from mlcore.methods.base import Cutoff
from mlcore.methods.registry import Method, Setting


@dataclass(frozen=True, kw_only=True)
class OwnMethod(Method):
    says_yes: Cutoff

    def cutoff(self, setting: Setting | None = None) -> Cutoff:
        return self.says_yes


def own_method(variant: Variant, seed: int) -> Method:
    """Import the variant's estimator, and declare it as the registry would."""
    entry = variant.entry
    path, settings = str(entry.estimator), dict(variant.settings)
    folder = str(Path(entry.folder or "").resolve())
    try:
        model = build_estimator(path, folder, settings, seed)
    # The module is the user's, so it can raise anything.
    except Exception as error:
        raise ValueError(
            f"cannot make a scikit-learn estimator from {path!r} ({type(error).__name__}: {error})."
            ' Write "module:Name", with the module installed or beside the experiment file.'
        ) from error
    return OwnMethod(
        # The name keys the stored results, which an edit of the module must not reuse.
        name=f"{path} {digest([settings, _source_hash(path)])}",
        title=variant.title,
        summary="",
        estimator=build_estimator,
        fixed={"path": path, "folder": folder, "settings": settings, "seed": seed},
        says_yes=_cutoff(model, entry.cutoff),
    )


def _cutoff(model: Any, given: float | None) -> Cutoff:
    """Unless one is given, its ``predict`` decides, and this is for labels too rare for a rule."""
    if given is not None:
        return Cutoff(given, strict=True)
    if isinstance(own := getattr(model, "cutoff", None), Cutoff):
        return own._replace(exact=False)
    gives_margins = hasattr(model, "decision_function") and not hasattr(model, "predict_proba")
    return Cutoff(0.0 if gives_margins else 0.5, strict=True, exact=False)


def build_estimator(path: str, folder: str, settings: Mapping[str, Any], seed: int) -> Any:
    """A fresh estimator from a class, a function or an instance, with every unset seed set."""
    from sklearn.base import clone

    if folder not in sys.path:
        sys.path.append(folder)
    named = resolve_name(path)
    if isinstance(named, type) or not hasattr(named, "fit"):
        model = clone(named(**settings))
    else:
        model = clone(named).set_params(**settings)
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.endswith("random_state") and value is None
    ]
    return model.set_params(**dict.fromkeys(unseeded, seed))


def local_modules(experiment: Experiment) -> list[Path]:
    """The files of those estimators that are one module in their entry's folder."""
    files = {
        Path(entry.folder or "", f"{_module_name(entry.estimator)}.py"): None
        for entry in experiment.methods
        if entry.estimator
    }
    return [file for file in files if file.is_file()]


def _module_name(path: str) -> str:
    return path.partition(":")[0] if ":" in path else path.rpartition(".")[0]


def _source_hash(path: str) -> str:
    file = getattr(resolve_name(_module_name(path)), "__file__", None)
    return hashlib.sha256(Path(file).read_bytes()).hexdigest() if file else ""
