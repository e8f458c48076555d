"""Turning scores into yes and no."""

from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.evaluation.hierarchy import Links
from mlcore.evaluation.metrics import f1

RULES = {
    "fixed": "Fixed",
    "cardinality": "Matched to the label cardinality",
    "per-label": "One per label",
}
# With fewer training positives, a label's best cutoff is mostly luck.
MIN_POSITIVES = 5


@dataclass(frozen=True)
class Thresholds:
    """A cutoff for each label. A score equal to it means yes, unless ``strict``.

    A row that would get none of the labels ``at_least_one_of`` gets the likeliest of them.
    """

    cutoffs: Floats
    strict: bool = False
    at_least_one_of: tuple[int, ...] = ()

    def apply(self, scores: Floats) -> Labels:
        said = (scores > self.cutoffs if self.strict else scores >= self.cutoffs).astype(np.int8)
        if self.at_least_one_of:
            labels = np.array(self.at_least_one_of)
            empty = np.flatnonzero(~said[:, labels].any(axis=1))
            said[empty, labels[scores[np.ix_(empty, labels)].argmax(axis=1)]] = 1
        return said

    def describe(self) -> str:
        low, high = self.cutoffs.min(), self.cutoffs.max()
        rule = f"A label is given from a probability of {low:.2f}"
        if low < high:
            rule = f"Each label has its own threshold, from {low:.2f} to {high:.2f}"
        return f"{rule}, and every row gets at least one." if self.at_least_one_of else f"{rule}."


def learn_thresholds(rule: str, truth: Labels, scores: Floats, fixed: Thresholds) -> Thresholds:
    """Thresholds from training labels and their out-of-fold scores.

    ``cardinality`` takes the one cutoff at which as many labels are predicted as are true.
    ``per-label`` takes each label's cutoff of best F1; a rare label keeps the fixed one.
    """
    cutoffs = fixed.cutoffs.astype(float)
    if rule == "cardinality" and not np.isnan(truth).all():
        candidates, n_predicted, _ = _candidates(truth.ravel(), scores.ravel())
        cutoffs[:] = candidates[np.abs(n_predicted - np.nansum(truth)).argmin()]
    elif rule == "per-label":
        for label in np.flatnonzero(np.nansum(truth, axis=0) >= MIN_POSITIVES):
            candidates, n_predicted, hits = _candidates(truth[:, label], scores[:, label])
            cutoffs[label] = candidates[f1(hits, hits[-1], n_predicted).argmax()]
    return Thresholds(cutoffs, fixed.strict)


def top_labels(scores: Floats, count: int, links: Links) -> Labels:
    """Each row's ``count`` best labels. A parent wins a tie with its child."""
    depths = np.zeros(scores.shape[1])
    for child, parent in links:
        depths[child] = max(depths[child], depths[parent] + 1)
    order = np.lexsort((np.broadcast_to(depths, scores.shape), -scores))
    said = np.zeros(scores.shape, dtype=np.int8)
    np.put_along_axis(said, order[:, :count], 1, axis=1)
    return said


def cutoff_for_f1(probabilities: Floats) -> float:
    """The cutoff of the best expected F1, which is half that F1 (Lipton et al., 2014)."""
    falling = np.sort(probabilities, axis=None)[::-1]
    expected = 2 * falling.cumsum() / (falling.sum() + np.arange(1, len(falling) + 1))
    return float(expected.max() / 2)


def _candidates(truth: Labels, scores: Floats) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Every cutoff that gives a different answer, highest first, with its yeses and hits.

    They lie between the scores, so it does not matter how a tie is counted. Unknown cells
    count for nothing.
    """
    is_known = ~np.isnan(truth)
    truth, scores = truth[is_known], scores[is_known]
    values, position, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    values = -values
    margin = 1e-6 * max(1.0, np.abs(values).max())
    cutoffs = np.r_[values[0] + margin, (values[:-1] + values[1:]) / 2, values[-1] - margin]
    return cutoffs, np.r_[0, counts.cumsum()], np.r_[0, np.bincount(position, truth).cumsum()]
