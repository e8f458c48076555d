import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from mlcore import MLkNN
from mlcore.cli import main
from mlcore.data.dataset import Dataset
from mlcore.engine import store as store_module
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore, Timing
from mlcore.engine.units import Trial, Unit, UnitResult
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import Method
from tests.engine.probe import PROBE
from tests.real_data import ROOT

DATA = Dataset(
    "made",
    np.arange(2000.0)[:, None] % 7,
    np.eye(2, dtype=int)[np.arange(2000) % 2],
    ["x"],
    ["a", "b"],
)
SPLIT = Split(np.arange(10), np.arange(10, 2000))


def unit(seed):
    return Unit(DATA, PROBE, {}, SPLIT, seed)


def scores(seed):
    return np.random.default_rng(seed).random((1990, 2))


def keep(store, seeds):
    for seed in seeds:
        store.keep_finished(unit(seed), UnitResult(unit(seed).key, scores(seed)))


def held(store, seeds):
    """The seeds whose scores are there, which must be whole."""
    found = {seed: store.finished(unit(seed)) for seed in seeds}
    assert all(np.array_equal(f.scores, scores(seed)) for seed, f in found.items() if f)
    return [seed for seed, finished in found.items() if finished]


def writer(path, seeds, before=""):
    code = f"""
from pathlib import Path
from tests.engine.test_store import *
store = ResultStore(Path({str(path)!r}))
{before}
for seed in {seeds!r}:
    keep(store, [seed])
    print(seed, store.problem, flush=True)
"""
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd=ROOT, stdout=subprocess.PIPE, text=True
    )


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_scores_come_back_exactly(dtype):
    store, values = ResultStore(), scores(0).astype(dtype).astype(float)
    store.keep_finished(unit(0), UnitResult(unit(0).key, values, notes=("cut",)))
    assert np.array_equal(store.finished(unit(0)).scores, values)
    assert store.finished(unit(0)).notes == ("cut",)


def test_a_visitor_sees_and_clears_only_their_own_and_public_results():
    def store(visitor, public=False):
        return ResultStore(visitor=visitor, is_public=lambda data: public)

    keep(store("first"), [1])
    keep(store("first", public=True), [2])
    assert held(store("first"), [1]) == [1]
    assert held(store("second"), [1]) == []
    assert held(store("second", public=True), [1, 2]) == [2]
    store("second").clear()
    assert store("first").usage()[0] == 2
    store("first").clear()
    assert store("first").usage() == (0, 0)


def test_past_the_cap_the_oldest_results_go():
    store = ResultStore(max_bytes=200_000)
    keep(store, range(20))
    kept = held(store, range(20))
    assert 3 <= len(kept) < 10
    assert kept == list(range(20 - len(kept), 20))
    assert store.path.stat().st_size <= 200_000


def test_two_processes_write_at_once():
    store = ResultStore()
    writers = [writer(store.path, range(40)), writer(store.path, range(20, 60))]
    assert [process.communicate()[0].count("None") for process in writers] == [40, 40]
    assert held(store, range(60)) == list(range(60))


def test_a_kill_in_mid_write_loses_only_that_write():
    store = ResultStore()
    keep(store, [0])
    # The process dies inside the transaction, after the row has spilled from its cache to disk.
    dying = """
import os
from mlcore.engine import store as module
def die(database):
    database.execute("PRAGMA cache_size = 1")
    database.execute("UPDATE results SET payload = zeroblob(500000)")
    os._exit(9)
module._used_bytes = die
"""
    process = writer(store.path, [1], dying)
    process.communicate()
    assert process.returncode == 9
    assert store.path.with_name("results.sqlite-wal").stat().st_size > 500_000
    keep(store, [2])
    assert held(store, range(3)) == [0, 2]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_is_reported_and_harms_nothing():
    store = ResultStore()
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))"
    lines = writer(store.path, range(8), limit).communicate()[0].splitlines()
    written = [seed for seed, line in enumerate(lines) if line.endswith("None")]
    assert 0 < len(written) < 8
    assert "Free some disk space" in lines[-1]
    assert held(store, range(8)) == written


