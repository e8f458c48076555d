from dataclasses import replace

import pytest

from mlcore.data.sources.library import load_named
from mlcore.engine.fitting import fit_choice
from mlcore.engine.tuning import Tune
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.search import RANDOM_STARTS, search
from mlcore.experiments.sweeps import edge_caution, sweep_values
from mlcore.methods.registry import METHODS, get_method

SONGS = load_named("songs").sample(120)
SPLIT = Protocol().splits(SONGS, 0)[0]
LC_RAKEL = get_method("lc-rakel")


def tuned(metric="micro_f1", trials=9, names=(), data=SONGS, rule="fixed"):
    return Trial(data, LC_RAKEL, {}, SPLIT, 0, rule, tune=Tune(metric, trials, names))


def attempts(trial):
    return [attempt.choice for attempt in search(trial)]


def test_the_test_rows_labels_change_no_attempt():
    def flipped(rows):
        Y = SONGS.Y.copy()
        Y[rows] = 1 - Y[rows]
        return attempts(tuned(trials=RANDOM_STARTS + 1, data=replace(SONGS, Y=Y), rule="per-label"))

    assert flipped(SPLIT.test) == flipped([]) != flipped(SPLIT.train[:30])


def test_it_fills_its_budget_with_distinct_settings_of_the_one_space_from_the_default_on():
    trial = tuned()
    fitted = [{name: one.setting[name] for name in trial.space} for one in attempts(trial)]
    assert fitted[0] == {"labelset_size": 3, "n_models": 10, "cost": 1.0}
    assert fitted[:RANDOM_STARTS] == trial.candidates[:RANDOM_STARTS]
    assert fitted != trial.candidates
    assert len({tuple(setting.values()) for setting in fitted}) == 9
    assert all(value in trial.space[name] for each in fitted for name, value in each.items())


@pytest.mark.parametrize(("metric", "best"), [("micro_f1", max), ("hamming_loss", min)])
def test_on_a_space_within_the_budget_it_chooses_as_tuning_within_a_split_does(metric, best):
    trial = tuned(metric, 50, ("labelset_size", "threshold"))
    tried, expected = attempts(trial), fit_choice(trial)
    chosen = best(tried, key=lambda one: one.score)
    assert (len(tried), chosen.setting, chosen.score) == (3, expected.setting, expected.score)


def test_an_edge_is_told_only_if_there_are_values_beyond_it():
    k = LC_RAKEL.parameter("labelset_size")
    assert [len(edge_caution(k, best, [3, 2, 4], 12)) for best in (2, 3, 4)] == [1, 0, 1]
    assert not edge_caution(k, 4, [2, 3, 4], 4)


@pytest.mark.parametrize("n_labels", [1, 2, 6, 374])
def test_any_range_gives_a_short_sweep_of_values_on_the_slider(n_labels):
    for method in METHODS.values():
        for parameter in method.parameters:
            offered = parameter.values_for(n_labels)
            assert {*parameter.sweep_for(n_labels), parameter.default_for(n_labels)} <= set(offered)
            for low, high in [(0, -1), (0, 0), (len(offered) // 3, len(offered) // 2)]:
                values = sweep_values(parameter, n_labels, offered[low], offered[high])
                assert (values[0], values[-1]) == (offered[low], offered[high])
                assert len(values) <= 21


def test_the_default_sweeps_are_the_method_notes():
    bct = get_method("mll-bct")
    assert bct.parameter("feature_ratio").sweep_for(6) == (0.1, 0.3, 0.5, 0.7, 0.9)
    assert bct.parameter("n_trees").sweep_for(6) == (40, 60, 80, 100, 120, 140)
    assert LC_RAKEL.parameter("labelset_size").sweep_for(6) == (2, 3, 4, 5)
