"""One row's votes, from the models' labelsets to the tally, the threshold and the truth."""

import numpy as np
import pandas as pd

from mlcore.engine.fitting import Fit
from mlcore.plots.label_draws import cluster_of_label
from mlcore.plots.markup import Markup, sheet, tag

_FEWEST_LABELS, _MOST_LABELS, _MOST_DOTS = 8, 20, 24
# By what was predicted and what is true. An unknown truth has no outcome.
_OUTCOMES = {(1, 1): "hit", (1, 0): "false alarm", (0, 1): "miss"}
_RULES = """
.ballot>div{display:grid;grid-template-columns:minmax(0,5fr) 6fr 3.2em 4fr 5.6em;gap:0 .5em;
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
.ballot b{color:var(--wrong)}
.ballot b.hit{color:var(--accent)}
@container (max-width:500px){.ballot>div{grid-template-columns:minmax(0,1fr) 1.1fr 2.7em 4.9em;
gap:0 .3em;padding:0 .2em}.ballot .share,.ballot .wide{display:none}}
"""


def row_ballot(fit: Fit, row: int) -> pd.DataFrame:
    """A fitted LC-RAKEL's tally for one row of its data, with a line for each label."""
    data, model = fit.trial.data, fit.model
    X = fit.pipeline.encoder.transform(data.take(np.array([row])))
    labels, votes = np.concatenate(model.labelsets_), np.hstack(model.ballots(X))[0]
    yes = np.bincount(labels[votes == 1], minlength=data.n_labels)
    total = np.bincount(labels, minlength=data.n_labels)
    shares = yes / np.maximum(total, 1)
    tally = {
        "label": data.label_names,
        "shelf": cluster_of_label(model.label_clusters_, data.n_labels) + 1,
        "yes": yes,
        "votes": total,
        "share": shares,
        "predicted": fit.thresholds.apply(shares[None])[0].astype(int),
        "true": data.Y[row],
    }
    return pd.DataFrame(tally)


def notable_labels(tally: pd.DataFrame) -> pd.DataFrame:
    """The whole of a short tally; else the labels that are true or got a yes, and a few more."""
    if len(tally) <= _MOST_LABELS:
        return tally
    interest = tally["share"] + 2 * tally["true"].fillna(0)
    count = int(np.clip(np.count_nonzero(interest), _FEWEST_LABELS, _MOST_LABELS))
    return tally.loc[interest.nlargest(count).index.sort_values()]


def ballot_picture(tally: pd.DataFrame, threshold: float) -> Markup:
    """Each line of a tally, shelf by shelf."""
    heads = [tag("span", word) for word in ("label", "votes", "yes")]
    heads += [tag("span", f"needs t = {threshold:g}", class_="wide")]
    lines, home = [tag("div", heads, class_="head")], None
    for label, own in tally.sort_values("shelf", kind="stable").iterrows():
        cast = [1] * own["yes"] + [0] * (own["votes"] - own["yes"])
        dots = [tag("i", class_="yes" if vote else None) for vote in cast]
        outcome = _OUTCOMES.get((own["predicted"], own["true"]), "")
        cells = [
            tag("span", own["label"]),
            tag("span", dots if len(dots) <= _MOST_DOTS else f"{own['share']:.0%}", class_="dots"),
            tag("span", f"{own['yes']}/{own['votes']}"),
            tag("span", class_="share", style={"--share": f"{own['share']:.1%}"}),
            tag("b", outcome, class_=outcome),
        ]
        classes = ["yes" if own["predicted"] else "", "shelf" if own["shelf"] != home else ""]
        lines.append(tag("div", cells, class_=" ".join(classes).strip(), data_label=label))
        home = own["shelf"]
    return tag("div", sheet(_RULES), lines, class_="ballot", style={"--t": f"{threshold:.1%}"})
