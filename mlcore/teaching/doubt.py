"""The LC-RAKEL runs behind the lesson on tuning and doubt."""

from collections.abc import Sequence

import pandas as pd

from mlcore.arrays import Labels
from mlcore.data.dataset import Dataset
from mlcore.evaluation.splits import MAX_SEED, Protocol
from mlcore.experiments.plans import Entrant, plan
from mlcore.experiments.runner import run_units
from mlcore.experiments.store import ResultStore
from mlcore.experiments.units import Outcome, Trial
from mlcore.methods.registry import METHODS, Value

LC_RAKEL = METHODS["lc-rakel"]
_ENTRANTS = [Entrant(LC_RAKEL.title, LC_RAKEL)]
_HALVES = Protocol("repeats", 1)


def seed_trials(data: Dataset, first_seed: int, n_seeds: int) -> list[Trial]:
    """A sweep of k under each seed, which draws its own 50/50 split and its own labelsets."""
    grid = {"labelset_size": _sweep("labelset_size", data)[:5]}
    seeds = [(first_seed + step) % (MAX_SEED + 1) for step in range(n_seeds)]
    return [trial for seed in seeds for trial in plan([data], _ENTRANTS, _HALVES, seed, grid)]


def seed_curves(outcomes: Sequence[Outcome]) -> pd.DataFrame:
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
    return plan([data], _ENTRANTS, _HALVES, seed, grid)


def held_out_predictions(trials: Sequence[Trial], store: ResultStore | None) -> list[Labels]:
    scores = {}
    for finished in run_units([trial.units[0] for trial in trials], store):
        if finished.scores is None:
            raise ValueError(finished.error)
        scores[finished.key] = finished.scores
    return [trial.thresholds([]).apply(scores[trial.units[0].key]) for trial in trials]


def _sweep(name: str, data: Dataset) -> tuple[Value, ...]:
    return LC_RAKEL.parameter(name).sweep_for(data.n_labels)
