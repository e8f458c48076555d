"""Whether the rows of a leaf or cluster share more labels than by chance."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from streamlit.delta_generator import DeltaGenerator

from mlcore.plots import style
from mlcore.plots.cf_tree import N_SHUFFLES, Agreement, agreement
from mlcore.plots.row_tree import RowTree
from mlcore.ui.shell import page, state
from mlcore.ui.shell.elements import chart


def agreement_table(study: RowTree, seed: int) -> pd.DataFrame:
    """``Agreement`` for each ``grouping`` (leaf, cluster) and ``part`` of the rows that has one."""
    parts = {"training rows": study.split.train, "held-out rows": study.split.test}
    table = []
    for grouping, groups in {"leaf": study.leaves, "cluster": study.clusters}.items():
        for part, rows in parts.items():
            if found := agreement(study.data.Y[rows], groups[rows], seed):
                table.append((grouping, part, *found))
    return pd.DataFrame(table, columns=["grouping", "part", *Agreement._fields])


def chance_view(study: RowTree, beside: DeltaGenerator) -> str:
    found = agreement_table(study, state.current_seed())
    _show_agreement(found)
    page.answer(
        f"The groups beat chance in {(found['p_value'] <= 0.05).sum()} of {len(found)} tests.",
        "MLL-BCT hopes that rows which look alike have like labels, new rows too.",
    )
    return "Raise the threshold until few leaves are left."


def _show_agreement(found: pd.DataFrame) -> None:
    chart(
        agreement_figure(found),
        f"A solid bar beyond the whisker beats chance. The whisker covers 95% of {N_SHUFFLES} "
        "random deals of the rows into groups of the same sizes.",
        key="leaves-against-chance",
        data=found,
    )


def agreement_figure(table: pd.DataFrame) -> go.Figure:
    """From ``agreement_table``."""
    y = np.arange(len(table))
    chance = table["chance"].to_numpy()
    found = {
        "type": "bar",
        "name": "found",
        "x": table["shared"].to_numpy(),
        "marker": {"color": style.BLUE},
    }
    dealt = {
        "type": "bar",
        "name": "by chance",
        "x": chance,
        "marker": {"color": style.GREY, "pattern": {"shape": "/"}},
        "error_x": {
            "color": style.GREY,
            "array": table["high"].to_numpy() - chance,
            "arrayminus": chance - table["low"].to_numpy(),
        },
    }
    names = [
        f"{grouping}, {part.split()[0]}" for grouping, part in table[["grouping", "part"]].values
    ]
    shared = {"y": y, "orientation": "h", "hovertemplate": "%{x:.2f}"}
    return style.figure(
        [found | shared, dealt | shared],
        height=380,
        xaxis={"title": "Labels that two rows share"},
        yaxis=style.name_axis(names) | {"autorange": "reversed"},
    )
