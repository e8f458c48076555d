"""Promise 2: what a release stored opens. If one fails, mend the code, never the sample.

Uploads and the store's own layout are tested beside their readers, with their samples.
"""

import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mlcore
from mlcore.cli import main
from mlcore.methods.base import label_scores
from tests.methods.small_data import learnable
from tests.real_data import ROOT

FORMATS = ROOT / "tests" / "formats"
PICKLED = json.loads((FORMATS / "pickles-1" / "expected.json").read_text())


# A pickle warns of any other version of the library that it came from.
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", PICKLED)
def test_a_released_pickle_predicts_and_can_be_fitted_again(name):
    X, Y, X_test, _ = learnable(40, 5, 3)
    model = pickle.loads((FORMATS / "pickles-1" / f"{name}.pickle").read_bytes())
    assert type(model) is getattr(mlcore, name)
    assert model.predict(X_test[:6]).tolist() == PICKLED[name]["predicted"]
    np.testing.assert_allclose(label_scores(model, X_test[:6]), PICKLED[name]["scores"], atol=1e-6)
    assert clone(model).fit(X, Y).predict(X_test).shape == Y.shape


@pytest.mark.parametrize("sample", ["run-1", "run-1-stored"])
def test_a_released_run_folder_replays_to_its_numbers(sample, tmp_path, capsys):
    folder = shutil.copytree(FORMATS / sample, tmp_path / "run")
    assert main(["run", str(folder / "experiment.toml"), "--out", str(folder)]) == 0
    now, then = (pd.read_csv(at / "results.csv") for at in (folder, FORMATS / sample))
    pd.testing.assert_frame_equal(now, then, atol=1e-9)
    if sample == "run-1-stored":
        # So the data's fingerprint, the seed's splits and the units' keys are all as they were.
        assert "6 stored, 0 to do" in capsys.readouterr().err
