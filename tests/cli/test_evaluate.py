import json

import pytest

from mlcore.cli import main
from mlcore.evaluation.metrics import METRICS
from tests.real_data import ROOT, material

PHOTOS = str(ROOT / "sample_data/photos.arff")


def evaluate(capsys, *arguments):
    assert main(["evaluate", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_mulans_files_give_mulans_figures(capsys):
    folder = material("data/emotions")
    files = [folder / "emotions-train.arff", "--test", folder / "emotions-test.arff"]
    values = evaluate(capsys, *files, "--labels", "-6", "--method", "ml-knn")
    assert list(values) == list(METRICS)
    assert values["hamming_loss"] == pytest.approx(0.2087458746, abs=1e-9)
    assert values["average_precision"] == pytest.approx(0.7965071507, abs=1e-9)


def test_the_seed_the_setting_and_the_rule_decide_the_numbers(capsys):
    usual = [PHOTOS, "--method", "lc-rakel", "--folds", 2]
    first = evaluate(capsys, *usual, "--set", "labelset_size=4")
    assert evaluate(capsys, "photos", *usual[1:], "--set", "k=4") == first
    for change in (
        ["--seed", 1],
        ["--set", "t=0.9"],
        ["--threshold-rule", "per-label"],
        ["--stratified"],
    ):
        assert evaluate(capsys, *usual, "--set", "k=4", *change) != first


def test_notes_go_to_standard_error(capsys):
    assert main(["evaluate", PHOTOS, "--method", "rakel", "--set", "k=12", "--repeats", "1"]) == 0
    output = capsys.readouterr()
    assert len(output.out.splitlines()) == 12
    assert "cut" in output.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([PHOTOS, "--method", "rake"], "choose from lc-rakel"),
        ([PHOTOS, "--method", "rakel", "--set", "depth=2"], "its parameters are: labelset_size"),
        ([PHOTOS, "--method", "rakel", "--set", "k"], "--set k=VALUE"),
        ([PHOTOS, "--method", "rakel", "--set", "k=many"], "give a number"),
        ([PHOTOS, "--method", "rakel", "--set", "k=13"], "from 1 to 12"),
        ([PHOTOS, "--method", "rakel", "--set", "t=2"], "threshold is 2"),
        ([PHOTOS, "--method", "rakel", "--seed", "-1"], "--seed: it is -1"),
        ([PHOTOS, "--method", "br", "--test-share", "0.3"], "--test-share: it needs repeats"),
        (["absent.arff", "--method", "br"], "absent.arff"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(arguments, message, capsys):
    assert main(["evaluate", *arguments]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert not output.out
