import pandas as pd
import pytest

from mlcore import load_dataset, train_model
from mlcore.data.errors import DatasetError
from tests.real_data import ROOT

TEXTS = ["Hello, a refund please", "Sorry, my password is locked"]
ANSWERS = ["billing", "login"]


@pytest.fixture(scope="module")
def model():
    frame = pd.DataFrame({"body": TEXTS * 3, "tags": ANSWERS * 3})
    return train_model(load_dataset(frame, "tags", columns={"body": "text"}), "br")


def test_texts_may_come_bare_or_a_line_each(model, tmp_path):
    (tmp_path / "bare.txt").write_text("\n".join(TEXTS))
    (tmp_path / "named.txt").write_text("\n".join(["body", *TEXTS]))
    for given in (TEXTS, pd.Series(TEXTS), tmp_path / "bare.txt", tmp_path / "named.txt"):
        table = model.predict(given)
        assert (table["body"].tolist(), table["predicted labels"].tolist()) == (TEXTS, ANSWERS)


@pytest.mark.parametrize("content", ["id,text\n1,refund\n", "id\ttext\n1\trefund\n"])
def test_a_table_with_a_misnamed_column_is_not_taken_for_texts(model, content, tmp_path):
    (tmp_path / "new.txt").write_text(content)
    with pytest.raises(DatasetError, match="lacks columns"):
        model.predict(tmp_path / "new.txt")


def test_answers_line_up_with_a_shuffled_frame_and_an_empty_text_is_named(model):
    new = pd.DataFrame({"body": [*TEXTS, None]}, pd.Index([1, 0, 7], name="id"))
    table = model.predict(new)
    assert new.assign(tags=table["predicted labels"])["tags"].tolist()[:2] == ANSWERS
    assert len(new.merge(table, on="id")) == 3
    assert "empty in 1 row (first: the DataFrame, row 7)" in table.attrs["notes"][-1]


def test_the_manuals_five_lines_score_unseen_customers_and_join_on_the_id(tmp_path, monkeypatch):
    tickets = pd.read_csv(ROOT / "sample_data" / "tickets.csv")
    tickets[:80].to_csv(tmp_path / "tickets.csv", index=False)
    new = tickets[80:90].drop(columns="tags")
    new.to_csv(tmp_path / "new.csv", index=False)
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "how-to" / "text.md").read_text(encoding="utf-8")
    lines, names = page.split("```py\n")[1].split("```")[0], {"print": (shown := []).append}
    exec(lines, names)
    assert len([line for line in lines.splitlines() if line and line != "import mlcore"]) <= 5
    assert "cross-validation by group" in str(shown[0])
    assert len(new.merge(pd.read_csv("answers.csv"), on="id", validate="1:1")) == len(new)
