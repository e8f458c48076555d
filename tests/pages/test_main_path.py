"""From an upload to tables that agree with Mulan."""

import re
from collections import Counter

import pandas as pd
import pytest

from tests.real_data import ROOT, material


def swept(visitor, name):
    """The sweep's means of micro-F1, by a parameter's value."""
    table = pd.read_csv(visitor.run_if_asked().download("Sweep (CSV)"))
    return table.query("parameter == @name").set_index(name)["mean"].sort_index()


def walk(visitor, files, n_rows, n_labels):
    visitor.open("/data?splits=2").upload(*files)

    visitor.follow("Label clusters").set("lc-rakel.labelset_size", 2)
    shelves = re.findall(r'data-key="label-\d+" data-shelf="(\d+)"', visitor.drawings()["shelves"])
    assert list(Counter(shelves).values()) == [n_labels // 2] * 2
    visitor.set("lc-rakel.labelset_size", 3)

    visitor.follow("CF-Tree")
    rows = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    assert len(rows) == n_rows
    assert rows["leaf"].nunique() > 1

    visitor.open(f"/tune?data={visitor.query['data']}&splits=2&sample=40&sweep=labelset_size")
    assert list(swept(visitor, "labelset_size").index) == list(range(2, min(n_labels, 9)))
    by_ratio = swept(
        visitor.set("method", "mll-bct").set("sweep", "feature_ratio"), "feature_ratio"
    )
    assert list(by_ratio.index) == [0.1, 0.3, 0.5, 0.7, 0.9]
    by_trees = swept(visitor.set("sweep", "n_trees"), "n_trees")
    assert list(by_trees.index) == [40, 60, 80, 100, 120, 140]
    at_default = by_ratio[0.3]
    assert by_trees[100] == at_default

    visitor.follow("Compare").run_if_asked().set("methods", ["mll-bct"]).run_if_asked()
    header, row = visitor.pick("board", "micro_f1").rows("compare")
    mean = float(row[header.index("MLL-BCT")].split()[0])
    assert mean == pytest.approx(at_default, abs=0.00051)


def test_from_an_upload_to_a_comparison(visitor):
    walk(visitor, [ROOT / "sample_data/photos.arff", ROOT / "sample_data/photos.xml"], 400, 12)


def test_the_same_on_emotions_where_the_numbers_are_mulans(visitor):
    folder = material("data/emotions")
    walk(visitor, [folder / "emotions.arff", folder / "emotions.xml"], 593, 6)

    pair = [folder / f"emotions{part}" for part in ("-train.arff", "-test.arff", ".xml")]
    visitor.open("/data?method=ml-knn&splits=2").upload(*pair).follow("Tune")
    mulan = pd.read_csv(material("reference/mulan-results.csv"), index_col=[0, 1, 2]).sort_index()
    expected = mulan.loc["emotions", "ml-knn"]["value"].to_dict()
    assert visitor.set("protocol", "given").metrics() == pytest.approx(expected, abs=0.00051)
