from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mlcore import DatasetError, load_dataset
from mlcore.data.roles import role_table
from mlcore.data.saving import mulan_arff, mulan_zip, saved_roles
from mlcore.features.encoder import encoding_key
from tests.real_data import ROOT

TICKETS = ROOT / "sample_data" / "tickets.csv"
BETTER = {"customer": "group", "date": "time", "text": "text"}


def loaded(roles=None, **columns):
    n_rows = len(next(iter(columns.values())))
    tags = (["a", "b", "a;b"] * n_rows)[:n_rows]
    return load_dataset(pd.DataFrame(columns | {"tags": tags}), "tags", columns=roles)


def test_text_groups_and_times_get_their_roles_unasked():
    data = load_dataset(TICKETS, "tags")
    assert data.roles == {"id": "id", **BETTER, "tags": "label"}
    assert data.fingerprint == load_dataset(pd.read_csv(TICKETS), "tags").fingerprint
    table = role_table(data).set_index("column")
    assert table["role"].tolist() == ["id", "group", "time", "text"]
    assert table.loc["id", "examples"] == "T0001 · T0002 · T0003"


def test_simple_columns_are_only_numbers_and_categories():
    data = load_dataset(TICKETS, "tags", simple_columns=True)
    assert (data.n_features, data.texts, data.blocks) == (50, {}, {})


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
def test_prose_is_text_and_so_are_short_titles_when_nothing_else_is_left(texts):
    codes = [f"e{n}x" for n in range(6)]
    assert list(loaded(ref=codes, body=texts).texts) == ["body"]
    assert bool(loaded(size=range(0, 12, 2), body=texts).texts) == ("key" not in texts)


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
    assert loaded(x=[3, 1, 4, 1, 5, 9], vector=cells).n_features == 4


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
        ({"c": "time"}, ["13/02/2024", "02/13/2024", "03/01/2024"], "day or the month first"),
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
    assert any("“on” was read with the month first" in note for note in notes)
    with pytest.raises(ValueError, match="row 0: “z”"):
        load_dataset(frame, "tags", columns={"km": "number"})


CROPS = ["drought", "frost", "pests", "weeds"]
SIGNS = ["dry cracked soil", "ice on leaves", "slugs and aphids", "thistles between rows"]


def beds(n_rows=60):
    """Generated notes on garden beds, with their labels as a matrix and as lists."""
    random = np.random.RandomState(0)
    Y = random.rand(n_rows, 4) < 0.4
    Y[~Y.any(axis=1), 0] = True
    places = random.choice([f"near the {letter}-plot" for letter in "abcdefghijklmnop"], n_rows)
    notes = [f"{', '.join(np.array(SIGNS)[y])} {at}" for y, at in zip(Y, places, strict=True)]
    tags = [list(np.array(CROPS)[row]) for row in Y]
    return pd.DataFrame({"note": notes, "tags": map(";".join, tags)}), Y.astype(int), tags


