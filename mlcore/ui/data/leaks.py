"""The leak check, and the score with and without keeping a column's values together."""

from functools import lru_cache

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, quoted
from mlcore.engine.recipe import Recipe, plan_grouping
from mlcore.engine.units import Trial
from mlcore.evaluation import differences
from mlcore.evaluation.leaks import Leak, find_leaks
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS
from mlcore.plots import style
from mlcore.ui.data import columns, uploading
from mlcore.ui.shell import address, elements, page, results, state, widgets
from mlcore.ui.shell.elements import literal

_METHOD = "br"
_WAYS = {"row": "Rows dealt at random", "group": "Kept together"}
_CHECKS = (
    "test rows that repeat training rows",
    "a feature that gives a label away",
    "a feature that only names the rows",
    "a column whose values cluster the rows across a split",
)


def current_leaks(data: Dataset) -> list[Leak]:
    return _leaks(data, state.current_protocol(), state.current_seed())


@lru_cache(maxsize=4)
def _leaks(data: Dataset, protocol: Protocol, seed: int) -> list[Leak]:
    try:
        splits = protocol.splits(data, seed)
    except ValueError:
        splits = None  # Too few rows for this protocol; the check then draws its own.
    return find_leaks(data, splits)


def show_leaks(data: Dataset) -> None:
    found = current_leaks(data)
    page.answer(
        f"The check finds {counted(len(found), 'possible leak')}."
        if found
        else "The check finds no leak.",
        "A leak lets a model score better in a test than it will on new rows.",
    )
    group = data.schema.group if data.schema else None
    suspects = [leak.column for leak in found if leak.kind == "clusters"]
    names = [name for name in dict.fromkeys([*suspects, group]) if name]
    if chosen := widgets.read_choice("together", names, ""):
        _show_scores(data, chosen, is_group=chosen == group)
    for leak in found:
        st.warning(literal(leak.message))
    for at, name in enumerate(names):
        if name != chosen:
            st.button(
                f"Score with and without keeping each {literal(quoted(name))} together",
                key=f"together-{at}",
                on_click=address.write,
                args=({"together": name},),
            )
    if not chosen:
        st.markdown("It looks for:\n" + "".join(f"\n- {check}" for check in _CHECKS))


def _show_scores(data: Dataset, name: str, *, is_group: bool) -> None:
    trials = _trials(data, name, state.current_seed())
    outcomes = results.outcomes("together", "Scoring both ways", trials)
    if len(outcomes) < len(trials) or any(outcome.error for outcome in outcomes):
        return
    scores = pd.DataFrame(
        {
            way: [o.metrics["micro_f1"] for o in outcomes if o.trial.tags["split_by"] == by]
            for by, way in _WAYS.items()
        }
    )
    page.answer(
        grouping_headline(scores, name),
        f"If new rows will have a new {quoted(name)}, expect the blue bar's score.",
    )
    elements.chart(
        _score_chart(scores),
        f"Micro-F1 of {METHODS[_METHOD].title}, with the same features both ways. A bar is "
        f"the mean of {len(scores)} folds, and a dot is one fold.",
        key="together",
        data=scores,
        title="Both scores",
    )
    upload = uploading.current_upload()
    if upload and not is_group and st.button("Make this column the group", type="primary"):
        columns.set_roles(upload, {name: "group"})


@lru_cache(maxsize=2)
def _trials(data: Dataset, name: str, seed: int) -> list[Trial]:
    method = METHODS[_METHOD]
    return plan_grouping(data, name, Recipe(method.title, method), seed=seed)


def grouping_headline(scores: pd.DataFrame, name: str) -> str:
    """``scores`` has a row for each fold: the score of rows dealt at random, then kept together."""
    dealt, together = scores.to_numpy().T
    word = differences.difference(together, dealt, len(scores) - 1, 1).word
    kept, before, after = f"Keeping each {quoted(name)} together", dealt.mean(), together.mean()
    if verb := {differences.WORSE: "lowers", differences.BETTER: "raises"}.get(word):
        return f"{kept} {verb} the score from {before:.2f} to {after:.2f}."
    return f"{kept} gives {after:.2f} against {before:.2f}: too close to call."


def _score_chart(scores: pd.DataFrame) -> go.Figure:
    means = scores.mean()
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": means.to_numpy(),
        "y": [0, 1],
        "hoverinfo": "skip",
    }
    bars["marker"] = {"color": [style.faint(colour, 0.4) for colour in (style.GREY, style.BLUE)]}
    bars |= {"text": [f"{way}: {mean:.2f}" for way, mean in means.items()]}
    bars |= {"insidetextanchor": "start", "textangle": 0, "constraintext": "none"}
    dots = {"type": "scatter", "mode": "markers", "x": scores.to_numpy().ravel(), "hoverinfo": "x"}
    dots |= {"y": np.tile([0, 1], len(scores)) + 0.28, "marker": {"color": style.GREY, "size": 9}}
    return style.figure(
        [bars, dots],
        height=260,
        xaxis={"title": "Micro-F1", "range": [0, 1.02]},
        yaxis={"visible": False, "autorange": "reversed"},
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )
