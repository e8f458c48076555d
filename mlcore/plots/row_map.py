"""The CF-Tree's four phases on a flat map of the rows."""

import numpy as np

from mlcore.arrays import Floats, Integers
from mlcore.methods.boosting.cf_tree import centroid, count, of_rows
from mlcore.plots.markup import Markup, svg, tag
from mlcore.plots.row_tree import RowTree
from mlcore.plots.style import PALETTE

MOST_MARKS = 2000
_HEIGHT, _MARGIN = 360, 24
# Outlines of about the same area around (0, 0). Five against eight colours repeat only after 40.
_CIRCLE = "M-1 0a1 1 0 1 0 2 0a1 1 0 1 0-2 0"
_SHAPES = (
    _CIRCLE,
    "M-.9-.9h1.8v1.8h-1.8z",
    "M0-1.4L1.3 .9H-1.3z",
    "M0-1.25L1.25 0 0 1.25-1.25 0z",
    "M0 1.4L1.3-.9H-1.3z",
)
_CROSS = "M-1.3-.8l.5-.5L0-.5l.8-.8.5.5L.5 0l.8.8-.5.5L0 .5l-.8.8-.5-.5L-.5 0z"


def phase_map(study: RowTree, phase: int, width: int) -> Markup:
    """Along the training rows' two main directions (PCA). All four phases have the same axes."""
    birch, training = study.birch, study.points[study.split.train]
    centred = training - training.mean(axis=0)
    # The padding gives data with a single feature a second, empty direction.
    directions = np.pad(np.linalg.eigh(centred.T @ centred)[1], ((0, 0), (1, 0)))[:, [-1, -2]]
    flat = study.points @ directions
    scale = np.subtract([width, _HEIGHT], 2 * _MARGIN) / np.ptp(flat, axis=0).clip(min=1e-9)

    def marks(cfs: Floats, looks: list[tuple[str, str]], kind: str) -> list[Markup]:
        places = _MARGIN + (centroid(cfs) @ directions - flat.min(axis=0)) * scale
        radii = 3 + 40 * np.sqrt((count(cfs) - 1) / max(len(training), 200))
        return [
            tag(
                "path",
                d=shape,
                fill=colour,
                transform=f"translate({x:.0f},{_HEIGHT - y:.0f})scale({radius:.1f})",
                data_mark=kind,
            )
            for (x, y), radius, (shape, colour) in zip(places, radii, looks, strict=True)
        ]

    if phase == 4:
        groups, looks = of_rows(study.points[:MOST_MARKS]), _looks(study.clusters[:MOST_MARKS])
    elif phase == 3:
        groups, looks = birch.tree.entries(), _looks(birch.entry_clusters)
    else:
        tree = birch.grown if phase == 1 and birch.grown else birch.tree
        groups = tree.entries()[:MOST_MARKS]
        looks = [(_CIRCLE, "var(--grey)")] * len(groups)
    drawn = marks(groups, looks, "group")
    if phase in (2, 3) and len(birch.outliers):
        drawn += marks(birch.outliers, [(_CROSS, "var(--wrong)")] * len(birch.outliers), "outlier")
    return svg(width, _HEIGHT, tag("g", drawn, fill_opacity=0.7))


def _looks(clusters: Integers) -> list[tuple[str, str]]:
    return [
        (_SHAPES[number % len(_SHAPES)], PALETTE[number % len(PALETTE)])
        for number in clusters.tolist()
    ]
