from dataclasses import replace

import pytest

from mlcore.reports import significance_tables as tables
from mlcore.reports.exhibits import p_value
from mlcore.reports.result_charts import metric_chart
from mlcore.reports.result_tables import metric_table, overview_table
from mlcore.reports.verdicts import why_untested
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
    assert table.data["B mean"][0] == 0.8
    assert overview_table([standings_of(results)]).rows == [["Micro-F1 ↑", *table.rows[0][1:]]]


@pytest.mark.parametrize(("lead", "bold", "stars"), [(0.1, {1}, 1), (0.0002, {1, 2, 3}, 0)])
def test_only_a_lead_beyond_the_noise_is_starred_or_bold_alone(lead, bold, stars):
    standings = standings_of(study(1, lead=lead))
    for table in (metric_table(standings), overview_table([standings])):
        assert {column for _, column in table.bold} == bold
    assert metric_chart(standings).drawing.data[0].marker.symbol.count("star") == stars


def test_gaps_are_shown_and_explained():
    results = without(study(7), "dataset == 'set 0' and method == 'A'")
    results = without(results, "dataset == 'set 1' and method == 'B' and split == 1")
    table = metric_table(standings_of(results))
    assert table.rows[0][1] == "–"
    assert table.rows[1][2].endswith("(†)")
    assert "over the 5 data sets with no gap" in table.note
    assert "lacks results there: set 0 and set 1." in tables.metric_verdict(standings_of(results))


def test_splits_never_stand_in_for_data_sets():
    assert "too few to conclude anything" in why_untested(standings_of(study(1)))
    assert "two methods" in why_untested(standings_of(made_up(["A"], ["x", "y"])))


def test_with_few_data_sets_a_clean_sweep_proves_nothing():
    standings = standings_of(study(4))
    assert "4 data sets are too few" in tables.metric_verdict(standings)
    assert not tables.holm_table(standings).bold
    assert not tables.nemenyi_table(standings).bold
    assert set(tables.difference_chart(standings).data["bars"]) == {"1"}
    assert "no Wilcoxon scores" in tables.scores_table([standings])


def test_a_clear_order_is_told_in_words():
    standings = standings_of(study(10))
    assert "more than chance would explain (Friedman p < 0.001)" in tables.metric_verdict(standings)
    assert tables.nemenyi_table(standings).note.endswith("A is better than C.")
    assert tables.holm_table(standings, "C").note == "C is significantly worse than A and B."
    assert tables.difference_chart(standings).data["bars"].tolist() == ["1", "1 2", "2"]
    scores = tables.scores_table([standings, standings])
    assert scores.rows[-1] == ["Total", "4", "0", "-4"]
    assert scores.note.endswith("A ≻ B ≻ C.")


def test_methods_that_tie_everywhere_do_not_differ():
    results = study(15)
    results.values["value"] = 0.5
    standings = standings_of(results)
    assert tables.friedman_table([standings]).rows[0][-2:] == ["1.000", "No difference shown"]
    assert tables.scores_table([standings]).note.endswith("The totals give no order.")


@pytest.mark.parametrize(("p", "text"), [(0.0497, "0.04970"), (0.2, "0.200"), (1e-9, "< 0.001")])
def test_a_p_value_shows_its_side_of_the_level(p, text):
    assert p_value(p) == text
