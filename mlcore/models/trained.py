"""A fitted model with all that it needs to label a new file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.checks import check_number
from mlcore.data.columns.rows import Rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.loading import load_rows
from mlcore.data.spreadsheet import spreadsheet_csv
from mlcore.engine.fitting import Fit, fit_trial
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import MAX_SEED, Split
from mlcore.evaluation.thresholds import Thresholds
from mlcore.methods.registry import Setting, get_method
from mlcore.models.table import label_lists, prediction_table
from mlcore.parallel import one_blas_thread

SUFFIX = ".mlcore"
N_CHECK_ROWS = 12


@dataclass(frozen=True, eq=False)
class TrainedModel:
    """What ``train_model`` and ``load_model`` give. ``predict``, ``save`` and ``about`` are public.

    Attributes
    ----------
    estimator : the fitted scikit-learn estimator. Its own ``predict`` ignores ``thresholds``.
    schema : how a file's columns become the estimator's input.
    about : the method, setting, threshold rule, seed and training data.
    check_rows : made-up rows, whose scores a saved copy must give again.
    """

    estimator: Any
    schema: Schema
    thresholds: Thresholds
    about: dict[str, Any]
    check_rows: Floats

    @classmethod
    def of(cls, fit: Fit) -> "TrainedModel":
        trial, data = fit.trial, fit.trial.data
        if data.schema is None:
            raise ValueError(f"{data.name} was not read from a file; read it with load_dataset.")
        about = {
            "method": trial.method.name,
            "setting": trial.method.defaults(data.n_labels) | dict(trial.setting),
            "threshold_rule": trial.rule,
            "seed": trial.seed,
            "data": data.name,
            "rows": len(trial.split.train),
        }
        rows = _blended(data.X, trial.split.train)
        return cls(fit.model, data.schema, fit.thresholds, about, rows)

    def predict(
        self, path: str | Path, *, out: str | Path | None = None, encoding: str | None = None
    ) -> pd.DataFrame:
        """A file's predictions, also written as CSV to ``out`` if that is given.

        ``attrs["notes"]`` says what was converted or left out. Bad input raises ``DatasetError``.
        """
        rows = load_rows(Path(path).expanduser(), self.schema, encoding=encoding)
        table = self.table(rows, self.scores(rows.X))
        if out is not None:
            Path(out).expanduser().write_bytes(spreadsheet_csv(table))
        table.attrs["notes"] = rows.notes
        return table

    def table(self, rows: Rows, scores: Floats) -> pd.DataFrame:
        names, truth = self.schema.labels, None
        if rows.Y is not None and rows.labelled.any():
            lists = zip(label_lists(rows.Y, names), rows.labelled, strict=True)
            truth = [labels if is_known else "?" for labels, is_known in lists]
        return prediction_table(scores, self.thresholds, names, rows.identifiers, truth)

    def save(self, path: str | Path) -> None:
        """Write a file for ``load_model``."""
        Path(path).expanduser().write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        from mlcore.models.model_file import model_bytes

        return model_bytes(self)

    def scores(self, X: Matrix) -> Floats:
        """Rows x labels, for rows that are already encoded."""
        from mlcore.methods.base import label_scores

        with one_blas_thread:
            return label_scores(self.estimator, X)


def train_model(
    data: Dataset,
    method: str,
    setting: Setting | None = None,
    *,
    threshold_rule: str = "fixed",
    seed: int = 0,
) -> TrainedModel:
    """Fit a method, given by its name, on every row of ``data`` that is not from a test file.

    The model's ``predict(path)`` labels a file, and ``save(path)`` stores it.

    Parameters
    ----------
    setting : values for the method's parameters; the others keep their defaults.
    threshold_rule : ``"fixed"``, ``"cardinality"`` or ``"per-label"``.
    """
    check_number("seed", seed, 0, MAX_SEED, whole=True)
    declared = get_method(method)
    setting = {declared.parameter(name).name: value for name, value in (setting or {}).items()}
    trial = Trial(data, declared, setting, final_split(data), seed, threshold_rule)
    return TrainedModel.of(fit_trial(trial))


def final_split(data: Dataset) -> Split:
    """Nothing is held out, but a given test file stays unseen."""
    return Split(np.arange(data.n_train or data.n_rows), np.arange(0))


def _blended(X: Matrix, train: Integers) -> Floats:
    """Random means of three training rows: like real rows, but on no tree's or vote's tie."""
    random = np.random.RandomState(0)
    shares = random.dirichlet(np.ones(3), N_CHECK_ROWS)
    blends = [
        share @ X[rows]
        for share, rows in zip(shares, random.choice(train, shares.shape), strict=True)
    ]
    return np.vstack(blends)
