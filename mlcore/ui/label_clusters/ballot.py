"""One row's way from clusters and labelsets to votes, the tally, the threshold and the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mlcore.arrays import Floats, Integers
from mlcore.data.dataset import Dataset
from mlcore.engine.fitting import Fit
from mlcore.evaluation.thresholds import Thresholds
from mlcore.methods.registry import Method
from mlcore.plots import style
from mlcore.plots.labelset_tables import cluster_of_label, listed
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.label_clusters.labelsets import cluster_bands
from mlcore.ui.shell import address, controls, elements, results, state, widgets
from mlcore.ui.shell.glossary import explain

_MOST_LABELS = 20
_FEWEST_LABELS = 8


@dataclass(frozen=True)
class Ballot:
    """A row's way from votes to labels.

    Attributes
    ----------
    votes : labels x models: 1 for yes, 0 for no, NaN where the model does not hold the label.
    tally : a row for each label: ``label``, ``yes``, ``votes``, ``share``, ``predicted``, ``true``.
    """

    votes: Floats
    tally: pd.DataFrame

    def notable_labels(self) -> Integers:
        """All labels if they are few; else those that are true or got a yes, and a few more."""
        tally = self.tally
        if len(tally) <= _MOST_LABELS:
            return np.arange(len(tally))
        interest = (tally["share"] + 2 * tally["true"]).to_numpy()
        count = np.clip(np.count_nonzero(interest), _FEWEST_LABELS, _MOST_LABELS)
        return np.sort(np.argsort(-interest, kind="stable")[:count])

    def models_holding(self, labels: Integers) -> Integers:
        return np.flatnonzero(~np.isnan(self.votes[labels]).all(axis=0))

    def model_table(self, models: Integers) -> pd.DataFrame:
        names, columns = self.tally["label"].tolist(), self.votes.T[models]
        return pd.DataFrame(
            {
                "Model": models + 1,
                "Its labelset": [listed(np.flatnonzero(c >= 0).tolist(), names) for c in columns],
                "It says yes to": [listed(np.flatnonzero(c == 1).tolist(), names) for c in columns],
            }
        )


def row_ballot(model: Any, data: Dataset, row: int, thresholds: Thresholds) -> Ballot:
    votes = np.full((data.n_labels, len(model.labelsets_)), np.nan)
    cast = zip(model.labelsets_, model.ballots(data.X[row : row + 1]), strict=True)
    for number, (labelset, ballot) in enumerate(cast):
        votes[labelset, number] = ballot[0]
    yes, total = (votes == 1).sum(axis=1), (votes >= 0).sum(axis=1)
    shares = yes / np.maximum(total, 1)
    tally = {
        "label": data.label_names,
        "yes": yes,
        "votes": total,
        "share": shares,
        "predicted": thresholds.apply(shares[None])[0].astype(int),
        "true": data.Y[row],
    }
    return Ballot(votes, pd.DataFrame(tally))


# By what was predicted and what is true.
_VERDICTS = {
    (1, 1): "<b>yes</b> ✓",
    (1, 0): "<b>yes</b> ✗ not true",
    (0, 1): "no ✗ missed",
    (0, 0): "no ✓",
}


def ballot_chart(ballot: Ballot, labels: Integers, homes: Integers, threshold: float) -> go.Figure:
    """``homes`` is every label's cluster, or -1 throughout where there are no clusters."""
    labels = labels[np.argsort(homes[labels], kind="stable")]
    models, tally = ballot.models_holding(labels), ballot.tally.iloc[labels]
    votes = ballot.votes[np.ix_(labels, models)]
    names = np.array([style.plain(name) for name in tally["label"]])
    size = float(np.clip(380 / max(len(models), 1), 7, 14))
    traces: list[dict[str, Any]] = []
    for vote, word, marker in (
        (1, "yes", {"symbol": "circle", "color": style.POSITIVE}),
        (0, "no", {"symbol": "circle-open", "color": style.NEGATIVE}),
    ):
        rows, columns = np.nonzero(votes == vote)
        traces.append(
            {
                "mode": "markers",
                "name": f"Votes {word}",
                "x": columns,
                "y": rows,
                "text": names[rows],
                "customdata": models[columns] + 1,
                "marker": marker | {"size": size},
                "hovertemplate": f"Model %{{customdata}} says {word} to %{{text}}<extra></extra>",
            }
        )
    rows = np.arange(len(labels))
    traces.append(
        {
            "type": "bar",
            "name": "Share of yes",
            "orientation": "h",
            "xaxis": "x2",
            "x": tally["share"].to_numpy(),
            "y": rows,
            "marker": {"color": np.where(tally["predicted"], style.POSITIVE, style.NEGATIVE)},
            "hovertemplate": "%{x:.2f}<extra></extra>",
            "showlegend": False,
        }
    )
    verdicts = [f"{r.yes}/{r.votes} → {_VERDICTS[r.predicted, r.true]}" for r in tally.itertuples()]
    traces.append({"y": rows[:0], "yaxis": "y2", "xaxis": "x2", "showlegend": False})
    line = {"type": "line", "xref": "x2", "x0": threshold, "x1": threshold, "yref": "paper"}
    line |= {"y0": 0, "y1": 1, "line": {"color": style.VERMILION, "dash": "dash", "width": 2}}
    above = {"xref": "x2", "x": threshold, "yref": "paper", "y": 1, "yanchor": "bottom"}
    clustered = homes.max() >= 0
    left = style.name_axis(tally["label"].tolist(), 22) | {"range": [len(labels) - 0.5, -0.5]}
    if clustered:
        left["ticktext"] = [
            f"{n} · {c + 1}" for n, c in zip(left["ticktext"], homes[labels], strict=True)
        ]
        left["title"] = "Label · cluster"
    return style.figure(
        traces,
        height=130 + 23 * max(len(labels), 6),
        xaxis=style.name_axis((models + 1).tolist(), most=6)
        | {"domain": [0, 0.74], "title": "Model", "tickangle": 0},
        xaxis2={"domain": [0.78, 1], "range": [0, 1.02], "title": "Share of yes", "dtick": 0.5},
        yaxis=left,
        yaxis2=left
        | {"ticktext": verdicts, "title": None, "overlaying": "y", "side": "right", "anchor": "x2"},
        shapes=[line, *(cluster_bands(homes[labels]) if clustered else [])],
        annotations=[above | {"text": f"t = {threshold:g}", "showarrow": False}],
    )


