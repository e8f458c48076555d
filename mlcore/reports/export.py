"""All the files of a finished experiment, with a report that is one HTML file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path

import jinja2
import pandas as pd

from mlcore.data.writing import spreadsheet_csv
from mlcore.evaluation.ranking import Standings
from mlcore.evaluation.significance import MIN_DATASETS
from mlcore.experiments.experiment_file import experiment_source
from mlcore.experiments.results import Part, Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.parallel import stop_if_cancelled
from mlcore.plots.comparison import comparison_points
from mlcore.reports import significance_tables as tests
from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.result_charts import difference_chart, metric_chart, sweep_chart
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table, paper_table
from mlcore.reports.table_formats import TABLE_STYLE, as_html, as_latex
from mlcore.reports.write_up import TEXT_FILE, write_up_files

REPORT_FILE = "report.html"

# For each part that has results, its standings by metric.
ByPart = list[tuple[Part, Mapping[str, Standings]]]


def export_files(results: Results, folder: Path = Path()) -> dict[str, bytes]:
    """Each file's content by its path within ``folder``. No path holds any of the user's text."""
    by_part = _by_part(results)
    files = folder_files(results, folder) | write_up_files(results) | _tables(results, by_part)
    for part, per_metric in by_part:
        # The extras have their figures in the report, so that the folder stays small.
        if results.main_metric in per_metric and part.slug != "with-extras":
            for chart in _charts(results, part, per_metric[results.main_metric]):
                files[f"figures/{chart.slug}.pdf"] = chart.picture().pdf()
    source = package_files(__package__).joinpath("report.html.jinja").read_text("utf-8")
    report = jinja2.Template(source, autoescape=True, trim_blocks=True).render(
        experiment=results.experiment,
        context=results.context,
        notes=results.all_notes,
        sections=dict(_sections(results, by_part)),
        methods=files[TEXT_FILE].decode(),
        source=experiment_source(files[EXPERIMENT_FILE]),
        table_style=TABLE_STYLE,
        as_html=as_html,
    )
    return folder_files(results, folder, files | {REPORT_FILE: report.encode()})


def table_files(results: Results) -> dict[str, bytes]:
    """Those of the files that hold the means and the tests, as CSV and as LaTeX."""
    return _tables(results, _by_part(results))


def _by_part(results: Results) -> ByPart:
    found = [(part, results.standings(part)) for part in results.parts.values()]
    return [(part, per_metric) for part, per_metric in found if per_metric]


def _tables(results: Results, by_part: ByPart) -> dict[str, bytes]:
    latex: dict[str, list[str]] = {}
    frames: dict[str, list[pd.DataFrame]] = {"summary.csv": [], "tests.csv": []}
    for part, per_metric in by_part:
        for name, standings in per_metric.items():
            stop_if_cancelled()
            table = paper_table(standings)
            if part.slug != "methods":
                table = replace(table, slug=f"{part.slug}_{name}")
            latex.setdefault(f"tables/{name}.tex", []).append(as_latex(table))
            frames["summary.csv"].append(comparison_points(standings).assign(part=part.title))
            frames["tests.csv"].append(tests.all_tests(standings).assign(part=part.title))
    if results.evidence and not results.evidence.choices.empty:
        frames["choices.csv"] = [results.evidence.choices]
    files = {name: "\n".join(tables).encode() for name, tables in latex.items()}
    return files | {name: spreadsheet_csv(pd.concat(own)) for name, own in frames.items() if own}


def _charts(results: Results, part: Part, standings: Standings) -> list[Chart]:
    if part.swept:
        return [sweep_chart(results, part, [standings])]
    if not standings.can_test_ranks:
        return [metric_chart(standings)]
    return [metric_chart(standings), difference_chart(standings)]


def _sections(results: Results, by_part: ByPart) -> Iterator[tuple[str, list[ReportTable | Chart]]]:
    yield "Data", [dataset_table(results)]
    for part, per_metric in by_part:
        prefix = "" if part.slug == "methods" else f"{part.title}: "
        everything = list(per_metric.values())
        yield f"{prefix}Overview", [overview_table(everything), *tests.overall_tables(everything)]
        for standings in everything:
            stop_if_cancelled()
            exhibits: list[ReportTable | Chart] = [metric_table(standings)]
            exhibits += _charts(results, part, standings)
            n_datasets, n_methods = standings.complete_ranks.shape
            if n_methods > 1 and n_datasets >= MIN_DATASETS:
                exhibits.append(tests.pairs_table(standings))
            elif n_methods > 1 and not part.swept:
                exhibits.append(tests.intervals_table(standings))
            yield prefix + standings.metric.title, exhibits
