"""From a method's scores to probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.savable import saved_as

# Scores of 0 and 1 have no log-odds, so they are kept this far from both ends.
_MARGIN = 1e-4
# The lines may bend at these quantiles of the true labels' scores.
_BENDS = (0.1, 0.3, 0.5, 0.7, 0.9)
# How large each kind of weight is expected to be.
_SHARED, _BEND, _TILT, _OWN_HEIGHT, _OWN_SLOPE = 5.0, 2.0, 0.5, 0.4, 0.3
# A higher score always gets a higher probability, even where the scores say nothing.
_LEAST_SLOPE = 1e-3
# In spreads of the scores, from the outer bends to the lines' ends.
_REACH = 100
_MOST_CELLS = 60_000


@saved_as("calibration")
@dataclass(frozen=True, eq=False)
class Calibration:
    """For each label, a rising line from its score to its log-odds, with a few bends.

    ``log_odds`` is points x labels, the lines' heights at the ``points``. If the method's scores
    are ``bounded`` by 0 and 1, the points are log-odds of those.
    """

    points: Floats
    log_odds: Floats
    bounded: bool

    def apply(self, scores: Floats) -> Floats:
        """The probabilities of rows x labels scores."""
        return expit(self.log_odds_of(scores, np.arange(self.log_odds.shape[1])))

    def log_odds_of(self, scores: Floats, labels: int | Integers) -> Floats:
        values = _unbounded(np.asarray(scores), self.bounded)
        place = np.interp(values, self.points, np.arange(len(self.points)))
        left = np.minimum(place.astype(int), len(self.points) - 2)
        low, high = self.log_odds[left, labels], self.log_odds[left + 1, labels]
        return low + (place - left) * (high - low)


def shown_scores(scores: Floats, calibration: Calibration | None, links: Links) -> Floats:
    """A method's scores as its user gets them: calibrated if possible, and none above a parent."""
    return obeying(calibration.apply(scores) if calibration else scores, links)


def learn_calibration(truth: Labels, scores: Floats) -> Calibration:
    """From out-of-fold scores, by one logistic regression over the known cells of all labels.

    A rare label has too few rows for a line of its own, so all labels share one. Its height and
    slope follow from how common a label is, and depart from that as far as the label's rows ask.
    """
    bounded, n_labels = bool(scores.min() >= 0 and scores.max() <= 1), truth.shape[1]
    commonness = logit((np.nansum(truth, axis=0) + 0.5) / (np.sum(~np.isnan(truth), axis=0) + 1))
    if not (np.any(truth == 0) and np.any(truth == 1)):
        ends = np.array([-_REACH, _REACH], dtype=float)
        return Calibration(ends, _LEAST_SLOPE * ends[:, None] + commonness, bounded)
    rows, labels, weights = _telling_cells(truth, scores)
    is_true, values = truth[rows, labels] == 1, _unbounded(scores[rows, labels], bounded)
    # Quartiles, as a label that a fold never saw gets scores far below all others.
    quartiles = np.quantile(np.unique(values[is_true]), [0.25, 0.75])
    spread = max(np.ptp(quartiles), np.ptp(values) / _REACH, 1e-6)
    bends = np.unique(np.quantile(values[is_true] / spread, _BENDS))
    commonness -= commonness[labels[is_true]].mean()
    solver = "newton-cholesky" if n_labels < 100 else "newton-cg"
    regression = LogisticRegression(solver=solver, tol=1e-6)
    regression.fit(_features(values / spread, labels, bends, commonness), is_true, weights)
    points = np.r_[bends[0] - _REACH, bends, bends[-1] + _REACH]
    grid = points.repeat(n_labels), np.tile(np.arange(n_labels), len(points))
    heights = regression.decision_function(_features(*grid, bends, commonness))
    return Calibration(points * spread, _rising(points, heights.reshape(-1, n_labels)), bounded)


def _features(values: Floats, labels: Integers, bends: Floats, commonness: Floats) -> Matrix:
    """The regression penalises all weights alike, so each is scaled by the weight expected."""
    centred, common = (values - bends.mean())[:, None], commonness[labels][:, None]
    own = sparse.csr_matrix(
        (np.ones(len(labels)), labels, np.arange(len(labels) + 1)), (len(labels), len(commonness))
    )
    columns = [
        _SHARED * np.hstack([centred, common]),
        _BEND * np.maximum(values[:, None] - bends, 0),
        _TILT * centred * common,
        _OWN_HEIGHT * own,
        _OWN_SLOPE * own.multiply(centred),
    ]
    return sparse.hstack(columns, "csr")


def _rising(points: Floats, heights: Floats) -> Floats:
    """The lines with every falling stretch levelled, outwards from their middle point."""
    rises = np.maximum(np.diff(heights, axis=0), _LEAST_SLOPE * np.diff(points)[:, None])
    lines, middle = np.vstack([np.zeros_like(rises[0]), rises.cumsum(axis=0)]), len(points) // 2
    return lines - lines[middle] + heights[middle]


def calibration_error(truth: Labels, probabilities: Floats, above: float = 0.1) -> float:
    """The mean gap between a probability and how often it comes true, in bins a tenth wide."""
    counted = (probabilities > above) & ~np.isnan(truth)
    bins = np.minimum(probabilities[counted] * 10, 9).astype(int)
    gaps = np.bincount(bins, truth[counted] - probabilities[counted])
    return float(np.abs(gaps).sum() / max(len(bins), 1))


def _unbounded(scores: Floats, bounded: bool) -> Floats:
    return logit(_MARGIN + (1 - 2 * _MARGIN) * scores.clip(0, 1)) if bounded else scores


def _telling_cells(truth: Labels, scores: Floats) -> tuple[Integers, Integers, Floats]:
    """Rows, labels and weights. Of very many cells, a sample stands for the low-scoring noes."""
    rows, labels = np.nonzero(~np.isnan(truth))
    if len(rows) <= _MOST_CELLS:
        return rows, labels, np.ones(len(rows))
    share, known = _MOST_CELLS / 2 / len(rows), scores[rows, labels]
    is_telling = (truth[rows, labels] == 1) | (known > np.quantile(known, 1 - share))
    kept = is_telling | (np.random.RandomState(0).rand(len(rows)) < share)
    return rows[kept], labels[kept], np.where(is_telling[kept], 1, 1 / share)
