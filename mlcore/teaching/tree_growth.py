"""Phase 1 again, stopped after any number of rows."""

from typing import Literal, NamedTuple

from mlcore.clustering.cf_tree import CFTree, Insertion
from mlcore.clustering.clustering_feature import of_rows
from mlcore.teaching.row_tree import RowTree

# Past this many rows, phase 1's tree is too large to draw and too slow to replay.
MOST_STEPS = 400

Event = Literal["absorb", "new entry", "split"]


class Growth(NamedTuple):
    tree: CFTree
    insertions: list[Insertion]


def n_steps(study: RowTree) -> int:
    return min(len(study.split.train), MOST_STEPS)


def replay(study: RowTree, n_rows: int) -> Growth:
    """The tree that the first ``n_rows`` training rows make, and what became of each."""
    tree = CFTree(study.birch.rounds[0][0], study.grouper.branching_factor)
    rows = of_rows(study.points[study.split.train[:n_rows]])
    return Growth(tree, [tree.insert(row) for row in rows])


def event(insertion: Insertion) -> Event:
    if insertion.absorbed:
        return "absorb"
    return "split" if insertion.splits else "new entry"
