"""The usual twelve metrics, and seven that are given when asked for (docs/reference/metrics.md)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mlcore.arrays import Floats, Labels


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    higher_is_better: bool
    help: str
    uses_ranking: bool = False

    @property
    def heading(self) -> str:
        """The title with an arrow for the better direction."""
        return f"{self.title} {'↑' if self.higher_is_better else '↓'}"

    def gain(self, value: float) -> float:
        """The value, signed so that more is better."""
        return value if self.higher_is_better else -value


METRICS: dict[str, Metric] = {
    metric.name: metric
    for metric in (
        Metric(
            "hamming_loss", "Hamming loss", False, "The share of all yes/no answers that are wrong."
        ),
        Metric(
            "subset_accuracy", "Subset accuracy", True, "The share of rows with every label right."
        ),
        Metric(
            "example_accuracy",
            "Example accuracy",
            True,
            "Per row, labels both true and predicted over labels that are either (Jaccard).",
        ),
        Metric(
            "example_precision",
            "Example precision",
            True,
            "Per row, the share of the predicted labels that are true.",
        ),
        Metric(
            "example_recall",
            "Example recall",
            True,
            "Per row, the share of the true labels that are predicted.",
        ),
        Metric(
            "example_f1", "Example F1", True, "Per row, the harmonic mean of precision and recall."
        ),
        Metric(
            "micro_f1",
            "Micro-F1",
            True,
            "F1 over all answers together, so common labels count most.",
        ),
        Metric(
            "macro_f1",
            "Macro-F1",
            True,
            "The mean of each label's F1, so a rare label counts as much as a common one.",
        ),
        Metric(
            "ranking_loss",
            "Ranking loss",
            False,
            "Per row, the share of true/false label pairs that are ranked the wrong way round.",
            uses_ranking=True,
        ),
        Metric(
            "one_error",
            "One-error",
            False,
            "The share of rows whose top-ranked label is not true.",
            uses_ranking=True,
        ),
        Metric(
            "coverage",
            "Coverage",
            False,
            "How many steps down its ranking a row must go to reach its last true label.",
            uses_ranking=True,
        ),
        Metric(
            "average_precision",
            "Average precision",
            True,
            "For each true label, the share of the labels ranked at or above it that are true.",
            uses_ranking=True,
        ),
    )
}


_AUC = "The chance that a true answer scores above a false one"
_AREA = "The area under the curve of precision against recall"
FURTHER_METRICS: dict[str, Metric] = {
    name: Metric(name, title, True, help, uses_ranking=True)
    for name, title, help in (
        ("micro_auc", "Micro-AUC", f"{_AUC}, over all answers together."),
        ("macro_auc", "Macro-AUC", f"{_AUC}, for each label, and then their mean."),
        ("micro_average_precision", "Micro-AP", f"{_AREA}, over all answers together."),
        ("macro_average_precision", "Macro-AP", f"{_AREA}, for each label, and then their mean."),
        ("precision_at_1", "Precision at 1", "The share of rows whose top-ranked label is true."),
        ("precision_at_3", "Precision at 3", "Per row, the share of the top three that are true."),
        ("precision_at_5", "Precision at 5", "Per row, the share of the top five that are true."),
    )
}
KNOWN_METRICS = METRICS | FURTHER_METRICS


def further(names: Iterable[str]) -> tuple[str, ...]:
    """Those of the names that are not among the twelve."""
    asked = set(names)
    return tuple(name for name in FURTHER_METRICS if name in asked)


def all_metrics(
    truth: Labels, predicted: Labels, scores: Floats, also: Iterable[str] = ()
) -> dict[str, float]:
    """The twelve values in the order of ``METRICS``, and then the further ones in ``also``."""
    values = set_metrics(truth, predicted) | ranking_metrics(truth, scores)
    return values | {name: metric_value(name, truth, predicted, scores) for name in further(also)}


def metric_value(name: str, truth: Labels, predicted: Labels, scores: Floats) -> float:
    """One metric. A mean over the labels leaves out those for which it is undefined."""
    if not KNOWN_METRICS[name].uses_ranking:
        return set_metrics(truth, predicted)[name]
    if name in METRICS:
        return ranking_metrics(truth, scores)[name]
    if name.startswith("precision_at"):
        return float(precision_by_row(name, truth, scores).mean())
    if name.startswith("micro"):
        truth, scores = truth.reshape(-1, 1), scores.reshape(-1, 1)
    areas = label_areas(name, truth, scores)
    return float("nan") if np.isnan(areas).all() else float(np.nanmean(areas))


def label_metrics(truth: Labels, predicted: Labels, scores: Floats) -> dict[str, Floats]:
    """Each label's values. Their means are the macro metrics, and NaN is undefined."""
    hits, n_true, n_said = (part.sum(axis=0) for part in (truth * predicted, truth, predicted))
    areas = {name: label_areas(name, truth, scores) for name in ("auc", "average_precision")}
    shares = {"precision": _share(hits, n_said, np.nan), "recall": _share(hits, n_true, np.nan)}
    return shares | {"f1": f1(hits, n_true, n_said)} | areas


