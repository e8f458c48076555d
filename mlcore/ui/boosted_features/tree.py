"""One tree drawn out, with a row's way through it."""

import json
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Floats, dense
from mlcore.data.errors import counted
from mlcore.plots import style
from mlcore.ui.boosted_features.current import describe_row, row_control
from mlcore.ui.boosted_features.study import LabelStudy
from mlcore.ui.shell import widgets
from mlcore.ui.shell.elements import chart, literal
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


def tree_figure(nodes: pd.DataFrame, path: Sequence[int]) -> go.Figure:
    """From ``node_table``, with a heavy line along ``path``."""
    line_of = pd.Series(nodes.index, nodes["node"])
    children, leaves = nodes[nodes["parent"] >= 0], nodes[nodes["value"].notna()]
    questions = nodes.drop(leaves.index)

    def branches(name: str, ends: pd.DataFrame, **line: Any) -> dict[str, Any]:
        x, y, gap = ends["depth"], ends.index, np.full(len(ends), np.nan)
        return {
            "name": name,
            "mode": "lines",
            "x": np.column_stack([x - 1, x - 1, x, gap]).ravel(),
            "y": np.column_stack([line_of[ends["parent"]], y, y, gap]).ravel(),
            "line": line,
            "hoverinfo": "skip",
        }

    def marks(name: str, some: pd.DataFrame, texts: list[str], **marker: Any) -> dict[str, Any]:
        facts = zip(some["feature"], some["positives"], some["rows"], strict=True)
        on_path = some["node"].isin(path)
        return {
            "name": name,
            "mode": "markers+text",
            "x": some["depth"].to_numpy(),
            "y": some.index.to_numpy(),
            "text": [
                f" <b>{t}</b>" if on else f" {t}" for t, on in zip(texts, on_path, strict=True)
            ],
            "textposition": "middle right",
            "textfont": {"size": 14},
            "cliponaxis": False,
            "marker": {"opacity": 1, **marker},
            "hovertext": [
                f"{style.plain(feature) or 'Leaf'}<br>{n:,} training rows, {k:,} with the label"
                for feature, k, n in facts
            ],
            "hoverinfo": "text",
        }

    # The deeper a question, the less room is left of a narrow window.
    asked = [
        f"{style.plain(feature, max(10, 44 - 7 * depth - len(test)))} {style.plain(test)}?"
        for feature, test, depth in questions[["feature", "condition", "depth"]].to_numpy()
    ]
    found = [
        f"{value:+.3f}  ({k:,} of {n:,})"
        for value, k, n in zip(leaves["value"], leaves["positives"], leaves["rows"], strict=True)
    ]
    rises = leaves["value"] > 0
    return style.figure(
        [
            branches("branches", children, color=style.GREY, width=1.2),
            branches("path", children[children["node"].isin(path)], color=style.ORANGE, width=5),
            {
                "name": "answers",
                "mode": "text",
                "x": children["depth"].to_numpy() - 0.5,
                "y": children.index.to_numpy() + np.where(children["answer"] == "yes", -0.45, 0.45),
                "text": children["answer"].tolist(),
                "textfont": {"size": 13},
                "hoverinfo": "skip",
            },
            marks("questions", questions, asked, size=12, color=style.GREY),
            marks(
                "leaves",
                leaves,
                found,
                size=15,
                symbol=np.where(rises, "triangle-up", "triangle-down"),
                color=np.where(rises, style.BLUE, style.VERMILION),
            ),
        ],
        height=50 + 26 * max(len(nodes), 9),
        showlegend=False,
        hovermode="closest",
        # The texts need the same room however narrow the window is.
        margin={"l": 0, "r": 200, "t": 0, "b": 0},
        xaxis={"visible": False, "range": [-0.15, 3.15]},
        yaxis={"visible": False, "range": [max(len(nodes), 9), -1]},
    )


def show_boosted_tree(study: LabelStudy) -> int:
    """Gives the tree that is shown, from 0."""
    words, picture = st.columns([3, 4], gap="medium")
    with words:
        number = widgets.slider(
            "Tree", "tree", 1, study.n_trees, 1, 1, help=explain("Boosted tree")
        )
        tree, row = number - 1, row_control(study)
        nodes, path = node_table(study, tree), row_path(study, tree, row)
        by_number = nodes.set_index("node").to_dict("index")
        answers = [
            f"1. {literal(by_number[node]['feature'])} {literal(by_number[node]['condition'])}? "
            f"It is {asked_value(study, tree, node, row)}: **{by_number[child]['answer']}**."
            for node, child in pairwise(path)
        ]
        with st.container(key="tree-walk"):
            st.markdown(describe_row(study, row))
            st.markdown("\n".join(answers) or "This tree found no question worth asking.")
            value = study.columns[row, tree]
            st.markdown(f"Its leaf's value, **{value:+.3f}**, is its new column {number}.")
        if answers:
            _arithmetic(leaf_sum(study, tree, path[-1]))
    with picture:
        chart(
            tree_figure(nodes, path),
            f"The heavy line is row {row}'s way. A leaf ▲ raises the label's odds and ▼ lowers "
            "them; in brackets, how many of its training rows have the label.",
            key="boosted-tree",
            data=nodes,
        )
    return tree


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
