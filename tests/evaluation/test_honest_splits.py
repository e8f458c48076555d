import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlcore
from mlcore.cli import main
from mlcore.engine.fitting import fit_trial
from mlcore.engine.recipe import Recipe, plan
from mlcore.evaluation.splits import Protocol
from mlcore.folds import Blocks
from mlcore.methods.boosting.kernel_ridge import KernelRidge
from mlcore.methods.learners import platt


def visits(n_rows=120, roles=None):
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.rand(n_rows, 3), columns=list("xyz"))
    frame = frame.assign(a=frame.x > 0.5, b=frame.y > 0.5)
    frame = frame.assign(who=random.randint(15, size=n_rows), day=random.randint(30, size=n_rows))
    roles = {"who": "group", "day": "time"} if roles is None else roles
    return mlcore.load_dataset(frame, ["a", "b"], columns=roles)


def obeys(by, codes, train, test):
    if by == "time":
        return codes[train].min() >= 0 and codes[train].max() < codes[test].min()
    return len(train) > 0 < len(test) and set(codes[train]).isdisjoint(codes[test])


@given(
    st.lists(st.integers(0, 9), min_size=2), st.integers(2, 6), st.sampled_from(["group", "time"])
)
def test_no_fold_parts_a_block_or_looks_ahead(values, count, by):
    blocks = Blocks(by, np.array(values)).take(np.arange(len(values)))
    folds = blocks.folds(count, seed=0)
    assert len(folds) == (min(count, blocks.most_folds) if len(set(values)) > 1 else 0)
    if folds:
        tested = np.sort(np.concatenate([test for _, test in folds]))
        untested = folds[-1][0] if by == "time" else []
        assert tested.tolist() == sorted(set(range(len(values))).difference(untested))
        folds.append(blocks.share(0.3, np.random.RandomState(0)))
    assert all(obeys(by, blocks.codes, *fold) for fold in folds)


@pytest.mark.parametrize(
    "protocol",
    [
        Protocol(),
        Protocol(stratified=True),
        Protocol("repeats", 3, 0.3),
        Protocol("repeats", 2, 0.3, stratified=True),
        Protocol(split_by="time"),
        Protocol("repeats", 1, 0.3, split_by="time"),
    ],
)
def test_inner_folds_obey_the_rule_of_the_outer(protocol):
    data, by = visits(), protocol.split_by or "group"
    for split in protocol.splits(data, 0):
        assert 0.08 < len(split.test) / data.n_rows < 0.45
        inner = split.inner_folds(3, 0)
        for fold in [split, *inner, *inner[0].inner_folds(2, 0)]:
            assert obeys(by, data.blocks[by].codes, *fold)
        assert all(np.isin(np.r_[fold.train, fold.test], split.train).all() for fold in inner)


def test_by_row_the_splits_are_those_of_a_set_without_groups():
    keys = [split.key for split in Protocol(split_by="row").splits(visits(), 3)]
    assert keys == [split.key for split in Protocol().splits(visits(roles={}), 3)]


@pytest.mark.parametrize("by", ["group", "time"])
def test_the_methods_own_folds_obey_it(by, monkeypatch):
    data, seen = visits(), []
    protocol = Protocol("repeats", 1, 0.2, split_by=by)
    crossed = Recipe("mll-bct-cross-fitted", {"n_trees": 2})
    (trial,) = plan([data], [crossed], protocol, 0)
    codes = data.blocks[by].codes[trial.split.train]
    homes = fit_trial(trial).model.fold_trees_[0].folds
    assert len(set(homes)) >= 5
    assert all(len(set(homes[codes == code])) == 1 for code in codes)

    def watched(fit_rows, *others):
        return held_out(lambda rows: seen.append(rows) or fit_rows(rows), *others)

    held_out = platt.held_out_margins
    monkeypatch.setattr("mlcore.methods.label_specific.lift.held_out_margins", watched)
    lift = {"method": "lift", "settings": {"calibration": "held-out"}}
    mlcore.compare(data, lift, repeats=1, test_share=0.2, split_by=by)
    assert len(seen) == 10
    every_row = np.arange(len(codes))
    assert all(obeys(by, codes, rows, np.setdiff1d(every_row, rows)) for rows in seen)


@pytest.mark.parametrize("by", ["group", "time"])
def test_a_row_that_lf_lplc_borrows_stays_with_its_own(by, monkeypatch):
    X, Y = visits().X, visits().X[:, :2] > 0.6
    blocks, seen = visits().blocks[by], []

    def watched(fit_rows, *others):
        seen.append([])
        return held_out(lambda rows: seen[-1].append(rows) or fit_rows(rows), *others)

    held_out = platt.held_out_margins
    monkeypatch.setattr("mlcore.methods.label_specific.lift.held_out_margins", watched)
    model = mlcore.LFLPLC(min_share=0.3, random_state=0, n_jobs=1).fit(X, Y, blocks=blocks)
    for borrowed, folds in zip(model.borrowed_, seen, strict=True):
        by_lender = borrowed[borrowed[:, 1].argsort(kind="stable"), 0]
        codes = np.r_[blocks.codes, blocks.codes[by_lender]]
        assert len(borrowed) and len(folds) == 5
        every_row = np.arange(len(codes))
        assert all(obeys(by, codes, rows, np.setdiff1d(every_row, rows)) for rows in folds)


def test_the_ridge_cannot_copy_a_label_from_the_same_group():
    random, codes = np.random.RandomState(0), np.repeat(np.arange(40), 3)
    X, Y = random.rand(40, 30)[codes], random.randint(2, size=(40, 1))[codes]
    by_row = KernelRidge.fit(X, Y, 0)[1]
    by_group = KernelRidge.fit(X, Y, 0, Blocks("group", codes).folds(5, 0))[1]
    assert ((by_row > 0.5) == Y).mean() > 0.95
    assert ((by_group > 0.5) == Y).mean() < 0.75


def test_a_sigmoid_is_not_held_out_within_one_group():
    one_group = Blocks("group", np.zeros(20, dtype=int))
    assert platt.held_out_margins(None, np.eye(20), np.arange(20) % 2, 0, one_group) is None


@pytest.mark.parametrize(
    ("roles", "options", "message"),
    [
        ({}, {"split_by": "group"}, "split_by: .* has no group column"),
        (None, {"split_by": "rows"}, "Did you mean row"),
        (None, {"folds": 16}, "15 distinct groups; choose at most 15"),
        (None, {"split_by": "time", "stratified": True}, "no choice of rows to stratify"),
        (None, {"split_by": "time", "repeats": 2}, "every repeat would be the same"),
    ],
)
def test_a_split_that_cannot_be_made_says_why(roles, options, message):
    with pytest.raises(ValueError, match=message):
        mlcore.compare(visits(roles=roles), "br", **options)


def test_the_command_says_how_it_splits_and_what_leaks(capsys):
    command = ["evaluate", "tickets", "--method", "majority", "--folds", "2"]
    assert main(command) == 0
    told = capsys.readouterr().err
    assert "same “customer” stay together" in told
    assert "Possible leak" not in told
    assert main([*command, "--split-by", "row"]) == 0
    assert "Possible leak: Rows with the same “customer”" in capsys.readouterr().err
