"""Pictures for the lesson on tuning and doubt."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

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
