"""Each metric's sum, written out with the counts of a small table.

The values are those of ``mlcore.evaluation.metrics``; only the working is made here. In the
lesson's tables, every row and every label has a true cell, and every row a false one.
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
    "example_f1": "per photo: 2 × hits / (true + predicted)",
    "micro_f1": "all cells: 2 × hits / (true + predicted)",
    "macro_f1": "per label: 2 × hits / (true + predicted)",
    "ranking_loss": "true/false pairs in the wrong order",
    "one_error": "1 if the top label is false",
    "coverage": "steps down to the last true label",
    "average_precision": "per true label: true so far / place",
}


def set_fractions(truth: Labels, predicted: Labels) -> dict[str, Fractions]:
    true, said = truth.astype(bool), predicted.astype(bool)
    hits, n_true, n_said = ((true & said).sum(axis=1), true.sum(axis=1), said.sum(axis=1))
    either = n_true + n_said - hits
    label_sizes = true.sum(axis=0) + said.sum(axis=0)
    return {
        "hamming_loss": [(int((true != said).sum()), true.size)],
        "subset_accuracy": [(int((either == hits).sum()), len(true))],
        "example_accuracy": _fractions(hits, either),
        "example_precision": _fractions(hits, n_said),
        "example_recall": _fractions(hits, n_true),
        "example_f1": _fractions(2 * hits, n_true + n_said),
        "micro_f1": _fractions([2 * hits.sum()], [label_sizes.sum()]),
        "macro_f1": _fractions(2 * (true & said).sum(axis=0), label_sizes),
    }


def ranking_fractions(truth: Labels, scores: Floats) -> dict[str, Fractions]:
    """For a single row."""
    ranked = truth.astype(bool)[label_ranking(scores[None])[0]]
    places = np.flatnonzero(ranked) + 1
    found = np.arange(1, len(places) + 1)
    n_pairs = len(places) * (len(ranked) - len(places))
    return {
        "ranking_loss": _fractions([(places - found).sum()], [n_pairs]),
        "one_error": [(int(not ranked[0]), 1)],
        "coverage": [(int(places.max()) - 1, 1)],
        "average_precision": _fractions(found, places),
    }


def written(fractions: Fractions) -> str:
    """For example ``(1/2 + 2/3) / 2``."""
    terms = [f"{part}/{whole}" if whole != 1 else str(part) for part, whole in fractions]
    return f"({' + '.join(terms)}) / {len(terms)}" if len(terms) > 1 else "".join(terms)


def _fractions(parts: Iterable, wholes: Iterable) -> Fractions:
    """Only the precision of a row with no yes is 0/0, and it counts as 0."""
    return [(int(part), int(whole) or 1) for part, whole in zip(parts, wholes, strict=True)]
