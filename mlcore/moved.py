"""Modules that have moved since a release. Users' pickles name them, so they stay importable."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "clustering.balanced_kmeans": "methods.labelsets.balanced_kmeans",
    "clustering.birch": "methods.boosting.birch",
    "clustering.cf_tree": "methods.boosting.cf_tree",
    "clustering.density": "methods.boosting.row_groups",
    "clustering.row_groups": "methods.boosting.row_groups",
    "data.schema": "data.columns.schema",
    "methods.binary_relevance": "methods.baselines.binary_relevance",
    "methods.boosting.fold_trees": "methods.boosting.cross_fitted",
    "methods.br_xgboost": "methods.boosting.br_xgboost",
    "methods.classifier_chain": "methods.baselines.classifier_chain",
    "methods.cross_fitted": "methods.boosting.cross_fitted",
    "methods.extra_trees": "methods.baselines.extra_trees",
    "methods.label_powerset": "methods.labelsets.label_powerset",
    "methods.lc_rakel": "methods.labelsets.lc_rakel",
    "methods.lf_lplc": "methods.label_specific.lf_lplc",
    "methods.lift": "methods.label_specific.lift",
    "methods.llsf": "methods.label_specific.llsf",
    "methods.llsf_dl": "methods.label_specific.llsf_dl",
    "methods.majority": "methods.baselines.majority",
    "methods.ml_knn": "methods.baselines.ml_knn",
    "methods.mll_bct": "methods.boosting.mll_bct",
    "methods.per_label": "methods.baselines.per_label",
    "methods.powerset": "methods.labelsets.label_powerset",
    "methods.rakel": "methods.labelsets.rakel",
    "methods.reel": "methods.label_specific.reel",
    "methods.scaling": "features.scaling",
    "methods.specific.platt": "methods.learners.platt",
    "methods.svm.binding": "methods.learners.libsvm",
    "methods.svm.models": "methods.learners.svm_models",
    "prediction.trained": "models.trained",
}
# Packages that are gone, but whose modules are above.
_EMPTIED = ("clustering", "methods.specific", "methods.svm", "prediction")


class _Forwarder:
    """An import finder and loader, whose modules hand every name on to the new place."""

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        old = name.removeprefix("mlcore.")
        if old == name or (old not in MOVED and old not in _EMPTIED):
            return None
        return ModuleSpec(name, self, is_package=old in _EMPTIED)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if new := MOVED.get(module.__name__.removeprefix("mlcore.")):
            names = vars(import_module(f"mlcore.{new}"))
            vars(module).update({k: v for k, v in names.items() if not k.startswith("__")})


def keep_importable() -> None:
    sys.meta_path.append(_Forwarder())
