"""A method is one file, which the registry finds by itself."""

import subprocess
import sys

import pytest

from mlcore.methods.registry import METHODS
from mlcore.savable import saved_as
from tests.real_data import ROOT

NEW_METHOD = """
from mlcore.methods.baselines.majority import Majority
from mlcore.methods.declaration import Method
from mlcore.savable import saved_as

@saved_as("newcomer")
class Newcomer(Majority):
    pass

METHOD = Method("newcomer", "Newcomer", "It is new.", Newcomer)
"""
PROGRAM = """
import sys
import mlcore.methods
from mlcore.methods.registry import METHODS

assert not {"sklearn", "xgboost", "scipy"} & set(sys.modules)
folder = sys.argv[1]
mlcore.methods.__path__.append(folder)
data = mlcore.load_dataset(f"{folder}/rows.csv", labels=["a", "b"])
mlcore.train_model(data, "newcomer").save(f"{folder}/new.mlcore")
print(list(METHODS)[-1], type(mlcore.load_model(f"{folder}/new.mlcore").estimator).__name__)
"""


def test_one_new_file_is_a_method_that_trains_saves_and_loads(tmp_path):
    (tmp_path / "newcomer.py").write_text(NEW_METHOD)
    rows = [f"{row / 7},{row % 2},{row % 3 // 2}" for row in range(20)]
    (tmp_path / "rows.csv").write_text("\n".join(["x,a,b", *rows]))
    command = [sys.executable, "-c", PROGRAM, str(tmp_path)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stdout.split() == ["newcomer", "Newcomer"], done.stderr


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
