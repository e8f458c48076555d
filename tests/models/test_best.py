import threading
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import mlcore
from benchmarks import stated_score
from mlcore.api.best import race_for
from mlcore.cli import main
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.metrics import KNOWN_METRICS
from mlcore.models.best import entrant, race
from mlcore.models.best.race import Race
from mlcore.models.best.short_list import neighbours, short_list
from mlcore.models.folds import final_split
from mlcore.parallel import Cancelled, cancellable
from tests.models.walks import LABELS, walks
from tests.real_data import ROOT

# So long that no test depends on the machine's speed.
AMPLE = 3600
TICKETS = ROOT / "sample_data" / "tickets.csv"


def entering(monkeypatch, *names):
    listed = [[Recipe(name)] for name in names]
    monkeypatch.setattr(race, "short_list", lambda data, metric: listed)


@pytest.fixture(autouse=True)
def quick_list(monkeypatch):
    entering(monkeypatch, "majority", "br", "ml-knn")
    monkeypatch.setattr(race, "_TUNED", 0)


@pytest.fixture
def fitted(monkeypatch):
    """Every unit that is fitted, in order."""
    units, fit_unit = [], entrant.fit_unit
    monkeypatch.setattr(entrant, "fit_unit", lambda unit: units.append(unit) or fit_unit(unit))
    return units


@pytest.fixture
def photos():
    return mlcore.load_dataset("photos")


def outcomes(model):
    return dict(model.frame()[["name", "status"]].to_numpy())


@pytest.mark.parametrize("metric", ["macro_f1", "hamming_loss", "macro_auc"])
def test_the_score_is_of_all_rows_and_the_code_and_the_file_give_the_same_model(
    photos, metric, tmp_path
):
    model = mlcore.best_model(photos, metric, AMPLE, seed=3)
    rows, *answers = model.held_out
    assert rows.tolist() == list(range(400))
    assert model.score == pytest.approx(mlcore.score(photos.Y, *answers, metrics=[metric])[metric])
    assert model.interval[0] < model.score < model.interval[1]
    assert outcomes(model)["majority"] == "clearly behind"
    model.save(tmp_path / "best.mlcore")
    loaded = mlcore.load_model(tmp_path / "best.mlcore")
    assert (loaded.about["rows"], loaded.about["race"]["score"]) == (400, model.score)
    exec(model.code, names := {"data": photos})
    for same in (names["model"], loaded):
        np.testing.assert_array_equal(same.answers(photos), model.answers(photos))


def test_the_stated_score_holds_on_fresh_rows_with_rare_labels():
    runs = stated_score.simulate([200], draws=5, quick=True).groupby("metric")
    assert (runs["gap"].mean() <= stated_score.MOST_GAP).all()
    assert runs["held"].sum().sum() >= 8


def test_a_test_file_gives_the_score_and_takes_no_part_in_the_choice(photos):
    data = replace(photos, n_train=300)
    Y = np.vstack([data.Y[:300], 1 - data.Y[300:]])
    honest, spoiled = (mlcore.best_model(d, seconds=AMPLE) for d in (data, replace(data, Y=Y)))
    np.testing.assert_array_equal(spoiled.answers(photos), honest.answers(photos))
    assert spoiled.score < honest.score / 2
    assert honest.about["rows"] == 300 and honest.held_out.rows[0] == 300


@pytest.mark.parametrize(("metric", "by_chance"), [("hamming_loss", 0.2), ("micro_f1", 1 / 3)])
def test_copies_of_random_rows_teach_nothing_and_the_headline_says_so(metric, by_chance):
    random = np.random.RandomState(0)
    noise = pd.DataFrame(np.c_[random.rand(100, 10), random.rand(100, 3) < 0.2]).add_prefix("c")
    model = mlcore.best_model(mlcore.load_dataset(pd.concat([noise] * 3), -3), metric, AMPLE)
    assert [model.score, model.baseline] == pytest.approx([by_chance] * 2, abs=0.05)
    assert "no better than using no model" in repr(model)


def test_unknown_cells_count_for_nothing_and_rare_labels_are_named(photos):
    Y = photos.Y.astype(float)
    Y[np.random.RandomState(0).rand(*Y.shape) < 0.3] = np.nan
    Y[np.flatnonzero(Y[:, 0] == 1)[4:], 0] = np.nan
    model, known = mlcore.best_model(replace(photos, Y=Y), seconds=AMPLE), ~np.isnan(Y)
    assert model.score == pytest.approx(f1_score(Y[known], model.held_out.predicted[known]))
    assert model.held_out.probabilities[known].mean() == pytest.approx(Y[known].mean(), abs=0.01)
    assert "Too rare to judge" in model.notes[0] and photos.label_names[0] in model.notes[0]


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
    assert f"“{column}”" in repr(model)
    assert len(fitted) > 6
    for train, test in (map(data.blocks[by].codes.take, unit.split) for unit in fitted[:-1]):
        assert train.max() < test.min() if by == "time" else not set(train) & set(test)


