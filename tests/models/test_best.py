import threading
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import mlcore
from mlcore.cli import main
from mlcore.engine.recipe import Recipe
from mlcore.engine.store import ResultStore
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.methods.registry import METHODS
from mlcore.models.best import entrant, race
from mlcore.models.best.race import Race, held_out_split
from mlcore.models.best.short_list import neighbours, short_list
from mlcore.parallel import Cancelled, cancellable
from tests.models.walks import LABELS, walks
from tests.real_data import ROOT

# So long that no test depends on the machine's speed.
AMPLE = 3600
TICKETS = ROOT / "sample_data" / "tickets.csv"


def entering(monkeypatch, *names):
    listed = [[Recipe(name, METHODS[name])] for name in names]
    monkeypatch.setattr(race, "short_list", lambda data, metric: listed)


@pytest.fixture(autouse=True)
def quick_list(monkeypatch):
    entering(monkeypatch, "majority", "br", "ml-knn")


@pytest.fixture
def fitted(monkeypatch):
    """Every unit that is fitted, in order."""
    units, fit_unit = [], entrant.fit_unit
    monkeypatch.setattr(entrant, "fit_unit", lambda u, s: units.append(u) or fit_unit(u, s))
    return units


@pytest.fixture
def photos():
    return mlcore.load_dataset("photos")


def outcomes(model):
    return dict(model.frame()[["name", "status"]].to_numpy())


@pytest.mark.parametrize("metric", ["macro_f1", "hamming_loss", "macro_auc"])
def test_the_score_is_of_held_out_rows_and_the_code_and_the_file_give_the_same_model(
    photos, metric, tmp_path
):
    model = mlcore.best_model(photos, metric, AMPLE, seed=3)
    train, test = map(photos.take, held_out_split(photos, None, 3))

    def rebuilt(data):
        exec(model.code, names := {"data": data})
        return names["model"].pipeline

    def scored(pipeline):
        answers = pipeline.predict(test), pipeline.decision_function(test)
        return mlcore.score(test.Y, *answers, metrics=[metric])[metric]

    assert model.score == pytest.approx(scored(rebuilt(train)))
    assert model.baseline == pytest.approx(scored(mlcore.train_model(train, "majority").pipeline))
    assert model.interval[0] < model.score < model.interval[1]
    assert outcomes(model)["majority"] == "clearly behind"
    model.save(tmp_path / "best.mlcore")
    loaded = mlcore.load_model(tmp_path / "best.mlcore")
    assert (loaded.about["rows"], loaded.about["race"]["score"]) == (400, model.score)
    for same in (rebuilt(photos), loaded.pipeline):
        np.testing.assert_array_equal(same.predict(photos), model.pipeline.predict(photos))


@pytest.mark.parametrize("n_train", [None, 300])
def test_other_labels_on_the_held_out_rows_change_the_score_and_no_choice(photos, n_train):
    data = replace(photos, n_train=n_train)
    Y, rows = data.Y.copy(), held_out_split(data, None, 0).test
    Y[rows] = 1 - Y[rows]
    honest, spoiled = (mlcore.best_model(d, seconds=AMPLE) for d in (data, replace(data, Y=Y)))
    assert (spoiled.code, spoiled.reasons) == (honest.code, honest.reasons)
    assert spoiled.score < honest.score / 2
    assert honest.about["rows"] == (n_train or 400)


def test_a_model_that_learns_nothing_says_so():
    noise = pd.DataFrame(np.random.RandomState(0).rand(200, 5)).add_prefix("c")
    noise[["c3", "c4"]] = (noise[["c3", "c4"]] < 0.1).astype(int)
    model = mlcore.best_model(mlcore.load_dataset(noise, -2), "hamming_loss", AMPLE)
    assert "does not beat giving each label's usual answer" in model.notes[0]


def test_a_perfect_score_does_not_claim_to_be_certain():
    plain = pd.DataFrame({"km": [1, 2, 8, 9] * 20, "tags": ["easy", "easy", "long", "long"] * 20})
    model = mlcore.best_model(mlcore.load_dataset(plain, "tags"), seconds=AMPLE)
    assert model.interval == (1, 1) and "too narrow to trust" in model.notes[0]


