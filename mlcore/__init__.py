"""Multi-label learning with LC-RAKEL, MLL-BCT and their rivals.

``__all__`` is the whole Python interface. Names load on first use, so that the app and the
command line start without waiting for scikit-learn and XGBoost.
"""

from importlib import import_module
from typing import Any

from mlcore import moved

moved.keep_importable()

_MODULES = {
    "load_dataset": "data.loading",
    "DatasetError": "data.errors",
    "train_model": "models.trained",
    "load_model": "models.model_file",
    "LCRakel": "methods.labelsets.lc_rakel",
    "Rakel": "methods.labelsets.rakel",
    "MLLBCT": "methods.boosting.mll_bct",
    "CrossFittedMLLBCT": "methods.boosting.cross_fitted",
    "BinaryRelevance": "methods.baselines.binary_relevance",
    "ClassifierChain": "methods.baselines.classifier_chain",
    "LabelPowerset": "methods.labelsets.label_powerset",
    "MLkNN": "methods.baselines.ml_knn",
    "LIFT": "methods.label_specific.lift",
    "REEL": "methods.label_specific.reel",
    "LLSF": "methods.label_specific.llsf",
    "LLSFDL": "methods.label_specific.llsf_dl",
    "LFLPLC": "methods.label_specific.lf_lplc",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mlcore' has no attribute {name!r}")
    return getattr(import_module(f"mlcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
