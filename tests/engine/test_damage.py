"""A stored result is trusted only if it is whole, and today's libraries made it."""

import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from mlcore.engine import store as store_module
from mlcore.engine.runner import run_trials
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Split
from tests.engine.probe import FITS, PROBE
from tests.engine.test_store import DATA, format_sample_trial
from tests.real_data import ROOT

SPLIT = Split(np.arange(20), np.arange(20, 60))
TRIALS = [Trial(DATA.take(np.arange(60)), PROBE, {"level": n}, SPLIT, 0) for n in (1, 2)]


def run(store):
    FITS.clear()
    return {found.trial.key: (found.metrics, found.notes) for found in run_trials(TRIALS, store)}


def change(path, statement):
    with closing(sqlite3.connect(path)) as database, database:
        assert database.execute(statement).rowcount


def test_damage_anywhere_gives_the_right_results_and_is_mended_or_named(tmp_path):
    sound = ResultStore()
    right, whole = run(sound), np.fromfile(sound.path, np.uint8)
    scores = [sound.finished(trial.units[0]).scores for trial in TRIALS]
    random, used = np.random.default_rng(0), np.flatnonzero(whole)
    # The file's header, each page's own, and then anything: most of a small file is padding.
    places = [*range(16, 100, 7), *range(0, len(whole), 4096), *random.choice(used, 70)]
    refitted = named = 0
    for case, at in enumerate(places):
        content = whole.copy()
        if case % 2:
            content[at] ^= 1 << random.integers(8)
        else:
            content[at : at + 40] = random.integers(256, size=40)[: len(whole) - at] * (
                case % 4 > 0
            )
        store = ResultStore(tmp_path / f"{case}.sqlite")
        content.tofile(store.path)
        for trial, expected in zip(TRIALS, scores, strict=True):
            found = store.finished(trial.units[0])
            assert found is None or np.array_equal(found.scores, expected)
        assert run(store) == right
        refitted += bool(FITS)
        is_mended = len(store.outcomes(TRIALS)) == len(TRIALS)
        assert is_mended or str(store.path) in store.problem
        named += not is_mended
    assert min(refitted, named) > 5


@pytest.mark.parametrize(
    "damage",
    [
        "payload = CAST(substr(payload, 1, 20) || zeroblob(40) || substr(payload, 61) AS BLOB)",
        "payload = CAST(replace(payload, '0.5', '0.6') || ' ' AS BLOB)",
        "notes = replace(notes, 'level', 'bevel')",
        "payload = (SELECT payload FROM results WHERE id = 1), checksum = NULL",
    ],
)
def test_a_damaged_result_is_fitted_again_once(damage):
    store = ResultStore()
    right = run(store)
    change(store.path, f"UPDATE results SET {damage}")
    assert (run(store), sorted(FITS)) == (right, [1, 2])
    assert (run(store), FITS, store.problem) == (right, [], None)


def test_damage_from_before_the_checksums_is_passed_over(tmp_path):
    path = shutil.copy(ROOT / "tests/formats/results-1.sqlite", tmp_path / "copy.sqlite")
    change(path, "UPDATE results SET payload = zeroblob(40)")
    store, trial = ResultStore(path, visitor="visitor"), format_sample_trial()
    assert (store.finished(trial.units[0]), store.outcomes([trial])) == (None, [])


def test_results_of_other_library_versions_are_fitted_again_once(monkeypatch):
    store = ResultStore()
    run(store)
    assert f"numpy {np.__version__}" in store_module.library_versions()
    monkeypatch.setattr(store_module, "library_versions", lambda: "xgboost 99")
    assert store.stored(TRIALS[0].units) == set()
    run(store)
    assert sorted(FITS) == [1, 2]
    run(store)
    assert FITS == []