@pytest.mark.parametrize("by", ["group", "time"])
def test_every_fit_obeys_the_datas_split_rule(by, fitted):
    column = {"group": "customer", "time": "date"}[by]
    frame = pd.read_csv(TICKETS).head(120)[["text", column, "tags"]]
    data = mlcore.load_dataset(frame, "tags", columns={"text": "text", column: by})
    model = mlcore.best_model(data, "micro_f1", AMPLE)
    assert f"split_by='{by}'" in model.code
    assert len(fitted) > 6
    for train, test in (map(data.blocks[by].codes.take, unit.split) for unit in fitted[:-1]):
        assert train.max() < test.min() if by == "time" else not set(train) & set(test)


def test_a_loser_is_dropped_after_one_fold_and_tuning_finds_a_better_setting(
    photos, monkeypatch, fitted
):
    poor = [Recipe("BR", METHODS["br"], {"cost": 2.0**-4})]
    listed = [poor, [Recipe("Majority", METHODS["majority"])]]
    monkeypatch.setattr(race, "short_list", lambda data, metric: listed)
    model = mlcore.best_model(photos, "average_precision", AMPLE)
    assert [unit.method.name for unit in fitted].count("majority") == 1
    assert model.about["setting"]["cost"] > 2.0**-4
    assert "more than noise" in model.reasons[0] and "Tuning gained" in model.reasons[1]


def test_large_data_starts_on_samples(photos, monkeypatch, fitted):
    monkeypatch.setattr(race, "_FIRST_SAMPLE", 25)
    model = mlcore.best_model(photos, "micro_f1", AMPLE)
    sizes = [len(unit.split.train) for unit in fitted]
    assert list(dict.fromkeys(sizes)) == [25, 100, 213, 214, 320, 400]
    assert model.about["rows"] == 400


def test_cancel_keeps_the_best_so_far_and_says_what_it_learned_from(photos):
    split, stop = held_out_split(photos, None, 0), threading.Event()
    steps = Race(photos, split, KNOWN_METRICS["micro_f1"], AMPLE, 0, ResultStore()).run()
    with cancellable(stop):
        while next(steps)[2].status != "fitting":
            pass
        stop.set()
        *_, winner = steps
    assert winner.headline.startswith("br is the best so far")
    assert "only 213 of 400 rows" in winner.notes[0]
    said = winner.model.pipeline.predict(photos.take(split.test))
    assert winner.score == pytest.approx(f1_score(photos.Y[split.test], said, average="micro"))
    with cancellable(stop), pytest.raises(Cancelled):
        list(Race(photos, split, KNOWN_METRICS["micro_f1"], AMPLE, 0, ResultStore()).run())


class Clock:
    """Time passes only in fits, at so many seconds for each training row."""

    def __init__(self, monkeypatch, **pace):
        self.now, self.release, fit_unit = 1.0, threading.Event(), entrant.fit_unit

        def fit(unit, store):
            own = pace.get(unit.method.name.replace("-", "_"), 0.0001)
            if own == np.inf:
                self.now += 40
                self.release.wait()
            self.now += own * len(unit.split.train)
            return fit_unit(unit, store)

        monkeypatch.setattr(entrant, "fit_unit", fit)
        for module in ("api.best", *map("models.best.{}".format, self.USERS)):
            monkeypatch.setattr(f"mlcore.{module}.time", self)

    USERS = ("entrant", "race", "winner")

    def monotonic(self):
        return self.now


@pytest.mark.parametrize(("seconds", "rows"), [(25, 213), (55, 320), (120, 400), (300, 400)])
def test_the_work_is_cut_to_the_time(photos, monkeypatch, seconds, rows):
    entering(monkeypatch, "br")
    clock = Clock(monkeypatch, br=0.1)
    model = mlcore.best_model(photos, "micro_f1", seconds)
    assert clock.now - 1 <= seconds
    assert 0.7 * rows <= model.about["rows"] <= rows
    assert any("learned from only" in note for note in model.notes) == (rows < 400)


