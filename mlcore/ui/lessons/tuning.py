"""Lesson 6: tuning and doubt."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe, plan
from mlcore.engine.runner import run_units
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, TrialResult
from mlcore.evaluation.metrics import f1
from mlcore.evaluation.splits import MAX_SEED, Protocol
from mlcore.methods.registry import METHODS, Value
from mlcore.plots import style
from mlcore.ui.lessons.frame import LessonStep, beside, question
from mlcore.ui.shell import address, results, state, widgets
from mlcore.ui.shell.elements import chart, literal
from mlcore.ui.shell.glossary import explain

N_DRAWS = 200


def best_of_many(
    truth: Labels, predictions: Sequence[Labels], n_choosing: int, seed: int
) -> pd.DataFrame:
    """Micro-F1 of the winner among the first 1, 2, 3... settings tried, averaged over many draws.

    Each draw tries the settings in a new order and takes ``n_choosing`` new rows to choose the
    winner on. The other rows check it. Columns: ``tried``, ``choosing`` and ``fresh``.
    """
    n_true = truth.sum(axis=1)
    hits = np.array([(truth & said).sum(axis=1) for said in predictions])
    n_said = np.array([said.sum(axis=1) for said in predictions])
    random = np.random.RandomState(seed)
    tried = np.arange(len(predictions))
    totals = np.zeros((2, len(tried)))
    for _ in range(N_DRAWS):
        order = random.permutation(tried)
        choosing, fresh = (
            f1(hits[:, rows].sum(axis=1), n_true[rows].sum(), n_said[:, rows].sum(axis=1))[order]
            for rows in np.split(random.permutation(len(truth)), [n_choosing])
        )
        is_record = choosing > np.r_[-1, np.maximum.accumulate(choosing)[:-1]]
        winner = np.maximum.accumulate(tried * is_record)
        totals += choosing[winner], fresh[winner]
    choosing, fresh = totals / N_DRAWS
    return pd.DataFrame({"tried": tried + 1, "choosing": choosing, "fresh": fresh})


LC_RAKEL = METHODS["lc-rakel"]
_RECIPES = [Recipe(LC_RAKEL.title, LC_RAKEL)]
_HALVES = Protocol("repeats", 1)


def seed_trials(data: Dataset, first_seed: int, n_seeds: int) -> list[Trial]:
    """A sweep of k under each seed, which draws its own 50/50 split and its own labelsets."""
    grid = {"labelset_size": _sweep("labelset_size", data)[:5]}
    seeds = [(first_seed + step) % (MAX_SEED + 1) for step in range(n_seeds)]
    return [trial for seed in seeds for trial in plan([data], _RECIPES, _HALVES, seed, grid)]


def seed_curves(outcomes: Sequence[TrialResult]) -> pd.DataFrame:
    """Micro-F1 with a line for each k and a column for each seed whose curve is complete."""
    curves: dict[int, dict[Value, float]] = {}
    for outcome in outcomes:
        if outcome.metrics:
            k = outcome.trial.setting["labelset_size"]
            curves.setdefault(outcome.trial.seed, {})[k] = outcome.metrics["micro_f1"]
    return pd.DataFrame(curves).dropna(axis="columns").rename_axis("k").add_prefix("seed ")


def grid_trials(data: Dataset, seed: int) -> list[Trial]:
    """Many settings on one 50/50 split. Those that differ only in m and t share a fit."""
    grid = {
        "labelset_size": _sweep("labelset_size", data)[:4],
        "n_models": _sweep("n_models", data)[1:6],
        "threshold": (0.3, 0.4, 0.5, 0.6),
    }
    return plan([data], _RECIPES, _HALVES, seed, grid)


def held_out_predictions(trials: Sequence[Trial], store: ResultStore | None) -> list[Labels]:
    scores = {}
    for finished in run_units([trial.units[0] for trial in trials], store):
        if finished.scores is None:
            raise ValueError(finished.error)
        scores[finished.key] = finished.scores
    return [trial.thresholds([]).apply(scores[trial.units[0].key]) for trial in trials]


def _sweep(name: str, data: Dataset) -> tuple[Value, ...]:
    return LC_RAKEL.parameter(name).sweep_for(data.n_labels)


def seeds_figure(curves: pd.DataFrame) -> go.Figure:
    """From ``seed_curves``."""
    k = curves.index.to_numpy()
    traces = [
        {
            "name": "one seed",
            "mode": "lines",
            "x": k,
            "y": curves[seed].to_numpy(),
            "line": {"color": style.GREY, "width": 1},
            "hovertemplate": f"{seed}: %{{y:.3f}}<extra></extra>",
            "legendgroup": "seeds",
            "showlegend": position == 0,
        }
        for position, seed in enumerate(curves)
    ]
    best = {
        "name": "its best k",
        "mode": "markers",
        "x": curves.idxmax().to_numpy(),
        "y": curves.max().to_numpy(),
        "marker": {"symbol": "star", "size": 13, "color": style.ORANGE},
        "hoverinfo": "skip",
    }
    mean = {
        "name": "mean",
        "mode": "lines+markers",
        "x": k,
        "y": curves.mean(axis="columns").to_numpy(),
        "line": {"color": style.BLUE, "width": 4},
        "hovertemplate": "%{y:.3f}",
    }
    return style.figure(
        [{"type": "scatter", **trace} for trace in (*traces, best, mean)],
        height=340,
        xaxis={"title": "Labelset size (k)", "dtick": 1},
        yaxis={"title": "Micro-F1 ↑"},
    )


def flattery_figure(curve: pd.DataFrame) -> go.Figure:
    """From ``best_of_many``."""
    looks = {
        "fresh": ("on fresh rows", {"color": style.BLUE}, "none"),
        "choosing": (
            "on the rows that chose it",
            {"color": style.WRONG, "dash": "dash"},
            "tonexty",
        ),
    }
    traces = [
        {
            "type": "scatter",
            "name": name,
            "mode": "lines",
            "x": curve["tried"].to_numpy(),
            "y": curve[column].to_numpy(),
            "line": line | {"width": 3},
            "fill": fill,
            "fillcolor": style.faint(style.WRONG),
            "hovertemplate": "%{y:.3f} after %{x}",
        }
        for column, (name, line, fill) in looks.items()
    ]
    return style.figure(
        traces,
        height=340,
        xaxis={"title": "Settings tried"},
        yaxis={"title": "The winner's micro-F1 ↑"},
    )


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
