"""On generated data, where the answer is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mlcore
from mlcore.experiments import dependence


@pytest.fixture(autouse=True)
def small_forests(monkeypatch):
    control = replace(dependence._CONTROL, settings={"n_trees": 8})
    monkeypatch.setattr(dependence, "_CONTROL", control)


def answer(X, Y, **options):
    labels = pd.DataFrame(Y.astype(int)).add_prefix("label ")
    table = pd.concat([pd.DataFrame(X).add_prefix("x"), labels], axis=1)
    data = mlcore.load_dataset(table, labels=list(labels))
    return mlcore.label_dependence(data, **options).frame().set_index("metric")


def test_labels_that_go_together_only_through_the_features_give_no():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 3))
    Y = X @ (1 + 0.3 * random.normal(size=(3, 4))) + random.logistic(size=(400, 4)) > 0
    assert np.corrcoef(Y.T).min() > 0.1
    assert set(answer(X, Y)["answer"]) == {"no"}


def test_a_test_files_rows_take_no_part():
    whole = mlcore.load_dataset("photos").sample(80)
    paired = mlcore.label_dependence(replace(whole, n_train=50), folds=2)
    alone = mlcore.label_dependence(whole.take(np.arange(50)), folds=2)
    pd.testing.assert_frame_equal(paired.frame(), alone.frame())
    assert "the training rows of photos" in paired.notes[0]


def test_labels_that_share_a_hidden_cause_give_yes_for_whole_rows_only():
    random = np.random.default_rng(0)
    X, hidden = random.normal(size=(400, 3)), random.integers(3, size=400)
    Y = np.eye(3)[np.where(random.random(400) < 0.2, X.argmax(axis=1), hidden)]
    found = answer(X, Y)["answer"]
    assert (found["subset_accuracy"], found["hamming_loss"]) == ("yes", "no")


def test_a_gain_that_only_makes_up_for_a_linear_learner_gives_no():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2))
    first, second = X.T > 0
    Y = np.column_stack([first, second, first ^ second]) ^ (random.random((300, 3)) < 0.02)
    found = answer(X, Y, folds=5)
    assert set(found["answer"]) == {"no"}
    assert found["reason"]["subset_accuracy"] == "forests gain as much without it"