def test_a_repeating_case_number_is_the_group_and_the_answer_is_learned():
    frame, _, _ = beds()
    data = load_dataset(frame.assign(caseID=100 + np.arange(60) // 2), "tags")
    assert (data.n_features, list(data.texts), data.roles["caseID"]) == (0, ["note"], "group")


def test_short_answers_are_learned_and_never_the_case_number_in_their_place():
    answers = [f"{size} {crop}" for size in ("some", "much", "no", "late") for crop in CROPS]
    cases = np.arange(16) // 2 + 1
    assert loaded(caseID=cases, q7=answers).roles["q7"] == "text"
    assert loaded(caseID=cases, q7=answers).n_features == 0
    assert loaded(age=cases, answer=answers).roles["answer"] == "text"


def test_numbers_are_times_or_groups_by_their_names_and_their_values():
    rows = np.arange(240)
    data = loaded(date=45_300 + rows // 9, category_id=rows % 8, user=rows // 3, day=rows % 7)
    assert list(data.roles.values()) == ["time", "number", "group", "number", "label"]


@pytest.mark.parametrize(
    "copies",
    [
        lambda Y, tags: {f"tags/{name}": Y[:, at] for at, name in enumerate(CROPS)},
        lambda Y, tags: {f"Q3_{at}": np.where(Y[:, at], "Yes", "No") for at in range(4)},
        lambda Y, tags: {f"Q3_{at}": np.where(Y[:, at], CROPS[at], None) for at in range(4)},
        lambda Y, tags: {"is_frost": Y[:, 1] == 1},
        lambda Y, tags: {"frost?": np.r_[1 - Y[0, 1], Y[1:, 1]]},
        lambda Y, tags: {"Q (frost)": np.where(Y[:, 1], "Checked", "Unchecked")},
        lambda Y, tags: {"again": [" | ".join(own).title() for own in tags]},
        lambda Y, tags: {"codes": [",".join(map(str, np.flatnonzero(y) + 1)) for y in Y]},
        lambda Y, tags: {"main": [own[-1] for own in tags]},
        lambda Y, tags: {"sum": [f"Bed {n} has {' and '.join(t)}." for n, t in enumerate(tags)]},
    ],
)
def test_a_column_that_restates_the_labels_is_set_aside_and_named(copies):
    frame, Y, tags = beds()
    added = copies(Y, tags)
    data = load_dataset(frame.assign(**added), "tags")
    assert data.fingerprint == load_dataset(frame, "tags").fingerprint
    (note,) = (note for note in data.notes if "says the labels again" in note)
    assert all(name in note for name in added)
    name = next(iter(added))
    assert load_dataset(frame.assign(**added), "tags", columns={name: "category"}).n_features


def test_tags_beside_label_columns_are_set_aside_and_copies_alone_are_refused():
    frame, Y, _ = beds()
    both = frame.assign(**{f"problem/{name}": Y[:, at] for at, name in enumerate(CROPS)})
    assert load_dataset(both, -4).roles["tags"] == "ignore"
    with pytest.raises(DatasetError, match="“tags” only say the labels again"):
        load_dataset(both.drop(columns="note"), -4)


def test_what_only_goes_with_the_labels_is_learned_from():
    frame, Y, tags = beds()
    named = [f"{note}, maybe {own[0]}" for note, own in zip(frame["note"], tags, strict=True)]
    data = load_dataset(frame.assign(note=named, cold=Y[:, 1]), "tags")
    assert (data.feature_names, list(data.texts)) == (["cold"], ["note"])


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (["2,4", "1,2", "4", "1,3", "3"], ["c=1", "c=2", "c=3", "c=4"]),
        (["bus; car", "car", "car; foot", "foot; bus", ""], ["c=bus", "c=car", "c=foot"]),
        ([["bus", "car"], ["car"], ["car", "bus"], [], ["foot"]], ["c=bus", "c=car", "c=foot"]),
        (["1,5", "2,5", "3", "4,25", "0,5"], ["c"]),
        (["Lyon, France", "Bonn, Germany"] * 2 + [""], ["c=Lyon, France"]),
    ],
)
def test_ticked_options_give_a_column_each(cells, names):
    assert loaded(c=cells).feature_names == names


def test_what_a_tagging_tool_records_is_no_feature():
    seconds = [28.4, 31.5, 7.25]
    data = loaded(x=[3, 1, 4], annotator=[1, 2, 1], lead_time=seconds)
    assert data.feature_names == ["x"]
    assert loaded(x=[3, 1, 4], lead_time=seconds).feature_names == ["x", "lead_time"]


def test_one_word_among_numbers_is_missing_and_named():
    data = loaded(volume=[*map(str, range(0, 60, 3)), "see above"])
    assert np.isnan(data.X[:, 0]).tolist() == [False] * 20 + [True]
    assert any("“see above” is no number" in note for note in data.notes)


def test_cells_come_back_as_they_were_written(write):
    text = "zip,price,km,tags\n01234,1.50 €,2,a\n20095,2 €,3,b\n01234,7 €,5,?\n01234,3 €,7,a;b\n"
    data = load_dataset(write("t.csv", text), "tags")
    assert data.roles["zip"] == "category"
    assert data.frame().drop(columns="tags").to_dict("list") == {
        "zip": ["01234", "20095", "01234"],
        "price": ["1.50 €", "2 €", "3 €"],
        "km": [2, 3, 7],
    }
    assert (len(data.table), data.positions.tolist()) == (4, [0, 1, 3])
    assert data.untagged["price"].tolist() == ["7 €"]
    assert data.take([2]).positions.tolist() == [3]


def test_unknown_labels_are_described_and_saved(tmp_path):
    known = loaded(x=[3, 1, 4, 1, 5, 9], kind=list("pqrpqs")).take(np.arange(5))
    Y = known.Y.astype(float)
    Y[0, 1] = np.nan
    data = replace(known, Y=Y)
    assert data.fingerprint != known.fingerprint
    assert data.describe()["cardinality"] == pytest.approx(3 / 5 + 3 / 4)
    assert data.frame()["tags"][0] == ["a"]
    assert b",?\n" in mulan_arff(data)
    (tmp_path / "part.zip").write_bytes(mulan_zip(known))
    again = load_dataset(tmp_path / "part.zip", columns=saved_roles(known))
    assert again.fingerprint == known.fingerprint
    assert encoding_key(again, "sparse") == encoding_key(known, "sparse")


@pytest.mark.parametrize("name", ["closed_at", "Date closed", "Closed on", "birth_date"])
def test_a_date_saved_as_a_count_of_days_is_no_feature(name):
    days = [45_292 + 3 * n for n in range(8)]
    data = loaded(date=days, size=[1.5, 2.5] * 4, **{name: days[::-1]})
    assert (data.roles["date"], data.roles[name], data.feature_names) == (
        "time",
        "ignore",
        ["size"],
    )
    assert loaded(size=[1.5, 2.5] * 4, **{name: days[:4] * 2}).feature_names == ["size"]


def test_an_empty_column_is_no_last_resort():
    with pytest.raises(DatasetError, match="no feature left"):
        loaded(id=range(12), text=[""] * 12)


def test_a_long_number_with_a_fraction_is_no_code():
    assert loaded(mass=["1000000000000000.5", "2000000000000000.0"]).roles["mass"] == "number"


def test_a_full_stop_after_a_tag_makes_no_new_tag():
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5], "tags": ["price, staff.", "staff", "staff, Price"]})
    assert load_dataset(frame, "tags").Y.tolist() == [[1, 1], [0, 1], [1, 1]]
