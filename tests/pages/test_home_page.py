import re

import numpy as np
import pandas as pd
import pytest

from mlcore import load_dataset
from mlcore.lessons.scene import scene
from mlcore.ui.home import picture


def test_the_scene_the_bars_and_the_headline_agree_as_row_and_threshold_change(visitor):
    visitor.open("/").pick("playground", 2)
    for threshold in (0.1, 0.7):
        drawn = visitor.slide("playground", threshold).drawings()["playground"]
        assert visitor.query == {"example": "3", "threshold": str(threshold)}
        table = pd.read_csv(visitor.download("Scores (CSV)"))
        true, said = table["true"] == 1, table["score"] > threshold
        photo = drawn.partition('class="photo"')[2].partition("</svg>")[0]
        assert set(re.findall(r'data-label="(\w+)"', photo)) == set(table["label"][true])
        counts = [(true & said).sum(), (true & ~said).sum(), (~true & said).sum()]
        assert [drawn.count(sign) for sign in ("✓ hit", "○ miss", "✕ false alarm")] == counts
        assert visitor.answer() == picture.headline(table["outcome"].to_numpy(), "photo")
    assert visitor.follow("Group the rows").page == "cf-tree"


@pytest.mark.parametrize(
    ("truth", "scores", "words"),
    [
        ([1, 1, 0], [0.9, 0.6, 0.1], "finds all of this row’s 2 labels, with no false alarm."),
        ([1, 1, 0], [0.9, 0.5, 0.6], "finds 1 of this row’s 2 labels, with 1 false alarm."),
        ([1, 1], [0.1, 0.1], "finds none of this row’s 2 labels, with no false alarm."),
        ([1, 0], [0.1, 0.1], "misses this row’s one label, with no false alarm."),
        ([1, np.nan], [0.9, 0.9], "finds this row’s one label, with no false alarm."),
        ([0, 0], [0.9, 0.9], "has no label, and the model gives 2 false alarms."),
    ],
)
def test_the_headline_says_what_happened(truth, scores, words):
    results = picture.outcomes(np.array(truth), np.array(scores), 0.5)
    assert picture.headline(results, "row").endswith(words)


@pytest.mark.parametrize("n_labels", [2, 300])
def test_any_number_of_labels_fits_and_a_missed_one_is_never_hidden(n_labels):
    names = [f"tag {label}" for label in range(n_labels)]
    table = pd.DataFrame(np.eye(n_labels, dtype=int), columns=names).assign(x=range(n_labels))
    data = load_dataset(table, names)
    drawn = picture.playground(data, [0, 1], 0, np.linspace(0, 1, n_labels), 0.5)
    assert drawn.count("<i ") == min(n_labels, picture.MOST_BARS)
    assert drawn.count("○ miss") == 1
    assert ("288 more labels, with 0 hits, 0 misses and 139 false alarms" in drawn) == (
        n_labels == 300
    )


def test_every_label_of_the_photos_changes_the_scene():
    for label in load_dataset("photos").label_names:
        assert scene([label]).count("<") > scene([]).count("<") + 2


def test_a_row_of_numbers_with_decimal_commas_is_shown_as_written(visitor, tmp_path):
    rows = [f"{n},5;{n % 2};{n % 3 // 2}" for n in range(1, 31)]
    (tmp_path / "shops.csv").write_text("\n".join(["price;bread;cheese", *rows]))
    visitor.open("/data").upload(tmp_path / "shops.csv").click("Use these labels").follow("Home")
    assert re.search(r"price = \d+,5<", visitor.drawings()["playground"])
