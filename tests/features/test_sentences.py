"""The real sentence model, which the first of these tests downloads."""

import huggingface_hub
import numpy as np
import pytest

from mlcore import compare, load_dataset, load_model, train_model
from mlcore.cli import main
from mlcore.features import sentences
from mlcore.features.sentences import NoSentenceModel, forget_vectors, sentence_model
from mlcore.methods.registry import METHODS
from tests.models.walks import quick
from tests.real_data import ROOT

TINY = str(ROOT / "tests/models/tiny-sentence-model")
TEXTS = [
    "My parcel never came",
    "The package did not arrive",
    "I forgot my password",
    " ",
    "🙂" * 900,
]


def test_texts_that_mean_alike_lie_near_whatever_else_is_encoded():
    forget_vectors()
    vectors = sentence_model().encode(TEXTS)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.2
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), [1, 1, 1, 0, 1], atol=1e-5)
    forget_vectors()
    np.testing.assert_array_equal(sentence_model().encode(TEXTS[:1])[0], vectors[0])


def test_texts_are_encoded_once_and_kept_only_in_the_given_folder(tmp_path, monkeypatch):
    model = sentence_model()
    list(model.prepare(TEXTS, tmp_path))
    (kept,) = (path for path in tmp_path.rglob("*") if path.is_file())
    expected, whole = model.encode(TEXTS), kept.read_bytes()
    assert b"parcel" not in whole
    kept.write_bytes(whole[:500])
    list(model.prepare(TEXTS, tmp_path))
    forget_vectors()
    monkeypatch.setattr(sentences, "_encoder", None)
    list(model.prepare(TEXTS, tmp_path))
    np.testing.assert_array_equal(model.encode(TEXTS), expected)


def test_a_folder_serves_as_the_model_and_a_bad_one_says_what_it_lacks(tmp_path):
    usual = sentence_model()
    with pytest.raises(NoSentenceModel, match=r"has no model\.onnx"):
        sentence_model(str(tmp_path))
    (tmp_path / "tokenizer.json").write_bytes(usual.tokenizer)
    (tmp_path / "model.onnx").write_bytes(b"no network")
    with pytest.raises(NoSentenceModel, match="does not run"):
        sentence_model(str(tmp_path))
    (tmp_path / "model.onnx").write_bytes(usual.network)
    assert sentence_model(str(tmp_path)).digest == usual.digest


def test_a_downloaded_model_needs_no_network_and_another_says_that_it_does(monkeypatch):
    usual = sentence_model()

    def unplugged(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "file_exists", unplugged)
    assert sentence_model().digest == usual.digest
    with pytest.raises(NoSentenceModel, match="could not be downloaded"):
        sentence_model("someone/another-model")


@pytest.fixture(scope="module")
def tickets():
    return load_dataset("tickets").sample(60)


@pytest.mark.parametrize("method", ["lc-rakel", "br-xgboost", "llsf", "kernel-ridge"])
@pytest.mark.parametrize("text", ["sentences", "both"])
def test_any_method_learns_from_them_saves_them_and_names_words(tickets, method, text, tmp_path):
    setting = quick(METHODS[method]) | {"text": text, "sentence_model": TINY}
    model = train_model(tickets, method, setting, threshold_rule="fixed")
    names = model.encoder.get_feature_names_out()
    assert "meaning 4" in names and (len(names) > 12) == (text == "both")
    model.save(tmp_path / "model.mlcore")
    texts = ["Please refund our parcel", ""]
    assert load_model(tmp_path / "model.mlcore").predict(texts).equals(model.predict(texts))
    why = model.explain(texts, "refund", top=None)
    assert set(why.loc[why["kind"] == "word", "value"]) <= {"please", "refund", "our", "parcel"}
    assert why["exact"][0] or method in ("lc-rakel", "br-xgboost")


def test_the_ways_to_read_text_are_compared_side_by_side(tickets, capsys):
    ways = [{"method": "br", "settings": {"text": way}} for way in ("words", "sentences")]
    scores = compare(tickets, ways, folds=2).summary().loc[tickets.name].loc["average_precision"]
    assert scores.nunique() == 2 and scores.min() > 0.4
    assert main(["evaluate", "tickets", "--method", "br", "--set", "text=letters"]) == 2
    assert "choose 'words', 'sentences' or 'both'" in capsys.readouterr().err
