"""Ranking a visitor's own method with the rest, from its scores."""

from collections.abc import Sequence

import streamlit as st

from mlcore.data.errors import DatasetError
from mlcore.data.formats.source import Source
from mlcore.data.sources.made import Brought
from mlcore.experiments import own_scores
from mlcore.experiments.results import Results
from mlcore.files import zipped
from mlcore.ui.compare.running import Shown
from mlcore.ui.shell.elements import download, literal, notes
from mlcore.ui.shell.glossary import explain
from mlcore.ui.shell.server import visitor
from mlcore.wording import counted

MAX_METHODS = 10
Kept = dict[str, own_scores.Measured]


def kept_scores() -> Kept:
    """By the methods' names. They last as long as an upload does."""
    stored = Brought(visitor(), "scores")
    try:
        return {name: own_scores.read_measured(file) for name, file in stored.read().items()}
    except DatasetError as error:
        st.error(literal(error))
        st.button("Remove the stored scores", on_click=stored.delete)
        return {}


def _keep(scores: Kept) -> None:
    files = {name: own_scores.measured_file(measured) for name, measured in scores.items()}
    Brought(visitor(), "scores").write(files)


def with_added(results: Results, kept: Kept) -> Results:
    taken = _names(results)
    for name, measured in kept.items():
        if name not in taken:
            results = own_scores.with_scores(results, name, measured)
    return results


def show(shown: Shown, kept: Kept) -> None:
    results = shown.results
    tasks = own_scores.tasks(results.experiment, shown.datasets())
    here = {task.data.name for task in tasks}
    if absent := [name for name in results.datasets["dataset"] if name not in here]:
        st.warning(
            f"Scores can be measured only on data that is on this machine, unchanged. That leaves "
            f"out {literal(', '.join(absent))}. The Data page downloads the benchmark sets."
        )
    if tasks:
        st.markdown(
            "**1. Take the splits.** For each data set the zip has the rows as ARFF, each row's "
            "role in each split, and a scores file to fill in. Rows and splits count from 0."
        )
        download("Splits", lambda: zipped(own_scores.split_files(tasks)), "splits.zip")
        st.markdown(
            "**2. Run your method.** For each split, learn from its training rows alone, and give "
            "each test row a score for each label. Higher means more likely."
        )
        _score_form(results, tasks, kept)
    for position, name in enumerate(kept):
        _show_added(results, kept, name, position)


def _score_form(results: Results, tasks: Sequence[own_scores.Task], kept: Kept) -> None:
    with st.form("own-scores", border=False):
        files = st.file_uploader(
            "**3. Upload the scores files**", accept_multiple_files=True, help=explain("Own scores")
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", "My method", max_chars=60, help=explain("Own scores"))
            cutoff = st.number_input("Yes above", value=0.5, format="%g", help=explain("Threshold"))
            submitted = st.form_submit_button("Rank it with the rest", type="primary")
    if not submitted:
        return
    name = " ".join(name.split())
    try:
        if not files:
            raise ValueError("Choose the scores files first.")
        if not name or name in _names(results):
            raise ValueError("Give your method a name that no other method here has.")
        if name not in kept and len(kept) >= MAX_METHODS:
            raise ValueError(f"You can add {MAX_METHODS} methods. Remove one first.")
        sources = [Source(file.name, file.getvalue()) for file in files]
        with st.spinner("Measuring your scores…"):
            measured, remarks = own_scores.measure_scores(
                sources, results.experiment, tasks, cutoff
            )
        measured = kept.get(name, {}) | measured
        _keep(kept | {name: measured})
    except ValueError as error:
        st.error(literal(error))
        return
    kept[name] = measured
    notes(remarks)


def _show_added(results: Results, kept: Kept, name: str, position: int) -> None:
    def n_splits(of: Results, start: int = 0) -> int:
        return len(of.values[start:].drop_duplicates(["dataset", "split"]))

    added = own_scores.with_scores(results, name, kept[name])
    own = n_splits(added, len(results.values))
    told = "It is ranked on each data set where it has them all."
    if not own and kept[name]:
        _, protocol, seed, _ = next(iter(kept[name]))
        told = f"To see it, choose its data and its splits: {protocol.describe()}, seed {seed}."
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(
            f"**{literal(name)}** has scores for {own} of the {counted(n_splits(added), 'split')} "
            f"here. {told}",
            width="stretch",
        )
        others = {other: scores for other, scores in kept.items() if other != name}
        st.button("Remove", f"remove-{position}", on_click=_keep, args=(others,))


def _names(results: Results) -> set[str]:
    return {
        text for part in results.parts.values() for pair in part.titles.items() for text in pair
    }
