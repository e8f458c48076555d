"""From an upload to tables that agree with Mulan."""

import pandas as pd
import pytest

from tests.real_data import ROOT, material


def curves(visitor):
    return [trace for trace in visitor.traces("sweep") if trace["mode"] == "lines+markers"]


def walk(visitor, files, n_rows, n_labels):
    visitor.open("/data?splits=2").upload(*files)

    visitor.go_to("Label clusters").slide("Labelset size", -1)
    _, *clusters = visitor.rows("clusters")
    assert [int(cluster[1]) for cluster in clusters] == [n_labels // 2] * 2
    visitor.slide("Labelset size", 1)

    visitor.go_to("CF-Tree")
    rows = pd.read_csv(visitor.download("Each row's leaf and cluster"))
    marks = [trace for trace in visitor.traces("row-map") if trace["mode"] == "markers"]
    assert len(rows) == sum(len(trace["x"]) for trace in marks) == n_rows
    assert rows["leaf"].nunique() > 1

    visitor.go_to("Tune").run_if_asked()
    assert curves(visitor)[0]["x"] == list(range(2, min(n_labels, 9)))
    visitor.choose("Method", "MLL-BCT").run_if_asked()
    assert curves(visitor)[0]["x"] == [0.1, 0.3, 0.5, 0.7, 0.9]
    at_default = curves(visitor)[0]["y"][1]
    visitor.choose("Sweep", "Trees per label (T)").run_if_asked()
    assert curves(visitor)[0]["x"] == [40, 60, 80, 100, 120, 140]
    assert curves(visitor)[0]["y"][3] == at_default

    header, row, _ = visitor.go_to("Compare").run_if_asked().rows("compare")
    mean = float(row[header.index("MLL-BCT")].split()[0])
    assert mean == pytest.approx(at_default, abs=0.00051)


def test_from_an_upload_to_a_comparison(visitor):
    walk(visitor, [ROOT / "sample_data/photos.arff", ROOT / "sample_data/photos.xml"], 400, 12)


def test_the_same_on_emotions_where_the_numbers_are_mulans(visitor):
    folder = material("data/emotions")
    walk(visitor, [folder / "emotions.arff", folder / "emotions.xml"], 593, 6)

    pair = [folder / f"emotions{part}" for part in ("-train.arff", "-test.arff", ".xml")]
    visitor.go_to("Data").upload(*pair).go_to("Tune")
    visitor.click("2-fold cross-validation").click("Given test file").page.keyboard.press("Escape")
    mulan = pd.read_csv(material("reference/mulan-results.csv"), index_col=[0, 1, 2]).sort_index()
    expected = mulan.loc["emotions", "ml-knn"]["value"].to_dict()
    assert visitor.choose("Method", "ML-kNN").metrics() == pytest.approx(expected, abs=0.00051)
