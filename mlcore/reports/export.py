"""All the files of a finished experiment, with a report that is one HTML file."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.experiments.experiment_file import experiment_source
from mlcore.experiments.results import Part, Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.parallel import stop_if_cancelled
from mlcore.plots.vector import drawn
from mlcore.reports import significance_tables as tests
from mlcore.reports.detail_tables import intervals_table, label_table, tuning_tables
from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.result_charts import metric_chart, sensitivity_chart, sweep_cautions
from mlcore.reports.result_tables import dataset_table, metric_table, overview_table
from mlcore.reports.table_formats import FORMATS, TABLE_STYLE, as_html
from mlcore.reports.verdicts import why_untested
from mlcore.reports.write_up import TEXT_FILE, write_up_files

REPORT_FILE = "report.html"

_STYLE = """
body {font: 15px/1.45 system-ui, sans-serif; max-width: 68em; margin: 2em auto; padding: 0 1em;
  color: #222; background: #fff}
h2 {margin-top: 2em} figure {margin: 1.5em 0} figcaption {color: #555; margin-top: .4em}
img {max-width: 100%} pre {overflow-x: auto} nav {columns: 18em} nav a {display: block}
"""


def export_files(
    results: Results, folder: Path = Path(), *, pictures: bool = True
) -> dict[str, bytes]:
    """Each file's content by its path within ``folder``. No path holds any of the user's text."""
    files = folder_files(results, folder) | write_up_files(results)
    links, body = [], []
    for number, section in enumerate(sections(results)):
        links.append(f'<a href="#section-{number}">{escape(section.title)}</a>')
        body.append(f'<h2 id="section-{number}">{escape(section.title)}</h2>')
        for item in section.items:
            stop_if_cancelled()
            body.append(
                f"<p>{escape(item)}</p>" if isinstance(item, str) else _add(item, files, pictures)
            )
    experiment = results.experiment
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(experiment.title)}</title><style>{_STYLE}{TABLE_STYLE}</style>",
        f"<h1>{escape(experiment.title)}</h1>",
        f"<p>{escape(experiment.description)} {escape(results.context.protocol)}</p>",
        *(f"<p><small>{escape(note)}</small></p>" for note in results.all_notes),
        f"<nav>{''.join(links)}</nav>",
        *body,
        f"<h2>Methods</h2><p>{escape(files[TEXT_FILE].decode())}</p>",
        "<h2>Experiment file</h2>",
        f"<pre>{escape(experiment_source(files[EXPERIMENT_FILE]))}</pre></html>\n",
    ]
    return files | {REPORT_FILE: "\n".join(page).encode()}


def exported_paths(report: str) -> list[str]:
    """Where the tables and figures of that report may lie, beside it."""
    places = [f"tables/{{}}.{suffix}" for suffix in FORMATS]
    places += [f"figures/{{}}.{suffix}" for suffix in ("svg", "pdf", "csv")]
    slugs = re.findall(r'<figure data-slug="([\w-]+)">', report)
    return [place.format(slug) for slug in slugs for place in places]


def _add(item: ReportTable | Chart, files: dict[str, bytes], pictures: bool) -> str:
    """Put the item's files among ``files``, and give its HTML."""
    if isinstance(item, ReportTable):
        files |= {f"tables/{item.slug}.{suffix}": write(item) for suffix, write in FORMATS.items()}
        shown = f"{as_html(item)}<figcaption>{escape(item.caption)}</figcaption>"
    else:
        forms = drawn(item.drawing, item.caption) if pictures else {}
        files |= {f"figures/{item.slug}.{suffix}": content for suffix, content in forms.items()}
        files[f"figures/{item.slug}.csv"] = spreadsheet_csv(item.data)
        source = f"data:image/svg+xml;base64,{b64encode(forms.get('svg', b'')).decode()}"
        shown = f'<img alt="{escape(item.caption)}" src="{source}">'
    return f'<figure data-slug="{item.slug}">{shown}</figure>'


@dataclass(frozen=True)
class Section:
    title: str
    items: list[ReportTable | Chart | str]


def sections(results: Results) -> Iterator[Section]:
    """Slugs are distinct: those of any part but the plain comparison begin with the part's."""
    yield Section("Data", [dataset_table(results)])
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
    if tuning := tuning_tables(results):
        yield Section("Tuning", [*tuning])
    plain = {v.name: v.title for v in results.experiment.variants() if not v.swept}
    labels = [label_table(results, Part("", "", plain), name) for name in results.planned.index]
    if any(labels):
        yield Section("Each label", [table for table in labels if table])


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
            items += filter(None, [intervals_table(results, part, standings.metric.name)])
        if not why_untested(standings):
            items += [tests.metric_verdict(standings), tests.difference_chart(standings)]
            items += [tests.nemenyi_table(standings), tests.holm_table(standings)]
            items.append(tests.pairs_table(standings))
        yield Section(standings.metric.title, items)
