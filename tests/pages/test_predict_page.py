import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from mlcore import LCRakel, load_dataset, load_model
from tests.models.walks import LABELS, walks, written
from tests.pages.driver import TIMEOUT
from tests.real_data import ROOT

PHOTOS = ROOT / "sample_data" / "photos.arff"
DOWNLOAD = "Scores and predicted labels"


def script_output(visitor, rows, folder):
    """What the downloaded script writes for ``rows``, from the downloaded training file."""
    script, training = visitor.download("Script"), visitor.download("Training file")
    command = [sys.executable, script, training, rows, folder / "rebuilt.csv"]
    subprocess.run(command, check=True, cwd=folder, timeout=TIMEOUT)
    return (folder / "rebuilt.csv").read_bytes()


def test_each_view_is_of_the_model_fitted_without_the_held_out_rows(visitor):
    visitor.open("/predict").run_if_asked()
    table, data = pd.read_csv(visitor.download(DOWNLOAD)), load_dataset(PHOTOS)
    test = table["row"].to_numpy()
    model = LCRakel(random_state=0).fit(np.delete(data.X, test, 0), np.delete(data.Y, test, 0))
    truth, predicted = data.Y[test], model.predict(data.X[test])
    np.testing.assert_allclose(table.filter(like="score:"), model.predict_proba(data.X[test]))
    assert visitor.rows("held-out")[1][:2] == [str(test[0]), table["predicted labels"][0]]
    micro_f1 = f1_score(truth, predicted, average="micro")
    assert f"{micro_f1:.3f}" in visitor.text(within="headline")

    hits, misses, alarms = visitor.set("view", "labels").traces("label-errors")
    assert sum(misses["x"]) == (truth > predicted).sum()
    assert sum(alarms["x"]) == (truth < predicted).sum()
    label = hits["customdata"][1]
    visitor.set("view", "curves").set("label", label)
    recall = predicted[truth[:, label] == 1, label].mean()
    assert visitor.traces("roc")[2]["y"] == pytest.approx([recall])
    assert visitor.traces("precision-recall")[2]["x"] == pytest.approx([recall])
    assert sum(visitor.traces("calibration")[0]["customdata"]) == len(test)

    texts = visitor.set("view", "mix-ups").traces("mix-ups")[1]["text"]
    mixed = (truth > predicted).T.astype(int) @ (truth < predicted)
    assert [[int(text or 0) for text in line] for line in texts] == mixed.tolist()

    errors = (truth != predicted).sum(axis=1)
    visitor.set("view", "worst").follow("Its ballot").run_if_asked()
    assert visitor.page == "label-clusters"
    row = int(visitor.query["row"])
    assert errors[test == row] == errors.max()
    assert f"Row {row}." in visitor.text(within="verdict")


def test_a_boosted_models_worst_row_opens_its_features(visitor):
    visitor.open("/predict?method=mll-bct&mll-bct.n_trees=10&view=worst&sample=100").run_if_asked()
    row = re.search(r"Row (\d+)", visitor.text(within=visitor.keys("worst-")[0]))[1]
    visitor.follow("Its boosted features").run_if_asked()
    assert (visitor.page, visitor.query["row"]) == ("boosted-features", row)
    assert re.search(rf"[Rr]ow {row}\b", visitor.text())


def test_from_an_upload_through_the_search_to_predictions_a_model_and_a_script(visitor, tmp_path):
    training = written(walks(120), tmp_path / "walks.csv")
    new = walks(12, seed=1).drop(columns=LABELS).iloc[:, ::-1]
    new.loc[3, "ground"] = "ice"
    rows = written(new, tmp_path / "new.csv")

    visitor.open("/data").upload(training).click("Use these labels")
    visitor.open(f"/tune?data={visitor.query['data']}&view=search&splits=2&rule=per-label&budget=5")
    chosen = visitor.click("Start the search").follow("Predict with it").query
    assert visitor.page == "predict"
    visitor.set("view", "new-rows").upload(rows).run_if_asked()
    assert "never saw (“ice”) in 1 row" in visitor.text()
    predictions = visitor.download(DOWNLOAD)
    assert pd.read_csv(predictions, dtype=str)["id"].tolist() == new["id"].tolist()

    model = load_model(visitor.set("view", "save").run_if_asked().download("Model"))
    assert (model.about["threshold_rule"], model.about["rows"]) == ("per-label", 120)
    for name in ("labelset_size", "n_models"):
        assert str(model.about["setting"][name]) == chosen[f"lc-rakel.{name}"]
    model.predict(rows, out=tmp_path / "saved.csv")
    assert (tmp_path / "saved.csv").read_bytes() == predictions.read_bytes()
    assert script_output(visitor, rows, tmp_path) == predictions.read_bytes()
    assert len(visitor.set("view", "new-rows").rows("new")) > 1


def test_the_example_file_and_the_script_work_on_a_row_sample(visitor, tmp_path):
    visitor.open("/predict?view=new-rows&method=llsf&sample=100")
    rows = visitor.download("An example file").rename(tmp_path / "example.csv")
    predictions = visitor.upload(rows).run_if_asked().download(DOWNLOAD).read_bytes()
    assert predictions.count(b"\n") == 11
    assert visitor.open(visitor.link).run_if_asked().download(DOWNLOAD).read_bytes() == predictions
    assert script_output(visitor.set("view", "save"), rows, tmp_path) == predictions


def test_a_model_or_a_wrong_file_gets_a_word_and_a_labelled_one_gets_metrics(visitor, tmp_path):
    visitor.open("/predict?view=new-rows&method=llsf")
    visitor.upload(ROOT / "tests" / "formats" / "model-1" / "llsf.mlcore")
    assert "opens no saved model" in visitor.text("error")
    visitor.click("Choose another file").upload(written(walks(), tmp_path / "walks.csv"))
    assert "“brightness”" in visitor.text("error")
    visitor.click("Choose another file").upload(PHOTOS).run_if_asked()
    assert "over the 400 with known labels" in visitor.text()
    assert visitor.rows("new")[0][:3] == ["row", "predicted labels", "true labels"]
