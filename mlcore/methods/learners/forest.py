"""Random forests, and the slim form in which every scikit-learn tree is kept."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from mlcore.arrays import Floats, Integers, Matrix
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as


@saved_as("extra-tree")
@dataclass(frozen=True, eq=False)
class SlimTree:
    """A scikit-learn tree with its label or class shares kept sparse, and at the leaves only.

    scikit-learn holds every label's value at every node: gigabytes for hundreds of labels.
    """

    left: Integers
    right: Integers
    feature: Integers
    threshold: Floats
    shares: Matrix

    @classmethod
    def of(cls, fitted: Any) -> Self:
        tree = fitted.tree_
        values = tree.value.reshape(tree.node_count, -1)
        shares = sparse.csr_matrix(values * (tree.children_left < 0)[:, None])
        indices = tree.children_left, tree.children_right, tree.feature
        left, right, feature = (index.astype(np.int32) for index in indices)
        return cls(left, right, feature, tree.threshold.copy(), shares)

    def leaves(self, X: Matrix) -> Integers:
        nodes = np.zeros(X.shape[0], dtype=np.int32)
        moving = np.flatnonzero(self.left[nodes] >= 0)
        while len(moving):
            at = nodes[moving]
            values = np.asarray(X[moving, self.feature[at]]).ravel()
            nodes[moving] = np.where(values <= self.threshold[at], self.left[at], self.right[at])
            moving = moving[self.left[nodes[moving]] >= 0]
        return nodes


def by_column(X: Matrix) -> Matrix:
    """The rows as scikit-learn's trees want them, so that no tree has to copy them."""
    X = X.astype(np.float32)
    return X.tocsc() if sparse.issparse(X) else np.asfortranarray(X)


@saved_as("forest")
@dataclass(eq=False)
class Forest:
    """``RandomForestClassifier``'s trees, each slimmed before the next is grown."""

    trees: list[SlimTree]

    @classmethod
    def fit(
        cls,
        X: Matrix,
        classes: Integers,
        weights: Floats | None,
        n_trees: int,
        min_samples_leaf: int,
        seed: int,
    ) -> Self:
        X, n_rows, trees = by_column(X), len(classes), []
        for own in np.random.RandomState(seed).randint(2**31 - 1, size=n_trees):
            stop_if_cancelled()
            drawn = np.bincount(
                np.random.RandomState(own).randint(n_rows, size=n_rows), None, n_rows
            )
            tree = DecisionTreeClassifier(
                max_features="sqrt", min_samples_leaf=min_samples_leaf, random_state=own
            )
            tree.fit(X, classes, drawn if weights is None else drawn * weights)
            trees.append(SlimTree.of(tree))
        return cls(trees)

    def predict_proba(self, X: Matrix) -> Floats:
        X = X.astype(np.float32)
        total = np.zeros((X.shape[0], self.trees[0].shares.shape[1]))
        for tree in self.trees:
            stop_if_cancelled()
            total += tree.shares[tree.leaves(X)].toarray()
        return total / len(self.trees)

    def predict(self, X: Matrix) -> Integers:
        return self.predict_proba(X).argmax(axis=1)
