"""The given labels with which models that never saw their rows disagree most."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from mlcore.arrays import Floats, Integers, Labels
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import fit_trial, fold_scores
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial, Unit
from mlcore.evaluation.splits import Split
from mlcore.methods.registry import METHODS, Setting
from mlcore.models.folds import FEWEST_ROWS, N_FOLDS, final_split
from mlcore.models.trained import TrainedModel
from mlcore.parallel import one_blas_thread, parallel_map, stop_if_cancelled
from mlcore.wording import counted, listing

_FOREST: Setting = {"n_trees": 50, "min_samples_leaf": 2}
# How many other labels may speak for or against each one, and the penalty on their weights.
_PARTNERS, _PENALTY = 12, 3.0


@dataclass(frozen=True, eq=False)
class Search:
    """What it takes to score each row by models that did not learn from it."""

    data: Dataset
    seed: int = 0
    split_by: str | None = None

    @cached_property
    def splits(self) -> list[Split]:
        """Folds of the training rows. A test file is scored too, and teaches nothing."""
        data, whole = self.data, final_split(self.data, self.split_by)
        if len(whole.train) < FEWEST_ROWS:
            raise ValueError(
                f"{data.name} has {counted(len(whole.train), 'row')} to learn from, too few to "
                f"doubt a label; give at least {FEWEST_ROWS}."
            )
        if whole.blocks and len(whole.blocks.take(whole.train).sizes) < 2:
            raise ValueError(f"All rows of {data.name} share one {whole.by}; split by row instead.")
        test = np.arange(len(whole.train), data.n_rows)
        given = [Split(whole.train, test, whole.blocks)] if len(test) else []
        return whole.inner_folds(N_FOLDS, self.seed) + given

    @cached_property
    def linear(self) -> list[Trial]:
        # TF-IDF values are small, so their weights need more room.
        setting: Setting = {"learner": "logistic", "cost": 4.0 if self.data.texts else 1.0}
        return [Trial(self.data, METHODS["br"], setting, own, self.seed) for own in self.splits]

    @cached_property
    def units(self) -> list[Unit]:
        forests = [
            Unit(self.data, METHODS["extra-trees"], _FOREST, own, self.seed) for own in self.splits
        ]
        return [trial.units[0] for trial in self.linear] + forests

    def run(self, store: ResultStore | None = None, *, with_reasons: bool = False) -> "Suspects":
        """Reasons need the linear models themselves, which the store does not keep."""
        explained = self.linear if with_reasons else []
        models = [TrainedModel.of(fit_trial(trial, store)) for trial in explained]
        Y, totals = self.data.Y, np.zeros(self.data.Y.shape)
        for unit, scores in zip(self.units, fold_scores(self.units, store), strict=True):
            totals[unit.split.test] += scores
        folds = np.full(len(Y), -1)
        for number, split in enumerate(self.splits):
            folds[split.test] = number
        plain = np.where(folds[:, None] < 0, np.nan, totals / 2)
        with one_blas_thread:
            seen = [split.train[folds[split.train] >= 0] for split in self.splits]
            weights = parallel_map(lambda rows: _label_weights(Y[rows], plain[rows]), seen, -1)
        return Suspects(self, folds, plain, weights, models)


@dataclass(frozen=True, eq=False)
class Suspects:
    """A search's result.

    Attributes
    ----------
    folds : the split that scored each row, or -1.
    plain : rows x labels scores from the rows' own columns alone.
    weights : for each split, labels x labels: what a surprise in one says of another.
    models : for each split, its linear model, if reasons were asked for.
    """

    search: Search
    folds: Integers
    plain: Floats
    weights: Sequence[Floats]
    models: Sequence[TrainedModel]

    @cached_property
    def table(self) -> pd.DataFrame:
        """``row``, ``label``, ``given`` and ``score``, wherever the score is on the other side."""
        data, scores = self.search.data, _log_odds(self.plain)
        for number, weights in enumerate(self.weights):
            own = self.folds == number
            scores[own] += np.nan_to_num(data.Y[own] - self.plain[own]) @ weights
        scores = expit(scores)
        doubts = np.abs(data.Y - scores)
        rows, labels = np.nonzero((doubts > 0.5) & ~self._unlearned)
        order = np.argsort(-doubts[rows, labels], kind="stable")
        rows, labels = rows[order], labels[order]
        names = np.array(data.label_names, dtype=object)[labels]
        given, scores = data.Y[rows, labels].astype(int), scores[rows, labels]
        return pd.DataFrame({"row": rows, "label": names, "given": given, "score": scores})

    @cached_property
    def _unlearned(self) -> NDArray[np.bool_]:
        """Where a row differs from all that its models saw, so their doubt says nothing."""
        Y = self.search.data.Y
        found = np.zeros(Y.shape, dtype=bool)
        for train, test in self.search.splits:
            for answer in (0, 1):
                found[test] |= (Y[test] == answer) & ~(Y[train] == answer).any(axis=0)
        return found

    @property
    def notes(self) -> list[str]:
        notes, names = [], self.search.data.label_names
        count = int((self.folds < 0).sum())
        if count:
            notes.append(
                f"By time, {counted(count, 'row')} went unchecked: the earliest, and any that are "
                "copies or have no time."
            )
        rare = [names[at] for at in np.flatnonzero(self._unlearned.any(axis=0))]
        if rare:
            notes.append(
                f"Too few rows have, or lack, these labels to check them: {listing(rare)}."
            )
        return notes

    def reasons(self, row: int, label: int, top: int = 6) -> pd.DataFrame:
        """The pushes, in log-odds, of the linear model that scored the row and of its other labels.

        The forest has no part in them, so they do not add up to the score.
        """
        data, fold = self.search.data, self.folds[row]
        own = self.models[fold].reasons_for(data, np.array([row]), label, top)
        pushes = np.nan_to_num(data.Y[row] - self.plain[row]) * self.weights[fold][:, label]
        kinds = np.where(data.Y[row] == 1, "label", "absent label")
        others = pd.DataFrame(
            {"kind": kinds, "column": "", "value": data.label_names, "contribution": pushes}
        )
        both = pd.concat([own.iloc[:-2], others[np.abs(pushes) > 0.01]])
        named = both.iloc[np.argsort(-both["contribution"].abs().to_numpy(), kind="stable")[:top]]
        table = pd.concat([named, own.iloc[-2:]], ignore_index=True)
        left_out = own["contribution"].sum() + pushes.sum() - table["contribution"].sum()
        table.loc[len(named), "contribution"] += left_out
        return table.drop(columns=["row", "scale", "exact"])


def _log_odds(scores: Floats) -> Floats:
    return logit(scores.clip(1e-6, 1 - 1e-6))


def _label_weights(Y: Labels, scores: Floats) -> Floats:
    """A ridge logistic regression for each label, on top of its score, from the others' surprises.

    scikit-learn's takes no such offset. Without it, labels that exclude each other would vouch for
    a wrong one, and drown out the row's own columns.
    """
    surprises, weights = np.nan_to_num(Y - scores), np.zeros((Y.shape[1], Y.shape[1]))
    together = surprises.T @ surprises
    kinship = np.abs(together) / np.sqrt(together.diagonal() + 1)[:, None]
    np.fill_diagonal(kinship, -1)
    for label, y in enumerate(Y.T):
        stop_if_cancelled()
        partners = np.argsort(-kinship[:, label], kind="stable")[: min(_PARTNERS, Y.shape[1] - 1)]
        known = ~np.isnan(y)
        inputs, start = surprises[:, partners][known], _log_odds(scores[known, label])
        weights[partners, label] = _offset_logistic(inputs, y[known], start)
    return weights


def _offset_logistic(X: Floats, y: Labels, start: Floats) -> Floats:
    def loss(weights: Floats) -> tuple[float, Floats]:
        margins = start + X @ weights
        value = (np.logaddexp(0, margins) - y * margins).sum() + _PENALTY * weights @ weights / 2
        return value, X.T @ (expit(margins) - y) + _PENALTY * weights

    if not X.size:
        return np.zeros(X.shape[1])
    return minimize(loss, np.zeros(X.shape[1]), jac=True, method="L-BFGS-B").x