def show_ballot(method: Method) -> Fit | None:
    """The ballot of ``method``, RAkEL or LC-RAKEL. Gives the model once it is fitted."""
    data, trial = state.current_data(), state.current_trial(method)
    fit = results.fitted("ballot", trial)
    if fit is None:
        return None
    test = trial.split.test
    # The row on arrival must stay put while t moves, so it depends on the default t.
    first = int(np.append(test[(fit.scores == method.cutoff().score).any(axis=1)], test)[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        last = data.n_rows - 1
        row = widgets.number("Row", "row", 0, last, first, help=explain("Ballot row"), width=150)
        threshold: Any = trial.setting["threshold"]
        _jump("Next test row", test, row)
        _jump("Next tie", test[(fit.scores == threshold).any(axis=1)], row)
        controls.parameter_control(method, "threshold")
        controls.parameter_control(method, "strict")

    ballot = row_ballot(fit.model, fit.encoded, row, fit.thresholds)
    labels = ballot.notable_labels()
    homes = cluster_of_label(getattr(fit.model, "label_clusters_", []), data.n_labels)
    with st.container(key="verdict"):
        st.markdown(_verdict(ballot, row, threshold, fit.thresholds.strict))
    elements.chart(
        ballot_chart(ballot, labels, homes, threshold),
        f"Each column is one {method.title} model voting on its labelset; along a row the votes "
        "are counted, held against t, and marked ✓ or ✗ against the truth.",
        key="ballot",
        data=ballot.tally,
    )
    notes = list(fit.model.notes_)
    if row not in test:
        notes.append(f"Row {row} is a training row, so the models have seen its answer.")
    if len(labels) < data.n_labels:
        notes.append(
            f"{len(labels)} of {data.n_labels} labels are drawn, first the true ones and then "
            "those with the most yes votes. The download has all."
        )
    if state.current_rule() != "fixed":
        notes.append("The ballot always decides by t, not by the learned threshold rule.")
    elements.notes(notes)
    models = ballot.model_table(ballot.models_holding(labels))
    show_labels(models, "ballot", "Each model's labelset and vote", height=250)
    return fit


def _jump(label: str, rows: Integers, row: int) -> None:
    """A button to the next of ``rows``, going round at the end."""
    others = [*rows[rows > row], *rows[rows < row]]
    target = {"row": int(others[0]) if others else row}
    st.button(label, on_click=address.write, args=(target,), disabled=not others)


def _verdict(ballot: Ballot, row: int, threshold: float, strict: bool) -> str:
    tally = ballot.tally
    names = tally["label"].tolist()

    def those(chosen: Any) -> str:
        return elements.literal(listed(np.flatnonzero(chosen).tolist(), names)) or "no label"

    text = (
        f"Row {row}. **Predicted:** {those(tally['predicted'])}. **True:** {those(tally['true'])}."
    )
    if (tied := tally["share"] == threshold).any():
        rule = "“above t” makes that a no" if strict else "“at least t” makes that a yes"
        text += f" **Tied** at exactly t: {those(tied)}; {rule}."
    return text
