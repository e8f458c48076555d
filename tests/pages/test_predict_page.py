import re
import threading
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font

from mlcore import best_model, load_dataset, load_model
from mlcore.api.best import kept_race
from mlcore.data.sources.made import Made
from mlcore.data.sources.uploads import UploadStore
from mlcore.models.kept import KeptModel
from mlcore.parallel import cancellable
from mlcore.ui.shell.background import BOARD
from tests.models.walks import LABELS, walks, written
from tests.pages.driver import plain
from tests.real_data import ROOT

pytestmark = pytest.mark.usefixtures("quick_race")
PHOTOS = ROOT / "sample_data" / "photos.arff"
DOWNLOAD, MODEL = "Labelled table (CSV)", "Download the model"


def blue_buttons(visitor):
    buttons = visitor.elements("button", "download_button")
    return [button.label for button in buttons if button.proto.type == "primary"]


def owner(visitor):
    return visitor.app.session_state["_owner"]


def test_one_button_gives_pythons_winner_which_outlasts_the_servers_memory(visitor):
    expected, data = best_model("photos"), load_dataset("photos")
    assert "Click a label" not in visitor.open("/predict?view=errors").text()
    assert blue_buttons(visitor.open("/predict")) == ["Find the best model"]
    headline = visitor.click("Find the best model").answer()
    assert headline.startswith(f"br wins: Micro-F1 {expected.score:.3f} (95% interval")
    track = plain(visitor.drawings()["race"])
    assert f"{expected.score:.3f}" in track and "Micro-F1 (higher is better)" in track
    assert visitor.unfold("details").app.code[1].value == expected.code.strip()

    BOARD.drop(owner(visitor))
    assert visitor.open("/predict").answer() == headline
    assert blue_buttons(visitor) == ["Label new rows"]
    with ZipFile(visitor.download(MODEL)) as downloaded:
        assert b"held_out" not in downloaded.read("model.json")
    model = load_model(visitor.download(MODEL))
    np.testing.assert_array_equal(model.answers(data), expected.answers(data))

    truth, said = data.Y, expected.held_out.predicted
    bars = visitor.set("view", "errors").drawings()["label-errors"]
    assert sum(map(int, re.findall(r"(\d+) missed", bars))) == (truth > said).sum()
    assert f"finds {(truth & said).sum():,} of {truth.sum():,} true" in visitor.answer()
    mistakes = visitor.pick("label-errors", 3).elements("dataframe")[0].value
    assert sorted(mistakes["row"]) == np.flatnonzero(truth[:, 3] != said[:, 3]).tolist()

    shown = pd.read_csv(visitor.set("view", "why").set("row", 7).download("Reasons (CSV)"))
    reasons = model.explain(data.frame().iloc[[7]], data.label_names[3])
    np.testing.assert_allclose(shown["contribution"], reasons["contribution"])
    assert visitor.answer().startswith("Row 7 ") and "had not seen this row" in visitor.text()

    assert "has changed" in visitor.open("/predict?view=errors&sample=100").answer()
    assert "all 100 rows" in visitor.set("view", "best").click("Race again").text()


def test_a_cancelled_races_model_is_the_one_that_labels_new_rows(visitor, tmp_path):
    rows = written(walks(40, seed=1).drop(columns=LABELS), tmp_path / "new.csv")
    visitor.open("/data").upload(written(walks(120), tmp_path / "walks.csv"))
    source = visitor.click("Use these labels").query["data"]
    kept = KeptModel(Made(owner(visitor), source))
    data = UploadStore().load(owner(visitor), source.removeprefix("upload-"))

    def cancel_a_race():
        with cancellable(stop := threading.Event()):
            for standings in kept_race(kept, data, "micro_f1", 3600):
                if standings[1].round:
                    stop.set()

    cancel_a_race()
    assert "is the best so far" in visitor.open(f"/predict?data={source}").answer()
    labelled = visitor.click("Label new rows").upload(rows).download(DOWNLOAD)
    load_model(visitor.download(MODEL)).predict(rows, out=tmp_path / "saved.csv")
    assert (tmp_path / "saved.csv").read_bytes() == labelled.read_bytes()
    assert visitor.set("view", "why").set("rows", "new").set("row", 5).answer().startswith("Row 5")

    assert "wins" in visitor.set("view", "best").click("Race again").answer()
    cancel_a_race()
    assert "wins" in visitor.open(visitor.link).answer()
    UploadStore().delete(owner(visitor), source.removeprefix("upload-"))
    with pytest.raises(ValueError, match="could not be stored"):
        cancel_a_race()
    assert not kept.path.parent.parent.exists()


