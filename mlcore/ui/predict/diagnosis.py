"""Where a model goes wrong: by label, by pair of labels, and by row. Tables and headlines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mlcore.arrays import Floats, Labels
from mlcore.data.errors import counted, quoted
from mlcore.evaluation.metrics import f1
from mlcore.evaluation.thresholds import Thresholds


def label_report(truth: Labels, predicted: Labels, names: Sequence[str]) -> pd.DataFrame:
    """Confusion counts and ratios. A ratio is NaN where there is nothing to divide by."""
    true, said = truth.astype(bool), predicted.astype(bool)
    hits, n_true, n_said = (true & said).sum(axis=0), true.sum(axis=0), said.sum(axis=0)
    return pd.DataFrame(
        {
            "label": names,
            "true rows": n_true,
            "hits": hits,
            "false alarms": n_said - hits,
            "misses": n_true - hits,
            "right noes": (~true & ~said).sum(axis=0),
            "precision": hits / np.where(n_said, n_said, np.nan),
            "recall": hits / np.where(n_true, n_true, np.nan),
            "F1": np.where(n_true + n_said, f1(hits, n_true, n_said), np.nan),
        }
    )


def errors_headline(report: pd.DataFrame) -> str:
    """Of a ``label_report``. A label is singled out only if it alone has most errors."""
    wrong = report["misses"] + report["false alarms"]
    if not wrong.any():
        return "The model makes no error on these rows."
    hits, true, alarms = report[["hits", "true rows", "false alarms"]].sum()
    found = f"{hits:,} of {counted(true, 'true label')}"
    overall = f"It finds {found} and gives {counted(alarms, 'false alarm')}"
    worst = report["label"][wrong == wrong.max()].tolist()
    return f"{overall}; {quoted(worst[0])} has most errors." if len(worst) == 1 else f"{overall}."


def threshold_curve(truth: Labels, scores: Floats) -> pd.DataFrame:
    """One label's precision, recall and false alarm rate at each score, highest first.

    The label must have both positive and negative rows.
    """
    values, position, counts = np.unique(-scores, return_inverse=True, return_counts=True)
    hits, said = np.bincount(position, truth).cumsum(), counts.cumsum()
    return pd.DataFrame(
        {
            "threshold": -values,
            "precision": hits / said,
            "recall": hits / hits[-1],
            "false alarm rate": (said - hits) / (said[-1] - hits[-1]),
        }
    )


def curve_areas(curve: pd.DataFrame) -> tuple[float, float]:
    """The areas under the stepped precision-recall curve and under the ROC curve."""
    recall, alarms = np.r_[0, curve["recall"]], np.r_[0, curve["false alarm rate"]]
    return float(np.diff(recall) @ curve["precision"]), float(np.trapezoid(recall, alarms))


def calibration_bins(truth: Labels, scores: Floats, count: int = 10) -> pd.DataFrame:
    """One label's rows in bins of equal width, with their mean score and the share that is true."""
    rows = pd.DataFrame({"mean score": scores, "share true": truth})
    edges = np.linspace(scores.min(), scores.max(), count + 1)[1:-1]
    bins = rows.groupby(np.digitize(scores, edges))
    return bins.mean().assign(rows=bins.size()).reset_index(drop=True)


def mix_ups(truth: Labels, predicted: Labels, names: Sequence[str]) -> pd.DataFrame:
    """How often one label was missed in a row that was wrongly given another; commonest first."""
    missed, added = truth > predicted, predicted > truth
    counts = (missed.T.astype(float) @ added).astype(int)
    first, second = np.nonzero(counts)
    pairs = pd.DataFrame(
        {
            "missed": [names[label] for label in first.tolist()],
            "given instead": [names[label] for label in second.tolist()],
            "rows": counts[first, second],
            "share of misses": counts[first, second] / missed.sum(axis=0)[first],
        }
    )
    return pairs.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def mix_ups_headline(pairs: pd.DataFrame) -> str:
    if pairs.empty or pairs["rows"].max() == 1:
        return f"No label is taken for another{'' if pairs.empty else ' more than once'}."
    top = pairs.iloc[0]
    rank = "the" if (pairs["rows"] == top["rows"]).sum() == 1 else "a joint"
    return (
        f"{quoted(top['missed'])} is taken for {quoted(top['given instead'])} in {top['rows']:,} "
        f"rows, {rank} commonest mix-up."
    )


def mix_up_matrix(pairs: pd.DataFrame, names: Sequence[str], most: int) -> pd.DataFrame:
    """Missed x given instead, over at most ``most`` labels: first those of the commonest pairs."""
    by_pair = pairs[["missed", "given instead"]].to_numpy().ravel()
    chosen = list(dict.fromkeys([*by_pair, *names]))[:most]
    shown = [name for name in names if name in chosen]
    counts = pairs.pivot(index="missed", columns="given instead", values="rows")
    return counts.reindex(index=shown, columns=shown).fillna(0).astype(int)


def worst_rows(truth: Labels, scores: Floats, thresholds: Thresholds) -> pd.DataFrame:
    """The rows with a wrong label, most ``errors`` first, and of equals the more sure of them.

    ``position`` counts within ``truth``. ``label`` is the error farthest from its threshold.
    """
    wrong = truth != thresholds.apply(scores)
    sureness = abs(scores - thresholds.cutoffs)
    errors = wrong.sum(axis=1)
    order = np.lexsort((-sureness.sum(axis=1, where=wrong), -errors))[: np.count_nonzero(errors)]
    label = np.where(wrong, sureness, -1).argmax(axis=1)
    return pd.DataFrame({"position": order, "errors": errors[order], "label": label[order]})
