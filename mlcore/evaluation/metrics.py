"""The usual twelve metrics, and seven that are given when asked for (docs/reference/metrics.md)."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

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

# Where there is nothing to find, the default leaves the row or label out and Mulan counts it.
DEFAULT, MULAN = CONVENTIONS = ("default", "mulan")

# A metric for each line of samples x rows counts.
Weighted = Callable[[Floats], Floats]


def further(names: Iterable[str]) -> tuple[str, ...]:
    """Those of the names that are not among the twelve."""
    asked = set(names)
    return tuple(name for name in FURTHER_METRICS if name in asked)


def all_metrics(
    truth: Labels,
    predicted: Labels,
    scores: Floats,
    also: Iterable[str] = (),
    convention: str = DEFAULT,
) -> dict[str, float]:
    """The twelve values in the order of ``METRICS``, and then the further ones in ``also``.

    Here and below, NaN in ``truth`` is an unknown cell, which counts for nothing.
    """
    values = set_metrics(truth, predicted, convention) | ranking_metrics(truth, scores, convention)
    for name in further(also):
        values[name] = metric_value(name, truth, predicted, scores, convention)
    return values


def metric_value(
    name: str, truth: Labels, predicted: Labels, scores: Floats, convention: str = DEFAULT
) -> float:
    """One metric, or NaN if these rows leave it undefined."""
    return float(weighted(name, truth, predicted, scores, convention)(np.ones((1, len(truth))))[0])


def weighted(
    name: str, truth: Labels, predicted: Labels, scores: Floats, convention: str = DEFAULT
) -> Weighted:
    """The metric as if each row were there as often as its count says, as a bootstrap needs it."""
    if is_area(name):
        curves = _curves(truth, scores, pooled=name.startswith("micro"))
        return lambda counts: mean_of_defined(_areas(name, curves, counts), axis=0)
    if name in ("micro_f1", "macro_f1"):
        cells = [part.astype(float) for part in cell_counts(truth, predicted)]
        if name == "micro_f1":
            cells = [part.sum(axis=1, keepdims=True) for part in cells]
        hits, true, said = cells
        return lambda counts: mean_of_defined(
            f1(counts @ hits, counts @ true, counts @ said, convention), axis=1
        )
    if name.startswith("precision_at"):
        values = _precision_by_row(name, truth, scores, convention)
    elif METRICS[name].uses_ranking:
        values = _ranking_metrics_by_row(truth, scores, convention)[name]
    else:
        values = _set_metrics_by_row(truth, predicted)[name]
    # Hamming loss is a share of cells, so a row counts by its known ones.
    sizes = _is_known(truth).sum(axis=1) if name == "hamming_loss" else ~np.isnan(values)
    totals = np.nan_to_num(values) * sizes
    return lambda counts: _share(counts @ totals, counts @ sizes, np.nan)


def is_area(name: str) -> bool:
    """Whether the metric is the area under a curve."""
    return name.endswith(("_auc", "_average_precision"))


def set_metrics(truth: Labels, predicted: Labels, convention: str = DEFAULT) -> dict[str, float]:
    """The eight metrics of 0/1 predictions."""
    by_row = _set_metrics_by_row(truth, predicted)
    values = {name: mean_of_defined(rows) for name, rows in by_row.items()}
    hits, n_true, n_said = (part.sum(axis=0) for part in cell_counts(truth, predicted))
    n_wrong = (n_true + n_said - 2 * hits).sum()
    values["hamming_loss"] = _share(n_wrong, _is_known(truth).sum(), np.nan)
    values["micro_f1"] = f1(hits.sum(), n_true.sum(), n_said.sum(), convention)
    values["macro_f1"] = mean_of_defined(f1(hits, n_true, n_said, convention))
    return {name: float(value) for name, value in values.items()}


def ranking_metrics(truth: Labels, scores: Floats, convention: str = DEFAULT) -> dict[str, float]:
    """The four metrics of scores."""
    by_row = _ranking_metrics_by_row(truth, scores, convention)
    return {name: float(mean_of_defined(rows)) for name, rows in by_row.items()}


def label_metrics(
    truth: Labels, predicted: Labels, scores: Floats, convention: str = DEFAULT
) -> dict[str, Floats]:
    """Each label's values. Their means are the macro metrics, and NaN is undefined."""
    hits, n_true, n_said = (part.sum(axis=0) for part in cell_counts(truth, predicted))
    curves, once = _curves(truth, scores, pooled=False), np.ones((1, len(truth)))
    return {
        "precision": _share(hits, n_said, np.nan),
        "recall": _share(hits, n_true, np.nan),
        "f1": f1(hits, n_true, n_said, convention),
        "auc": _areas("auc", curves, once).ravel(),
        "average_precision": _areas("average_precision", curves, once).ravel(),
    }


def cell_counts(truth: Labels, predicted: Labels) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Masks of the known cells that are hits, that are true, and that are predicted."""
    true, said = truth == 1, (predicted == 1) & _is_known(truth)
    return true & said, true, said


def f1(hits: np.ndarray, n_true: np.ndarray, n_said: np.ndarray, convention: str = MULAN) -> Floats:
    """F1 from counts. Where nothing is true and nothing predicted, Mulan's is 1, and ours NaN."""
    return _share(2 * hits, n_true + n_said, 1.0 if convention == MULAN else np.nan)


