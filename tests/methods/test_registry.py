"""A method is one file, which the registry finds by itself."""

import re
import subprocess
import sys

import pytest

from mlcore.methods.registry import METHODS
from mlcore.savable import saved_as
from tests.real_data import ROOT

GUIDE = (ROOT / "docs/contributing/add-a-method.md").read_text(encoding="utf-8")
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
