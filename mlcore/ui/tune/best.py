"""The Best model view: one button, the race as it runs, and the winner to take away."""

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from mlcore.data.errors import counted
from mlcore.engine.units import digest
from mlcore.evaluation.metrics import METRICS, Metric
from mlcore.evaluation.splits import Split
from mlcore.models.best.entrant import Standing
from mlcore.models.best.race import Race, Standings, held_out_split
from mlcore.models.best.winner import Winner
from mlcore.models.trained import SUFFIX
from mlcore.ui.shell import address, background, elements, page, results, state, widgets
from mlcore.ui.shell.server import visitor
from mlcore.ui.tune.race_track import race_drawing

_SECONDS = (10, 20, 30, 60, 120, 300, 600, 1800, 3600)
_READING = (
    "Scores within the training rows, better to the right. A ring is the method's own threshold, "
    "and a dot the learned ones. The best of many flatters, so trust the held-out score."
)


def show() -> None:
    page.next_page(None)
    figure, controls = page.figure_and_controls()
    with controls:
        headings = {name: metric.heading for name, metric in METRICS.items()}
        hint = "Micro-F1 counts every answer alike. Macro-F1 counts every label alike, rare or not."
        metric = METRICS[
            widgets.select("What to make best", "metric", headings, "micro_f1", help=hint)
        ]
        hint = "For everything, the last fit included. The race may end sooner."
        seconds = widgets.stops("Seconds", "seconds", _SECONDS, 60, help=hint)
    data, seed, store = state.current_data(), state.current_seed(), state.result_store()
    split = _split()

    def produce() -> Iterator[Standings | Winner]:
        return Race(data, split, metric, seconds, seed, store).run()

    key = digest(["race", data.fingerprint, data.name, split.key, metric.name, seconds, seed])
    page.answer(
        f"A race of a few methods finds the best {metric.title} within {seconds:,} seconds.",
        f"It chooses on {len(split.train):,} rows, and scores the winner on "
        f"{counted(len(split.test), 'other')}.",
    )
    with figure:
        with st.container():
            work = background.Work(key, "The race", produce, seconds, total=0)
            job = background.run("race", work, button="Find the best model", ask=True)
        if job and not job.running:
            # After a Cancel, the best so far has yet to be scored.
            job.ended.wait()
        last = job.items[-1] if job and job.items else None
        if isinstance(last, Winner):
            page.answer(last.headline, last.detail)
            _draw(last.standings, metric)
            st.markdown(f"**Why it won.** {elements.literal(' '.join(last.reasons))}")
            elements.notes(last.notes)
        elif job and job.running and last:
            _draw(last, metric)
    with controls:
        if isinstance(last, Winner):
            _offer(last)
        if job and not job.running and not job.error:
            st.button("Start over", on_click=background.BOARD.drop, args=(visitor(), key))
    if isinstance(last, Winner) and (fold := page.details("Python that rebuilds it")):
        fold.code(last.code)
        fold.caption("`data` is this data set. Predict's **Save** has a script that reads it too.")


def _split() -> Split:
    """The split that Predict scores on, unless that would pool a test file."""
    data = state.current_data()
    if data.n_train:
        return held_out_split(data, state.current_protocol().split_by, state.current_seed())
    return state.current_split()


def _draw(standings: Sequence[Standing], metric: Metric) -> None:
    elements.drawing(
        partial(race_drawing, standings=standings, metric=metric),
        _READING,
        key="race",
        alt="; ".join(f"{each.name}: {each.status}" for each in standings),
        data=pd.DataFrame(standings).astype({"setting": str}),
    )


def _offer(winner: Winner) -> None:
    trial, name = winner.trial, f"{winner.trial.data.name}-best{SUFFIX}"
    elements.download("Model", winner.model.to_bytes, name, type="primary")
    for unit, fitted in winner.fits:
        results.keep_fitted(unit, fitted)
    values = state.trial_address(trial) | ({"protocol": "given"} if trial.data.n_train else {})
    links = {
        "why": "Why this label?",
        "suspects": "Which labels are wrong?",
        "new-rows": "Label new rows",
    }
    for view, label in links.items():
        address.link("predict", label, values | {"view": view}, icon=":material/arrow_forward:")
