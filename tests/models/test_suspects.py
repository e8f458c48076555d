from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset, suspect_labels
from mlcore.models.suspects import Search

PLANTED = {(5, "a"), (50, "b"), (95, "c")}


def table():
    random = np.random.default_rng(0)
    Y = random.integers(0, 2, (120, 3))
    frame = pd.DataFrame(Y + random.normal(0, 0.1, Y.shape), columns=["x", "y", "z"])
    frame[["a", "b", "c"]] = Y
    for row, label in PLANTED:
        frame.loc[row, label] ^= 1
    return frame.assign(site=np.arange(120) // 10, day=np.arange(120))


def loaded(**columns):
    roles = {"site": "ignore", "day": "ignore"} | columns
    return load_dataset(table(), ["a", "b", "c"], columns=roles)


def test_planted_mistakes_come_first_and_the_data_stays_as_it_was():
    data = loaded()
    found = suspect_labels(data)
    assert list(found) == ["row", "label", "given", "score"]
    assert set(zip(found["row"][:3], found["label"][:3], strict=True)) == PLANTED
    assert (found["given"] - found["score"]).abs().is_monotonic_decreasing
    assert found["given"].tolist() == [table().loc[*own] for own in found.to_numpy()[:, :2]]
    np.testing.assert_array_equal(data.Y, loaded().Y)
    pd.testing.assert_frame_equal(found, Search(data).run(with_reasons=True).table)


def test_an_unknown_cell_is_never_suspect_and_hides_no_mistake():
    data = loaded()
    Y = data.Y.astype(float)
    Y[1::5, 0] = Y[::7, 2] = Y[5, 1] = np.nan
    found = suspect_labels(replace(data, Y=Y))
    assert set(zip(found["row"], found["label"], strict=True)) == PLANTED


def test_the_reasons_name_the_column_or_the_label_that_gives_it_away():
    frame = table().assign(twin=lambda own: own["b"], y=0.0)
    frame.loc[7, "twin"] ^= 1
    found = Search(load_dataset(frame, ["a", "b", "twin"], ignore="c")).run(with_reasons=True)
    assert found.reasons(5, 0).loc[0, "column"] == "x"
    assert found.reasons(7, 2).loc[0, "value"] == "b"


def test_a_label_that_one_row_has_is_named_but_not_doubted():
    data = load_dataset(table().head(20).assign(b=np.arange(20) == 3), ["a", "b"], ignore="c")
    found = suspect_labels(data)
    assert "b" not in set(found["label"]) and "“b”" in found.attrs["notes"][0]


def test_groups_stay_together_and_the_earliest_rows_go_unchecked():
    for split in Search(loaded(site="group")).splits:
        assert not set(split.train // 10) & set(split.test // 10)
    found = suspect_labels(loaded(day="time"))
    assert 5 not in set(found["row"]) and {50, 95} <= set(found["row"])
    assert "20 rows" in found.attrs["notes"][0]


def test_a_test_file_is_checked_and_teaches_nothing():
    data = replace(loaded(), n_train=90)
    spoilt = replace(data, Y=np.vstack([data.Y[:90], 1 - data.Y[90:]]))
    found, other = suspect_labels(data), suspect_labels(spoilt)
    assert 95 in set(found["row"][:3])
    assert (
        found.query("row < 90").to_numpy().tolist() == other.query("row < 90").to_numpy().tolist()
    )


def test_too_few_rows_or_groups_are_refused_with_the_way_out():
    with pytest.raises(ValueError, match="give at least 10"):
        suspect_labels(loaded().sample(9))
    with pytest.raises(ValueError, match="split by row"):
        suspect_labels(loaded(site="group").take(np.arange(10)))
