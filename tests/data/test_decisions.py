import gzip
import shutil

import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.sources.decisions import Decided, Decisions
from mlcore.data.sources.uploads import UploadStore
from tests.real_data import ROOT

WALKS = pd.DataFrame({"km": [1, 5, 2, 9], "tags": ["a", "?", "a; b", "b"]})
SUSPECTS = {(3, "a"): True, (0, "b"): False, (2, "b"): True}
DECIDED = Decided(SUSPECTS, {1: ["b"]}, {"a": "flat"})


def decisions(owner="me", **options):
    data = load_dataset(WALKS, "tags", label_values={"?": "unknown"}, **options)
    return Decisions(owner, "walks", data)


def stored():
    with decisions().changing() as decided:
        vars(decided).update(vars(DECIDED))
    return decisions().path


def test_decisions_last_for_their_owner_whatever_the_roles():
    stored()
    assert decisions(columns={"km": "category"}).read() == DECIDED
    assert decisions("you").read() == Decided()


def test_damage_to_any_byte_is_noticed_or_harmless():
    path, mine = stored(), decisions()
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            assert mine.read() == DECIDED
        except DatasetError as error:
            assert "damaged" in str(error)


def test_a_newer_file_is_left_as_it_is():
    path, newer = stored(), gzip.compress(b'{"version": 3}')
    path.write_bytes(newer)
    with pytest.raises(DatasetError, match="newer"), decisions().changing():
        pass
    assert path.read_bytes() == newer


def test_the_sample_of_version_1_opens_with_its_rows_and_moves_in_with_its_data():
    folder = UploadStore().owner_folder("me")
    shutil.copytree(ROOT / "tests/formats/decisions-1", folder)
    assert list(decisions().read().suspects.items()) == list(SUSPECTS.items())
    with decisions().changing() as decided:
        decided.answers[1] = []
    assert decisions().read() == Decided(SUSPECTS, {1: []})
    assert not list(folder.glob("*.zip"))


def test_the_sample_of_version_2_opens():
    shutil.copytree(ROOT / "tests/formats/decisions-2", decisions().path.parent)
    assert decisions().read() == DECIDED
