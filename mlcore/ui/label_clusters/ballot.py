"""One row's way from clusters and labelsets to votes, the tally, the threshold and the truth."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.arrays import Floats, Integers
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted
from mlcore.engine.fitting import Fit
from mlcore.evaluation.thresholds import Thresholds
from mlcore.methods.registry import Method
from mlcore.plots.labelset_tables import cluster_of_label, listed
from mlcore.plots.markup import Markup, sheet, tag
from mlcore.plots.row_text import row_words
from mlcore.ui.label_clusters.clusters import show_labels
from mlcore.ui.shell import address, controls, elements, page, results, state, widgets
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


def row_ballot(
    model: Any, data: Dataset, row: int, thresholds: Thresholds, encoder: Any = None
) -> Ballot:
    """``encoder`` is that of the pipeline, if ``model`` was fitted in one."""
    X = encoder.transform(data.take(np.array([row]))) if encoder else data.X[row : row + 1]
    votes = np.full((data.n_labels, len(model.labelsets_)), np.nan)
    cast = zip(model.labelsets_, model.ballots(X), strict=True)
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
_OUTCOMES = {(1, 1): "hit", (1, 0): "false alarm", (0, 1): "miss", (0, 0): ""}
_MOST_DOTS = 24
_RULES = """
.ballot>div{display:grid;grid-template-columns:minmax(0,5fr) 6fr 3.2em 4fr 5em;gap:0 .5em;
align-items:center;min-height:26px;padding:0 .4em}
.ballot>div>:first-child{overflow-wrap:anywhere;line-height:1.1}
.ballot .head{color:var(--muted);white-space:nowrap}
.ballot .shelf{border-top:1px solid var(--line)}
.ballot .yes{background:var(--accent-soft);font-weight:600}
.ballot .dots{display:flex;flex-wrap:wrap;gap:2px;padding:2px 0}
.ballot i{width:12px;height:12px;box-sizing:border-box;border:1.5px solid var(--grey);
border-radius:50%}
.ballot i.yes{border:0;background:var(--accent)}
.ballot .share{position:relative;height:12px;
background:linear-gradient(90deg,var(--grey) var(--share),var(--line) 0)}
.ballot .share::after{content:"";position:absolute;inset:-7px auto -7px calc(var(--t) - 1px);
width:2px;background:var(--ink)}
.ballot b{color:var(--wrong);white-space:nowrap}
.ballot b.hit{color:var(--accent)}
@container (max-width:500px){.ballot>div{grid-template-columns:minmax(0,1fr) 1.1fr 2.7em 4.9em;
gap:0 .3em;padding:0 .2em}.ballot .share,.ballot .wide{display:none}}
"""


def ballot_picture(ballot: Ballot, labels: Integers, homes: Integers, threshold: float) -> Markup:
    """A line for each label. ``homes`` is every label's cluster, or -1 if there are none."""
    heads = [tag("span", word) for word in ("label", "votes", "yes")]
    heads += [tag("span", f"against t = {threshold:g}", class_="wide")]
    lines, home = [tag("div", heads, class_="head")], None
    for label in labels[np.argsort(homes[labels], kind="stable")]:
        own = ballot.tally.iloc[label]
        cast = [1] * own["yes"] + [0] * (own["votes"] - own["yes"])
        dots = [tag("i", class_="yes" if vote else None) for vote in cast]
        outcome = _OUTCOMES[own["predicted"], own["true"]]
        cells = [
            tag("span", own["label"]),
            tag("span", dots if len(dots) <= _MOST_DOTS else f"{own['share']:.0%}", class_="dots"),
            tag("span", f"{own['yes']}/{own['votes']}"),
            tag("span", class_="share", style={"--share": f"{own['share']:.1%}"}),
            tag("b", outcome, class_=outcome),
        ]
        classes = ["yes"] * own["predicted"] + ["shelf"] * int(homes[label] != home)
        lines.append(tag("div", cells, class_=" ".join(classes), data_label=label))
        home = homes[label]
    return tag("div", sheet(_RULES), lines, class_="ballot", style={"--t": f"{threshold:.1%}"})


