"""Files go in and come out through the browser, and belong to the browser that sent them."""

import re
import shutil

import pandas as pd
from playwright.sync_api import expect

from mlcore import load_model
from mlcore.cli import main
from tests.real_data import ROOT

PHOTOS = [ROOT / "sample_data" / f"photos.{suffix}" for suffix in ("arff", "xml")]


def test_from_an_upload_to_a_comparison_whose_export_replays_and_opens(visitor, tmp_path):
    visitor.open("/data?splits=2").upload(*PHOTOS)
    visitor.go_to("Group the labels").slide("Labelset size", -1)
    assert [cluster[1] for cluster in visitor.unfold("details").rows("clusters")[1:]] == ["6", "6"]
    leaves = visitor.go_to("Group the rows").unfold("export").download("Each row's leaf")
    assert len(pd.read_csv(leaves)) == 400

    query = visitor.page.url.partition("?")[2]
    assert "data=upload" in query
    table = visitor.open(f"/compare?{query}&methods=br,majority").rows("board")
    export = visitor.view("Report").download("Everything")
    shutil.unpack_archive(export, tmp_path / "export", "zip")
    out = tmp_path / "out"
    assert main(["run", str(tmp_path / "export" / "experiment.toml"), "--out", str(out)]) == 0
    assert visitor.open("/compare?study=folder").upload(out).rows("board") == table


def test_tickets_go_from_an_upload_to_unseen_customers_a_model_and_new_rows(
    own_server, new_visitor, tmp_path
):
    tickets = pd.read_csv(ROOT / "sample_data" / "tickets.csv").head(320)
    tickets["id"] = [f"{number}e10" for number in range(len(tickets))]
    new, truth = tickets[300:].drop(columns="tags").assign(customer="new"), tickets[300:]
    tickets[:300].to_csv(tmp_path / "desk.csv", index=False)
    new[::-1].to_csv(tmp_path / "new.csv", index=False)

    server = own_server()
    owner, stranger = new_visitor(server), new_visitor(server)
    owner.open("/data?method=br").upload(tmp_path / "desk.csv").click("Use these labels")
    expect(owner.answer()).to_have_text("A model learns from the text in “text”.")
    link = owner.page.url.removeprefix(server.url)
    server.restart()
    expect(stranger.open(link).main).to_contain_text("belongs to another browser")
    assert [row[1] for row in owner.open(link).rows("columns")[1:]] == [
        "id",
        "group",
        "time",
        "text",
    ]

    owner.go_to("Predict").run_if_asked()
    expect(owner.main).to_contain_text(
        re.compile(r"micro-F1 0\.[7-9]\d+ on \d+ held-out rows with an unseen “customer”")
    )
    model = load_model(owner.view("Save").run_if_asked().download("Model"))
    owner.view("New rows").upload(tmp_path / "new.csv").run_if_asked().click("Excel or Parquet")
    predictions = pd.read_parquet(owner.download("Parquet"))
    saved = model.predict(tmp_path / "new.csv")
    assert predictions.to_dict("list") == saved.to_dict("list")
    joined = truth.merge(predictions, on="id", validate="one_to_one")
    assert len(joined) == 20
    assert (joined["predicted:billing"] == joined["tags"].str.contains("billing")).mean() >= 0.85


def test_from_tagged_text_to_the_best_model_its_reasons_and_two_corrections(visitor, tmp_path):
    tickets = pd.read_csv(ROOT / "sample_data" / "tickets.csv").head(300)
    tickets.to_csv(desk := tmp_path / "desk.csv", index=False)

    def follow(link):
        visitor.main.get_by_role("link", name=link).click()
        return visitor.settle()

    visitor.open("/data").upload(desk).click("Use these labels")
    follow("Best model").slide("Seconds", -3).click("Find the best model")
    expect(visitor.answer()).to_have_text(re.compile(r" wins: Micro-F1 0\.[6-9]\d+ \(95% interval"))
    stated = visitor.answer().inner_text()
    model = visitor.download("Model")

    follow("Why this label?").run_if_asked()
    expect(visitor.answer()).to_have_text(re.compile(r"Row \d+ gets .+ strongest push for it is"))
    visitor.page.go_back()
    expect(visitor.answer()).to_have_text(stated)

    follow("Which labels are wrong?").run_if_asked().click("Accept").click("Accept")
    changes = pd.read_csv(visitor.download("List of changes"))
    corrected = pd.read_csv(visitor.download("Corrected table"))
    assert len(changes) == 2
    differing = corrected["tags"].fillna("") != tickets["tags"].fillna("")
    assert set(corrected["id"][differing]) == set(changes["id"])
    pd.testing.assert_frame_equal(corrected.drop(columns="tags"), tickets.drop(columns="tags"))

    assert f"{load_model(model).about['race']['score']:.3f}" in stated
    assert main(["predict", str(model), str(desk), "--out", str(tmp_path / "tagged.csv")]) == 0
    said = pd.read_csv(tmp_path / "tagged.csv")["predicted:billing"]
    assert (said == tickets["tags"].str.contains("billing")).mean() >= 0.85