def mean_of_defined(values: Floats, axis: int | None = None) -> Floats:
    """The mean of the values that are not NaN. Unlike NumPy's, it does not warn if all are."""
    return _share(np.nansum(values, axis=axis), (~np.isnan(values)).sum(axis=axis), np.nan)


def label_ranking(scores: Floats) -> np.ndarray:
    """Each row's label indices, best first. Among equal scores the later label ranks higher."""
    return np.argsort(scores, axis=1, kind="stable")[:, ::-1]


def _is_known(truth: Labels) -> np.ndarray:
    return ~np.isnan(truth)


def _set_metrics_by_row(truth: Labels, predicted: Labels) -> dict[str, Floats]:
    """A row that has no label and is given none is right. One with no known cell is NaN."""
    hits, n_true, n_said = (part.sum(axis=1) for part in cell_counts(truth, predicted))
    n_known = _is_known(truth).sum(axis=1)
    either = n_true + n_said - hits
    both_empty = either == 0
    values = {
        "hamming_loss": _share(either - hits, n_known, np.nan),
        "subset_accuracy": either == hits,
        "example_accuracy": _share(hits, either, both_empty),
        "example_precision": _share(hits, n_said, both_empty),
        "example_recall": _share(hits, n_true, both_empty),
        "example_f1": f1(hits, n_true, n_said),
    }
    return {name: np.where(n_known > 0, rows, np.nan) for name, rows in values.items()}


def _ranking_metrics_by_row(truth: Labels, scores: Floats, convention: str) -> dict[str, Floats]:
    """NaN for a row that is left out."""
    ranked = _ranked(truth, scores)
    rank = np.arange(1, truth.shape[1] + 1)
    true_so_far = ranked.cumsum(axis=1)
    n_true = true_so_far[:, -1]
    pairs = n_true * (_is_known(truth).sum(axis=1) - n_true)
    wrong_pairs = (rank - true_so_far).sum(axis=1, where=ranked)
    values = {
        "ranking_loss": _share(wrong_pairs, pairs, 0.0 if convention == MULAN else np.nan),
        "one_error": 1.0 - ranked[:, 0],
        "coverage": (ranked * (rank - 1.0)).max(axis=1),
        "average_precision": _share((true_so_far / rank).sum(axis=1, where=ranked), n_true, np.nan),
    }
    counts = _has_ranking(truth, convention)
    return {name: np.where(counts, rows, np.nan) for name, rows in values.items()}


def _precision_by_row(name: str, truth: Labels, scores: Floats, convention: str) -> Floats:
    """For ``precision_at_K``. The hits are divided by K, even where the labels are fewer."""
    k = int(name.rpartition("_")[2])
    hits = _ranked(truth, scores)[:, :k].sum(axis=1)
    return np.where(_has_ranking(truth, convention), hits / k, np.nan)


def _ranked(truth: Labels, scores: Floats) -> np.ndarray:
    """Whether each place of each row's ranking holds a true label. Unknown labels come last."""
    order = label_ranking(np.where(_is_known(truth), scores, -np.inf))
    return np.take_along_axis(truth == 1, order, axis=1)


def _has_ranking(truth: Labels, convention: str) -> np.ndarray:
    """The rows that a ranking metric counts. Without a true label, no ranking is the better one."""
    return np.any(_is_known(truth) if convention == MULAN else truth == 1, axis=1)


def _curves(truth: Labels, scores: Floats, pooled: bool) -> list[list[sparse.csr_matrix]]:
    """For each label, or all together: its true and its false answers, as rows x levels of score.

    The highest score is the first level, and equal scores share one.
    """
    rows = np.broadcast_to(np.arange(len(truth))[:, None], truth.shape)
    parts = [part.reshape(1, -1) if pooled else part.T for part in (truth, scores, rows)]
    curves = []
    for answers, own_scores, own_rows in zip(*parts, strict=True):
        places = own_rows, np.unique(-own_scores, return_inverse=True)[1]
        curves.append(
            [sparse.csr_matrix((answers == side, places), dtype=float) for side in (1, 0)]
        )
    return curves


def _areas(name: str, curves: list[list[sparse.csr_matrix]], counts: Floats) -> Floats:
    """Curves x samples: the AUC if ``name`` ends so, or else the average precision.

    As in scikit-learn. It is NaN without a true answer, and AUC also without a false one.
    """
    areas = []
    for curve in curves:
        true, false = (counts @ side for side in curve)
        hits, alarms = true.cumsum(axis=1), false.cumsum(axis=1)
        if name.endswith("auc"):
            part, whole = false * (hits - true / 2), hits[:, -1] * alarms[:, -1]
        else:
            part, whole = true * _share(hits, hits + alarms, 0.0), hits[:, -1]
        areas.append(_share(part.sum(axis=1), whole, np.nan))
    return np.array(areas)


def _share(part: Any, whole: Any, if_none: float | np.ndarray) -> Floats:
    return np.where(whole > 0, part / np.maximum(whole, 1), if_none)
