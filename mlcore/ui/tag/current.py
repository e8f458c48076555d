"""The visitor's sheet and decisions, and the stored model that suggests its tags."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlcore.api.plans import Plan, digest
from mlcore.api.tagging import DEFAULT_PRECISION, DEFAULT_SECONDS, Tagging
from mlcore.data.caching import per_dataset
from mlcore.data.errors import DatasetError
from mlcore.data.sources.decisions import Decided, Decisions
from mlcore.tagging.kept import KeptSuggestions
from mlcore.tagging.learning import Suggestions
from mlcore.tagging.sheet import Edits, Sheet
from mlcore.ui.shell import address, background, page, sources, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor
from mlcore.wording import counted

_REFUSAL = "decision-refusal"
_sheet = per_dataset(Sheet)


@dataclass(frozen=True)
class Work:
    """What every view starts from. It is about the whole table, even during a row sample."""

    sheet: Sheet
    decisions: Decisions
    decided: Decided

    @property
    def edits(self) -> Edits:
        accepted = [pair for pair, is_accepted in self.decided.suspects.items() if is_accepted]
        return Edits(self.decided.answers, accepted)


def store(decisions: Decisions, kind: str, changes: Mapping[Any, Any]) -> None:
    """Change some of the "answers", "suspects" or "descriptions". None takes one back."""
    try:
        with decisions.changing() as decided:
            stored = getattr(decided, kind)
            for key, value in changes.items():
                stored.pop(key, None)
                if value is not None:
                    stored[key] = value
    except DatasetError as error:
        st.session_state[_REFUSAL] = str(error)


def current_work() -> Work:
    """If the stored decisions cannot be read, the page says so and ends."""
    source = sources.current_source()
    data = sources.load(source)
    decisions = Decisions(visitor(), source, data)
    refusal = st.session_state.pop(_REFUSAL, None)
    if refusal:
        st.error(literal(refusal))
    try:
        return Work(_sheet(data), decisions, decisions.read())
    except DatasetError as error:
        st.error(literal(error))
        st.button("Start again", on_click=decisions.delete)
        st.stop()


def current_tagging(work: Work) -> Tagging | None:
    """None while the page offers to tag the rest, or is at it."""
    plan = learning_plan(work)
    job = background.BOARD.get(visitor(), plan.key)
    if job and job.ended.is_set() and not job.error:
        background.BOARD.drop(visitor(), plan.key)
        job = None
    suggestions = None if job else _stored(work)
    if suggestions:
        precision = widgets.read_number("precision", round(100 * DEFAULT_PRECISION), 10, 99)
        return Tagging(suggestions, work.edits, precision / 100)
    n_open = int(work.sheet.is_open.sum()) - len(work.decided.answers)
    page.answer(
        f"{counted(int(work.sheet.is_row.sum()) - n_open, 'row')} already tagged, and "
        f"{n_open:,} to go.",
        "A model learns from your tags and suggests the rest. No text leaves this machine.",
    )
    job = background.run("tag", plan, button="Tag the rest", ask=True)
    if job and job.running:
        st.fragment(_show_stage, run_every=0.5)(job.items)
    elif job and job.ended.is_set() and not job.error:
        st.rerun()
    elif sources.current_source() == sources.opening():
        words = "This is a generated sample. Upload your own sheet"
        address.link("data", words, icon=":material/upload:")
    return None


def learning_plan(work: Work, earlier: Suggestions | None = None) -> Plan:
    """A sheet has one at a time. It runs a race, or else fits the ``earlier`` winner again."""
    made = sources.current_made()

    def learn() -> Iterator[dict[str, Any]]:
        # The job's one result, which it keeps up to date.
        stage = {"doing": "Starting", "share": 0.0}
        yield stage
        KeptSuggestions(made, work.sheet).learn(
            work.edits,
            work.decided.descriptions,
            earlier,
            lambda doing, share: stage.update(doing=doing, share=share),
        )

    seconds = DEFAULT_SECONDS / 4 if earlier else DEFAULT_SECONDS
    return Plan(digest(["tag", str(made.folder)]), "Learning", learn, seconds, total=0)


def _show_stage(stages: list[dict[str, Any]]) -> None:
    for stage in stages:
        st.caption(f"{stage['doing']}: {stage['share']:.0%}")


def _stored(work: Work) -> Suggestions | None:
    kept = KeptSuggestions(sources.current_made(), work.sheet)
    try:
        return _suggestions(kept.stamp, id(work.sheet), kept)
    except ValueError as error:
        st.error(literal(error))
        return None


# The arguments without an underscore tell the cache when to read again.
@st.cache_resource(max_entries=1, scope="session", show_spinner="Opening your model…")
def _suggestions(stamp: str | None, identity: int, _kept: KeptSuggestions) -> Suggestions | None:
    return _kept.load()