def test_a_loser_is_dropped_after_one_fold_and_tuning_finds_a_better_setting(
    photos, monkeypatch, fitted
):
    poor = [Recipe("br", {"cost": 2.0**-4}, "BR")]
    listed = [poor, [Recipe("majority", name="Majority")]]
    monkeypatch.setattr(race, "short_list", lambda data, metric: listed)
    monkeypatch.setattr(race, "_TUNED", 1)
    model = mlcore.best_model(photos, "macro_auc", AMPLE)
    assert [unit.method.name for unit in fitted].count("majority") == 1
    assert model.about["setting"]["cost"] > 2.0**-4
    assert outcomes(model)["Majority"] == "clearly behind" and "Tuning gained" in model.reasons[0]


def test_large_data_starts_on_samples(photos, monkeypatch, fitted):
    monkeypatch.setattr(race, "_FIRST_SAMPLE", 25)
    monkeypatch.setattr(race, "_WARM_UP", [10])
    model = mlcore.best_model(photos, "micro_f1", AMPLE)
    sizes = [len(unit.split.train) for unit in fitted]
    assert list(dict.fromkeys(round(size, -1) for size in sizes)) == [10, 20, 100, 320, 400]
    assert model.about["rows"] == 400


def test_cancel_keeps_the_best_so_far_and_says_what_it_learned_from(photos):
    steps, stop = race_for(photos, seconds=AMPLE).run(), threading.Event()
    with cancellable(stop):
        while next(steps)[2].status != "fitting":
            pass
        stop.set()
        *_, winner = steps
    assert winner.headline.startswith("br is the best so far")
    assert [each.status for each in winner.standings[::2]] == ["stopped by Cancel"] * 2
    assert f"only {400 - len(winner.held_out.rows)} of 400 rows" in winner.notes[0]
    with cancellable(stop), pytest.raises(Cancelled):
        list(race_for(photos, seconds=AMPLE).run())


class Clock:
    """Time passes only in fits, at so many seconds for each training row."""

    def __init__(self, monkeypatch, **pace):
        self.now, self.release, fit_unit = 1.0, threading.Event(), entrant.fit_unit

        def fit(unit):
            own = pace.get(unit.method.name.replace("-", "_"), 0.0001)
            if own == np.inf:
                self.now += 40
                self.release.wait()
            self.now += own * len(unit.split.train)
            return fit_unit(unit)

        monkeypatch.setattr(entrant, "fit_unit", fit)
        monkeypatch.setattr(entrant, "note_timing", lambda *timing: None)
        for module in ("api.best", *map("models.best.{}".format, self.USERS)):
            monkeypatch.setattr(f"mlcore.{module}.time", self)

    USERS = ("entrant", "race")

    def monotonic(self):
        return self.now


@pytest.mark.parametrize(("seconds", "rows"), [(12, 100), (40, 200), (60, 320), (120, 400)])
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


def test_too_little_time_is_refused_before_any_fit_with_the_time_needed(photos, fitted):
    with pytest.raises(ValueError, match=r"too short .* Give the race \d+ seconds? or more"):
        mlcore.best_model(photos, seconds=1e-9)
    assert not fitted


def test_an_entrant_that_fails_is_named_and_the_others_go_on(photos, monkeypatch):
    broken = [Recipe("br", {"cost": -1.0}, "Broken")]
    listed = [broken, [Recipe("br", name="BR")]]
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
        split = final_split(data)
        for recipe in chain(*short_list(data, KNOWN_METRICS["subset_accuracy"])):
            trial = recipe.trial(data, split, 0)
            for setting in [recipe.settings, *neighbours(trial)]:
                for name, value in setting.items():
                    assert value in recipe.declared.parameter(name).values_for(data.n_labels)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "f1"}, "micro_f1"),
        ({"seconds": 0}, "seconds is 0; choose a number above 0"),
        ({"split_by": "group"}, "no group column"),
    ],
)
def test_a_mistake_is_named(photos, arguments, message):
    with pytest.raises(ValueError, match=message):
        mlcore.best_model(photos, **arguments)


def test_too_few_rows_are_refused(photos):
    with pytest.raises(ValueError, match="9 rows, too few"):
        mlcore.best_model(photos.sample(9))
    assert mlcore.best_model(photos.sample(10), seconds=AMPLE).about["rows"] == 10


def test_the_command_saves_a_model_that_predict_uses_also_after_ctrl_c(
    tmp_path, capsys, monkeypatch
):
    walks().to_csv(train := tmp_path / "walks.csv", index=False)
    out = str(tmp_path / "best.mlcore")
    command = ["best", str(train), "--labels", "-6", "--out", out]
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
