from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcore
from mlcore.data.sources.library import load_named
from mlcore.evaluation.splits import Protocol

PHOTOS = load_named("photos")


@given(st.integers(2, 10), st.integers(0, 2**32 - 1), st.booleans())
def test_folds_test_every_row_once_and_never_train_on_it(count, seed, stratified):
    splits = Protocol("folds", count, stratified=stratified).splits(PHOTOS, seed)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(PHOTOS.n_rows))
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(PHOTOS.n_rows))
        inner = split.inner_folds(3, seed)
        assert sorted(np.concatenate([fold.test for fold in inner])) == list(split.train)
        assert all(sorted([*fold.train, *fold.test]) == list(split.train) for fold in inner)


@pytest.mark.parametrize("stratified", [False, True])
def test_more_repeats_keep_the_earlier_ones_and_a_seed_changes_them(stratified):
    def keys(count, seed):
        return [
            split.key for split in Protocol("repeats", count, 0.3, stratified).splits(PHOTOS, seed)
        ]

    assert keys(5, 1)[:2] == keys(2, 1)
    assert len({*keys(5, 1), *keys(5, 2)}) == 10


def test_stratifying_spreads_the_known_yeses_and_not_the_unknown_cells():
    Y = np.zeros((60, 1))
    Y[:5], Y[5:40] = 1, np.nan
    data = mlcore.Dataset("gaps", np.zeros((60, 1)), Y, ["x"], ["rare"])
    for seed in range(3):
        splits = Protocol(stratified=True).splits(data, seed)
        assert [np.nansum(Y[split.test]) for split in splits] == [1] * 5


def test_the_test_share_is_held_out():
    assert [len(s.test) for s in Protocol("repeats", 2, 0.3).splits(PHOTOS, 0)] == [120, 120]


def test_stratified_folds_share_each_label_out_more_evenly():
    def unevenness(stratified):
        splits = Protocol(stratified=stratified).splits(PHOTOS, 0)
        return np.ptp([PHOTOS.Y[split.test].sum(axis=0) for split in splits], axis=0).mean()

    assert unevenness(True) < unevenness(False) / 3


def test_stratified_rows_are_drawn_once_until_the_data_protocol_or_seed_changes(monkeypatch):
    drawn, draw = [], Protocol._stratified_folds
    monkeypatch.setattr(Protocol, "_stratified_folds", lambda *a: drawn.append(a) or draw(*a))
    data, reversed_labels = replace(PHOTOS), replace(PHOTOS, Y=PHOTOS.Y[::-1])
    requests = [(data, 3, 0), (data, 3, 1), (data, 4, 1), (reversed_labels, 4, 1)]

    def keys(data, count, seed):
        return tuple(
            split.key for split in Protocol("folds", count, stratified=True).splits(data, seed)
        )

    pairs = [(keys(*request), keys(*request)) for request in requests]
    assert all(first == again for first, again in pairs)
    assert len(drawn) == len(set(pairs)) == len(requests)


def test_the_given_test_file_is_the_last_rows():
    (split,) = Protocol("given").splits(replace(PHOTOS, n_train=300), 0)
    assert list(split.test) == list(range(300, 400))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("given",), "no test file"),
        (("folds", 1), "choose 2 or more"),
        (("folds", 401), "choose 2 to 400"),
        (("repeats", 2, 1.0), "between 0 and 1"),
    ],
)
def test_an_impossible_protocol_names_the_way_out(arguments, message):
    with pytest.raises(ValueError, match=message):
        Protocol(*arguments).splits(PHOTOS, 0)
