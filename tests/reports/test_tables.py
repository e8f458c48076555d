from dataclasses import replace

import pytest

import mlcore
from mlcore.experiments.presets import recorded_folder
from mlcore.experiments.run_folder import read_folder
from mlcore.reports import significance_tables as tables
from mlcore.reports.exhibits import p_value
from mlcore.reports.result_charts import difference_chart, metric_chart
from mlcore.reports.result_tables import metric_table, overview_table
from mlcore.reports.verdicts import ranks_verdict
from tests.reports.made_up import made_up, standings_of


def study(n_datasets, **more):
    return made_up(["A", "B", "C"], [f"set {n}" for n in range(n_datasets)], **more)


def without(results, query):
    return replace(results, values=results.values.query(f"not ({query})"))


def test_a_metrics_table_has_mean_deviation_rank_best_and_average_rank():
    results = made_up(["A", "B"], ["x"])
    results.values["value"] = [0.5, 0.7, 0.8, 0.8]
    table = metric_table(standings_of(results))
    assert table.title == "Micro-F1 ↑"
    assert table.rows == [["x", "0.600 ± 0.141 (2)", "0.800 ± 0.000 (1)"]]
    assert table.bold == {(0, 1), (0, 2)}
    assert metric_table(standings_of(study(2))).rows[-1] == ["Average rank", "1.00", "2.00", "3.00"]
    assert table.data["mean"].tolist() == [0.6, 0.8]
    assert overview_table([standings_of(results)]).rows == [["Micro-F1 ↑", *table.rows[0][1:]]]


@pytest.mark.parametrize(("lead", "bold", "stars"), [(0.1, {1}, 1), (0.0002, {1, 2, 3}, 0)])
def test_only_a_lead_beyond_the_noise_is_starred_or_bold_alone(lead, bold, stars):
    standings = standings_of(study(1, lead=lead))
    for table in (metric_table(standings), overview_table([standings])):
        assert {column for _, column in table.bold} == bold
    assert metric_chart(standings).draw(680).count("<path") == stars


def test_gaps_are_shown_and_explained():
    results = without(study(7), "dataset == 'set 0' and method == 'A'")
    results = without(results, "dataset == 'set 1' and method == 'B' and split == 1")
    table = metric_table(standings_of(results))
    assert table.rows[0][1] == "–"
    assert table.rows[1][2].endswith("(†)")
    assert "over the 5 data sets with no gap" in table.note
    assert "lacks results there: set 0 and set 1." in difference_chart(standings_of(results)).note


def test_splits_never_stand_in_for_data_sets():
    assert not standings_of(study(1)).can_test_ranks
    assert not standings_of(made_up(["A"], ["x", "y"])).can_test_ranks
    assert standings_of(study(2)).can_test_ranks


def test_with_few_data_sets_a_clean_sweep_proves_nothing_of_other_data():
    standings = standings_of(study(4, lead=0.3))
    tests = tables.all_tests(standings)
    assert tests["verdict"].tolist() == ["Too few data sets", *["better"] * 4 * 3]
    assert set(tests["test"]) == {"Friedman", "corrected resampled t-test"}
    assert not tables.pairs_table(standings).bold
    assert set(difference_chart(standings).data["bars"]) == {"1"}
    assert [table.slug for table in tables.overall_tables([standings])] == ["friedman"]


def test_a_clear_order_is_told_alike_by_the_headline_the_tests_and_the_diagram():
    standings = standings_of(study(10))
    assert ranks_verdict(standings) == (
        "On Micro-F1 the methods differ, and A ranks first.",
        "It is not clearly ahead of B.",
    )
    tests = tables.all_tests(standings).groupby("test")["verdict"].agg(list)
    assert tests["Friedman"] == ["They differ"]
    assert tests["Nemenyi"] == ["too close to call", "better", "too close to call"]
    assert (tests["Holm"], tests["Wilcoxon"]) == (["better"] * 2, ["better"] * 3)
    assert [row[4] == "" for row in tables.pairs_table(standings, "C").rows] == [True, False, False]
    assert difference_chart(standings).data["bars"].tolist() == ["1", "1 2", "2"]
    _, scores = tables.overall_tables([standings, standings])
    assert scores.rows[-1] == ["Total", "4", "0", "-4"]


def test_methods_that_tie_everywhere_do_not_differ():
    results = study(15)
    results.values["value"] = 0.5
    friedman, scores = tables.overall_tables([standings_of(results)])
    assert friedman.rows[0][-2:] == ["1.000", "No difference shown"]
    assert scores.rows[-1] == ["Total", "0", "0", "0"]


def marks_and_losers(results, part, metric):
    """By data set and method: those that are not bold, and those that some interval says lose."""
    standings = results.standings(part, [metric])[metric]
    table = metric_table(standings)
    plain = {
        (dataset, method)
        for row, dataset in enumerate(standings.mean.index)
        for column, method in enumerate(standings.mean.columns, 1)
        if (row, column) not in table.bold
    }
    pairs = tables.pair_differences(standings).to_dict("records")
    side = {"better": "second", "worse": "first"}
    return plain, {(p["dataset"], p[side[p["verdict"]]]) for p in pairs if p["verdict"] in side}


def test_a_cell_is_bold_exactly_if_no_interval_says_that_it_loses():
    recorded = read_folder(recorded_folder("lc-rakel"))
    for metric in recorded.experiment.metrics:
        plain, losers = marks_and_losers(recorded, recorded.parts["methods"], metric)
        assert plain == losers
        assert metric != "example_f1" or ("emotions", "ML-kNN") in plain


def test_on_one_test_file_the_marks_follow_the_bootstrap():
    pair = replace(mlcore.load_dataset("photos").sample(120), n_train=80)
    results = mlcore.compare(pair, ["br", "majority"], given_test=True)._results
    plain, losers = marks_and_losers(results, results.everything, "micro_f1")
    assert plain == losers == {(pair.name, "Majority")}


@pytest.mark.parametrize(("p", "text"), [(0.0497, "0.04970"), (0.2, "0.200"), (1e-9, "< 0.001")])
def test_a_p_value_shows_its_side_of_the_level(p, text):
    assert p_value(p) == text
