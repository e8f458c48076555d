import numpy as np
import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.roles import better_roles, role_table
from mlcore.data.saving import mulan_zip, saved_roles
from tests.real_data import ROOT

TICKETS = ROOT / "sample_data" / "tickets.csv"
BETTER = {"customer": "group", "date": "time", "text": "text"}


def loaded(roles=None, **columns):
    n_rows = len(next(iter(columns.values())))
    tags = (["a", "b", "a;b"] * n_rows)[:n_rows]
    return load_dataset(pd.DataFrame(columns | {"tags": tags}), "tags", columns=roles)


def test_better_roles_are_offered_but_not_applied():
    data = load_dataset(TICKETS, "tags")
    assert (data.n_features, data.texts, data.blocks) == (50, {}, {})
    assert better_roles(data) == BETTER
    assert any("columns={'text': 'text'}" in note for note in data.notes)
    table = role_table(data).set_index("column")
    assert table["role"].tolist() == ["id", "category", "ignore", "ignore"]
    assert table["suggested"].tolist() == ["id", "group", "time", "text"]
    assert table.loc["id", "examples"] == "T0001 · T0002 · T0003"

    better = load_dataset(TICKETS, "tags", columns=BETTER)
    assert better_roles(better) == {}
    assert better.fingerprint == load_dataset("tickets").fingerprint


@pytest.mark.parametrize(
    "texts",
    [
        [f"the {word} is on the table" for word in ("cup", "pen", "map", "key", "hat", "jar")],
        [
            "发票上的金额不对",
            "我无法登录账户",
            "包裹还没有送到",
            "页面一直是空白",
            "请退还这笔款",
            "搜索非常缓慢",
        ],
        ["red cup", "blue pen", "old map", "key", "hat", "glass jar"],
    ],
)
def test_text_is_used_unasked_only_when_nothing_else_is_left(texts):
    codes = [f"e{n}x" for n in range(6)]
    assert list(loaded(ref=codes, body=texts).texts) == ["body"]
    assert loaded(size=range(0, 12, 2), body=texts).texts == {}


def test_the_fingerprint_covers_what_is_in_use_and_no_more():
    one = {"x": [1.0, 5, 2], "t": ["p q", "r", "s"], "g": ["u", "u", "v"], "y": [1990, 1992, 1991]}
    roles = {"t": "text", "g": "group", "y": "time"}
    for name, other in {"t": ["p", "q r", "s"], "g": ["u", "v", "v"], "y": [1, 2, 3]}.items():
        two = one | {name: other}
        assert loaded(roles, **one).fingerprint != loaded(roles, **two).fingerprint
        unused = roles | {name: "id"}
        assert loaded(unused, **one).fingerprint == loaded(unused, **two).fingerprint


def test_spellings_of_a_category_are_one():
    clean = loaded(place=["café", "café", "café", "park", "park", "park", "zoo"])
    typed = loaded(place=["café", "café", "CAFE\u0301", "park", "Park ", "park", "zoo"])
    assert (typed.feature_names, typed.fingerprint) == (clean.feature_names, clean.fingerprint)


def test_numbers_can_be_categories():
    data = loaded({"zip": "category"}, zip=[10, 9, 10, 200])
    assert data.feature_names == ["zip=9", "zip=10", "zip=200"]
    assert data.X.argmax(axis=1).tolist() == [1, 0, 1, 2]


@pytest.mark.parametrize("write", [list, np.array, str, lambda row: str(np.array(row))])
def test_lists_of_numbers_are_a_block_of_features(write):
    rows = np.arange(18).reshape(6, 3) / -4
    cells = [write(row) for row in rows.tolist()]
    assert np.array_equal(loaded(vector=cells).X, rows)
    assert better_roles(loaded(x=[3, 1, 4, 1, 5, 9], vector=cells)) == {"vector": "number"}
    assert loaded({"vector": "number"}, x=[3, 1, 4, 1, 5, 9], vector=cells).n_features == 4


@pytest.mark.parametrize(
    "form",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y%m%d",
     "%Y/%m/%d", "%Y-%m-%dT%H:%M:%S+02:00", "%Y年%m月%d日", "%a, %d %b %Y %H:%M:%S GMT"],
)  # fmt: skip
def test_dates_in_any_spelling_give_the_same_order(form):
    days = pd.to_datetime(["2024-02-01", "2023-12-25", "2024-01-02", "2024-02-01", "2024-01-13"])
    data = loaded({"when": "time"}, x=[3, 1, 4, 1, 5], when=[day.strftime(form) for day in days])
    assert data.blocks["time"].codes.tolist() == [3, 0, 1, 3, 2]


@pytest.mark.parametrize(
    ("roles", "cells", "message"),
    [
        ({"c": "time"}, ["01/02/2024", "02/01/2024", "03/01/2024"], "day or the month first"),
        ({"c": "time"}, ["13/02/2024", "02/13/2024", "03/01/2024"], "has the day first, but"),
        ({"c": "time"}, ["2024-01-01", "soon", "2024-01-03"], "row 1: “soon” .* is not a date"),
        ({"c": "number"}, ["low", "high", "low"], "is not a number"),
        ({"c": "number"}, ["[1, 2]", "[1]", "[3, 4]"], "is not a"),
        ({"c": "group", "x": "group"}, ["p", "q", "r"], "Only one column can be the group"),
        ({"tags": "text"}, ["p", "q", "r"], "labels can have no other role"),
        ({"d": "text"}, ["p", "q", "r"], "no such column"),
    ],
)
def test_a_role_that_cannot_be_is_refused_with_its_cause(roles, cells, message):
    with pytest.raises(DatasetError, match=message):
        loaded(roles, x=[3, 1, 4], c=cells)


def test_a_saved_part_keeps_its_text_groups_and_times(tmp_path):
    data = loaded(
        {"a": "text", "who": "group", "when": "time"},
        a=['it\'s "50%", {ok}\nnext\\', "", "?", "=1+1", "x"],
        who=[7, 7, None, 8, 8],
        when=["01/02/2024", "02/01/2024", None, "03/01/2024", "25/01/2024"],
    ).take(np.arange(4))
    (tmp_path / "part.zip").write_bytes(mulan_zip(data))
    again = load_dataset(tmp_path / "part.zip", columns=saved_roles(data))
    assert again.fingerprint == data.fingerprint


def test_a_note_says_how_dates_were_read_and_an_error_has_the_first_wrong_row():
    frame = pd.DataFrame({"on": ["3/4/24", "3/25/24"], "km": ["z", "a"], "tags": ["a;b", "b"]})
    notes = load_dataset(frame, "tags", columns={"on": "time"}).notes
    assert any("month first, and runs from 2024-03-04 to 2024-03-25" in note for note in notes)
    with pytest.raises(ValueError, match="row 0: “z”"):
        load_dataset(frame, "tags", columns={"km": "number"})
