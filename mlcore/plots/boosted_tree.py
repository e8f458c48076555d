"""One boosted tree, with a row's way through it, and the column that its leaves make."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, dense
from mlcore.plots.label_study import LabelStudy
from mlcore.plots.markup import Markup, sheet, tag
from mlcore.wording import counted, quoted

_MOST_COLUMNS = 3
_OF_A_WORD = {"≠ 0": "Has {}?", "≥": "Is {} a main word?", "<": "Has {} as a minor word?"}
# A child's line starts at the edge that it shares with its sibling: its parent's middle.
_TREE_RULES = """
.boosted div{position:relative;min-width:0;--way:var(--line)}
.boosted div.on{--way:var(--accent)}
.boosted .node{flex:1;display:flex;flex-direction:column;align-items:center}
.boosted .fork{display:flex;width:100%;margin-top:8px}
.boosted .fork>.node{padding-top:22px}
.boosted .fork>.node::before{content:"";position:absolute;top:0;height:22px;width:50%;
box-sizing:border-box;border:0 solid var(--way);border-top-width:3px}
.boosted .fork>:first-child::before{right:1.5px;border-left-width:3px;border-radius:8px 0 0}
.boosted .fork>:last-child::before{left:1.5px;border-right-width:3px;border-radius:0 8px 0 0}
.boosted .fork::before{content:"";position:absolute;top:-8px;left:calc(50% - 1.5px);height:11px;
border-left:3px solid var(--line)}
.boosted .on>.fork::before{border-color:var(--accent)}
.boosted small{position:absolute;top:3px;left:calc(50% + 5px);font-size:13px;color:var(--muted);
white-space:nowrap}
.boosted p{margin:0;padding:4px 8px;max-width:calc(100% - 2px);box-sizing:border-box;font-size:15px;
line-height:1.15;text-align:center;overflow-wrap:anywhere;border:2px solid var(--way);
border-radius:6px}
.boosted p.leaf{border:0;border-radius:14px;background:var(--panel);padding:6px 10px;
white-space:nowrap}
.boosted .on>p.leaf{background:var(--accent);color:var(--paper);font-weight:700}
@container (max-width:500px){.boosted p{padding:3px 2px;font-size:13px}
.boosted p.leaf{padding:5px 3px}}
"""
_TABLE_RULES = """
.grown{margin:16px auto 0;border-collapse:collapse;white-space:nowrap;text-align:center}
.grown caption{caption-side:top;text-align:center;color:var(--muted);padding:0 0 4px}
.grown th,.grown td{padding:2px min(18px,1.4cqw);border:1px solid var(--line);text-align:center}
.grown tr>:last-child{background:var(--accent-soft)}
.grown tr.on>:last-child{background:var(--accent);color:var(--paper);font-weight:700}
"""


def node_table(study: LabelStudy, tree: int) -> pd.DataFrame:
    """A row for each ``node``, which ``answer`` leads to from its ``parent``.

    A ``question`` is about a ``feature`` and a ``condition``. A leaf has a ``value``.
    """
    nodes = study.trees[tree]

    def below(node: int, parent: int, answer: str) -> list[dict[str, Any]]:
        place = {"node": node, "parent": parent, "answer": answer}
        limit = nodes["split_conditions"][node]
        yes, no = nodes["left_children"][node], nodes["right_children"][node]
        if yes < 0:
            return [place | {"feature": "", "condition": "", "question": "", "value": limit}]
        feature = nodes["split_indices"][node]
        name = study.feature_names[feature]
        condition = _condition(study, feature, limit, bool(nodes["default_left"][node]))
        column, _, word = name.rpartition(": ")
        texts = study.trial.data.texts
        # To ask whether something is there is plainer than to ask whether it is not.
        if condition == "= 0":
            condition, yes, no = "≠ 0", no, yes
        elif column in texts and "≠" not in condition:
            condition, yes, no = condition.replace("<", "≥"), no, yes
        question = f"{name} {condition}?"
        if column in texts:
            wording = _OF_A_WORD.get(condition) or _OF_A_WORD.get(condition[0], question)
            question = wording.replace("{}", quoted(word if len(texts) == 1 else name))
        own = {"feature": name, "condition": condition, "question": question, "value": np.nan}
        return [place | own, *below(no, node, "no"), *below(yes, node, "yes")]

    return pd.DataFrame(below(0, -1, ""))


def row_path(study: LabelStudy, tree: int, row: int) -> list[int]:
    """The nodes from the root to the leaf that the model gives the row."""
    path = [int(study.leaves[row, tree])]
    while path[0]:
        path.insert(0, study.trees[tree]["parents"][path[0]])
    return path


def _condition(study: LabelStudy, feature: int, limit: float, absent_goes_left: bool) -> str:
    """When a row goes to the left child.

    XGBoost sends a missing value a way of its own, and in sparse rows a zero is missing too.
    """
    values = dense(study.data.X[:, [study.model.layout_.columns_[feature]]]).ravel()
    known = values[~np.isnan(values)]
    with np.errstate(over="ignore"):
        goes_left = known.astype(np.float32) < np.float32(limit)
    text = f"< {_short_limit(limit, known[goes_left], known[~goes_left])}"
    if study.model.layout_.sparse_ and absent_goes_left != (limit > 0):
        goes_left[known == 0] = absent_goes_left
        text += " or = 0" if absent_goes_left else " and ≠ 0"
    if goes_left.all() or not goes_left.any():
        return "is missing" if absent_goes_left else "is known"
    if (goes_left == (known == 0)).all():
        text = "= 0"
    elif (goes_left == (known != 0)).all():
        text = "≠ 0"
    return f"{text} or missing" if absent_goes_left and len(known) < len(values) else text


def _short_limit(limit: float, below: Floats, above: Floats) -> str:
    """A number with few digits that divides the rows just as ``limit`` does."""
    low, high = below.max(initial=-np.inf), above.min(initial=np.inf)
    middle = (low + high) / 2 if len(below) and len(above) else limit
    texts = (f"{float(f'{n:.{digits}g}'):.9g}" for digits in range(3, 10) for n in (limit, middle))
    return next((text for text in texts if low < float(text) <= high), f"{limit:g}")


def tree_picture(nodes: pd.DataFrame, path: Sequence[int]) -> Markup:
    """From ``node_table``: each question above its two answers, with ``path`` in blue."""

    def branch(node: Any) -> Markup:
        if node.question:
            children = map(branch, nodes[nodes["parent"] == node.node].itertuples())
            content = [tag("p", node.question), tag("div", children, class_="fork")]
        else:
            content = [tag("p", f"{node.value:+z.2f}", class_="leaf")]
        look = "node on" if node.node in path else "node"
        return tag("div", tag("small", node.answer), content, class_=look)

    return tag("div", sheet(_TREE_RULES), branch(next(nodes.itertuples())), class_="boosted")


def columns_picture(study: LabelStudy, tree: int, row: int) -> Markup:
    """``row`` and the two after it, with the columns of the last few trees up to ``tree``."""
    trees = range(max(tree + 1 - _MOST_COLUMNS, 0), tree + 1)
    heads = ["row", "old features", *(f"tree {number + 1}" for number in trees)]
    lines = [tag("tr", (tag("th", head) for head in heads))]
    for each in np.arange(row, row + 3) % study.data.n_rows:
        number = study.trial.data.positions[each]
        cells = [number, "…", *(f"{value:+z.2f}" for value in study.columns[each, trees])]
        look = "on" if each == row else None
        lines.append(tag("tr", (tag("td", cell) for cell in cells), class_=look))
    caption = (
        f"↓ After {counted(tree + 1, 'tree')}, the table has {counted(tree + 1, 'new column')}"
    )
    table = tag("table", tag("caption", caption), tag("tbody", lines), class_="grown")
    return tag("div", sheet(_TABLE_RULES), table)
