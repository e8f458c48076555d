"""The Report view: the same files that ``mlcore run`` writes."""

from collections.abc import Callable

import streamlit as st

from mlcore.data.saving import mulan_zip
from mlcore.experiments.run_folder import EXPERIMENT_FILE, VALUES_FILE, folder_files
from mlcore.reports.archive import zipped
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import download


def show(shown: Shown) -> None:
    def everything() -> bytes:
        data = {path: mulan_zip(upload) for path, upload in shown.uploads.items()}
        return zipped(_exported(shown) | data)

    page.answer("Every table and figure, ready for a paper.", shown.results.context.protocol)
    _offer(
        "Everything",
        everything,
        "comparison.zip",
        "Each table as CSV, Markdown and LaTeX, each figure as SVG and PDF, a methods paragraph "
        "with BibTeX, and the next three files"
        f"{', with the data that you uploaded' * bool(shown.uploads)}. "
        "It takes some seconds to make.",
    )
    _offer(
        "HTML report",
        lambda: _exported(shown)["report.html"],
        "report.html",
        "All tables, tests and figures in one HTML file, which needs no network.",
    )
    _offer(
        "Per-split values",
        lambda: folder_files(shown.results)[VALUES_FILE],
        VALUES_FILE,
        "One row for each data set, method, split and metric, unrounded.",
    )
    _offer(
        "Experiment file",
        lambda: folder_files(shown.results)[EXPERIMENT_FILE],
        EXPERIMENT_FILE,
        "The settings, seed, data hashes and versions. "
        f"`mlcore run {EXPERIMENT_FILE} --out FOLDER` gives the same numbers again"
        f"{', beside the data folder of the zip' * bool(shown.uploads)}.",
    )
    if shown.results.evidence:
        _offer(
            "Each row's scores",
            lambda: zipped(_scores(shown)),
            "scores.zip",
            "Every test row's true labels, predictions and scores, as CSV for each data set.",
        )


def _scores(shown: Shown) -> dict[str, bytes]:
    from mlcore.reports.folder import scores_files

    return scores_files(shown.results)


def _exported(shown: Shown) -> dict[str, bytes]:
    # It brings in Matplotlib and SciPy's statistics, which the page has no other need of.
    from mlcore.reports.export import export_files

    return export_files(shown.results)


def _offer(label: str, content: Callable[[], bytes], file_name: str, words: str) -> None:
    left, right = st.columns([1, 2.6], vertical_alignment="center")
    with left:
        download(label, content, file_name, width="stretch")
    right.markdown(words)
