"""One CSV, with only its labels named, is the same through the page, the command and Python."""

import json
import zipfile

import pandas as pd
import pytest

import mlcore
from mlcore.cli import main
from tests.pages.driver import Visitor
from tests.real_data import ROOT, material


def compared_on_the_page(visitor, more=""):
    visitor.open(f"/compare?data={visitor.query['data']}&methods=br{more}").run_if_asked()
    return visitor.set("view", "export").run_if_asked()


@pytest.fixture
def use_door(tmp_path, monkeypatch):
    """Each door has a result store of its own, so that it fits for itself."""
    return lambda door: monkeypatch.setenv("MLCORE_HOME", str(tmp_path / door))


def test_the_roles_splits_scores_and_predictions_are_the_same(use_door, tmp_path, capsys):
    file = tmp_path / "mail.csv"
    pd.read_csv(ROOT / "sample_data/tickets.csv")[:200].to_csv(file, index=False)

    use_door("python")
    data = mlcore.load_dataset(file, labels="tags")
    roles = {"id": "id", "customer": "group", "date": "time", "text": "text"}
    assert data.roles == roles | {"tags": "label"}
    result = mlcore.compare(data, "br")
    rows = result.scores()
    customers = pd.read_csv(file)["customer"][rows["row"]].to_numpy()
    assert rows.groupby(customers)["split"].nunique().eq(1).all()

    use_door("command")
    assert main(["evaluate", str(file), "--labels", "tags", "--method", "br", "--json"]) == 0
    means = result.frame().groupby("metric")["value"].mean().to_dict()
    assert json.loads(capsys.readouterr().out) == pytest.approx(means)
    study = tmp_path / "study.toml"
    study.write_text('datasets = [{ path = "mail.csv", labels = "tags" }]\nmethods = ["br"]')
    assert main(["run", str(study), "--out", str(tmp_path / "run"), "--scores"]) == 0

    use_door("page")
    page = compared_on_the_page(Visitor().open("/data").upload(file).click("Use these labels"))
    with zipfile.ZipFile(page.download("Everything")) as report:
        report.extractall(tmp_path / "report")
    with zipfile.ZipFile(page.download("Each row's scores")) as scores:
        scores.extractall(tmp_path / "report")

    for folder in (tmp_path / "run", tmp_path / "report"):
        # The hash covers the features, texts, groups and times, and so every column's role.
        assert data.fingerprint in (folder / "experiment.toml").read_text()
        for name, expected in (("results.csv", result.frame()), ("scores-1.csv", rows)):
            found = pd.read_csv(folder / name, keep_default_na=False)
            pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_coded_survey_answers_are_learned_from_their_text_for_unseen_respondents(capsys):
    file = material("field/anes/anes-open-answers.csv.gz")
    data = mlcore.load_dataset(file, labels=-33)
    # One fifth is held out once, as five folds take five times as long.
    result = mlcore.compare(data, "br", metrics=["micro_f1"], repeats=1, test_share=0.2)
    score = result.frame()["value"].mean()
    assert score >= 0.62
    rows = result.scores()
    respondents = pd.read_csv(file)["caseID"]
    assert set(respondents[rows["row"]]).isdisjoint(respondents.drop(rows["row"]))

    options = ["--labels", "-33", "--method", "br", "--repeats", "1", "--test-share", "0.2"]
    assert main(["evaluate", str(file), *options, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["micro_f1"] == pytest.approx(score)
    visitor = Visitor().open("/data").upload(file)
    visitor.fill("Choose labels", "The last columns").fill("How many", 33).click("Use these labels")
    page = compared_on_the_page(visitor, "&protocol=repeats&splits=1&test=0.2")
    values = pd.read_csv(page.download("Per-split values"))
    assert values.query("metric == 'micro_f1'")["value"].mean() == pytest.approx(score)
