"""Files go in and come out through the browser, and belong to the browser that sent them."""

import shutil

import pandas as pd
from playwright.sync_api import expect

from mlcore.cli import main
from tests.real_data import ROOT

PHOTOS = [ROOT / "sample_data" / f"photos.{suffix}" for suffix in ("arff", "xml")]


def test_from_an_upload_to_a_comparison_whose_export_replays_and_opens(visitor, tmp_path):
    visitor.open("/data?splits=2").upload(*PHOTOS)
    visitor.go_to("Group the labels").slide("Labelset size", -1)
    assert [cluster[1] for cluster in visitor.rows("clusters")[1:]] == ["6", "6"]
    assert (
        len(pd.read_csv(visitor.go_to("Group the rows").download("Each row's leaf and cluster")))
        == 400
    )

    query = visitor.page.url.partition("?")[2]
    assert "data=upload" in query
    table = visitor.open(f"/compare?{query}&methods=br,majority").rows("board")
    export = visitor.view("Report").download("Everything")
    shutil.unpack_archive(export, tmp_path / "export", "zip")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "export" / "experiment.toml"), "--out", str(out)]) == 0
    assert visitor.open("/compare?study=folder").upload(out).rows("board") == table


def test_an_upload_outlives_a_restart_and_opens_only_for_its_owner(own_server, new_visitor):
    server = own_server()
    owner, stranger = new_visitor(server), new_visitor(server)
    owner.open("/data").upload(ROOT / "tests/data/inputs/tags_column.csv").click("Use these labels")
    link = owner.page.url.removeprefix(server.url)
    server.restart()
    assert owner.open(link).traces("label-frequencies")[0]["x"] == [7, 6, 4]
    ticks = owner.chart("label-frequencies").locator(".ytick")
    expect(ticks).to_have_text(["lake", "steep climb", "forest"])
    expect(stranger.open(link).main).to_contain_text("names a data set that is not here")
