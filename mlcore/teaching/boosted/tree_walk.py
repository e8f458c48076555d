"""One boosted tree in words: its questions, a row's answers, and the sum behind a leaf's value."""

import json
from typing import NamedTuple

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, dense
from mlcore.teaching.boosted.study import LabelStudy


class LeafSum(NamedTuple):
    """Over a leaf's training rows: their residuals, and p(1 - p) as the tree found them."""

    n_rows: int
    residuals: float
    weight: float
    learning_rate: float
    penalty: float

    @property
    def value(self) -> float:
        return self.learning_rate * self.residuals / (self.weight + self.penalty)


def node_table(study: LabelStudy, tree: int) -> pd.DataFrame:
    """A row for each ``node``, with its yes side above it and its no side below.

    ``answer`` leads to it from its ``parent``. A question has a ``feature`` and a ``condition``,
    a leaf a ``value``. ``rows`` and ``positives`` count the training rows that come by.
    """
    nodes, train = study.trees[tree], study.split.train
    reached, truth = study.leaves[train, tree], study.y[train]

    def below(node: int, parent: int, answer: str, depth: int) -> list[dict]:
        place = {"node": node, "parent": parent, "answer": answer, "depth": depth}
        if nodes["left_children"][node] < 0:
            here = truth[reached == node]
            own = {"feature": "", "condition": "", "value": nodes["split_conditions"][node]}
            return [place | own | {"rows": len(here), "positives": int(here.sum())}]
        yes = below(nodes["left_children"][node], node, "yes", depth + 1)
        no = below(nodes["right_children"][node], node, "no", depth + 1)
        children = [child for child in yes + no if child["parent"] == node]
        own = {
            "feature": study.feature_names[nodes["split_indices"][node]],
            "condition": _condition(study, tree, node),
            "value": np.nan,
        }
        counts = {name: sum(child[name] for child in children) for name in ("rows", "positives")}
        return [*yes, place | own | counts, *no]

    return pd.DataFrame(below(0, -1, "", 0))


def row_path(study: LabelStudy, tree: int, row: int) -> list[int]:
    """The nodes from the root to the leaf that the model gives the row."""
    path = [int(study.leaves[row, tree])]
    while path[0]:
        path.insert(0, study.trees[tree]["parents"][path[0]])
    return path


def asked_value(study: LabelStudy, tree: int, node: int, row: int) -> str:
    """The row's value of the feature that a node asks about."""
    value = _asked_column(study, tree, node)[row]
    return "missing" if np.isnan(value) else _number(value)


def leaf_sum(study: LabelStudy, tree: int, leaf: int) -> LeafSum:
    train = study.split.train
    inside = train[study.leaves[train, tree] == leaf]
    before = study.probabilities(tree)[inside]
    learner = json.loads(study.stages.trees.booster.save_config())["learner"]
    options = learner["gradient_booster"]["tree_train_param"]
    return LeafSum(
        len(inside),
        float((study.y[inside] - before).sum()),
        float((before * (1 - before)).sum()),
        float(options["eta"]),
        float(options["lambda"]),
    )


def _asked_column(study: LabelStudy, tree: int, node: int) -> Floats:
    column = study.model.layout_.columns_[study.trees[tree]["split_indices"][node]]
    return dense(study.data.X[:, [column]]).ravel()


def _condition(study: LabelStudy, tree: int, node: int) -> str:
    """When a row takes the yes side.

    XGBoost sends a missing value a way of its own, and in sparse rows a zero is missing too.
    """
    limit = np.float32(study.trees[tree]["split_conditions"][node])
    absent_is_yes = bool(study.trees[tree]["default_left"][node])
    values = _asked_column(study, tree, node)
    missing = np.isnan(values)
    known = values[~missing]
    with np.errstate(over="ignore"):
        yes = known.astype(np.float32) < limit
    text = f"< {_number(limit)}"
    if study.model.layout_.sparse_ and absent_is_yes != (limit > 0):
        yes[known == 0] = absent_is_yes
        text += " or = 0" if absent_is_yes else " and ≠ 0"
    if yes.all() or not yes.any():
        return "is missing" if absent_is_yes else "is known"
    if (yes == (known == 0)).all():
        text = "= 0"
    elif (yes == (known != 0)).all():
        text = "≠ 0"
    return f"{text} or missing" if absent_is_yes and missing.any() else text


def _number(value: float | np.floating) -> str:
    """With the digits that a tree compares, so that no answer looks wrong."""
    with np.errstate(over="ignore"):
        return str(np.float32(value)).removesuffix(".0")
