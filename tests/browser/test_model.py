"""A model from an upload: found, kept through a restart, taken away, and deleted."""

import re

import pandas as pd
from playwright.sync_api import expect

from mlcore.cli import main
from tests.real_data import ROOT


def test_the_winner_outlasts_a_restart_labels_as_its_file_does_and_goes_with_its_upload(
    own_server, new_visitor, tmp_path
):
    tickets = pd.read_csv(ROOT / "sample_data" / "tickets.csv").head(320)
    tickets["id"] = [f"{number}e10" for number in range(len(tickets))]
    desk, new, out = (tmp_path / name for name in ("desk.csv", "new.csv", "out.csv"))
    tickets[:300].to_csv(desk, index=False)
    tickets[300:].drop(columns="tags").to_csv(new, index=False)
    server = own_server(MLCORE_SENTENCE_MODEL=str(ROOT / "tests/models/tiny-sentence-model"))
    owner, stranger = new_visitor(server), new_visitor(server)

    def check_that_the_file_gives_the_pages_labels():
        model, shown = owner.download("Download the model"), owner.download("Labelled table (CSV)")
        assert main(["predict", str(model), str(new), "--out", str(out)]) == 0
        assert out.read_bytes() == shown.read_bytes()

    owner.open("/data").upload(desk).click("Use these labels").go_to("Model")
    owner.slide("Seconds", 2).click("Find the best model", wait=False)
    expect(owner.drawing("race")).to_contain_text(re.compile(r"0\.\d{3}"))
    expect(owner.click("Cancel").answer()).to_contain_text("is the best so far")
    owner.click("Label new rows").upload(new)
    check_that_the_file_gives_the_pages_labels()
    # No Delete could reach the copies that Streamlit keeps of sent files.
    metrics = owner.page.request.get(f"{server.url}/_stcore/metrics").text()
    assert "cache_memory_bytes" in metrics
    assert not re.search(r"UploadedFileManager.*\} [1-9]", metrics)

    owner.view("Best model").slide("Seconds", -5).click("Race again")
    expect(owner.answer()).to_have_text(re.compile(r" wins: Micro-F1 0\.[6-9]\d+ \(95% interval"))
    expect(owner.main).to_contain_text("no row with the same “customer”")
    stated, link = owner.answer().inner_text(), owner.page.url.removeprefix(server.url)
    server.restart()
    expect(stranger.open(link).main).to_contain_text("belongs to another browser")
    expect(owner.open(link).answer()).to_have_text(stated)
    assert owner.view("Errors").pick("label-errors", 0).rows("mistakes")[0][0] == "error"
    expect(owner.view("Why").answer()).to_have_text(re.compile(r"Row \d+ (gets|does not get)"))
    owner.view("New rows")
    check_that_the_file_gives_the_pages_labels()
    assert pd.read_csv(out, dtype=str)["id"].tolist() == tickets["id"][300:].tolist()

    owner.go_to("Data")
    owner.main.get_by_role("button", name="Delete this upload").click()
    owner.click("Yes, delete")
    left = [file for file in server.home.rglob("*") if file.is_file()]
    assert all(file == server.log or file.name.startswith("results.sqlite") for file in left)
    assert not any(b"desk" in file.read_bytes() for file in left)
