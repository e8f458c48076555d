"""The only classes that a model file can bring to life, by their names in the file.

The names are part of the format and never change. When a class moves or is renamed, change only
its address here. Adding a name needs no new format version. A class listed here must be plain
state: loading sets its attributes and calls nothing else. Those attributes' names are part of the
format too, so a class that renames one must go on reading the old name. The samples in
tests/formats fail until it does.
"""

from functools import cache
from pkgutil import resolve_name

TRUSTED_TYPES = {
    "feature-scaler": "methods.scaling:FeatureScaler",
    "hyperplane": "methods.per_label:Hyperplane",
    # Labelsets and their baselines
    "lc-rakel": "methods.lc_rakel:LCRakel",
    "rakel": "methods.rakel:Rakel",
    "br": "methods.binary_relevance:BinaryRelevance",
    "cc": "methods.classifier_chain:ClassifierChain",
    "lp": "methods.label_powerset:LabelPowerset",
    "ml-knn": "methods.ml_knn:MLkNN",
    "majority": "methods.majority:Majority",
    "powerset": "methods.powerset:PowersetModel",
    "svm-one-class": "methods.svm.models:OneClass",
    "svm-pair-weights": "methods.svm.models:PairWeights",
    "svm-pair-support": "methods.svm.models:PairSupport",
    "svm-class-weights": "methods.svm.models:ClassWeights",
    "svm-solution": "methods.svm.binding:Solution",
    # Trees
    "mll-bct": "methods.mll_bct:MLLBCT",
    "mll-bct-cross-fitted": "methods.cross_fitted:CrossFittedMLLBCT",
    "fold-trees": "methods.boosting.fold_trees:FoldTrees",
    "kernel-ridge": "methods.boosting.kernel_ridge:KernelRidge",
    "br-xgboost": "methods.br_xgboost:BRXGBoost",
    "extra-trees": "methods.extra_trees:ExtraTrees",
    "extra-tree": "methods.extra_trees:SlimTree",
    "tree-layout": "methods.boosting.layout:TreeLayout",
    "boosted-label": "methods.boosting.label_model:LabelModel",
    "leaf-trees": "methods.boosting.leaf_trees:LeafTrees",
    "row-grouper": "clustering.row_groups:RowGrouper",
    "birch": "clustering.birch:Birch",
    "cf-tree": "clustering.cf_tree:CFTree",
    "cf-node": "clustering.cf_tree:Node",
    "dense-regions": "clustering.density:DenseRegions",
    # Label-specific features
    "lift": "methods.lift:LIFT",
    "reel": "methods.reel:REEL",
    "lf-lplc": "methods.lf_lplc:LFLPLC",
    "llsf": "methods.llsf:LLSF",
    "llsf-dl": "methods.llsf_dl:LLSFDL",
    "sigmoid": "methods.specific.platt:SigmoidModel",
}
_NAMES = {f"mlcore.{address}": name for name, address in TRUSTED_TYPES.items()}


@cache
def trusted_type(name: str) -> type:
    return resolve_name(f"mlcore.{TRUSTED_TYPES[name]}")


def name_in_file(kind: type) -> str:
    address = f"{kind.__module__}:{kind.__qualname__}"
    if address not in _NAMES:
        raise ValueError(
            f"A model with {address} in it cannot be saved; only built-in methods can."
        )
    return _NAMES[address]
