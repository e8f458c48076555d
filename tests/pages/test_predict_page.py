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
DOWNLOAD = "Predictions (CSV)"


def script_output(visitor, rows, folder):
    """What the downloaded script writes for ``rows``, from the downloaded training file."""
    script, training = visitor.download("Script"), visitor.download("Training file")
    command = [sys.executable, script, training, rows, folder / "rebuilt.csv"]
    subprocess.run(command, check=True, cwd=folder, timeout=TIMEOUT)
    return (folder / "rebuilt.csv").read_bytes()


def test_each_view_is_of_the_model_fitted_without_the_held_out_rows(visitor):
    visitor.open("/predict?view=held-out").run_if_asked()
    table, data = pd.read_csv(visitor.download(DOWNLOAD)), load_dataset(PHOTOS)
    test = table["row"].to_numpy()
    model = LCRakel(random_state=0).fit(np.delete(data.X, test, 0), np.delete(data.Y, test, 0))
    truth, predicted = data.Y[test], model.predict(data.X[test])
    np.testing.assert_allclose(table.filter(like="score:"), model.predict_proba(data.X[test]))
    shown = visitor.elements("dataframe")[0].value
    assert shown["row"].tolist() == test.tolist()
    assert shown["× missed"].map(len).tolist() == (truth > predicted).sum(axis=1).tolist()
    assert shown["× false alarm"].map(len).tolist() == (truth < predicted).sum(axis=1).tolist()
    micro_f1 = f1_score(truth, predicted, average="micro")
    assert f"{micro_f1:.3f}" in visitor.text(within="headline")

    assert f"micro-F1 {micro_f1:.3f} on 80 held-out rows" in visitor.text(within="answer")

    bars = visitor.set("view", "labels").drawings()["label-errors"]
    assert sum(map(int, re.findall(r"(\d+) missed", bars))) == (truth > predicted).sum()
    assert sum(map(int, re.findall(r"(\d+) false", bars))) == (truth < predicted).sum()
    assert f"finds {(truth & predicted).sum()} of {truth.sum()} true" in visitor.answer()
    label = int(re.findall(r'data-pick="(\d+)"', bars)[1])
    visitor.pick("label-errors", label)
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
    assert visitor.control("row").value == row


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
    assert "over the 400 rows with known labels" in visitor.text()
    assert visitor.rows("new")[0][:3] == ["row", "predicted labels", "× missed"]


def test_a_pair_is_scored_on_its_test_file_and_pooling_is_said(visitor, tmp_path):
    pair = [
        written(walks(n, seed=n), tmp_path / f"walks-{part}.csv")
        for n, part in ((60, "train"), (25, "test"))
    ]
    visitor.open("/data?method=br").upload(*pair).click("Use these labels")
    assert "the test file's 25 rows" in visitor.follow("Predict").run_if_asked().text(
        within="answer"
    )
    assert not visitor.text("warning")
    assert "pooled" in visitor.set("protocol", "folds").run_if_asked().text("warning")
    assert "17 held-out rows of both files" in visitor.text(within="answer")


def test_keys_come_back_exactly_and_blank_tags_give_no_metrics(visitor, tmp_path):
    km = np.arange(30) % 10
    table = pd.DataFrame(
        {"ticket_no": np.arange(30) * 7, "km": km, "tags": np.where(km > 4, "far", "near")}
    )
    table["ref_id"] = ["12345e67", "-77", "1.10", *(f"r{n}" for n in range(27))]
    table.to_csv(tmp_path / "walks.csv", index=False)
    table.assign(tags="").to_csv(tmp_path / "new.csv", index=False)
    table.assign(ref_id="a\x07").to_csv(tmp_path / "bell.csv", index=False)
    visitor.open("/data?method=br").upload(tmp_path / "walks.csv").fill(
        "Ignored columns", ["ticket_no"]
    )
    visitor.click("Use these labels").follow("Predict").set("view", "held-out").run_if_asked()
    held_out = pd.read_csv(visitor.download(DOWNLOAD))
    assert held_out["ticket_no"].tolist() == (held_out["row"] * 7).tolist()

    visitor.set("view", "new-rows").upload(tmp_path / "new.csv").run_if_asked().unfold("exact")
    assert "Micro-F1" not in visitor.text()
    for exact in (
        pd.read_parquet(visitor.download("Parquet")),
        pd.read_excel(visitor.download("Excel"), dtype=str),
    ):
        assert exact["ref_id"].tolist() == table["ref_id"].tolist()
    visitor.click("Choose another file").upload(tmp_path / "bell.csv").run_if_asked()
    assert "An xlsx cell cannot hold" in visitor.unfold("exact").text("info")


def test_the_script_keeps_the_roles_and_a_second_file_of_labels(visitor, tmp_path):
    tickets = pd.read_csv(ROOT / "sample_data" / "tickets.csv").head(90)
    tickets[:80].drop(columns="tags").to_csv(tmp_path / "desk.csv", index=False)
    tickets[:80][["id", "tags"]].to_csv(tmp_path / "desk-labels.csv", index=False)
    tickets[80:][["text", "id"]].to_csv(rows := tmp_path / "new.csv", index=False)
    visitor.open("/data?method=br&rule=per-label").upload(tmp_path / "desk.csv")
    visitor.upload(tmp_path / "desk-labels.csv").follow("Predict").set("view", "new-rows")
    predictions = visitor.upload(rows).run_if_asked().download(DOWNLOAD).read_bytes()
    assert visitor.rows("new")[1][:2] == tickets.loc[80, ["id", "text"]].tolist()
    assert script_output(visitor.set("view", "save"), rows, tmp_path) == predictions


def test_a_hierarchy_is_drawn_and_can_be_obeyed(visitor, tmp_path):
    random = np.random.RandomState(0)
    X, kinds = random.rand(60, 2).round(2), random.choice(["a", "a/x", "a/x", "a/x/y", "b"], 60)
    head = "@relation r\n@attribute u numeric\n@attribute v numeric\n"
    head += "@attribute class hierarchical a,a/x,a/x/y,b\n@data\n"
    path = tmp_path / "tree.arff"
    path.write_text(head + "".join(f"{u},{v},{k}\n" for (u, v), k in zip(X, kinds, strict=True)))
    visitor.open("/data?view=hierarchy&method=ml-knn").upload(path)
    assert visitor.answer() == "The 4 labels form a hierarchy of 3 levels, with 2 at the top."
    assert visitor.traces("hierarchy")[0]["parents"] == ["", "-1", "0", "1", "-1"]
    assert "parent in 0 rows" not in visitor.follow("Predict").run_if_asked().text()
    assert "parent in 0 rows" in visitor.set("obey", True).text()
    predictions = visitor.set("view", "new-rows").upload(path).run_if_asked().download(DOWNLOAD)
    table = pd.read_csv(predictions)
    assert (table["score:a/x"] <= table["score:a"]).all()
    assert script_output(visitor.set("view", "save"), path, tmp_path) == predictions.read_bytes()
