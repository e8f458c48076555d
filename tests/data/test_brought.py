import shutil
from pathlib import Path

import numpy as np
import pytest

from mlcore.data.errors import DatasetError
from mlcore.data.sources import uploads
from mlcore.data.sources.made import Brought
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.own_scores import read_measured

FILES = {"../a b.csv": b"x,y\n1,2\n", "manifest.json": b"mine"}


def test_files_last_for_their_owner_alone_until_they_are_removed():
    Brought("me", "run").write(FILES)
    assert Brought("me", "run").read() == FILES
    assert Brought("you", "run").read() == Brought("me", "scores").read() == {}
    assert not uploads.UploadStore().list("me", unfinished=True)
    Brought("me", "run").delete()
    assert Brought("me", "run").stamp is None


def test_past_the_cap_on_uploads_the_earlier_files_stay(monkeypatch):
    monkeypatch.setattr(uploads, "OWNER_MEGABYTES", 0.01)
    kept = Brought("me", "run")
    kept.write(FILES)
    with pytest.raises(DatasetError, match="may keep"):
        kept.write({"large.csv": bytes(20_000)})
    assert kept.read() == FILES


def test_damage_gives_the_files_or_a_message_that_names_the_store():
    kept, random, outcomes = Brought("me", "run"), np.random.default_rng(0), []
    kept.write(FILES)
    whole = kept.path.read_bytes()
    for at in range(len(whole)):
        kept.path.write_bytes(whole[:at] + random.bytes(1) + whole[at + 1 :])
        try:
            outcomes.append(kept.read() == FILES)
        except DatasetError as error:
            outcomes.append("run.zip" in str(error))
    assert all(outcomes)


def test_the_sample_of_version_1_opens():
    kept = Brought("me", "scores")
    kept.path.parent.mkdir(parents=True)
    shutil.copy(Path(__file__).parents[1] / "formats" / "brought-1.zip", kept.path)
    measured = read_measured(kept.read()["My method"])
    assert measured == {
        ("ab12", Protocol("folds", 2, convention="mulan"), 3, 1): {"micro_f1": 0.75}
    }


def test_the_sample_of_scores_of_version_2_opens():
    sample = Path(__file__).parents[1] / "formats" / "scores-2.json"
    assert read_measured(sample.read_bytes()) == {
        ("ab12", Protocol("folds", 2, split_by="copies"), 3, 1): {"micro_f1": 0.75}
    }
