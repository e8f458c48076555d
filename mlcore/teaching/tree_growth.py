"""Phase 1 again, stopped after any number of rows."""

from dataclasses import dataclass
from typing import Literal

from mlcore.clustering.cf_tree import CFTree, Insertion
from mlcore.clustering.clustering_feature import of_rows
from mlcore.teaching.row_tree import RowTree

# Past this many rows, phase 1's tree is too large to draw and too slow to replay.
MOST_STEPS = 600

Event = Literal["absorb", "new entry", "split"]


@dataclass(frozen=True)
class Growth:
    """A tree, and what became of each row that it took in."""

    tree: CFTree
    insertions: list[Insertion]

    @property
    def newest_path(self) -> list[int]:
        """The nodes from the root to the leaf that now holds the last row."""
        leaf = self.insertions[-1].place[0]
        parents = {child: n for n, node in enumerate(self.tree.nodes) for child in node.children}
        path = [leaf]
        while path[0] in parents:
            path.insert(0, parents[path[0]])
        return path

    @property
    def newest_entry(self) -> int:
        """The position in ``tree.entries()`` of the entry that holds the last row."""
        leaf, position = self.insertions[-1].place
        leaves = self.tree.leaves()
        return position + sum(len(self.tree.nodes[n].cfs) for n in leaves[: leaves.index(leaf)])


def n_steps(study: RowTree) -> int:
    return min(len(study.split.train), MOST_STEPS)


def replay(study: RowTree, n_rows: int) -> Growth:
    """The tree that the first ``n_rows`` training rows make, and what became of each."""
    tree = CFTree(study.birch.rounds[0][0], study.grouper.branching_factor)
    rows = of_rows(study.points[study.split.train[:n_rows]])
    return Growth(tree, [tree.insert(row) for row in rows])


def _event(insertion: Insertion) -> Event:
    if insertion.absorbed:
        return "absorb"
    return "split" if insertion.splits else "new entry"


def events(study: RowTree) -> list[Event]:
    """What becomes of each row of the walk-through."""
    return [_event(insertion) for insertion in replay(study, n_steps(study)).insertions]


def narrate(growth: Growth, row: int) -> str:
    """What became of the last row, as Markdown."""
    insertion, limit = growth.insertions[-1], growth.tree.branching_factor
    if insertion.nearest is None:
        return f"**New entry.** The tree is empty, so row {row} becomes its first entry."
    if insertion.absorbed:
        return f"**Absorb.** Row {row} joins its nearest entry, which stays tight enough."
    apart = f"Row {row} would make its nearest entry too wide, so it starts its own."
    if not insertion.splits:
        return f"**New entry.** {apart}"
    rising = " Its parent overflows and splits too." if len(insertion.splits) > 1 else ""
    if len(insertion.splits) == len(insertion.path):
        rising += " The tree gains a new root."
    return (
        f"**Split.** {apart} That makes {limit + 1} entries in a leaf with room for {limit}, "
        f"so the leaf splits around its two farthest entries.{rising}"
    )
