"""Models saved by earlier releases. If one fails, mend the code; never write the sample again."""

import re
import zipfile

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn.metrics import f1_score

from mlcore import load_dataset, load_model
from mlcore.data.sources.made import Made
from mlcore.models.kept import KeptModel
from mlcore.models.parts import trusted_types
from tests.models.walks import LABELS, walks
from tests.real_data import ROOT

FORMATS = ROOT / "tests" / "formats"
SAMPLES = sorted(FORMATS.glob("model-*/*.mlcore"))


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_gives_its_stored_predictions(path):
    rows = path.with_name("rows.arff" if path.stem.startswith("sparse") else "rows.csv")
    now, then = load_model(path).predict(rows), pd.read_csv(path.with_suffix(".csv"))
    answers = then.filter(regex="^(predicted|score):")
    assert answers.shape[1]
    assert_frame_equal(now[answers.columns], answers, atol=1e-6, check_dtype=False)


def test_a_stored_winner_opens_with_the_answers_that_gave_its_score():
    made, data = Made("owner", "walks"), load_dataset(walks(), LABELS)
    made.write({file.name: file.read_bytes() for file in (FORMATS / "race-1").iterdir()})
    winner = KeptModel(made).load(data)
    rows, predicted, _ = winner.held_out
    assert winner.score == pytest.approx(f1_score(data.Y[rows], predicted, average="micro"))
    assert (winner.recipe.method, winner.model.about["rows"]) == ("br", 60)


def test_every_class_that_a_file_can_hold_is_in_a_sample():
    held = set()
    for path in SAMPLES:
        with zipfile.ZipFile(path) as archive:
            held.update(re.findall(r'"type": "(.+?)"', archive.read("model.json").decode()))
    assert set(trusted_types()) - held == set()
