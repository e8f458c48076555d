"""Time and memory are known before they are spent."""

import re
from dataclasses import replace

import numpy as np
import pytest

import mlcore
from mlcore.cli import main
from mlcore.data.dataset import Dataset
from mlcore.engine import estimates, memory
from mlcore.engine.estimates import Forecast
from mlcore.engine.jobs import Plan
from mlcore.engine.memory import TooLarge, needed_bytes, threads_that_fit
from mlcore.engine.pipeline import ColumnEncoder
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore, Timing
from mlcore.engine.units import Unit
from mlcore.evaluation.splits import Protocol, Split
from mlcore.methods.declaration import Cost
from mlcore.methods.registry import get_method
from tests.engine.probe import PROBE

PHOTOS = mlcore.load_dataset("photos")


def units_of(method, data=PHOTOS, setting=None):
    trials = plan(
        [data], [Recipe(settings=setting or {}, name="it", own=method)], Protocol("folds", 4), 0
    )
    return trials, [trial.units[0] for trial in trials]


def test_a_finished_fit_corrects_the_estimate_and_a_running_job(monkeypatch):
    monkeypatch.setattr(estimates, "_REFRESH_SECONDS", -1)
    trials, units = units_of(replace(PROBE, cost=Cost(seconds=1e5)))
    work = Plan("key", "run", list, 1e5, len(trials), forecast=Forecast(units))
    declared = work.seconds_left(0, 0)
    list(run_trials(trials[:1], ResultStore()))
    assert max(work.seconds_left(0, 0), Forecast(units).seconds()) < declared / 100


def test_the_most_similar_timing_counts_most(monkeypatch):
    monkeypatch.setattr(estimates, "core_count", lambda: 1)
    _, units = units_of(get_method("br"))
    forecast, size = Forecast(units), (*estimates.relative_size(units[0]), 1)
    others = [Timing("lp", size, 0.01), Timing("br", (50, 9, 9, 9, 1), 1), Timing("br", (), -1)]
    assert forecast.given([*others, Timing("br", size, 7)]) == pytest.approx(4 * 7, rel=0.01)
    larger = Timing("br", (1.5 * size[0], *size[1:]), 7)
    assert 4 * 7 / 2.5 < forecast.given([larger]) < 4 * 7 / 1.4


@pytest.fixture(scope="module")
def large():
    random = np.random.default_rng(0)
    X, Y = random.random((200_000, 2)), random.integers(2, size=(200_000, 2))
    return Dataset("large", X, Y, ["x", "y"], ["a", "b"])


@pytest.mark.parametrize(
    "start",
    [
        lambda data: mlcore.compare(data, ["majority", "lift"], folds=2),
        lambda data: mlcore.sweep(data, "reel", {"cluster_ratio": [0.02, 0.1]}, folds=2),
        lambda data: mlcore.tune(data, "lf-lplc", trials=2),
        lambda data: mlcore.train_model(data, "lift"),
    ],
    ids=["compare", "sweep", "tune", "train_model"],
)
def test_a_run_that_cannot_fit_is_refused_before_any_fit(start, large, monkeypatch):
    fits = []
    monkeypatch.setattr(memory, "available_bytes", lambda: 4e9)
    monkeypatch.setattr(ColumnEncoder, "fit", lambda *given: fits.append(given))
    with pytest.raises(TooLarge, match=r"4\.0 GB is free. Choose another method, or a sample"):
        start(large)
    assert fits == []


@pytest.mark.parametrize("command", ["evaluate", "train"])
def test_the_command_line_offers_a_sample_that_fits(command, tmp_path, monkeypatch, capsys):
    unit = Unit(PHOTOS, get_method("br"), {}, Split(np.arange(300), np.arange(0)), 0)
    monkeypatch.setattr(memory, "available_bytes", lambda: needed_bytes(unit))
    arguments = [command, "photos", "--method", "br"]
    arguments += ["--out", str(tmp_path / "model")] * (command == "train")
    assert main(arguments) == 2
    (offer,) = re.findall(r"--rows \d+", capsys.readouterr().err)
    assert main([*arguments, *offer.split()]) == 0


def test_fits_that_have_room_only_one_at_a_time_take_turns(monkeypatch):
    _, units = units_of(get_method("lift"))
    need = max(map(needed_bytes, units))
    monkeypatch.setattr(memory, "core_count", lambda: 8)
    for room, threads in [(1.1, 1), (6.5, 3), (100, 8)]:
        monkeypatch.setattr(memory, "available_bytes", lambda room=room: room * need)
        assert threads_that_fit(units) == threads


def test_mll_bcts_grown_columns_count_towards_its_memory(large, monkeypatch):
    monkeypatch.setattr(memory, "available_bytes", lambda: 2e9)
    rows = Split(np.arange(large.n_rows), np.arange(0))
    assert threads_that_fit([Unit(large, get_method("mll-bct"), {}, rows, 0)]) >= 1
    with pytest.raises(TooLarge):
        threads_that_fit([Unit(large, get_method("mll-bct"), {"n_trees": 10_000}, rows, 0)])


def test_free_memory_is_known_where_swap_cannot_be_read(monkeypatch):
    def as_on_some_windows_machines():
        raise RuntimeError("Performance counters may be disabled.")

    monkeypatch.setattr(memory.psutil, "swap_memory", as_on_some_windows_machines)
    assert memory.available_bytes() > 1e6


@pytest.mark.parametrize(
    ("own", "file"), [("0::/a/b", "a/memory.max"), ("4:memory:/a", "memory/memory.limit_in_bytes")]
)
def test_a_containers_limit_counts(own, file, tmp_path, monkeypatch):
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    (tmp_path / "own").write_text(own)
    (tmp_path / file).parent.mkdir()
    (tmp_path / file).write_text("max\n")
    assert memory.available_bytes() > 1e6
    (tmp_path / file).write_text("1000000\n")
    assert memory.available_bytes() == 0


def test_past_the_exact_solver_label_powerset_costs_an_svm_for_each_combination():
    random = np.random.default_rng(0)
    X, Y = random.random((8000, 2)), random.integers(2, size=(8000, 30))
    many = Dataset("many", X, Y, ["x", "y"], list(map(str, range(30))))
    few = replace(many, Y=Y[np.arange(8000) % 60])
    dear, cheap = (Forecast(units_of(get_method("lp"), data)[1]).seconds() for data in (many, few))
    assert dear / cheap == pytest.approx(6000 / 60, rel=0.02)


def test_an_estimate_knows_the_base_learner():
    data, br = mlcore.load_dataset("photos"), get_method("br")

    def seconds(**setting):
        split = Protocol().splits(data, 0)[0]
        return Forecast([Unit(data, br, setting, split, 0)]).given([])

    forest = seconds(learner="random-forest")
    assert forest > 10 * seconds(learner="svm") == 10 * seconds()
    assert seconds(learner="random-forest", n_trees=200) == pytest.approx(2 * forest)