def ballot_view(method: Method) -> None:
    """The ballot of ``method``, RAkEL or LC-RAKEL."""
    figure, beside = page.figure_and_controls()
    with figure:
        fit = results.fitted("ballot", state.current_trial(method))
    with beside:
        row = _row_controls(method, fit) if fit else 0
        if fold := page.details("More settings", "more-settings"):
            with fold:
                controls.parameter_controls(method, ["labelset_size", "n_models"], across=1)
        page.try_this("Go to the next tie, and move t one step up.")
    if fit is None:
        page.answer("The models vote once they are fitted.")
        return
    with figure:
        ballot = _show_votes(fit, row)
    page.answer(*ballot_answer(ballot, row, fit))
    if fold := page.details():
        with fold:
            models = ballot.model_table(ballot.models_holding(ballot.notable_labels()))
            show_labels(models, "ballot", "Each model's labelset and vote", height=250)


def _row_controls(method: Method, fit: Fit) -> int:
    test, last = fit.trial.split.test, fit.trial.data.n_rows - 1
    # The row on arrival must stay put while t moves, so it depends on the default t.
    first = int(np.append(test[(fit.scores == method.cutoff().score).any(axis=1)], test)[0])
    row = widgets.number("Row", "row", 0, last, first, help=explain("Ballot row"), width=220)
    with st.container(horizontal=True, gap="xsmall", width="content"):
        _jump("Next row", test, row)
        _jump("Next tie", test[(fit.scores == fit.trial.setting["threshold"]).any(axis=1)], row)
    controls.parameter_controls(method, ["threshold", "strict"], across=1)
    return row


def _show_votes(fit: Fit, row: int) -> Ballot:
    data, threshold = fit.trial.data, float(fit.trial.setting["threshold"] or 0)
    ballot = row_ballot(fit.model, data, row, fit.thresholds, fit.pipeline.encoder)
    labels = ballot.notable_labels()
    homes = cluster_of_label(getattr(fit.model, "label_clusters_", []), data.n_labels)
    elements.drawing(
        ballot_picture(ballot, labels, homes, threshold),
        f"Each dot is one {fit.trial.method.title} model's vote: filled for yes. A label is "
        "predicted, and shaded, when its share of yes reaches t.",
        key="ballot",
        alt=f"The votes on each label of row {row}",
        data=ballot.tally,
    )
    notes = [*row_words(data, row), *fit.model.notes_]
    if row in fit.trial.split.train:
        notes.append(f"Row {row} is a training row, so the models have seen its answer.")
    if len(labels) < data.n_labels:
        notes.append(
            f"{len(labels)} of {data.n_labels} labels are drawn, first the true ones and then "
            "those with the most yes votes. Export has all."
        )
    if state.current_rule() != "fixed":
        notes.append("The ballot always decides by t, not by the learned threshold rule.")
    elements.notes(notes)
    return ballot


def _jump(label: str, rows: Integers, row: int) -> None:
    """A button to the next of ``rows``, going round at the end."""
    others = [*rows[rows > row], *rows[rows < row]]
    target = {"row": int(others[0]) if others else row}
    st.button(label, on_click=address.write, args=(target,), disabled=not others)


def ballot_answer(ballot: Ballot, row: int, fit: Fit) -> tuple[str, str]:
    tally = ballot.tally

    def those(chosen: Any) -> str:
        labels = np.flatnonzero(chosen).tolist()
        text = listed(labels, tally["label"].tolist()) or "no label"
        return text if len(text) <= 64 else counted(len(labels), "label")

    detail = f"True: {those(tally['true'])}."
    if (tied := tally["share"] == fit.trial.setting["threshold"]).any():
        strict = fit.thresholds.strict
        rule = "“above t” makes that a no" if strict else "“at least t” makes that a yes"
        detail += f" Tied at exactly t: {those(tied)}; {rule}."
    return f"The vote gives row {row} {those(tally['predicted'])}.", detail
