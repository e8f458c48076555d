"""BIRCH's CF-Tree: a height-balanced tree that sums up rows in one pass.

The clustering feature (CF) of a group of rows is its count N, linear sum LS and square sum SS, as
the vector ``[N, SS, *LS]``. So the CF of two groups together is the sum of their vectors. The
formulas take one CF, or a matrix with a CF in each row.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from mlcore.arrays import Floats, Integers
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as

# SS / N and |LS / N|² cancel for identical rows. What is left, relative to them, is rounding.
_ROUNDING = 1e-11


def of_rows(points: Floats) -> Floats:
    """Each row as a group of one."""
    return np.column_stack([np.ones(len(points)), squared_length(points), points])


def count(cf: Floats) -> Floats:
    return cf[..., 0]


def centroid(cf: Floats) -> Floats:
    """LS / N."""
    return cf[..., 2:] / cf[..., :1]


def radius(cf: Floats) -> Floats:
    """sqrt(SS / N - |LS / N|²): the root mean square distance of the rows from their centroid."""
    mean_square = cf[..., 1] / count(cf)
    spread = mean_square - squared_length(centroid(cf))
    return np.sqrt(abs(spread) * (spread > _ROUNDING * mean_square))


def diameter(cf: Floats) -> Floats:
    """The radius times sqrt(2N / (N - 1)): the root mean square distance between two rows."""
    return radius(cf) * np.sqrt(2 * count(cf) / np.maximum(count(cf) - 1, 1))


# What the threshold may limit.
SPREADS = {"radius": radius, "diameter": diameter}


def is_within(cf: Floats, threshold: float, absorption: str = "radius") -> bool:
    """``radius(cf) <= threshold``, or its diameter, in Python's floats: quicker for one CF."""
    n, squares = cf[:2].tolist()
    spread = squares / n - float(squared_length(cf[2:] / n))
    factor = 1 if absorption == "radius" else math.sqrt(2 * n / max(n - 1, 1))
    return spread <= _ROUNDING * (squares / n) or math.sqrt(spread) * factor <= threshold


def squared_length(vectors: Floats) -> Floats:
    # einsum never calls BLAS, so the result does not depend on the number of threads.
    return np.einsum("...i,...i->...", vectors, vectors)


# A split measures from this many CFs at once: all of a usual node's, in bounded memory.
_BLOCK = 16


@saved_as("cf-node")
@dataclass(eq=False)
class Node:
    """A leaf holds entries. An inner node holds one CF for each child: the sum of all below it.

    Links are positions in ``CFTree.nodes``, which keeps a saved tree flat and free of cycles.
    """

    cfs: Floats
    children: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.centroids = centroid(self.cfs)

    def hold(self, cfs: Floats) -> None:
        self.cfs, self.centroids = cfs, centroid(cfs)

    def add_to(self, position: int, cf: Floats) -> None:
        held = self.cfs[position]
        held += cf
        np.divide(held[2:], held[0], out=self.centroids[position])

    def append(self, cf: Floats, point: Floats) -> None:
        self.cfs = np.concatenate([self.cfs, cf[None]])
        self.centroids = np.concatenate([self.centroids, point[None]])

    def squared_distances(self, point: Floats) -> Floats:
        return squared_length(self.centroids - point)


class Insertion(NamedTuple):
    """What became of one inserted CF.

    Attributes
    ----------
    nearest : the nearest leaf entry as it was before; None for the first row.
    splits : (node, its new sibling) for each split, from the leaf upward.
    place : (leaf, position) of the entry that now holds it.
    """

    nearest: Floats | None
    absorbed: bool
    splits: list[tuple[int, int]]
    place: tuple[int, int]


