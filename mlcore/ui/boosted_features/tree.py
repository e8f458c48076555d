"""One tree drawn out, with a row's way through it."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mlcore.arrays import Floats, dense
from mlcore.data.errors import counted
from mlcore.plots.markup import Markup, sheet, tag
from mlcore.plots.row_text import row_words
from mlcore.ui.boosted_features.current import describe_row, row_control
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import page, widgets
from mlcore.ui.shell.elements import drawing, literal, notes
from mlcore.ui.shell.glossary import explain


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

    ``answer`` leads to it from its ``parent``. A ``question`` is of a ``feature`` and a
    ``condition``. A leaf has a ``value``. ``rows`` and ``positives`` count its training rows.
    """
    nodes, train = study.trees[tree], study.split.train
    reached, truth = study.leaves[train, tree], study.y[train]

    def below(node: int, parent: int, answer: str, depth: int) -> list[dict]:
        place = {"node": node, "parent": parent, "answer": answer, "depth": depth}
        if nodes["left_children"][node] < 0:
            here = truth[reached == node]
            own: dict = dict.fromkeys(["feature", "condition", "question"], "")
            own["value"] = nodes["split_conditions"][node]
            return [place | own | {"rows": len(here), "positives": int(here.sum())}]
        yes = below(nodes["left_children"][node], node, "yes", depth + 1)
        no = below(nodes["right_children"][node], node, "no", depth + 1)
        children = [child for child in yes + no if child["parent"] == node]
        feature, condition = nodes["split_indices"][node], _condition(study, tree, node)
        own = {"feature": study.feature_names[feature], "condition": condition, "value": np.nan}
        own["question"] = _question(study, feature, condition)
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


def _question(study: LabelStudy, feature: int, condition: str) -> str:
    """Of a column that was made from text, in words."""
    name, given = study.feature_names[feature], study.given or study.data
    if study.model.layout_.columns_[feature] < given.n_features:
        return f"{name} {condition}?"
    column, _, word = name.rpartition(": ")
    if condition in ("= 0", "≠ 0"):
        return f"{column} {'lacks' if condition == '= 0' else 'has'} “{word}”?"
    weight = f"weight under {float(condition.split()[1]):.2f}"
    if condition.endswith("≠ 0"):
        return f"{column} has “{word}”, but faintly ({weight})?"
    return f"{column} has little or no “{word}” ({weight})?"


_RULES = """
.boosted div{margin-left:.45em;padding-left:.7em;border-left:2px solid var(--line)}
.boosted>div{margin:0;padding:0;border:0}
.boosted div.on{border-color:var(--accent)}
.boosted p{display:flex;gap:.5em;align-items:center;margin:0;padding:2px .3em;font-size:16px;
min-height:25px;overflow-wrap:anywhere;line-height:1.15;border-radius:4px}
.boosted .on>p{background:var(--accent-soft);font-weight:600}
.boosted small{flex:none;color:var(--muted);font-size:15px}
.boosted p>:first-child:is(small){width:1.5em}
.boosted i{flex:none;width:min(110px,14cqw);height:10px;margin-left:auto;
background:linear-gradient(90deg,var(--accent) var(--share),var(--line) 0)}
.boosted i+small{min-width:4.6em;text-align:right}
@container (max-width:500px){.boosted div{margin-left:.2em;padding-left:.2em}}
"""


def tree_picture(nodes: pd.DataFrame, path: Sequence[int]) -> Markup:
    """From ``node_table``: each question over its two answers, with ``path`` picked out."""

    def branch(node: Any) -> Markup:
        line = [tag("small", node.answer)] if node.answer else []
        if node.question:
            line.append(tag("span", node.question))
        else:
            line += [
                tag("span", f"{'▲' if node.value > 0 else '▼'} {node.value:+.3f}"),
                tag("i", style={"--share": f"{node.positives / max(node.rows, 1):.0%}"}),
                tag("small", f"{node.positives:,} of {node.rows:,}"),
            ]
        children = map(branch, nodes[nodes["parent"] == node.node].itertuples())
        return tag("div", tag("p", line), children, class_="on" if node.node in path else None)

    root = next(nodes[nodes["parent"] < 0].itertuples())
    return tag("div", sheet(_RULES), branch(root), class_="boosted")


def tree_view(study: LabelStudy, beside: DeltaGenerator) -> str:
    tree, row = _controls(study)
    _show_tree(study, tree, row)
    page.answer(
        f"Tree {tree + 1} gives row {row} the value {study.columns[row, tree]:+.3f}: "
        f"its new feature {tree + 1} of {study.n_trees}.",
        f"{describe_row(study, row)} It answers the tree's questions, and takes its leaf's value.",
    )
    return "Move on to later trees. They only mend what is left, so their values shrink."


def _controls(study: LabelStudy) -> tuple[int, int]:
    left, right = st.columns(2, gap="medium", vertical_alignment="bottom")
    with left:
        number = widgets.slider(
            "Tree", "tree", 1, study.n_trees, 1, 1, help=explain("Boosted tree")
        )
    with right:
        return number - 1, row_control(study)


def _show_tree(study: LabelStudy, tree: int, row: int) -> None:
    nodes, path = node_table(study, tree), row_path(study, tree, row)
    drawing(
        tree_picture(nodes, path),
        f"Row {row}'s way is shaded. A leaf ▲ speaks for the label and ▼ against; its bar is how "
        "many of its training rows have the label.",
        key="boosted-tree",
        alt=f"The questions and leaves of tree {tree + 1}",
        data=nodes,
    )
    notes(row_words(study.given or study.data, row))
    if len(path) == 1:
        notes(["This tree found no question worth asking."])
    elif fold := page.details("The row's answers, and the leaf's arithmetic", "tree-walk"):
        by_number = nodes.set_index("node")
        answers = (
            f"1. {literal(by_number['question'][node])} It is "
            f"{asked_value(study, tree, node, row)}: **{by_number['answer'][child]}**."
            for node, child in pairwise(path)
        )
        with fold:
            st.markdown("\n".join(answers))
            _arithmetic(leaf_sum(study, tree, path[-1]))


def _arithmetic(found: LeafSum) -> None:
    st.latex(
        rf"{found.learning_rate:.2g} \times \frac{{{found.residuals:+.2f}}}"
        rf"{{{found.weight:.2f} + {found.penalty:g}}} = {found.value:+.3f}"
    )
    st.caption(
        f"The learning rate, times the summed residuals of the leaf's "
        f"{counted(found.n_rows, 'training row')}, over their summed p(1 − p) plus a penalty. "
        "p is a row's probability before this tree, and its residual is truth − p."
    )
