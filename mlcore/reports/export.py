"""All the files of a finished experiment, with a report that is one HTML file."""

import re
from base64 import b64encode
from html import escape
from pathlib import Path

from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.experiments.experiment_file import experiment_source
from mlcore.experiments.results import Results
from mlcore.experiments.run_folder import EXPERIMENT_FILE, folder_files
from mlcore.parallel import stop_if_cancelled
from mlcore.plots.vector import as_svg
from mlcore.reports.contents import sections
from mlcore.reports.exhibits import Chart, ReportTable
from mlcore.reports.table_formats import FORMATS, TABLE_STYLE, as_html

REPORT_FILE = "report.html"

_STYLE = """
body {font: 15px/1.45 system-ui, sans-serif; max-width: 68em; margin: 2em auto; padding: 0 1em;
  color: #222; background: #fff}
h2 {margin-top: 2em} figure {margin: 1.5em 0} figcaption {color: #555; margin-top: .4em}
img {max-width: 100%} pre {overflow-x: auto} nav {columns: 18em} nav a {display: block}
"""


def export_files(results: Results, folder: Path = Path()) -> dict[str, bytes]:
    """Each file's content by its path within ``folder``. No path holds any of the user's text."""
    files = folder_files(results, folder)
    links, body = [], []
    for number, section in enumerate(sections(results)):
        links.append(f'<a href="#section-{number}">{escape(section.title)}</a>')
        body.append(f'<h2 id="section-{number}">{escape(section.title)}</h2>')
        for item in section.items:
            stop_if_cancelled()
            body.append(f"<p>{escape(item)}</p>" if isinstance(item, str) else _add(item, files))
    experiment = results.experiment
    page = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(experiment.title)}</title><style>{_STYLE}{TABLE_STYLE}</style>",
        f"<h1>{escape(experiment.title)}</h1>",
        f"<p>{escape(experiment.description)} {escape(experiment.describe())}</p>",
        f"<nav>{''.join(links)}</nav>",
        *body,
        "<h2>Experiment file</h2>",
        f"<pre>{escape(experiment_source(files[EXPERIMENT_FILE]))}</pre></html>\n",
    ]
    return files | {REPORT_FILE: "\n".join(page).encode()}


def exported_paths(report: str) -> list[str]:
    """Where the tables and figures of that report may lie, beside it."""
    places = [*(f"tables/{{}}.{suffix}" for suffix in FORMATS), "figures/{}.svg", "figures/{}.csv"]
    slugs = re.findall(r'<figure data-slug="([\w-]+)">', report)
    return [place.format(slug) for slug in slugs for place in places]


def _add(item: ReportTable | Chart, files: dict[str, bytes]) -> str:
    """Put the item's files among ``files``, and give its HTML."""
    if isinstance(item, ReportTable):
        files |= {f"tables/{item.slug}.{suffix}": write(item) for suffix, write in FORMATS.items()}
        shown, caption = as_html(item), item.note
    else:
        svg = files[f"figures/{item.slug}.svg"] = as_svg(item.figure)
        files[f"figures/{item.slug}.csv"] = spreadsheet_csv(item.data)
        source = f"data:image/svg+xml;base64,{b64encode(svg).decode()}"
        shown = f'<img alt="{escape(item.title)}" src="{source}">'
        caption = f"{item.title}. {item.note}"
    shown += f"<figcaption>{escape(caption)}</figcaption>"
    return f'<figure data-slug="{item.slug}">{shown}</figure>'
