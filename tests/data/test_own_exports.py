"""Generated exports, laid out as each tool writes them, read with only their labels named."""

import json

import numpy as np
import pandas as pd
import pytest

import mlcore
from mlcore import load_dataset
from mlcore.data.loading import load_rows
from mlcore.data.writing import own_table

SIGNS = {
    "Heating": "the radiator stays cold",
    "Noise": "loud music at night",
    "Parking": "no space for my car",
    "Water leak": "drips from the ceiling",
}
NAMES = np.array(list(SIGNS))
Y = np.array([[n >> bit & 1 for bit in range(4)] for n in (*range(1, 16), *range(1, 10))])
TAGS = [NAMES[row == 1].tolist() for row in Y]
TEXTS = [f"Flat {n} says: {', '.join(map(SIGNS.get, tags))}" for n, tags in enumerate(TAGS)]
TIMES = pd.date_range("2025-03-01 09:00", periods=len(Y), freq="19h")


def table(**columns):
    return pd.DataFrame({"Details": TEXTS} | columns)


def joined(*marks):
    return [marks[row % len(marks)].join(tags) for row, tags in enumerate(TAGS)]


def options(form, yes, no):
    columns = (np.where(column, yes, no) for column in Y.T)
    return {form.format(number): cells for number, cells in enumerate(columns, 1)}


@pytest.mark.parametrize(
    ("frame", "labels"),
    [
        (table(Topics=joined(" / ")), "Topics"),
        (table(Topics=joined(" + ")), "Topics"),
        (table(Topics=joined(", ", ", ", "; ")), "Topics"),
        (table(Topics=[f"{cell};" for cell in joined(";")]), "Topics"),
        (table(**options("issue___{}", 1, 0), issued=1), "issue"),
        (table(**options("Q4_{}", "1", ""), Q4_4_TEXT="", Q40=2), "Q4"),
        (table(**options("Issue (choice={})", "Checked", "Unchecked")), "Issue"),
    ],
)
def test_a_sheet_gives_its_labels_and_learns_from_its_text(write, frame, labels):
    data = load_dataset(write("t.csv", frame.to_csv(index=False)), labels)
    assert (data.Y.tolist(), list(data.texts)) == (Y.tolist(), ["Details"])


@pytest.mark.parametrize(
    ("mark", "names"),
    [
        (", ", ["Heating", "Noise, day or night", "Parking", "Water leak"]),
        ("; ", ["Ash, J.", "Birch, A.", "Cedar, J.", "Damson, P."]),
    ],
)
def test_a_tag_may_hold_a_comma_also_in_new_rows_and_when_written_back(write, mark, names):
    cells = [mark.join(np.array(names)[row == 1]) for row in Y]
    path = write("t.csv", table(Topics=cells).to_csv(index=False))
    data = load_dataset(path, "Topics")
    assert (data.label_names, data.Y.tolist()) == (names, Y.tolist())
    assert load_dataset(path, **data.reading).fingerprint == data.fingerprint
    assert load_rows(path, data.schema, data.columns).Y.tolist() == Y.tolist()
    assert mark.join(names[:2]) in own_table(data, ".csv", labels={0: Y[2]}).decode().split("\n")[1]


@pytest.mark.parametrize(
    "cells", [["Billing, refund", "Login, refund", "Billing, Login"], ["Billing, refund", "Login"]]
)
def test_a_small_letter_alone_does_not_join_two_tags(cells):
    data = load_dataset(pd.DataFrame({"x": np.arange(len(cells)) / 3, "tags": cells}), "tags")
    assert data.label_names == ["Billing", "Login", "refund"]


def test_a_models_score_on_each_line_does_not_keep_verdicts_apart(write):
    lines = [
        {"text": text, "label": name, "score": (row + at) / 40, "meta": {"score": at / 7}}
        | {"answer": "accept" if Y[row, at] else "reject"}
        for at, name in enumerate(SIGNS)
        for row, text in enumerate(TEXTS)
    ]
    data = load_dataset(write("t.jsonl", "\n".join(map(json.dumps, lines))), "label")
    assert (data.Y.tolist(), data.n_features) == (Y.tolist(), 0)


@pytest.mark.parametrize(
    "form", ["%d/%b/%y %I:%M %p", "%Y/%m/%d %I:%M:%S %p GMT+1", "%m/%d/%Y %H:%M"]
)
def test_a_tools_dates_order_the_rows(form):
    data = load_dataset(table(Created=TIMES.strftime(form), Topics=joined(";")), "Topics")
    assert data.blocks["time"].codes.tolist() == list(range(len(Y)))


def test_a_column_that_nobody_filled_is_not_asked_of_new_rows():
    data = load_dataset(table(Email="", Topics=joined(";")), "Topics")
    for new in (table(), table(Email="ann@example.org")):
        assert load_rows(new, data.schema, data.columns).X.shape == (len(Y), 0)


def test_a_word_that_recurs_among_numbers_is_missing():
    ages = [str(20 + row) if row % 4 else "prefer not to say" for row in range(len(Y))]
    data = load_dataset(table(Age=ages, Topics=joined(";")), "Topics")
    assert np.isnan(data.X[:, 0]).tolist() == [row % 4 == 0 for row in range(len(Y))]
    assert any("“prefer not to say” is no number" in note for note in data.notes)


def test_a_tag_that_only_the_test_rows_have_lowers_the_score():
    train = table(Topics=joined(";"))
    plain, further = (train.assign(Topics=train["Topics"] + more) for more in ("", ";Mould"))
    pairs = (load_dataset(train, "Topics", test=test) for test in (plain, further))
    results = (mlcore.compare(pair, ["br"], metrics=["subset_accuracy"]) for pair in pairs)
    scores = [result.frame()["value"].mean() for result in results]
    assert scores[0] > 0.9
    assert scores[1] == 0


def test_counting_pairs_of_labels_does_not_overflow():
    data = load_dataset(pd.DataFrame({"x": np.arange(300) % 7, "tags": "a;b"}), "tags")
    assert (data.Y.T @ data.Y).tolist() == [[300, 300], [300, 300]]
