"""Each metric's sum, written out with the counts of a small table.

The values are those of ``mlcore.evaluation.metrics``; only the working is made here.
"""

from collections.abc import Iterable

import numpy as np

from mlcore.arrays import Floats, Labels
from mlcore.evaluation.metrics import label_ranking

# A mean of fractions, each a (numerator, denominator).
Fractions = list[tuple[int, int]]

COUNTED = {
    "hamming_loss": "wrong cells / all cells",
    "subset_accuracy": "perfect photos / photos",
    "example_accuracy": "per photo: hits / true or predicted",
    "example_precision": "per photo: hits / predicted",
    "example_recall": "per photo: hits / true",
    "example_f1": "per photo: 2 hits / (true + predicted)",
    "micro_f1": "the same, over all cells",
    "macro_f1": "the same, per label",
    "ranking_loss": "true/false pairs in the wrong order",
    "one_error": "1 if the top label is false",
    "coverage": "steps down to the last true label",
    "average_precision": "per true label: true so far / place",
}


def set_fractions(truth: Labels, predicted: Labels) -> dict[str, Fractions]:
    true, said = truth.astype(bool), predicted.astype(bool)
    hits, n_true, n_said = ((true & said).sum(axis=1), true.sum(axis=1), said.sum(axis=1))
    either = n_true + n_said - hits

    def by_row(parts: np.ndarray, wholes: np.ndarray) -> Fractions:
        return _fractions(parts, wholes, either == 0)

    label_sizes = true.sum(axis=0) + said.sum(axis=0)
    return {
        "hamming_loss": [(int((true != said).sum()), true.size)],
        "subset_accuracy": [(int((either == hits).sum()), len(true))],
        "example_accuracy": by_row(hits, either),
        "example_precision": by_row(hits, n_said),
        "example_recall": by_row(hits, n_true),
        "example_f1": by_row(2 * hits, n_true + n_said),
        "micro_f1": _fractions([2 * hits.sum()], [label_sizes.sum()], [True]),
        "macro_f1": _fractions(2 * (true & said).sum(axis=0), label_sizes, label_sizes == 0),
    }


def ranking_fractions(truth: Labels, scores: Floats) -> dict[str, Fractions]:
    """For a single row."""
    ranked = truth.astype(bool)[label_ranking(scores[None])[0]]
    places = np.flatnonzero(ranked) + 1
    found = np.arange(1, len(places) + 1)
    n_pairs = len(places) * (len(ranked) - len(places))
    return {
        "ranking_loss": _fractions([(places - found).sum()], [n_pairs], [False]),
        "one_error": [(int(not ranked[0]), 1)],
        "coverage": [(int(places.max(initial=1)) - 1, 1)],
        "average_precision": list(zip(found.tolist(), places.tolist(), strict=True)),
    }


def written(fractions: Fractions) -> str:
    """For example ``(1/2 + 2/3) / 2``."""
    terms = [f"{part}/{whole}" if whole != 1 else str(part) for part, whole in fractions]
    return f"({' + '.join(terms)}) / {len(terms)}" if len(terms) > 1 else "".join(terms)


def _fractions(parts: Iterable, wholes: Iterable, if_none: Iterable) -> Fractions:
    """A 0/0 becomes the 0 or 1 that the metric's convention gives it."""
    return [
        (int(part), int(whole)) if whole else (int(convention), 1)
        for part, whole, convention in zip(parts, wholes, if_none, strict=True)
    ]
