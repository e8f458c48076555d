"""A method is one file, which the registry finds by itself."""

import re
import subprocess
import sys
from pkgutil import resolve_name

import pytest

from mlcore.methods.registry import METHODS
from mlcore.models.parts import trusted_types
from mlcore.savable import saved_as
from tests.real_data import ROOT

# Where the last release kept each class that a fitted model holds.
RELEASED = {
    "feature-scaler": "methods.scaling:FeatureScaler",
    "hyperplane": "methods.per_label:Hyperplane",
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
    "lift": "methods.lift:LIFT",
    "reel": "methods.reel:REEL",
    "lf-lplc": "methods.lf_lplc:LFLPLC",
    "llsf": "methods.llsf:LLSF",
    "llsf-dl": "methods.llsf_dl:LLSFDL",
    "sigmoid": "methods.specific.platt:SigmoidModel",
}
GUIDE = (ROOT / "docs/how-to/add-a-method.md").read_text(encoding="utf-8")
PROGRAM = """
import sys
import mlcore.methods
from mlcore.methods.registry import METHODS

assert not {"sklearn", "xgboost", "scipy"} & set(sys.modules)
folder = sys.argv[1]
mlcore.methods.__path__.append(folder)
data = mlcore.load_dataset(f"{folder}/rows.csv", labels=["a", "b"])
mlcore.train_model(data, "ridge", {"penalty": 2}).save(f"{folder}/new.mlcore")
print(list(METHODS)[-1], type(mlcore.load_model(f"{folder}/new.mlcore").estimator).__name__)
"""


def test_the_guides_one_file_is_a_method_that_trains_saves_and_loads(tmp_path):
    [example] = re.findall(r"```python\n(.+?)```", GUIDE, re.DOTALL)
    (tmp_path / "ridge.py").write_text(example)
    rows = [f"{row / 7},{row % 2},{row % 3 // 2}" for row in range(20)]
    (tmp_path / "rows.csv").write_text("\n".join(["x,a,b", *rows]))
    command = [sys.executable, "-c", PROGRAM, str(tmp_path)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["ridge", "RidgeLabels"], done.stderr


def test_the_methods_keep_their_order():
    released = (
        "lc-rakel rakel br cc lp ml-knn majority mll-bct mll-bct-cross-fitted br-xgboost "
        "extra-trees lift reel llsf llsf-dl lf-lplc"
    )
    assert " ".join(name for name in METHODS if name in released.split()) == released


def test_a_name_in_files_belongs_to_one_class():
    assert "br" in METHODS
    with pytest.raises(ValueError, match="already saved as 'br'"):
        saved_as("br")(dict)


def test_every_class_that_a_released_pickle_can_name_is_found():
    for name, address in RELEASED.items():
        assert resolve_name(f"mlcore.{address}") is trusted_types()[name]
