"""Whatever shows a result's numbers also says what they are."""

from dataclasses import replace

import pytest

import mlcore
from mlcore.cli import main
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.presets import recorded_folder
from mlcore.experiments.run_folder import folder_files, read_files, read_folder
from mlcore.reports.export import export_files
from mlcore.reports.result_charts import metric_chart, sweep_chart
from mlcore.reports.result_tables import metric_table
from tests.reports.made_up import made_up, standings_of, svg_texts

SETS = ["x", "y", "z"]


def test_the_tables_the_figures_and_the_report_keep_the_protocol_and_the_caveats():
    results = made_up(["A", "B", "C"], SETS)
    results = replace(
        results,
        experiment=replace(results.experiment, versions={"xgboost": "9.9"}),
        values=results.values.query("not (dataset == 'z' and method == 'C' and split == 1)"),
        notes={"fit": ["A on x: m was cut."], "data": ["x: a row was dropped."]},
    )
    results = read_files(folder_files(results))
    files = export_files(results)
    texts = [files[name].decode() for name in ("tables/micro_f1.tex", "methods.txt", "report.html")]
    texts.append(" ".join(svg_texts(metric_chart(standings_of(results)).picture().svg())))
    for text in texts:
        for said in ("1 to 2 of 2 random folds", "C on z (1 of 2 splits)", "m was cut"):
            assert said in text
        assert "2-fold" not in text
    for said in ("a row was dropped", "xgboost 9.9", "too few to call any two ranks different"):
        assert said in texts[2]


def test_cells_that_are_all_equally_unfinished_are_marked_and_none_is_ranked():
    results = made_up(["A", "B"], SETS)
    results = replace(
        results, experiment=replace(results.experiment, protocol=Protocol("folds", 20))
    )
    table, chart = (show(standings_of(results)) for show in (metric_table, metric_chart))
    assert all(cell.endswith("(†)") for row in table.rows[:-1] for cell in row[1:])
    assert (table.rows[-1][1:], table.bold) == (["–", "–"], set())
    assert table.data.loc[0, ["splits", "planned_splits"]].tolist() == [2, 20]
    assert chart.draw(680).count('fill="var(--paper)"') == 2 * len(SETS)
    assert "2 of 20 random folds" in chart.picture().svg()
    assert "20-fold" not in export_files(results)["report.html"].decode()


def test_a_sweep_stars_no_unfinished_value():
    whole = read_folder(recorded_folder("sensitivity"))

    def standings(values):
        results, part = replace(whole, values=values), whole.parts["sweep-2"]
        chart = sweep_chart(results, part, [results.standings(part)["micro_f1"]])
        return chart.data.query("dataset == 'emotions'").set_index("n_trees")["standing"]

    name, values = whole.parts["sweep-2"].swept[2].column, whole.values
    values = values.assign(value=values["value"] + 0.1 * (values.method == name))
    assert standings(values)[80] == "best"
    one_short = standings(values[(values.method != name) | (values.split < 2)])
    assert one_short[one_short == "unfinished"].index.tolist() == [80]
    assert set(standings(values[values.split < 2])) == {"unfinished"}


def test_a_pooled_test_file_is_told_in_python_in_the_folder_and_on_the_command_line(
    tmp_path, capsys
):
    pair = replace(mlcore.load_dataset("photos").sample(40), n_train=30)
    assert "pooled" not in repr(mlcore.compare(pair, "majority", given_test=True))
    result = mlcore.compare(pair, "majority", folds=2, metrics="micro_f1")
    for text in (repr(result), result._repr_html_(), result.plot().svg()):
        assert "pooled" in text
    result.save(tmp_path)
    assert "pooled" in read_folder(tmp_path).context.brief

    file = tmp_path / "experiment.toml"
    file.write_text(file.read_text().replace('numpy = "', 'numpy = "0.'))
    assert main(["run", str(file), "--out", str(tmp_path)]) == 0
    for text in (capsys.readouterr().err, (tmp_path / "tables/micro_f1.tex").read_text("utf-8")):
        assert "pooled" in text
        assert "but this file recorded 0." in text


def test_a_method_that_failed_on_one_split_is_marked_in_python():
    class Fussy(mlcore.MLkNN):
        def fit(self, X, Y):
            if len(X) % 2:
                raise ValueError("odd")
            return super().fit(X, Y)

    with pytest.warns(UserWarning, match="odd"):
        result = mlcore.compare(mlcore.load_dataset("photos").sample(41), [Fussy()], folds=2)
    assert repr(result).count("†") == 1 + 12
    assert "(1 of 2 splits)" in repr(result)
