"""Lesson 6: tuning and doubt."""

from functools import partial

import pandas as pd
import streamlit as st

from mlcore.ui.lessons.doubt import (
    N_DRAWS,
    best_of_many,
    flattery_figure,
    grid_trials,
    held_out_predictions,
    seed_curves,
    seed_trials,
    seeds_figure,
)
from mlcore.ui.lessons.frame import LessonStep, beside, question
from mlcore.ui.shell import address, results, state, widgets
from mlcore.ui.shell.elements import chart, literal
from mlcore.ui.shell.glossary import explain


def _seeds() -> None:
    data = state.current_data()
    words, picture = beside()
    with words:
        st.markdown(
            f"Which k is best for LC-RAKEL on {literal(data.name)}? One curve seems to say. But "
            "another **seed** draws another split and other labelsets, and so another curve."
        )
        n_seeds = widgets.slider("Seeds", "seeds", 1, 20, 5, 1, help=explain("Seeds"))
    with picture:
        trials = seed_trials(data, state.current_seed(), n_seeds)
        curves = seed_curves(results.outcomes("lesson", "Sweeping k", trials))
        if curves.empty:
            return
        chart(
            seeds_figure(curves),
            "Each thin line is the same sweep under one seed, with a star on its best k.",
            key="seeds",
            data=curves.reset_index,
        )
    words.markdown(_spread(curves))
    question(
        "seeds",
        "Which k has the best mean? Does it win under every seed? The chart's Data button "
        "downloads the numbers.",
        lambda: _winner(curves),
    )


def _spread(curves: pd.DataFrame) -> str:
    if curves.shape[1] < 2:
        return "One seed cannot show how much of its curve is luck. Add more."
    means = curves.mean(axis="columns")
    return (
        f"From the worst k to the best, the mean moves by **{means.max() - means.min():.3f}**. "
        f"At one k, the seeds differ by **± {curves.std(axis='columns').mean():.3f}** (standard "
        "deviation). Trust a difference only if it shows under most seeds."
    )


def _winner(curves: pd.DataFrame) -> str:
    means = curves.mean(axis="columns")
    best = means.idxmax()
    wins = int((curves.loc[best] == curves.max()).sum())
    return (
        f"k = {best}, with a mean of {means[best]:.3f}. It is the best under {wins} of "
        f"{curves.shape[1]} seeds."
    )


def _flattery() -> None:
    data, seed = state.current_data(), state.current_seed()
    trials = grid_trials(data, seed)
    truth = data.Y[trials[0].split.test]
    words, picture = beside()
    with words:
        st.markdown(
            f"Try {len(trials)} settings of k, m and t, and keep the best. It won partly because "
            "it is good, and partly by **luck** on the rows that judged it. On fresh rows the "
            "luck is gone."
        )
        most = max(len(truth) // 2, 1)
        n_choosing = widgets.slider(
            "Rows to choose on",
            "choosing",
            min(10, most),
            most,
            min(30, most),
            1,
            help=explain("Rows to choose on"),
        )
    with picture:
        predictions = results.computed(
            "lesson",
            [trial.key for trial in trials],
            f"Trying {len(trials)} settings",
            partial(held_out_predictions, trials, state.result_store()),
            list({trial.setting["labelset_size"]: trial.units[0] for trial in trials}.values()),
        )
        if predictions is None:
            return
        curve = best_of_many(truth, predictions, n_choosing, seed)
        chart(
            flattery_figure(curve),
            f"The shaded gap is flattery, averaged over {N_DRAWS} draws of the held-out rows of "
            f"{literal(data.name)}.",
            key="flattery",
            data=curve,
        )
    # Rounded first, so that the sum on screen adds up.
    first, last = curve.iloc[0].round(3), curve.iloc[-1].round(3)
    words.latex(
        rf"\small \underbrace{{{last.choosing:.3f}}}_\text{{claimed}} - "
        rf"\underbrace{{{last.fresh:.3f}}}_\text{{fresh}} = "
        rf"\underbrace{{{last.choosing - last.fresh:.3f}}}_\text{{flattery}}"
    )
    words.markdown("So choose on training rows, and use the test rows once, at the end.")
    question(
        "flattery",
        f"How much does trying all {len(trials)} settings seem to gain over taking one at random? "
        "How much of that is real?",
        lambda: (
            f"It seems to change micro-F1 by {last.choosing - first.choosing:+.3f}. On fresh rows "
            f"the change is {last.fresh - first.fresh:+.3f}."
        ),
    )
    address.link("tune", "Now tune for yourself", icon=":material/tune:")


STEPS = (
    LessonStep("seeds", "Noise between seeds", _seeds),
    LessonStep("flattery", "The best of many", _flattery),
)
