"""Turning scores into yes and no."""

from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.evaluation.metrics import Metric, f1, set_metrics

RULES = {
    "fixed": "Fixed",
    "cardinality": "Matched to the label cardinality",
    "per-label": "One per label",
}
# With fewer training positives, a label's best cutoff is mostly luck.
MIN_POSITIVES = 5
# For each label that is true, a shared cutoff may say yes this many times.
_YES_RATIOS = 2 ** np.linspace(-2, 2, 33)
_SMOOTHING = np.array([1, 2, 3, 2, 1]) / 9
# With this many positives, a label's own best cutoff counts as much as the shared one.
_EVEN_POSITIVES = 30


@dataclass(frozen=True)
class Thresholds:
    """A cutoff for each label. A score equal to it means yes, unless ``strict``."""

    cutoffs: Floats
    strict: bool = False

    def apply(self, scores: Floats) -> Labels:
        return (scores > self.cutoffs if self.strict else scores >= self.cutoffs).astype(np.int8)


def check_rule(rule: str) -> None:
    if rule not in RULES:
        raise ValueError(f"The threshold rule is {rule!r}; choose one of {', '.join(RULES)}.")


def learn_thresholds(rule: str, truth: Labels, scores: Floats, fixed: Thresholds) -> Thresholds:
    """Thresholds from training labels and their out-of-fold scores.

    ``cardinality`` takes the one cutoff at which as many labels are predicted as are true.
    ``per-label`` takes each label's cutoff of best F1; a rare label keeps the fixed one.
    """
    check_rule(rule)
    cutoffs = fixed.cutoffs.astype(float)
    if rule == "cardinality":
        candidates, n_predicted, _ = _candidates(truth.ravel(), scores.ravel())
        cutoffs[:] = candidates[np.abs(n_predicted - truth.sum()).argmin()]
    elif rule == "per-label":
        for label in np.flatnonzero(truth.sum(axis=0) >= MIN_POSITIVES):
            candidates, n_predicted, hits = _candidates(truth[:, label], scores[:, label])
            cutoffs[label] = candidates[f1(hits, hits[-1], n_predicted).argmax()]
    return Thresholds(cutoffs, fixed.strict)


def best_cutoffs(
    metric: Metric, truth: Labels, scores: Floats, fixed: Thresholds
) -> tuple[float, ...]:
    """The cutoffs that suit ``metric``, from out-of-fold scores; none if ``fixed`` does as well.

    It is one for all labels, but for macro-F1. They are rounded, so that they can be written down.
    """
    if metric.uses_ranking or not truth.any():
        return ()

    def gain(cutoffs: float | Floats) -> float:
        said = Thresholds(np.asarray(cutoffs), fixed.strict).apply(scores)
        return metric.gain(set_metrics(truth, said)[metric.name])

    candidates, n_predicted, _ = _candidates(truth.ravel(), scores.ravel())
    tried = candidates[[np.abs(n_predicted - n).argmin() for n in _YES_RATIOS * truth.sum()]]
    # The top of a jagged curve is partly luck, and that of the smoothed curve less so.
    gains = np.convolve(np.pad([gain(cutoff) for cutoff in tried], 2, "edge"), _SMOOTHING, "valid")
    cutoffs = tried[[gains.argmax()]]
    if metric.name == "macro_f1":
        shared = Thresholds(cutoffs.repeat(truth.shape[1]), fixed.strict)
        trust = truth.sum(axis=0) / (truth.sum(axis=0) + _EVEN_POSITIVES)
        own = learn_thresholds("per-label", truth, scores, shared).cutoffs
        cutoffs = trust * own + (1 - trust) * shared.cutoffs
    rounded = tuple(float(f"{cutoff:.4g}") for cutoff in cutoffs)
    return rounded if gain(np.array(rounded)) > gain(fixed.cutoffs) else ()


def _candidates(truth: Labels, scores: Floats) -> tuple[Floats, np.ndarray, np.ndarray]:
    """Every cutoff that gives a different answer, highest first, with its yeses and hits.

    They lie between the scores, so it does not matter how a tie is counted.
    """
    values, position, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    values = -values
    margin = 1e-6 * max(1.0, np.abs(values).max())
    cutoffs = np.r_[values[0] + margin, (values[:-1] + values[1:]) / 2, values[-1] - margin]
    return cutoffs, np.r_[0, counts.cumsum()], np.r_[0, np.bincount(position, truth).cumsum()]
