from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import mlcore
from mlcore.evaluation.splits import Protocol, split_ways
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
    groups = Protocol().splits(data, 0)[0].groups
    assert groups[3] == groups[50] != groups[4]


def test_genbase_repeats_by_nature():
    assert split_ways(mulan_pair("genbase")) == ["row"]
