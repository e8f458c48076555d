import shutil
from pathlib import Path

import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.sources.decisions import Decisions, change_list, corrected_labels

WALKS = pd.DataFrame({"id": ["w1", "w2", "w3"], "km": [1, 2, 9], "tags": ["a", "a; b", "b"]})
VERDICTS = {(2, 0): True, (0, 1): False, (1, 1): True}


def walks(**options):
    return load_dataset(WALKS, "tags", **{"columns": {"id": "id"}, **options})


def decided():
    decisions = Decisions("me", walks())
    for pair, accepted in VERDICTS.items():
        decisions.decide(*pair, accepted)
    return decisions


def test_decisions_last_for_their_owner_and_table_until_they_are_undone():
    decisions = decided()
    assert Decisions("me", walks(columns={"km": "category"})).read() == VERDICTS
    assert Decisions("you", walks()).read() == Decisions("me", walks().take([0, 1])).read() == {}
    assert corrected_labels(walks(), VERDICTS).tolist() == [[1, 0], [1, 0], [1, 1]]
    changes = change_list(walks(), VERDICTS).to_numpy().tolist()
    assert changes == [[1, "w2", "b", "removed"], [2, "w3", "a", "added"]]
    for pair in VERDICTS:
        decisions.decide(*pair, None)
    assert not decisions.kept.path.exists()


def test_damage_to_any_byte_is_noticed_or_harmless():
    decisions = decided()
    whole = decisions.kept.path.read_bytes()
    for at in range(len(whole)):
        decisions.kept.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        try:
            assert decisions.read() == VERDICTS
        except DatasetError as error:
            assert "damaged" in str(error)


def test_a_newer_file_is_left_as_it_is():
    decisions = Decisions("me", walks())
    decisions.kept.write(newer := {"decisions.json": b'{"version": 2}'})
    with pytest.raises(DatasetError, match="newer"):
        decisions.decide(0, 0, True)
    assert decisions.kept.read() == newer


def test_the_sample_of_version_1_opens():
    decisions = Decisions("me", walks())
    decisions.kept.path.parent.mkdir(parents=True)
    samples = Path(__file__).parents[1] / "formats" / "decisions-1"
    shutil.copytree(samples, decisions.kept.path.parent, dirs_exist_ok=True)
    assert list(decisions.read().items()) == list(VERDICTS.items())