def test_a_fit_that_never_ends_is_left_behind(photos, monkeypatch, request):
    request.addfinalizer(Clock(monkeypatch, ml_knn=np.inf).release.set)
    model = mlcore.best_model(photos, "micro_f1", 100)
    assert outcomes(model)["ml-knn"] == "out of time"
    assert model.about["rows"] == 400 and "ml-knn" in model.reasons[-1]
    entering(monkeypatch, "ml-knn", "br")
    with pytest.raises(ValueError, match="30 s is too short for even the quickest fit"):
        mlcore.best_model(photos, "micro_f1", 30)


def test_an_entrant_that_fails_is_named_and_the_others_go_on(photos, monkeypatch):
    broken = [Recipe("Broken", METHODS["br"], {"cost": -1.0})]
    listed = [broken, [Recipe("BR", METHODS["br"])]]
    monkeypatch.setattr(race, "short_list", lambda data, metric: listed)
    assert "Broken failed: cost is -1.0" in mlcore.best_model(photos, seconds=AMPLE).notes[0]
    listed.pop()
    with pytest.raises(ValueError, match=r"No method could be fitted\. Broken failed"):
        mlcore.best_model(photos, seconds=AMPLE)


@pytest.mark.parametrize("n_labels", [2, 6])
def test_every_listed_setting_and_its_neighbours_lie_on_the_sliders(n_labels):
    tickets = mlcore.load_dataset(pd.read_csv(TICKETS).head(20)[["text", "tags"]], "tags")
    numbers = mlcore.load_dataset(walks(20).drop(columns=LABELS[n_labels:]), LABELS[:n_labels])
    for data in (tickets, numbers):
        split = held_out_split(data, None, 0)
        for recipe in chain(*short_list(data, KNOWN_METRICS["subset_accuracy"])):
            trial = race.Trial(data, recipe.method, recipe.setting, split, 0)
            for setting in [recipe.setting, *neighbours(trial)]:
                for name, value in setting.items():
                    assert value in recipe.method.parameter(name).values_for(data.n_labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "f1"}, "micro_f1"),
        ({"seconds": 0}, "seconds is 0; choose a number above 0"),
        ({"seconds": 1e-9}, "too short"),
        ({"split_by": "group"}, "no group column"),
    ],
)
def test_a_mistake_is_named(photos, arguments, message):
    with pytest.raises(ValueError, match=message):
        mlcore.best_model(photos, **arguments)


def test_too_few_rows_are_refused_or_get_no_interval(photos):
    with pytest.raises(ValueError, match="9 rows, too few"):
        mlcore.best_model(photos.sample(9))
    assert np.isnan(mlcore.best_model(photos.sample(10), seconds=AMPLE).interval).all()


def test_the_command_saves_a_model_that_predict_uses_also_after_ctrl_c(
    tmp_path, capsys, monkeypatch
):
    walks().to_csv(train := tmp_path / "walks.csv", index=False)
    out = str(tmp_path / "best.mlcore")
    command = ["best", str(train), "--labels", "-6", "--metric", "micro_f1", "--out", out]
    assert main(command) == 0
    printed = capsys.readouterr().out
    assert f"Micro-F1 {mlcore.load_model(out).about['race']['score']:.3f} (95%" in printed
    assert "mlcore.train_model(" in printed
    assert main(["predict", out, str(train)]) == 0

    def interrupt(self, folds):
        raise KeyboardInterrupt

    monkeypatch.setattr(Race, "_tune", interrupt)
    assert main(command) == 130
    assert mlcore.load_model(out).about["rows"] < len(walks())


def test_train_model_takes_thresholds(photos):
    for thresholds in (-0.3, np.linspace(-1, 1, 12)):
        pipeline = mlcore.train_model(photos, "br", thresholds=thresholds).pipeline
        expected = pipeline.decision_function(photos) >= thresholds
        np.testing.assert_array_equal(pipeline.predict(photos), expected)
    for wrong in ({"thresholds": [0, 1]}, {"thresholds": "low"}, {"threshold_rule": "per-label"}):
        with pytest.raises(ValueError, match="thresholds"):
            mlcore.train_model(photos, "br", **{"thresholds": 0} | wrong)
