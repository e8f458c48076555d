"""A researcher's own scikit-learn estimator as a method. Only the command line comes here."""

import hashlib
import sys
from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mlcore.engine.units import digest
from mlcore.experiments.experiment import Experiment, Variant
from mlcore.methods.registry import Method


def own_method(column: Variant, seed: int) -> Method:
    """Import the column's estimator, and declare it as the registry would."""
    entry = column.entry
    path, settings = str(entry.estimator), dict(column.settings)
    folder = str(Path(entry.folder or "").resolve())
    try:
        model = build_estimator(path, folder, settings, seed)
    # The module is the user's, so it can raise anything.
    except Exception as error:
        raise ValueError(
            f"cannot make a scikit-learn estimator from {path!r} ({type(error).__name__}: {error})."
            ' Write "module:Name", with the module installed or beside the experiment file.'
        ) from error
    gives_margins = hasattr(model, "decision_function") and not hasattr(model, "predict_proba")
    usual_cutoff = 0.0 if gives_margins else 0.5
    return Method(
        # The name keys the stored results, which an edit of the module must not reuse.
        name=f"{path} {digest([settings, _source_hash(path)])}",
        title=column.title,
        summary="",
        estimator=f"{__name__}:build_estimator",
        cutoff=usual_cutoff if entry.cutoff is None else entry.cutoff,
        strict=True,
        fixed={"path": path, "folder": folder, "settings": settings, "seed": seed},
    )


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
