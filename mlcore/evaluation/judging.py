"""The one judge of a setting: it turns out-of-fold scores into answers, and measures those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isnan

import numpy as np

from mlcore.arrays import Floats, Integers, Labels
from mlcore.evaluation.calibration import Calibration, learn_calibration, shown_scores
from mlcore.evaluation.hierarchy import Links, obeying
from mlcore.evaluation.metrics import DEFAULT, METRICS, Metric, metric_value
from mlcore.evaluation.thresholds import Thresholds, cutoff_for_f1, learn_thresholds

# The rule of a model for use: probabilities, and the thresholds that suit its metric.
AUTO = "auto"
# Macro-F1 would gain a little from a lower cutoff for a rare label, at many false alarms.
_LOWEST_OWN_CUTOFF = 0.05
_PLAIN_CUTOFFS = np.linspace(0.1, 0.9, 17)
# Where every row has a label, giving each at least one may cost this much of the metric.
_PRICE_OF_A_LABEL = 0.01


@dataclass(frozen=True, eq=False)
class Judged:
    """What was learned from a method's ``scores`` and its ``own`` thresholds, and how it did.

    Without a calibration, ``probabilities`` are on the method's own scale.
    """

    scores: Floats
    own: Thresholds
    links: Links
    calibration: Calibration | None
    thresholds: Thresholds
    predicted: Labels
    probabilities: Floats
    value: float

    def answers(self, scores: Floats) -> tuple[Labels, Floats]:
        """The predicted labels and the probabilities, from the method's scores for other rows."""
        probabilities = shown_scores(scores, self.calibration, self.links)
        return obeying(self.thresholds.apply(probabilities), self.links), probabilities


def judge(
    metric: Metric,
    truth: Labels,
    scores: Floats,
    own: Thresholds,
    links: Links = (),
    rule: str = AUTO,
    convention: str = DEFAULT,
    said: Labels | None = None,
) -> Judged:
    """Learn ``rule`` from out-of-fold scores, and measure it on the same rows.

    ``said`` are the answers of a method whose own ``predict`` decides.
    """
    calibration = learn_calibration(truth, scores) if rule == AUTO else None
    probabilities = shown_scores(scores, calibration, links)
    if calibration:
        carried = replace(own, cutoffs=calibration.apply(own.cutoffs))
        thresholds = _best_thresholds(metric, truth, probabilities, carried, links)
    else:
        thresholds = learn_thresholds(rule, truth, probabilities, own)
    predicted = obeying(thresholds.apply(probabilities) if said is None else said, links)
    value = metric_value(metric.name, truth, predicted, probabilities, convention)
    return Judged(scores, own, links, calibration, thresholds, predicted, probabilities, value)


def outer_answers(
    metric: Metric, truth: Labels, folds: Integers, candidates: Sequence[Judged]
) -> tuple[Labels, Floats]:
    """Each fold's answers, by the candidate and the rule that the other folds would choose.

    The best of many candidates flatters itself on the rows that chose it. These answers do not.
    """
    predicted, probabilities = np.zeros(truth.shape, dtype=np.int8), np.zeros(truth.shape)
    for fold in np.unique(folds):
        others = folds != fold
        values = [
            metric_value(metric.name, truth[others], c.predicted[others], c.probabilities[others])
            for c in candidates
        ]
        best = candidates[int(np.argmax([merit(metric, value) for value in values]))]
        learned = judge(metric, truth[others], best.scores[others], best.own, best.links)
        predicted[~others], probabilities[~others] = learned.answers(best.scores[~others])
    return predicted, probabilities


def merit(metric: Metric, value: float) -> float:
    """For sorting: more is better, and NaN is worst. The order of a sum breaks no tie."""
    return -np.inf if isnan(value) else round(metric.gain(value), 12)


def _best_thresholds(
    metric: Metric, truth: Labels, probabilities: Floats, own: Thresholds, links: Links
) -> Thresholds:
    """The best of a few rules, the earlier winning a tie. Few, so that luck has little to pick."""
    if metric.uses_ranking:
        metric = METRICS["micro_f1"]

    def worth(thresholds: Thresholds) -> float:
        predicted = obeying(thresholds.apply(probabilities), links)
        return merit(metric, metric_value(metric.name, truth, predicted, probabilities))

    n_labels = truth.shape[1]
    cutoffs: list[float | Floats] = [cutoff_for_f1(probabilities), 0.5]
    if metric.name == "macro_f1":
        cutoffs.insert(0, np.maximum([*map(cutoff_for_f1, probabilities.T)], _LOWEST_OWN_CUTOFF))
    elif metric.name != "micro_f1":
        cutoffs += _PLAIN_CUTOFFS.tolist()
    best = max([*(Thresholds(np.full(n_labels, cutoff)) for cutoff in cutoffs), own], key=worth)
    # A child is given only with its parent, so a row's one label must be a root.
    roots = set(range(n_labels)) - {child for child, _ in links}
    never_empty = replace(best, at_least_one_of=tuple(sorted(roots)))
    if (truth == 0).all(axis=1).any():
        return never_empty if worth(never_empty) > worth(best) else best
    return never_empty if worth(never_empty) >= worth(best) - _PRICE_OF_A_LABEL else best
