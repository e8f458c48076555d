from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mlcore
from mlcore.evaluation.splits import Protocol, make_protocol, split_ways
from tests.real_data import mulan_pair

RANDOM = np.random.RandomState(0)
ROWS = pd.DataFrame(RANDOM.rand(100, 3), columns=list("xyz"))
COPIED = pd.concat([ROWS, ROWS[:40]], ignore_index=True)


def loaded(frame, **roles):
    random = np.random.RandomState(1)
    labels = {name: random.rand(len(frame)) < 0.4 for name in "ab"}
    return mlcore.load_dataset(frame.assign(**labels), ["a", "b"], columns=roles)


@pytest.mark.parametrize(
    "protocol", [Protocol(), Protocol(stratified=True), Protocol("repeats", 2)], ids=repr
)
@pytest.mark.parametrize("form", ["dense", "sparse", "grouped"])
def test_no_outer_or_inner_fold_parts_two_copies(protocol, form):
    data = loaded(COPIED)
    if form == "sparse":
        data = replace(data, X=sparse.csr_matrix(data.X))
    if form == "grouped":
        data = loaded(COPIED.assign(owner=COPIED.index // 2), owner="group")
    for outer in protocol.splits(data, 0):
        for train, test in (outer, *outer.inner_folds(3, 0)):
            assert set(COPIED.x[train]).isdisjoint(COPIED.x[test])
            assert form != "grouped" or set(train // 2).isdisjoint(test // 2)


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(RANDOM.randint(1, 6, (300, 4))).add_prefix("rating"),
        pd.DataFrame({"age": RANDOM.randint(18, 90, 300), "smokes": RANDOM.rand(300) < 0.3}),
        pd.concat([ROWS, 0 * ROWS[:15]]),
    ],
    ids=["ratings", "ages", "blanks"],
)
def test_rows_that_chance_repeats_are_no_copies(frame):
    assert frame.duplicated().any()
    assert split_ways(loaded(frame)) == ["row"]


def test_a_sentence_is_a_copy_in_any_case_and_a_stock_answer_is_none():
    texts = [f"the parcel number {number} has not come" for number in range(50)]
    stock = loaded(pd.DataFrame({"text": texts + ["no idea"] * 5}), text="text")
    assert split_ways(stock) == ["row"]
    data = loaded(pd.DataFrame({"text": [*texts, texts[3].upper()]}), text="text")
    groups = Protocol().splits(data, 0)[0].groups_of(np.arange(51))
    assert groups[3] == groups[50] != groups[4]


def test_genbase_repeats_by_nature():
    assert split_ways(mulan_pair("genbase")) == ["row"]


def usual_splits(data):
    return make_protocol().settled([data]).splits(data, 0)


@pytest.mark.parametrize(
    "days",
    [np.arange(140), RANDOM.randint(30, size=140), np.arange(140) // 100],
    ids=["in order", "at random", "two exports"],
)
def test_a_time_column_does_not_let_a_copy_be_tested(days):
    for outer in usual_splits(loaded(COPIED.assign(day=days), day="time")):
        for train, test in (outer, *outer.inner_folds(3, 0)):
            assert set(COPIED.x[train]).isdisjoint(COPIED.x[test])
            assert days.max() == 1 or days[train].max() < days[test].min()


def test_by_time_a_text_that_returns_with_new_numbers_is_a_new_row():
    texts = [f"the shop in street number {row % 20}" for row in ROWS.index]
    data = loaded(ROWS.assign(text=texts, day=ROWS.index // 10), text="text", day="time")
    train, test = usual_splits(data)[0]
    assert len(train) + len(test) == 100


def test_the_test_files_copies_of_training_rows_are_not_scored():
    data = replace(loaded(COPIED), n_train=80)
    [(train, test)] = usual_splits(data)
    assert (train.tolist(), test.tolist()) == (list(range(80)), list(range(80, 100)))
    result = mlcore.compare(data, "majority")
    assert result.scores()["row"].tolist() == test.tolist()
    assert "40 of the test file's 60 rows" in " ".join(result.notes)
    assert len(mlcore.compare(data, "majority", split_by="row").scores()) == 60
    assert mlcore.best_model(data, seconds=2).held_out.rows.tolist() == test.tolist()


def test_a_test_file_with_a_stray_copy_or_nothing_else_is_scored_whole():
    scene = mulan_pair("scene")
    assert len(usual_splits(scene)[0].test) == scene.n_rows - scene.n_train
    assert len(usual_splits(replace(loaded(COPIED), n_train=100))[0].test) == 40


def test_a_stored_result_is_not_shared_by_two_ways_to_make_inner_folds():
    data = replace(loaded(COPIED.assign(owner=COPIED.index // 2), owner="group"), n_train=130)
    splits = [Protocol("given", split_by=by).splits(data, 0)[0] for by in ("group", "column")]
    assert splits[0].key != splits[1].key
