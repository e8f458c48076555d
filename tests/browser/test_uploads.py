"""Files go in and come out through the browser, and belong to the browser that sent them."""

import shutil

import pandas as pd

from mlcore.cli import main
from tests.real_data import ROOT

PHOTOS = [ROOT / "sample_data" / f"photos.{suffix}" for suffix in ("arff", "xml")]


def test_from_an_upload_to_a_comparison_whose_export_replays_and_opens(visitor, tmp_path):
    visitor.open("/data?splits=2").upload(*PHOTOS)
    visitor.go_to("Label clusters").slide("Number of shelves", -1)
    assert visitor.drawing("shelves").locator("[data-shelf='2']").count() == 6
    leaves = visitor.go_to("CF-Tree").unfold("export").download("Each row's leaf")
    assert len(pd.read_csv(leaves)) == 400

    query = visitor.page.url.partition("?")[2]
    assert "data=upload" in query
    table = visitor.open(f"/compare?{query}&methods=br,majority").rows("board")
    export = visitor.view("Report").download("Everything")
    shutil.unpack_archive(export, tmp_path / "export", "zip")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "export" / "experiment.toml"), "--out", str(out)]) == 0
    assert visitor.open("/compare?study=folder").upload(out).rows("board") == table
