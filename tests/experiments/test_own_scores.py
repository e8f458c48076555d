import io
from dataclasses import replace

import pandas as pd
import pytest

from mlcore import MLkNN, load_dataset
from mlcore.data.formats.source import Source
from mlcore.engine.runner import run_trials
from mlcore.experiments import own_scores
from mlcore.experiments.experiment_file import parse_experiment
from mlcore.experiments.preparation import checked_trials, load
from mlcore.experiments.provenance import stamped
from mlcore.experiments.results import results_of

STUDY = b"""
datasets = [{name = "photos", rows = 90}, {name = "digits", rows = 60, splits = 1}]
methods = ["ml-knn"]
folds = 2
"""


@pytest.fixture(scope="module")
def study():
    experiment = parse_experiment(STUDY)
    experiment, datasets = load(experiment)
    outcomes = list(run_trials(checked_trials(experiment, datasets)))
    experiment = stamped(experiment, datasets)
    results = results_of(experiment, datasets, outcomes)
    return results, own_scores.tasks(experiment, datasets)


@pytest.fixture(scope="module")
def filled(study, tmp_path_factory):
    """The scores files, as a researcher fills them in from nothing but the exported files."""
    folder = tmp_path_factory.mktemp("splits")
    for name, content in own_scores.split_files(study[1]).items():
        (folder / name).write_bytes(content)
    tables = []
    for arff in sorted(folder.glob("*.arff")):
        data = load_dataset(arff)
        roles = pd.read_csv(folder / f"{arff.stem}-splits.csv")
        table = pd.read_csv(folder / f"{arff.stem}-scores.csv")
        for split, lines in table.groupby("split"):
            train = roles["row"][(roles["split"] == split) & (roles["role"] == "train")].to_numpy()
            model = MLkNN().fit(data.X[train], data.Y[train])
            table.loc[lines.index, data.label_names] = model.predict_proba(data.X[lines["row"]])
        tables.append(table)
    return tables


def measure(study, *tables, tasks=slice(None), **dialect):
    files = [Source("s.csv", t.to_csv(index=False, **dialect).encode()) for t in tables]
    return own_scores.measure_scores(files, study[0].experiment, study[1][tasks], 0.5)[0]


def test_the_same_method_run_elsewhere_ties_on_every_metric(study, filled):
    results = own_scores.with_scores(study[0], "Mine", measure(study, *filled))
    per_metric = results.standings(results.parts["methods"])
    assert len(per_metric) == 12
    for standings in per_metric.values():
        assert list(standings.ranks) == ["ML-kNN", "Mine"]
        assert (standings.ranks == 1.5).all(axis=None)


def test_order_dialect_and_packing_do_not_matter(study, filled):
    expected = measure(study, *filled)
    shuffled = [table.sample(frac=1, random_state=0).iloc[:, ::-1] for table in filled]
    assert measure(study, *shuffled, sep=";", decimal=",") == expected
    assert measure(study, pd.concat(filled)) == expected
    bare = filled[0].drop(columns="dataset").rename(columns=str.upper)
    assert measure(study, bare, tasks=slice(1)) == measure(study, filled[0])
    # A workbook keeps 16 digits, which could make ties of scores that differ in the 17th.
    workbook, rounded = io.BytesIO(), filled[0].round(12)
    rounded.to_excel(workbook, index=False)
    source = Source("s.xlsx", workbook.getvalue())
    found, _ = own_scores.measure_scores([source], study[0].experiment, study[1], 0.5)
    assert found == measure(study, rounded)


def test_scores_count_only_for_the_splits_that_they_are_of(study, filled):
    reseeded = replace(study[0], experiment=replace(study[0].experiment, seed=1))
    assert own_scores.with_scores(reseeded, "Mine", measure(study, *filled)) is reseeded


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.iloc[1:], "split 0 of photos .*: it lacks 1 row, and has 0 that"),
        (lambda t: pd.concat([t, t[:2]]), "it lacks 0 rows, and has 2 that"),
        (lambda t: t.assign(row=t["row"] + 1), "Rows count from 0"),
        (lambda t: t.assign(split=t["split"] + 1), "split 2, .* numbered from 0 to 1"),
        (lambda t: t.assign(dataset="fotos"), "line 2: “fotos” .* is none of the data sets"),
        (lambda t: t.drop(columns=t.columns[3]), "has no column"),
        (lambda t: t.assign(**{t.columns[3]: None}), "line 2: .* is not a number"),
        (lambda t: t.assign(**{t.columns[3]: "high"}), "line 2: “high” .* is not a number"),
    ],
)
def test_scores_that_do_not_fit_are_refused_with_the_cause(study, filled, spoil, message):
    with pytest.raises(ValueError, match=message):
        measure(study, spoil(filled[0]))
