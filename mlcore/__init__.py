"""Multi-label learning with LC-RAKEL, MLL-BCT and their rivals.

``__all__`` is the whole Python interface. Names load on first use, so that the app and the
command line start without waiting for scikit-learn and XGBoost.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "load_dataset": "data.loading",
    "DatasetError": "data.errors",
    "train_model": "prediction.trained",
    "load_model": "prediction.model_file",
    "LCRakel": "methods.lc_rakel",
    "Rakel": "methods.rakel",
    "MLLBCT": "methods.mll_bct",
    "CrossFittedMLLBCT": "methods.cross_fitted",
    "BinaryRelevance": "methods.binary_relevance",
    "ClassifierChain": "methods.classifier_chain",
    "LabelPowerset": "methods.label_powerset",
    "MLkNN": "methods.ml_knn",
    "LIFT": "methods.lift",
    "REEL": "methods.reel",
    "LLSF": "methods.llsf",
    "LLSFDL": "methods.llsf_dl",
    "LFLPLC": "methods.lf_lplc",
}

__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'mlcore' has no attribute {name!r}")
    return getattr(import_module(f"mlcore.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(__all__)
