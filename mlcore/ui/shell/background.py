"""Work in the background, as a page sees it: an estimate, progress, Cancel, and results so far."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mlcore.engine.estimates import Forecast, rough_duration
from mlcore.engine.jobs import Job, JobBoard
from mlcore.engine.memory import TooLarge, threads_that_fit
from mlcore.engine.units import Unit
from mlcore.ui.shell import address, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

BOARD = JobBoard()
# Longer work than this waits for a click.
UNASKED_SECONDS = 10.0
# A page waits this long for new work, so that quick results come without a flash of progress.
PATIENCE_SECONDS = 0.8
# A page that is opening waits longer: drawing progress would slow the work, and no slider waits.
OPENING_SECONDS = 2.4
REDRAW_SECONDS = 1.0


@dataclass(frozen=True)
class Work:
    """Something that a page needs done.

    Attributes
    ----------
    key : equal for equal work.
    produce : yields the ``total`` results. It runs in a thread, so it cannot use Streamlit.
    seconds : a rough estimate; or if ``total`` is 0, the time that it may take.
    head_start : how many results will come at once, from the store.
    rows : the most rows of any data set in it, if a row sample would make it quicker.
    units : what it will fit, if that is known. They must fit in memory, and refine the time left.
    """

    key: str
    title: str
    produce: Callable[[], Iterable[Any]]
    seconds: float
    total: int = 1
    head_start: int = 0
    rows: int = 0
    units: Sequence[Unit] = ()


def begin(page: str) -> None:
    """For the shell, before the page runs."""
    is_opening = st.session_state.get("_last-page") != page
    st.session_state["_last-page"] = page
    st.session_state["_patient-until"] = time.monotonic() + OPENING_SECONDS * is_opening


def run(slot: str, work: Work, *, button: str = "Run", ask: bool = False) -> Job | None:
    """Show ``work``'s state, and give its job once it has one; ``job.items`` grows.

    Quick work starts at once, unless ``ask``. ``slot`` names this place on the page: when its work
    changes, the earlier work stops unless it was asked for. The page reruns as results come.
    """
    owner, store = visitor(), state.result_store()
    release(slot, keep=work.key)
    job = BOARD.get(owner, work.key)
    if job is None:
        if not _fits_in_memory(slot, work):
            return None
        # An open run was asked for before the server restarted.
        if store.is_open_run(work.key):
            job = _start(work, asked=True)
        elif work.seconds <= UNASKED_SECONDS and not ask:
            job = _start(work, asked=False)
            st.session_state.setdefault("_unasked", {})[slot] = work.key
        if job:
            opening = st.session_state.get("_patient-until", 0) - time.monotonic()
            job.ended.wait(max(PATIENCE_SECONDS, opening))
    if job and job.running:
        st.fragment(_progress, run_every=0.5)(slot, work.key, job, len(job.items), time.monotonic())
    elif job and job.error:
        st.error(literal(job.error))
        _offer(slot, work, "Try again", None)
    elif job is None or (job.stop.is_set() and len(job.items) < job.total):
        _offer(slot, work, button, job)
    return job


def release(slot: str, keep: str | None = None) -> None:
    """Stop the work that ``slot`` started unasked, unless that is ``keep``."""
    unasked = st.session_state.setdefault("_unasked", {})
    if unasked.get(slot, keep) != keep:
        key = unasked.pop(slot)
        if key in BOARD.running(visitor()) and key not in unasked.values():
            BOARD.drop(visitor(), key)


def running_elsewhere() -> None:
    """The visitor's long runs, each with its progress, a link and Cancel, for the sidebar."""
    if _asked_for():
        st.fragment(_running_list, run_every=2)()


def _fits_in_memory(slot: str, work: Work) -> bool:
    try:
        threads_that_fit(work.units)
    except TooLarge as refusal:
        st.error(literal(f"{refusal.cause} Choose another method, or a sample of the rows."))
        _offer_sample(slot, refusal.rows)
        return False
    return True


def _start(work: Work, *, asked: bool) -> Job:
    store = state.result_store()
    link = (address.page(), address.current()) if asked else None
    forecast = Forecast(work.units, store) if work.units else None
    job = Job(work.title, work.total, work.seconds, work.head_start, link, forecast)

    def produce() -> Iterable[Any]:
        try:
            yield from work.produce()
        finally:
            # Cancel closes the run itself; a stop from the server's shutdown must leave it open.
            if asked and not job.stop.is_set():
                store.close_run(work.key)

    if asked:
        store.open_run(work.key)
    return BOARD.start(visitor(), work.key, job, produce)


def _start_and_wait(work: Work) -> None:
    _start(work, asked=True).ended.wait(PATIENCE_SECONDS)


def _cancel(key: str) -> None:
    if job := BOARD.get(visitor(), key):
        job.stop.set()
    state.result_store().close_run(key)


def _offer(slot: str, work: Work, button: str, cancelled: Job | None) -> None:
    done = max(len(cancelled.items) if cancelled else 0, work.head_start)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        so_far = f" {done} of {work.total} results are in." if done else ""
        needs = f"needs {rough_duration(work.seconds)}, as a rough estimate"
        needs = needs if work.total else f"takes up to {work.seconds:,.0f} seconds"
        st.markdown(
            f"{'Cancelled. ' if cancelled else ''}{literal(work.title)} {needs}.{so_far}",
            width="stretch",
        )
        st.button(
            "Resume" if cancelled else button,
            key=f"start-{slot}",
            type="primary",
            on_click=_start_and_wait,
            args=(work,),
        )
        size = 1000 if work.rows >= 2000 else 300
        if work.rows >= 1.5 * size and work.seconds > UNASKED_SECONDS:
            _offer_sample(slot, size)


def _offer_sample(slot: str, size: int) -> None:
    st.button(
        f"Use a sample of {size:,} rows",
        key=f"sample-{slot}",
        on_click=address.write,
        args=({"sample": size},),
    )


def _progress(slot: str, key: str, job: Job, drawn: int, drawn_at: float) -> None:
    # Heavy pages are redrawn less often as a run goes on, which leaves the cores to the run.
    pause = REDRAW_SECONDS + min(4.0, (drawn_at - job.started) / 20)
    if not job.running or (len(job.items) > drawn and time.monotonic() - drawn_at > pause):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", key=f"progress-{slot}"):
        _bar(job)
        st.button("Cancel", key=f"cancel-{slot}", on_click=_cancel, args=(key,))


def _bar(job: Job) -> None:
    elapsed, left = time.monotonic() - job.started, job.seconds_left
    share = len(job.items) / job.total if job.total > 1 else elapsed / (elapsed + left + 1e-9)
    count = f" {len(job.items)} of {job.total} done," if job.total > 1 else ""
    st.progress(min(share, 1.0), f"{literal(job.title)}:{count} {rough_duration(left)} left")


def _asked_for() -> dict[str, Job]:
    return {key: job for key, job in BOARD.running(visitor()).items() if job.link}


def _running_list() -> None:
    for key, job in _asked_for().items():
        with st.container(border=True, key=f"running-{key}"):
            _bar(job)
            with st.container(horizontal=True, vertical_alignment="center"):
                address.link(job.link[0], "Show", job.link[1])
                st.button("Stop", key=f"stop-{key}", on_click=_cancel, args=(key,), type="tertiary")
