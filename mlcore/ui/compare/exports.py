"""The Report view: the same files that ``mlcore run`` writes."""

from collections.abc import Callable

import streamlit as st

from mlcore.data.saving import mulan_zip
from mlcore.experiments.run_folder import EXPERIMENT_FILE, VALUES_FILE, folder_files
from mlcore.files import zipped
from mlcore.reports.export import REPORT_FILE, export_files
from mlcore.reports.folder import scores_files
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell import page
from mlcore.ui.shell.elements import download


def show(shown: Shown) -> None:
    def everything() -> bytes:
        data = {path: mulan_zip(upload) for path, upload in shown.uploads.items()}
        return zipped(export_files(shown.results) | data)

    page.answer("Every table and figure, ready for a paper.", shown.results.context.protocol)
    _offer(
        "Everything",
        everything,
        "comparison.zip",
        "A LaTeX table for each metric, the figures as PDF, the tests, a methods paragraph with "
        "its references, any data that you uploaded, and the next three files.",
    )
    _offer(
        "HTML report",
        lambda: export_files(shown.results)[REPORT_FILE],
        REPORT_FILE,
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
        f"`mlcore run {EXPERIMENT_FILE} --out FOLDER` gives the same numbers again.",
    )
    if shown.results.evidence:
        _offer(
            "Each row's scores",
            lambda: zipped(scores_files(shown.results)),
            "scores.zip",
            "Every test row's true labels, predictions and scores, as CSV for each data set.",
        )


def _offer(label: str, content: Callable[[], bytes], file_name: str, words: str) -> None:
    left, right = st.columns([1, 2.6], vertical_alignment="center")
    with left:
        download(label, content, file_name, width="stretch")
    right.markdown(words)