def precision_by_row(name: str, truth: Labels, scores: Floats) -> Floats:
    """For ``precision_at_K``. The hits are divided by K, even where the labels are fewer."""
    k = int(name.rpartition("_")[2])
    return np.take_along_axis(truth, label_ranking(scores)[:, :k], axis=1).sum(axis=1) / k


def label_areas(name: str, truth: Labels, scores: Floats) -> Floats:
    """Each label's AUC if ``name`` ends so, or else its average precision."""
    counts = (
        (np.bincount(level, own)[None], np.bincount(level, 1 - own)[None])
        for own, level in zip(truth.T, map(score_levels, scores.T), strict=True)
    )
    return np.concatenate([curve_area(name, *pair) for pair in counts])


def score_levels(scores: Floats) -> np.ndarray:
    """0 for the highest score, 1 for the next, and so on. Equal scores share a level."""
    return np.unique(-scores, return_inverse=True)[1]


def curve_area(name: str, true: np.ndarray, false: np.ndarray) -> Floats:
    """From samples x levels counts of true and false answers, as scikit-learn defines the areas.

    It is NaN without a true answer, and AUC also without a false one.
    """
    hits, alarms = true.cumsum(axis=1), false.cumsum(axis=1)
    if name.endswith("auc"):
        return _share((false * (hits - true / 2)).sum(axis=1), hits[:, -1] * alarms[:, -1], np.nan)
    return _share((true * _share(hits, hits + alarms, 0.0)).sum(axis=1), hits[:, -1], np.nan)


def set_metrics(truth: Labels, predicted: Labels) -> dict[str, float]:
    """The eight metrics of 0/1 predictions."""
    true, said = truth.astype(bool), predicted.astype(bool)
    hits, n_true, n_said = (true & said).sum(axis=0), true.sum(axis=0), said.sum(axis=0)
    values = {name: rows.mean() for name, rows in set_metrics_by_row(truth, predicted).items()}
    values["micro_f1"] = f1(hits.sum(), n_true.sum(), n_said.sum())
    values["macro_f1"] = f1(hits, n_true, n_said).mean()
    return {name: float(value) for name, value in values.items()}


def set_metrics_by_row(truth: Labels, predicted: Labels) -> dict[str, Floats]:
    """Each row's value of the six set metrics that are means over rows."""
    true, said = truth.astype(bool), predicted.astype(bool)
    hits, n_true, n_said = (true & said).sum(axis=1), true.sum(axis=1), said.sum(axis=1)
    either = n_true + n_said - hits
    both_empty = either == 0
    return {
        "hamming_loss": (either - hits) / true.shape[1],
        "subset_accuracy": (either == hits).astype(float),
        "example_accuracy": _share(hits, either, both_empty),
        "example_precision": _share(hits, n_said, both_empty),
        "example_recall": _share(hits, n_true, both_empty),
        "example_f1": f1(hits, n_true, n_said),
    }


def f1(hits: np.ndarray, n_true: np.ndarray, n_predicted: np.ndarray) -> Floats:
    """F1 from counts; 1 where nothing is true and nothing predicted."""
    return _share(2 * hits, n_true + n_predicted, 1.0)


def ranking_metrics(truth: Labels, scores: Floats) -> dict[str, float]:
    """The four metrics of scores. Average precision is NaN if no row has a label."""
    values = {}
    for name, rows in ranking_metrics_by_row(truth, scores).items():
        counted = rows[~np.isnan(rows)]
        values[name] = float(counted.mean()) if len(counted) else float("nan")
    return values


def ranking_metrics_by_row(truth: Labels, scores: Floats) -> dict[str, Floats]:
    """Each row's value. A row with no label has no average precision: NaN."""
    n_labels = truth.shape[1]
    ranked = np.take_along_axis(truth.astype(bool), label_ranking(scores), axis=1)
    rank = np.arange(1, n_labels + 1)
    true_so_far = ranked.cumsum(axis=1)
    n_true = true_so_far[:, -1]
    wrong_pairs = (rank - true_so_far).sum(axis=1, where=ranked)
    return {
        "ranking_loss": _share(wrong_pairs, n_true * (n_labels - n_true), 0.0),
        "one_error": 1.0 - ranked[:, 0],
        "coverage": (ranked * (rank - 1.0)).max(axis=1),
        "average_precision": _share((true_so_far / rank).sum(axis=1, where=ranked), n_true, np.nan),
    }


def label_ranking(scores: Floats) -> np.ndarray:
    """Each row's label indices, best first. Among equal scores the later label ranks higher."""
    return np.argsort(scores, axis=1, kind="stable")[:, ::-1]


def _share(part: np.ndarray, whole: np.ndarray, if_none: float | np.ndarray) -> Floats:
    return np.where(whole > 0, part / np.maximum(whole, 1), if_none)
