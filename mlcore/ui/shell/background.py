"""Work in the background, as a page sees it: an estimate, progress, Cancel, and results so far."""

import time
from collections.abc import Callable, Iterable

import streamlit as st

from mlcore.api.plans import Job, JobBoard, Plan, TooLarge, rough_duration
from mlcore.ui.shell import address, sources, state
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

BOARD = JobBoard()
# Longer work than this waits for a click. If its picture comes early, it may take thrice as long.
UNASKED_SECONDS, _IF_GRADUAL = 10.0, 3
# A page waits this long for new work, so that quick results come without a flash of progress.
PATIENCE_SECONDS = 0.8
# A page that is opening waits longer: drawing progress would slow the work, and no slider waits.
OPENING_SECONDS = 2.4
REDRAW_SECONDS = 1.0
# Fits slow the drawing of a page, so they give it this lead.
_DRAWING_SECONDS = 0.2
_IDLE_WORK = "idle"


def begin(page: str) -> None:
    """For the shell, before the page runs."""
    BOARD.drop(visitor(), _IDLE_WORK)
    is_opening = st.session_state.get("_last-page") != page
    st.session_state["_last-page"] = page
    st.session_state["_patient-until"] = time.monotonic() + (OPENING_SECONDS if is_opening else 0)


def run(slot: str, work: Plan, *, button: str = "Run", ask: bool = False) -> Job | None:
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
        opening = st.session_state.get("_patient-until", 0) - time.monotonic()
        patience = max(PATIENCE_SECONDS, opening)
        is_late = work.seconds > patience
        # After a move, what is stored is drawn first if the rest would come too late anyway.
        draws_first = is_late and work.head_start > 0 and opening <= 0
        # An open run was asked for before the server restarted.
        if store.is_open_run(work.key):
            job = _start(work, asked=True)
        elif is_quick(work.seconds, work.first_look > 0) and not ask:
            job = _start(work, asked=False, delay=_DRAWING_SECONDS if draws_first else 0)
            st.session_state.setdefault("_unasked", {})[slot] = work.key
        if job and not draws_first:
            job.wait(patience, work.first_look if is_late else 0)
    if job and job.running:
        st.fragment(_progress, run_every=0.5)(slot, work.key, job, len(job.items), time.monotonic())
    elif job and job.error:
        st.error(literal(job.error))
        _offer(slot, work, "Try again", None)
    elif job is None or (job.stop.is_set() and len(job.items) < job.plan.total):
        _offer(slot, work, button, job)
    return job


def is_quick(seconds: float, is_gradual: bool = False) -> bool:
    """Whether work of this length starts without a click."""
    return seconds <= UNASKED_SECONDS * (_IF_GRADUAL if is_gradual else 1)


def when_idle(produce: Callable[[], Iterable[object]]) -> None:
    """Prepare what the visitor may want next, if no other work runs. Their next move stops it."""
    if BOARD.is_idle():
        _start(Plan(_IDLE_WORK, "Preparing", produce, 0.0), asked=False, delay=3 * _DRAWING_SECONDS)


def release(slot: str, keep: str | None = None) -> None:
    """Stop the work that ``slot`` started unasked, unless that is ``keep``."""
    unasked = st.session_state.setdefault("_unasked", {})
    if unasked.get(slot, keep) != keep:
        key = unasked.pop(slot)
        if key in BOARD.running(visitor()) and key not in unasked.values():
            BOARD.drop(visitor(), key)


def forget(source: str) -> None:
    """Drop the visitor's jobs, but for the runs that were asked for on other data sets."""

    def is_other_run(job: Job) -> bool:
        return bool(job.running and job.link and source not in str(job.link))

    for job in BOARD.drop_unless(visitor(), is_other_run):
        job.ended.wait(PATIENCE_SECONDS)
        state.result_store().close_run(job.plan.key)


def running_elsewhere() -> None:
    """The visitor's long runs, each with its progress, a link and Cancel, for the sidebar."""
    if _asked_for():
        st.fragment(_running_list, run_every=2)()


def _fits_in_memory(slot: str, work: Plan) -> bool:
    try:
        work.check_memory()
    except TooLarge as refusal:
        st.error(literal(f"{refusal.cause} Choose another method, or a sample of the rows."))
        _offer_sample(slot, refusal.rows)
        return False
    return True


def _start(work: Plan, *, asked: bool, delay: float = 0) -> Job:
    link = (address.page(), address.current()) if asked else None
    return BOARD.start(visitor(), Job(work, state.result_store(), link, delay))


def start(work: Plan) -> None:
    """For a button's callback."""
    _start(work, asked=True).ended.wait(PATIENCE_SECONDS)


def _start_offered(key: str) -> None:
    # A Delete in another tab takes the plan away, and the page then offers it again.
    if key in sources.held():
        start(sources.held()[key])


def _cancel(key: str) -> None:
    if job := BOARD.get(visitor(), key):
        job.stop.set()
    state.result_store().close_run(key)


def _offer(slot: str, work: Plan, button: str, cancelled: Job | None) -> None:
    done = max(len(cancelled.items) if cancelled else 0, work.head_start)
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        so_far = f" {done} of {work.total} results are in." if done else ""
        needs = f"needs {rough_duration(work.seconds)}, as a rough estimate"
        needs = needs if work.total else f"takes up to {work.seconds:,.0f} seconds"
        st.markdown(
            f"{'Cancelled. ' if cancelled else ''}{literal(work.title)} {needs}.{so_far}",
            width="stretch",
        )
        # Streamlit keeps a callback for the whole session, and a plan in it would outlive a Delete.
        key = f"start-{slot}"
        sources.held()[key] = work
        st.button(
            "Resume" if cancelled else button,
            key=key,
            type="primary",
            on_click=_start_offered,
            args=(key,),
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
    is_due = time.monotonic() - drawn_at > pause or drawn < job.plan.first_look <= len(job.items)
    if not job.running or (len(job.items) > drawn and is_due):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", key=f"progress-{slot}"):
        _bar(job)
        st.button("Cancel", key=f"cancel-{slot}", on_click=_cancel, args=(key,))


def _bar(job: Job) -> None:
    elapsed, done, total = time.monotonic() - job.started, len(job.items), job.plan.total
    done = max(done, job.plan.head_start)
    left = job.plan.seconds_left(done, elapsed)
    share = done / total if total > 1 else elapsed / (elapsed + left + 1e-9)
    count = f" {done} of {total} done," if total > 1 else ""
    st.progress(min(share, 1.0), f"{literal(job.plan.title)}:{count} {rough_duration(left)} left")


def _asked_for() -> dict[str, Job]:
    return {key: job for key, job in BOARD.running(visitor()).items() if job.link}


def _running_list() -> None:
    for key, job in _asked_for().items():
        with st.container(border=True, key=f"running-{key}"):
            _bar(job)
            with st.container(horizontal=True, vertical_alignment="center"):
                address.link(job.link[0], "Show", job.link[1])
                st.button("Stop", key=f"stop-{key}", on_click=_cancel, args=(key,), type="tertiary")
