"""Promise 2: what a release stored opens. If one fails, mend the code, never the sample.

Uploads and the store's own layout are tested beside their readers, with their samples.
"""

import shutil

import pandas as pd
import pytest

import mlcore
from mlcore.cli import main
from tests.real_data import ROOT

FORMATS = ROOT / "tests" / "formats"


@pytest.mark.parametrize("sample", ["run-1", "run-1-stored"])
def test_a_released_run_folder_replays_to_its_numbers(sample, tmp_path, capsys):
    folder = shutil.copytree(FORMATS / sample, tmp_path / "run")
    assert main(["run", str(folder / "experiment.toml"), "--out", str(folder)]) == 0
    now, then = (pd.read_csv(at / "results.csv") for at in (folder, FORMATS / sample))
    pd.testing.assert_frame_equal(now, then, atol=1e-9)
    if sample == "run-1-stored":
        # So the data's fingerprint, the seed's splits and the units' keys are all as they were.
        assert "6 stored, 0 to do" in capsys.readouterr().err


@pytest.mark.parametrize("lost", [False, True], ids=["from its files", "from its copies"])
def test_a_run_that_leans_on_the_defaults_of_its_release_replays(lost, tmp_path):
    """Generated data: text and an id without roles, a rare tag, copied rows, blank tags, a tag in
    two spellings, one that only the pooled test file has, and nested labels.
    """
    sample = shutil.copytree(FORMATS / "run-4-defaults", tmp_path / "sample")
    for file in sample.glob("generated-*") if lost else ():
        file.unlink()
    assert main(["run", str(sample / "run/experiment.toml"), "--out", str(tmp_path / "new")]) == 0
    now, then = (pd.read_csv(at / "results.csv") for at in (tmp_path / "new", sample / "run"))
    pd.testing.assert_frame_equal(now, then, atol=1e-9)
    assert main(["verify", str(tmp_path / "new" if lost else sample / "run")]) == 0


def test_a_run_replaces_what_a_released_run_wrote(tmp_path):
    folder = shutil.copytree(FORMATS / "run-4-defaults/run", tmp_path / "run")
    mlcore.compare("photos", "majority", folds=2, metrics=["micro_f1"]).save(folder)
    assert not any((folder / "data").iterdir())
    assert main(["verify", str(folder)]) == 0
