from dataclasses import replace

import pytest

from mlcore.data.sources import catalogue
from mlcore.engine.runner import run_trials
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.preparation import checked_trials, load
from mlcore.experiments.presets import FOLLOW_UPS, QUICK, STUDIES, load_preset, recorded_folder
from mlcore.experiments.provenance import stamped
from mlcore.experiments.results import results_of
from mlcore.experiments.run_folder import read_folder
from tests.real_data import material


def names(experiment):
    return [recipe.column for recipe in experiment.columns()]


@pytest.mark.parametrize("study", STUDIES)
def test_a_preset_has_its_papers_protocol_and_a_smaller_quick_form(study):
    full, quick = load_preset(study), load_preset(study + QUICK)
    papers = Protocol("folds", 5) if study == "lc-rakel" else Protocol("repeats", 10, 0.5)
    assert full.protocol == replace(papers, split_by="row", convention="mulan")
    assert (names(quick), quick.metrics) == (names(full), full.metrics)
    sets = [{entry.name for entry in form.datasets} for form in (quick, full)]
    assert sets[0] < sets[1] <= set(catalogue.entries())


@pytest.mark.parametrize("study", ["lc-rakel", "mll-bct"])
def test_a_tuned_preset_has_its_papers_rivals_and_one_budget_for_all(study):
    untuned, tuned = load_preset(study), load_preset(f"{study}-tuned")
    ranked = [[e.method for e in form.methods if not e.extra] for form in (untuned, tuned)]
    assert ranked[0] == ranked[1]
    assert tuned.metrics == untuned.metrics
    assert len({entry.tune.trials for entry in tuned.methods}) == 1


@pytest.mark.parametrize("name", FOLLOW_UPS)
def test_a_follow_up_needs_only_the_catalogue_and_all_its_sets_are_recorded(name):
    preset, recorded = load_preset(name), read_folder(recorded_folder(name)).experiment
    assert {entry.name for entry in preset.datasets} <= set(catalogue.entries())
    sets = [{(entry.name, entry.rows) for entry in form.datasets} for form in (preset, recorded)]
    assert sets[0] <= sets[1]


@pytest.mark.parametrize("study", STUDIES + FOLLOW_UPS)
def test_recorded_results_are_whole_and_of_the_preset_and_of_todays_methods(study):
    preset, recorded = load_preset(study), read_folder(recorded_folder(study))
    experiment = recorded.experiment
    assert (names(experiment), experiment.protocol) == (names(preset), preset.protocol)
    splits = sum(entry.splits or preset.protocol.n_splits for entry in experiment.datasets)
    assert recorded.values["value"].count() == splits * len(set(names(preset))) * len(
        preset.metrics
    )
    today = stamped(replace(preset, datasets=[]), [])
    # A parameter that is newer than the recording is at its default.
    assert stamped(replace(experiment, datasets=[]), []).methods == today.methods
    assert all(experiment.versions[e.method] == today.versions[e.method] for e in preset.methods)


# A tuned split is ten fits or more of each method, which is too dear here.
@pytest.mark.parametrize("study", [*STUDIES, "lc-rakel-control"])
def test_the_first_recorded_split_replays(study, monkeypatch):
    monkeypatch.setenv("MLCORE_DATA", str(material("data")))
    recorded = read_folder(recorded_folder(study))
    first = replace(recorded.experiment.datasets[0], splits=1)
    experiment = replace(recorded.experiment, datasets=[first])
    experiment, datasets = load(experiment)
    assert datasets[0].fingerprint == first.sha256
    values = results_of(
        experiment, datasets, list(run_trials(checked_trials(experiment, datasets)))
    ).values
    both = values.merge(recorded.values, on=["dataset", "method", "split", "metric"])
    assert len(both) == len(values) > 0
    gaps = (both["value_x"] - both["value_y"]).abs()
    assert (gaps < 0.08).all()
    # Other versions may draw other random numbers, and other processors round k-means' ties.
    if stamped(experiment, datasets).versions == experiment.versions:
        assert (gaps[~both["method"].isin(["lift", "reel", "lf-lplc", "k-means"])] < 1e-9).all()