@saved_as("cf-tree")
class CFTree:
    """Entries no wider than ``threshold``, in nodes of at most ``branching_factor`` CFs.

    ``absorption`` names the measure of width, one of ``SPREADS``.
    """

    def __init__(self, threshold: float, branching_factor: int, absorption: str = "radius") -> None:
        self.absorption = absorption
        self.threshold = threshold
        self.branching_factor = branching_factor
        self.nodes: list[Node] = []
        self.root = 0

    def extend(self, cfs: Floats) -> Self:
        for cf, point in zip(cfs, centroid(cfs), strict=True):
            stop_if_cancelled()
            self._insert(cf, point)
        return self

    def insert(self, cf: Floats) -> Insertion:
        """Add the CF of one row, or of a whole entry of another tree, and tell where it went."""
        point = centroid(cf)
        if not self.nodes:
            self._insert(cf, point)
            return Insertion(None, False, [], (0, 0))
        number, position = self.path(point)[-1]
        leaf = self.nodes[number]
        nearest = leaf.cfs[position].copy()
        splits = self._insert(cf, point)
        if splits is None:
            return Insertion(nearest, True, [], (number, position))
        # A split keeps the entries' order, so the new one is the last of one of the halves.
        if splits and (leaf.cfs[-1] != cf).any():
            number = splits[0][1]
        return Insertion(nearest, False, splits, (number, len(self.nodes[number].cfs) - 1))

    def absorb(self, cf: Floats) -> bool:
        """Add the CF only if its nearest entry can take it, so that the tree does not grow."""
        number, position = self.path(centroid(cf))[-1]
        fits = is_within(self.nodes[number].cfs[position] + cf, self.threshold, self.absorption)
        if fits:
            self._insert(cf, centroid(cf))
        return fits

    def path(self, point: Floats) -> list[tuple[int, int]]:
        """(node, position of its nearest CF) from the root to a leaf."""
        path, number = [], self.root
        while True:
            node = self.nodes[number]
            position = int(node.squared_distances(point).argmin())
            path.append((number, position))
            if not node.children:
                return path
            number = node.children[position]

    def leaves(self) -> list[int]:
        """The leaves' node numbers, from left to right."""
        return self.leaves_under(self.root)

    def leaves_under(self, number: int) -> list[int]:
        level = [number]
        while self.nodes[level[0]].children:
            level = [child for each in level for child in self.nodes[each].children]
        return level

    def entries(self) -> Floats:
        """The CFs of all leaves, from left to right."""
        return np.vstack([self.nodes[leaf].cfs for leaf in self.leaves()])

    def leaf_of(self, points: Floats) -> Integers:
        """For each point, the position in ``leaves()`` of the leaf at the end of its path."""
        leaf_numbers = {node: leaf for leaf, node in enumerate(self.leaves())}
        reached = np.zeros(len(points), dtype=np.int64)
        waiting = [(self.root, np.arange(len(points)))]
        while waiting:
            number, rows = waiting.pop()
            node = self.nodes[number]
            if not node.children:
                reached[rows] = leaf_numbers[number]
                continue
            chosen = nearest_centroid(points[rows], node.centroids)
            waiting += [(child, rows[chosen == i]) for i, child in enumerate(node.children)]
        return reached

    def _insert(self, cf: Floats, point: Floats) -> list[tuple[int, int]] | None:
        """The splits that it caused, or None if an entry absorbed it."""
        if not self.nodes:
            self.nodes.append(Node(np.array([cf])))
            return []
        *inner, (number, position) = path = self.path(point)
        for above, towards in inner:
            self.nodes[above].add_to(towards, cf)
        leaf = self.nodes[number]
        if is_within(leaf.cfs[position] + cf, self.threshold, self.absorption):
            leaf.add_to(position, cf)
            return None
        leaf.append(cf, point)
        return self._split_upward(path) if len(leaf.cfs) > self.branching_factor else []

    def _split_upward(self, path: list[tuple[int, int]]) -> list[tuple[int, int]]:
        splits = []
        for depth in reversed(range(len(path))):
            number = path[depth][0]
            if len(self.nodes[number].cfs) <= self.branching_factor:
                break
            pair = [number, self._split(number)]
            splits.append((pair[0], pair[1]))
            sums = np.array([self.nodes[half].cfs.sum(axis=0) for half in pair])
            if depth == 0:
                self.root = len(self.nodes)
                self.nodes.append(Node(sums, pair))
            else:
                parent, position = self.nodes[path[depth - 1][0]], path[depth - 1][1]
                before, after = parent.cfs[:position], parent.cfs[position + 1 :]
                parent.hold(np.concatenate([before, sums, after]))
                parent.children[position : position + 1] = pair
        return splits

    def _split(self, number: int) -> int:
        """Move one side of an overfull node to a new node, and return that node's number."""
        node = self.nodes[number]
        moves = self._sides(node)
        sibling = Node(node.cfs[moves])
        self.nodes.append(sibling)
        node.hold(node.cfs[~moves])
        if node.children:
            children = np.array(node.children)
            node.children, sibling.children = children[~moves].tolist(), children[moves].tolist()
        return len(self.nodes) - 1

    def _sides(self, node: Node) -> np.ndarray:
        """The two farthest CFs are seeds, and the others join the nearer. True: with the second."""
        blocks = (node.centroids[at : at + _BLOCK, None] for at in range(0, len(node.cfs), _BLOCK))
        gaps = np.concatenate([node.squared_distances(block) for block in blocks])
        first, second = divmod(int(gaps.argmax()) or 1, len(gaps))
        side = gaps[second] < gaps[first]
        side[first], side[second] = False, True
        # Chains of only children would let a binary tree gain a level with every row. So a child
        # with an only child is never left alone: it takes a neighbour, one like itself if any.
        thin = np.array([len(self.nodes[child].children) == 1 for child in node.children], bool)
        for seed in (first, second) if thin.any() else ():
            others = side != side[seed]
            if thin[seed] and others.sum() == len(side) - 1:
                offered = np.flatnonzero(others & thin if (others & thin).any() else others)
                side[offered[gaps[seed, offered].argmin()]] = side[seed]
        return side != side[0]


def nearest_centroid(points: Floats, centroids: Floats) -> Integers:
    """For each point, the position of its nearest centroid; the first of several equally near."""
    return np.argmin([squared_length(points - each) for each in centroids], axis=0)
