"""Everything that is said about a set of results, in the order of the report."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mlcore.experiments.results import Part, Results
from mlcore.parallel import stop_if_cancelled
from mlcore.reports import significance_tables as tests
from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.result_charts import metric_chart, sensitivity_chart, sweep_cautions
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table
from mlcore.reports.verdicts import why_untested


@dataclass(frozen=True)
class Section:
    title: str
    items: list[ReportTable | Chart | str]


def sections(results: Results) -> Iterator[Section]:
    """Slugs are distinct: those of any part but the plain comparison begin with the part's."""
    yield Section("Data", [dataset_table(results.datasets)])
    for part in results.parts.values():
        if results.values_of(part).empty:
            continue
        prefix = "" if part.slug == "methods" else f"{part.slug}_"
        for section in _part_sections(results, part):
            stop_if_cancelled()
            items = [
                item if isinstance(item, str) else replace(item, slug=prefix + item.slug)
                for item in section.items
            ]
            title = f"{part.title}: {section.title}" if prefix else section.title
            yield Section(title, items)


def _part_sections(results: Results, part: Part) -> Iterator[Section]:
    per_metric = list(results.standings(part).values())
    if not per_metric:
        return
    testable = [standings for standings in per_metric if not why_untested(standings)]
    overview: list[ReportTable | Chart | str] = [overview_table(per_metric)]
    if testable:
        overview += [tests.friedman_table(testable), tests.scores_table(testable)]
    else:
        overview.append(str(why_untested(per_metric[0])))
    yield Section("Overview", overview)
    if part.swept:
        curves: list[ReportTable | Chart | str] = []
        for name in results.values_of(part)["dataset"].unique():
            curves += [sensitivity_chart(results, part, name), *sweep_cautions(results, part, name)]
        yield Section("Sensitivity", curves)
    for standings in per_metric:
        items: list[ReportTable | Chart | str] = [metric_table(standings)]
        if not part.swept:
            items.append(metric_chart(standings))
        if not why_untested(standings):
            items += [tests.metric_verdict(standings), tests.difference_chart(standings)]
            items += [tests.nemenyi_table(standings), tests.holm_table(standings)]
            items.append(tests.pairs_table(standings))
        yield Section(standings.metric.title, items)
