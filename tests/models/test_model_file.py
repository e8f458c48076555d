import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

from mlcore import load_dataset, load_model, train_model
from mlcore.evaluation.thresholds import RULES
from mlcore.methods.registry import METHODS
from tests.models.walks import quick, word_counts

SWITCHES = [
    (name, {parameter.name: value})
    for name, method in METHODS.items()
    for parameter in method.parameters
    if isinstance(parameter.default, bool | str)
    for value in parameter.values_for(6)
    if value != parameter.default
]


def check_round_trip(model, rows, folder):
    model.save(folder / "model.mlcore")
    opened = load_model(folder / "model.mlcore")
    assert_frame_equal(opened.predict(rows), model.predict(rows), check_exact=True)
    assert opened.about == model.about


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("name", METHODS)
def test_every_method_and_rule_comes_back_the_same(name, rule, data, new_file, tmp_path):
    model = train_model(data, name, quick(METHODS[name]), threshold_rule=rule)
    check_round_trip(model, new_file, tmp_path)


@pytest.mark.parametrize(("name", "switch"), SWITCHES, ids=str)
def test_every_switch_comes_back_the_same(name, switch, data, new_file, tmp_path):
    check_round_trip(train_model(data, name, quick(METHODS[name]) | switch), new_file, tmp_path)


@pytest.mark.parametrize("name", METHODS)
def test_models_of_sparse_data_come_back_the_same(name, tmp_path):
    data = load_dataset(word_counts(tmp_path / "words.arff"))
    rows = word_counts(tmp_path / "new.arff", 10, seed=1)
    check_round_trip(train_model(data, name, quick(METHODS[name])), rows, tmp_path)


def test_learned_thresholds_decide_after_loading(data, training_file, tmp_path):
    for rule in ("fixed", "per-label"):
        train_model(data, "llsf", threshold_rule=rule).save(tmp_path / rule)
    fixed, learned = (
        load_model(tmp_path / r).predict(training_file) for r in ("fixed", "per-label")
    )
    assert_frame_equal(fixed.filter(like="score:"), learned.filter(like="score:"))
    assert not fixed["predicted labels"].equals(learned["predicted labels"])


def edited(model, path, change=lambda manifest: None, array=None):
    """The model's file with its manifest changed, or every array replaced."""
    with zipfile.ZipFile(io.BytesIO(model.to_bytes())) as old, zipfile.ZipFile(path, "w") as new:
        manifest = json.loads(old.read("model.json"))
        change(manifest)
        new.writestr("model.json", json.dumps(manifest))
        for name in set(old.namelist()) - {"model.json"}:
            new.writestr(name, array or old.read(name))
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(version=99), r"version 99 .* Upgrade"),
        (lambda manifest: manifest.update(format="other"), "not a saved model"),
        (lambda manifest: manifest.pop("schema"), "damaged"),
        (lambda manifest: manifest["cutoffs"].pop(), "damaged"),
        (lambda manifest: manifest["labels"].pop(), "damaged"),
        (lambda manifest: manifest["encoder"]["state"]["columns_"]["items"].pop(1), "damaged"),
        (lambda manifest: manifest["estimator"].update(type="pathlib:Path"), "“pathlib:Path”"),
        (lambda manifest: manifest["estimator"].update(type="llsf-dl"), "damaged"),
        (lambda manifest: manifest.update(check_scores=0.5), "no longer gives the scores"),
    ],
)
def test_a_changed_file_is_refused_with_the_cause(change, message, model, tmp_path):
    with pytest.raises(ValueError, match=message):
        load_model(edited(model, tmp_path / "model.mlcore", change))


class Tripwire:
    """Unpickling it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_pickle_is_opened_as_a_model_or_inside_one(model, tmp_path):
    tripwire, array = Tripwire(tmp_path / "ran"), io.BytesIO()
    np.save(array, np.array([tripwire]))
    (tmp_path / "model.pkl").write_bytes(pickle.dumps(tripwire))
    for path in tmp_path / "model.pkl", edited(model, tmp_path / "inside", array=array.getvalue()):
        with pytest.raises(ValueError, match="not a saved model"):
            load_model(path)
    assert not tripwire.path.exists()


def test_a_cut_or_flipped_file_is_refused_or_gives_the_same_scores(data, tmp_path):
    model = train_model(data, "br-xgboost", {"n_trees": 3})
    whole, path, refused = model.to_bytes(), tmp_path / "model.mlcore", 0
    for at in np.linspace(0, len(whole) - 1, 40, dtype=int):
        for content in whole[:at], whole[:at] + bytes([whole[at] ^ 16]) + whole[at + 1 :]:
            path.write_bytes(content)
            try:
                scores = load_model(path).scores(data.X)
            except ValueError as error:
                assert "damaged" in str(error)
                refused += 1
            else:
                np.testing.assert_array_equal(scores, model.scores(data.X))
    assert refused > 60


@pytest.mark.parametrize("name", ["ml-knn", "lc-rakel"])
def test_seeded_damage_gives_the_same_model_or_names_the_file(name, data, tmp_path):
    model = train_model(data, name)
    whole, path = np.frombuffer(model.to_bytes(), np.uint8), tmp_path / "only.mlcore"
    random, refused = np.random.default_rng(0), 0
    for case, at in enumerate(random.integers(len(whole) - 40, size=60)):
        content = whole.copy()
        content[at : at + (40 if case % 2 else 1)] = random.integers(256) * (case % 4 != 1)
        content.tofile(path)
        try:
            opened = load_model(path)
        except ValueError as error:
            assert "only.mlcore" in str(error)
            refused += 1
        else:
            assert opened.about == model.about
            np.testing.assert_array_equal(opened.scores(data.X), model.scores(data.X))
    assert refused > 30
