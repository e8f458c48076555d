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
    "feature-scaler": "features.scaling:FeatureScaler",
    "hyperplane": "methods.baselines.per_label:Hyperplane",
    # Labelsets and their baselines
    "lc-rakel": "methods.labelsets.lc_rakel:LCRakel",
    "rakel": "methods.labelsets.rakel:Rakel",
    "br": "methods.baselines.binary_relevance:BinaryRelevance",
    "cc": "methods.baselines.classifier_chain:ClassifierChain",
    "lp": "methods.labelsets.label_powerset:LabelPowerset",
    "ml-knn": "methods.baselines.ml_knn:MLkNN",
    "majority": "methods.baselines.majority:Majority",
    "powerset": "methods.labelsets.label_powerset:PowersetModel",
    "svm-one-class": "methods.learners.svm_models:OneClass",
    "svm-pair-weights": "methods.learners.svm_models:PairWeights",
    "svm-pair-support": "methods.learners.svm_models:PairSupport",
    "svm-class-weights": "methods.learners.svm_models:ClassWeights",
    "svm-solution": "methods.learners.libsvm:Solution",
    # Trees
    "mll-bct": "methods.boosting.mll_bct:MLLBCT",
    "mll-bct-cross-fitted": "methods.boosting.cross_fitted:CrossFittedMLLBCT",
    "fold-trees": "methods.boosting.fold_trees:FoldTrees",
    "kernel-ridge": "methods.boosting.kernel_ridge:KernelRidge",
    "br-xgboost": "methods.boosting.br_xgboost:BRXGBoost",
    "extra-trees": "methods.baselines.extra_trees:ExtraTrees",
    "extra-tree": "methods.baselines.extra_trees:SlimTree",
    "tree-layout": "methods.boosting.layout:TreeLayout",
    "boosted-label": "methods.boosting.label_model:LabelModel",
    "leaf-trees": "methods.boosting.leaf_trees:LeafTrees",
    "row-grouper": "methods.boosting.row_groups:RowGrouper",
    "birch": "methods.boosting.birch:Birch",
    "cf-tree": "methods.boosting.cf_tree:CFTree",
    "cf-node": "methods.boosting.cf_tree:Node",
    "dense-regions": "methods.boosting.row_groups:DenseRegions",
    # Label-specific features
    "lift": "methods.label_specific.lift:LIFT",
    "reel": "methods.label_specific.reel:REEL",
    "lf-lplc": "methods.label_specific.lf_lplc:LFLPLC",
    "llsf": "methods.label_specific.llsf:LLSF",
    "llsf-dl": "methods.label_specific.llsf_dl:LLSFDL",
    "sigmoid": "methods.learners.platt:SigmoidModel",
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
