"""The page's one model: the race that finds it, its stored winner, and the Best model view."""

from functools import partial

import streamlit as st

from mlcore.api.best import DEFAULT_METRIC, kept_race
from mlcore.api.plans import Plan, digest
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.evaluation.metrics import METRICS, Metric
from mlcore.models.best.winner import Winner
from mlcore.models.kept import KeptModel
from mlcore.models.trained import SUFFIX
from mlcore.ui.predict.race_track import show_race, show_result
from mlcore.ui.shell import address, background, elements, page, sources, widgets
from mlcore.ui.shell.elements import literal
from mlcore.ui.shell.server import visitor

SECONDS, DEFAULT_SECONDS = (10, 20, 30, 60, 120, 300, 600, 1800, 3600), 60
CHANGED = "The data has changed since this model was found. Race again to learn from it as it is."


def current_winner() -> Winner | None:
    """None while the page offers a race or shows one."""
    plan = _race_plan()
    job = background.BOARD.get(visitor(), plan.key)
    if job and not job.running and not job.error:
        # After a Cancel, the best so far has yet to be scored and stored.
        job.ended.wait()
    if job and job.ended.is_set() and not job.error:
        background.BOARD.drop(visitor(), plan.key)
        job = None
    winner = None if job and job.running else _stored_winner()
    if winner:
        if job:
            st.error(literal(f"The new race failed, so this is the earlier model. {job.error}"))
        return winner
    page.answer(
        f"A race of a few methods finds the best model within {plan.seconds:,.0f} seconds.",
        "You can then see its errors and its reasons, label new rows, and download it.",
    )
    with st.container():
        job = background.run("race", plan, button="Find the best model", ask=True)
    if job and not job.running and not job.error:
        st.rerun()
    if job and job.running and job.items:
        show_race(job.items[-1], _asked_metric())
    return None


def _race_plan() -> Plan:
    """A data set has one race at a time, whatever its metric and length."""
    kept, seconds = _kept(), widgets.read_choice("seconds", SECONDS, DEFAULT_SECONDS)
    race = partial(kept_race, kept, sources.current_data(), _asked_metric().name, seconds)
    return Plan(digest(["race", str(kept.path)]), "The race", race, seconds, total=0)


def _asked_metric() -> Metric:
    return METRICS[widgets.read_choice("metric", list(METRICS), DEFAULT_METRIC)]


def model_key() -> str:
    """For work that is done with the model: it changes whenever the model does."""
    return str(_kept().stamp)


def _kept() -> KeptModel:
    return KeptModel(sources.current_made())


def _stored_winner() -> Winner | None:
    data = sources.current_data()
    try:
        return _loaded(model_key(), [data.fingerprint, *data.label_names], _kept(), data)
    except DatasetError as error:
        st.error(literal(error))
        return None


@st.cache_resource(max_entries=1, scope="session", show_spinner="Opening your model…")
def _loaded(stamp: str, data_key: list[str], _from: KeptModel, _data: Dataset) -> Winner | None:
    """The first two arguments tell the cache when to read again."""
    return _from.load(_data)


def show_best(winner: Winner) -> None:
    page.answer(winner.headline, winner.detail)
    if not len(winner.held_out.rows):
        st.warning(CHANGED)
    show_result(winner)
    elements.notes(winner.notes)
    fold = page.details("How it was tuned, and how to use it")
    if fold:
        fold.markdown(literal(" ".join(winner.reasons)))
        fold.markdown("The downloaded model labels a file of any size:")
        fold.code(f"mlcore predict MODEL{SUFFIX} new.csv --out labelled.csv", None, wrap_lines=True)
        fold.markdown("This Python fits it again, where `data` is this data set:")
        fold.code(winner.code)


def take_away(winner: Winner, *, leads_on: bool) -> None:
    if leads_on:
        next_view = ({"view": "new-rows"},)
        st.button(
            "Label new rows",
            on_click=address.write,
            args=next_view,
            type="primary",
            width="stretch",
        )
    name = f"{sources.current_data().name}-best{SUFFIX}"
    elements.download("Download the model", winner.model.to_bytes, name, width="stretch")
    elements.notes(winner.model.sharing_notes)


def race_controls(*, has_winner: bool) -> None:
    is_running = _race_plan().key in background.BOARD.running(visitor())
    headings = {name: metric.heading for name, metric in METRICS.items()}
    hint = "Micro-F1 counts every answer alike. Macro-F1 counts every label alike, rare or not."
    widgets.select(
        "What to make best", "metric", headings, DEFAULT_METRIC, help=hint, disabled=is_running
    )
    hint = "For everything, the last fit included. The race may end sooner."
    widgets.stops("Seconds", "seconds", SECONDS, DEFAULT_SECONDS, help=hint, disabled=is_running)
    if has_winner:
        st.button("Race again", on_click=lambda: background.start(_race_plan()), width="stretch")
