"""One small file for each kind of trouble, with its right result."""

import json
from pathlib import Path

import numpy as np
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.arrays import dense

INPUTS = Path(__file__).parent / "inputs"
CASES = json.loads((INPUTS / "expected.json").read_text(encoding="utf-8"))


def load(case):
    labels = case["labels"]
    is_list = isinstance(labels, str) and labels.endswith(".xml")
    return load_dataset(INPUTS / case["file"], INPUTS / labels if is_list else labels)


@pytest.mark.parametrize("case", [c for c in CASES if "rows" in c], ids=lambda case: case["file"])
def test_a_usable_file_gives_its_known_figures(case):
    data = load(case)
    # The figures count the rows whose labels are all known.
    data = data.take(~np.isnan(data.Y).any(axis=1))
    assert data.n_rows == data.X.shape[0] == case["rows"]
    assert data.label_names == case["label_names"]
    assert data.Y.sum(axis=0).tolist() == case["positives"]
    if case["feature_sum"] is not None:
        assert np.nansum(dense(data.X)) == pytest.approx(case["feature_sum"])


@pytest.mark.parametrize("case", [c for c in CASES if "rows" not in c], ids=lambda c: c["file"])
def test_an_unusable_file_is_refused_with_its_cause(case):
    with pytest.raises(DatasetError, match="|".join(case["error_mentions"])):
        load(case)


@pytest.mark.parametrize(
    ("file", "features", "identifiers"),
    [
        ("date_and_string.arff", ["wave_height"], ["departed", "remark"]),
        ("zero_one_with_id.csv", ["pages", "price"], ["id"]),
        (
            "identifier_and_nominal.arff",
            ["padded", "stackable", "frame=wood", "frame=steel", "frame=moulded plastic"],
            ["item"],
        ),
    ],
)
def test_what_names_a_row_is_carried_and_is_no_feature(file, features, identifiers):
    data = load(next(case for case in CASES if case["file"] == file))
    assert data.feature_names == features
    assert list(data.identifiers) == identifiers
    assert all(any(name in note for note in data.notes) for name in identifiers)


@pytest.mark.parametrize(
    ("file", "said"),
    [
        ("missing_values.arff", "No label is known in 1 row"),
        ("missing_values.arff", "1 label cell"),
        ("instance_weights.arff", "from line 10 on, were ignored"),
        ("semicolon_decimal_comma.csv", "decimal marks"),
        ("title_row.csv", "above line 3"),
    ],
)
def test_the_notes_say_what_happened(file, said):
    assert said in " ".join(load(next(case for case in CASES if case["file"] == file)).notes)