def test_a_wrong_file_gets_a_word_and_a_labelled_one_gets_metrics(visitor, tmp_path):
    visitor.open("/predict?view=new-rows").click("Find the best model")
    example = visitor.download("An example file")
    visitor.upload(visitor.download(MODEL))
    assert "opens no saved model" in visitor.text("error")
    visitor.click("Choose another file").upload(written(walks(), tmp_path / "walks.csv"))
    assert "“brightness”" in visitor.text("error")
    assert "your 10 rows" in visitor.click("Choose another file").upload(example).answer()
    visitor.click("Choose another file").upload(PHOTOS)
    assert "over the 400 rows with known labels" in visitor.text()


def test_new_rows_belong_to_their_data_set_and_come_back_as_their_own_workbook(visitor, tmp_path):
    new = load_dataset("photos").frame().iloc[:4, :-12].assign(key=["-5", "1.10", "12E3", "=1+1"])
    book = Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Rows")
    for row in [new.columns, *new.to_numpy()]:
        sheet.append(list(row))
    sheet.cell(5, new.shape[1]).data_type, sheet["A1"].font = "s", Font(italic=True)
    book.save(tmp_path / "new.xlsx")
    visitor.open("/predict?view=new-rows&sample=60").click("Find the best model")
    assert blue_buttons(visitor.upload(tmp_path / "new.xlsx")) == ["Labelled table (Excel)"]
    back = load_workbook(visitor.download("Labelled table (Excel)"))
    assert back.sheetnames == ["Sheet", "Rows"] and back["Rows"]["A1"].font.italic
    table = pd.read_excel(visitor.download("Labelled table (Excel)"), "Rows", dtype={"key": str})
    pd.testing.assert_frame_equal(table[new.columns], new, check_dtype=False)
    assert table["predicted labels"].notna().all()

    written(new.assign(key="a\x07"), tmp_path / "bell.csv")
    visitor.click("Choose another file").upload(tmp_path / "bell.csv")
    assert "An xlsx cell cannot hold" in visitor.text("info")
    assert blue_buttons(visitor) == [DOWNLOAD]
    visitor.set("data", "digits").click("Find the best model")
    assert "Give the model a file" in visitor.answer() and not visitor.text("error")
    assert "your 4 rows" in visitor.set("data", "photos").answer()


def test_a_workbook_of_new_rows_is_asked_for_its_sheet(visitor, tmp_path):
    rows = load_dataset("photos").frame().iloc[:, :-12]
    with pd.ExcelWriter(tmp_path / "new.xlsx") as book:
        rows[:4].to_excel(book, sheet_name="May", index=False)
        rows[:7].assign(camera="old").to_excel(book, sheet_name="June", index=False)
    visitor.open("/predict?view=new-rows&sample=60").click("Find the best model")
    assert "Which sheet" in visitor.upload(tmp_path / "new.xlsx").text("info")
    assert "your 7 rows" in visitor.click("The sheet “June”").answer()
    assert visitor.rows("new")[0][:2] == ["row", "predicted labels"]


def test_a_damaged_stored_model_is_named_and_a_new_race_replaces_it(visitor):
    visitor.open("/predict?sample=60").click("Find the best model")
    path = KeptModel(Made(owner(visitor), "photos")).path
    path.write_bytes(path.read_bytes()[:-30])
    assert "damaged" in visitor.open(visitor.link).text("error")
    assert "wins" in visitor.click("Find the best model").answer()