def test_a_damaged_store_stops_no_run_and_clear_mends_it():
    store = ResultStore()
    keep(store, [0])
    store.path.write_bytes(b"not a database" * 100)
    (outcome,) = run_trials([Trial(DATA, PROBE, {}, SPLIT, 0)], store)
    assert len(outcome.metrics) == 12
    assert "mlcore clear" in store.problem
    assert main(["clear"]) == 0
    keep(store, [1])
    assert (held(store, [1]), store.problem) == ([1], None)


def test_a_newer_store_is_left_alone():
    store = ResultStore()
    keep(store, [0])
    with closing(sqlite3.connect(store.path)) as database:
        database.execute("PRAGMA user_version = 99")
    before = store.path.read_bytes()
    keep(store, [1])
    assert "newer release" in store.problem
    assert store.path.read_bytes() == before


def format_sample_trial():
    """No estimator has such a setting, so only the store can answer it."""
    split = Split(np.arange(3), np.array([3, 4]))
    method = Method("gone", "Gone", "", MLkNN)
    return Trial(
        DATA.take(np.arange(5)), method, {"depth": 2, "ratio": 0.5}, split, 7, convention="mulan"
    )


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_format_opens_whole(version, tmp_path, monkeypatch):
    monkeypatch.setattr(store_module, "library_versions", lambda: "those of the sample")
    path = shutil.copy(ROOT / f"tests/formats/results-{version}.sqlite", tmp_path / "copy.sqlite")
    store, trial = ResultStore(path, visitor="visitor"), format_sample_trial()
    assert store.finished(trial.units[0]).scores.tolist() == [[0.1, 0.9], [0.4, 0.7]]
    (outcome,) = store.outcomes([trial])
    assert (outcome.metrics["hamming_loss"], outcome.notes[0]) == (0.5, "A note.")
    assert ("did not record its libraries' versions" in outcome.notes[-1]) == (version == 1)
    assert store.is_open_run("run")
    assert store.timings() == [Timing("gone", (1, 2, 3, 4, 5), 6)] * (version > 1)


def test_another_programs_database_is_left_as_it_is(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store.sqlite")) as database:
        database.execute("CREATE TABLE mine (cell)")
    before, store = (tmp_path / "store.sqlite").read_bytes(), ResultStore(tmp_path / "store.sqlite")
    keep(store, [0])
    assert "another program's database" in store.problem
    assert store.path.read_bytes() == before


def test_a_reader_blocks_no_writer_and_an_idle_store_is_one_file(monkeypatch):
    monkeypatch.setattr(store_module, "LOCK_SECONDS", 0.05)
    store = ResultStore()
    keep(store, [0])
    with closing(sqlite3.connect(store.path)) as outside:
        outside.execute("BEGIN")
        outside.execute("SELECT * FROM results").fetchall()
        keep(store, [1])
        assert (held(store, [0, 1]), store.problem) == ([0, 1], None)
    assert list(store.path.parent.iterdir()) == [store.path]


def test_another_writers_lock_is_not_blamed_on_the_disk(monkeypatch):
    monkeypatch.setattr(store_module, "LOCK_SECONDS", 0.05)
    store = ResultStore()
    keep(store, [0])
    with closing(sqlite3.connect(store.path)) as outside:
        outside.execute("BEGIN IMMEDIATE")
        keep(store, [1])
    assert f"{store.path}: another program has locked it" in store.problem


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_clear_leaves_nothing_in_a_log_that_a_reader_holds():
    store = ResultStore()
    keep(store, [0])
    with closing(sqlite3.connect(store.path)) as outside:
        outside.execute("SELECT * FROM results").fetchall()
        keep(store, [1])
        assert main(["clear"]) == 0
        assert list(store.path.parent.iterdir()) == []


def test_a_run_holds_the_log_open_until_it_ends_or_any_thread_gives_it_up():
    store = ResultStore()
    run = run_trials([Trial(DATA, PROBE, {}, SPLIT, seed) for seed in (0, 1)], store)
    next(run)
    assert store.path.with_name(f"{store.path.name}-wal").exists()
    with ThreadPoolExecutor(1) as elsewhere:
        elsewhere.submit(run.close).result()
    assert store.problem is None


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted")
def test_a_store_that_is_cleared_while_held_open_keeps_what_comes_after():
    store = ResultStore()
    with store.held_open():
        keep(store, [0])
        assert main(["clear"]) == 0
        keep(store, [1])
    assert (held(store, [0, 1]), store.problem) == ([1], None)
    assert list(store.path.parent.iterdir()) == [store.path]
