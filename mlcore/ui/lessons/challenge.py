"""The open challenge: beat LC-RAKEL's default in a few tries, then meet the held-out rows."""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.evaluation.differences import BETTER, WORSE, difference
from mlcore.evaluation.metrics import set_metrics
from mlcore.methods.registry import METHODS
from mlcore.ui.lessons import pictures, progress
from mlcore.ui.lessons.examples import toy
from mlcore.ui.lessons.pictures import BLUE, GREY, ORANGE, Bar
from mlcore.ui.shell import page, state, widgets

N_TRIES, _N_TRAIN, _N_TUNING, _N_HELD_OUT, _N_PARTS = 5, 150, 20, 1000, 10
_VERDICTS = {BETTER: "You beat the default", WORSE: "The default wins"}


class Try(NamedTuple):
    k: int = 3
    m: int = 16
    t: float = 0.5

    def __str__(self) -> str:
        return f"k {self.k}, m {self.m}, t {self.t:.1f}"


class Scores(NamedTuple):
    """Micro-F1. ``parts`` are those of equal parts of the held-out rows."""

    tuning: float
    held_out: float
    parts: list[float]


def show_challenge() -> None:
    page.question("Can you beat the default?")
    page.next_page("tune", "Tune on your own data")
    data = toy(
        noise=0.3,
        correlation=0.1,
        imbalance=2,
        n_labels=8,
        n_rows=_N_TRAIN + _N_TUNING + _N_HELD_OUT,
    )
    item = f"challenge/seed-{state.current_seed()}"
    tries = [found for n in range(N_TRIES) if (found := _read(f"{item}-try-{n + 1}"))]
    default = _scores(data, Try())
    if final := _read(item):
        _verdict(default, _scores(data, final), final)
        return
    page.answer(
        f"Tune LC-RAKEL in {N_TRIES} tries, then hand in your best.",
        f"Each try is scored on {_N_TUNING} tuning rows. What counts is micro-F1 on "
        f"{_N_HELD_OUT:,} held-out rows, which you see only once.",
    )
    best = max(tries, key=lambda each: _scores(data, each).tuning, default=Try())
    figure, controls = st.columns([7, 5], gap="medium")
    with figure:
        bars = [Bar(f"default: {Try()}", default.tuning)]
        bars += [Bar(str(t), _scores(data, t).tuning, BLUE if t == best else GREY) for t in tries]
        bars += [Bar(f"try {n + 1}", None) for n in range(len(tries), N_TRIES)]
        reading = f"Generated photos with 8 labels. Each model learns from {_N_TRAIN} others."
        pictures.bars({"Micro-F1 on the tuning rows": bars}, reading, form=".3f", top=1)

    def attempt() -> None:
        progress.record(f"{item}-try-{len(tries) + 1}", "A try", str(_on_sliders()), None)
        page.scroll_to("drawing-bars")

    def hand_in() -> None:
        word = difference(_scores(data, best).parts, default.parts, 1, 0).word
        progress.record(item, "Can you beat the default?", str(best), word == BETTER)
        page.scroll_to()

    with controls:
        widgets.slider("k: labels in a labelset", "k", 1, 6, Try().k, 1)
        widgets.slider("m: models", "m", 4, 32, Try().m, 4)
        widgets.slider("t: share of votes for a yes", "t", 0.1, 0.9, Try().t, 0.1)
        with st.container(horizontal=True):
            spent = len(tries) == N_TRIES
            st.button("Try this setting", on_click=attempt, type="primary", disabled=spent)
            st.button("Hand in my best", on_click=hand_in, disabled=not tries)


def _verdict(default: Scores, yours: Scores, final: Try) -> None:
    # Both models are fixed and the parts share no row, so the interval needs no widening.
    word = difference(yours.parts, default.parts, 1, 0).word
    claimed, real = round(yours.tuning, 3), round(yours.held_out, 3)
    usual = round(default.tuning, 3) - round(default.held_out, 3)
    luck = (
        f"Your tuning score flattered by {claimed - real:.3f}."
        if claimed > real
        else "Your tuning score did not flatter this time."
    )
    page.answer(
        f"{_VERDICTS.get(word, 'Too close to call')}: {real:.3f} against {default.held_out:.3f}.",
        f"{luck} The default's was off by {usual:+z.3f}, by the luck of the rows alone.",
    )
    groups = {
        title: [Bar("tuning rows", each.tuning, ORANGE), Bar("held-out rows", each.held_out, BLUE)]
        for title, each in {f"Yours: {final}": yours, f"The default: {Try()}": default}.items()
    }
    reading = "Micro-F1 on generated photos. Another seed, in the sidebar, deals a new round."
    pictures.bars(groups, reading, form=".3f", top=1)


def _on_sliders() -> Try:
    ranges = {"k": (1, 6), "m": (4, 32), "t": (0.1, 0.9)}
    k, m, t = (widgets.read_number(n, getattr(Try(), n), *ends) for n, ends in ranges.items())
    return Try(k, m, t)


def _read(item: str) -> Try | None:
    found = re.fullmatch(r"k ([1-6]), m ([1-9]\d?), t (0\.[1-9])", progress.given(item) or "")
    return Try(int(found[1]), int(found[2]), float(found[3])) if found else None


@lru_cache(maxsize=256)
def _scores(data: Dataset, setting: Try) -> Scores:
    values = {"labelset_size": setting.k, "n_models": setting.m, "threshold": setting.t}
    model = METHODS["lc-rakel"].build(values, 0, 1).fit(data.X[:_N_TRAIN], data.Y[:_N_TRAIN])
    said = model.predict(data.X)
    _, tuning, held_out = np.split(np.arange(data.n_rows), [_N_TRAIN, _N_TRAIN + _N_TUNING])
    first, second, *parts = (
        set_metrics(data.Y[rows], said[rows])["micro_f1"]
        for rows in (tuning, held_out, *np.split(held_out, _N_PARTS))
    )
    return Scores(first, second, parts)
