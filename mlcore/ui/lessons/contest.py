"""A lesson's closing table: a few methods on the same splits."""

from collections import Counter
from collections.abc import Sequence

import pandas as pd

from mlcore.engine.recipe import results_table
from mlcore.engine.units import Trial
from mlcore.evaluation.metrics import METRICS
from mlcore.ui.shell import elements, results


def show_contest(trials: Sequence[Trial], metrics: Sequence[str], alt: str) -> pd.DataFrame | None:
    """A method appears once its splits are in. When all are, gives (metric, split) x methods."""
    wanted = Counter(trial.tags["method"] for trial in trials)
    table = results_table(results.outcomes("verdict", "Comparing the methods", trials))
    arrived = table.groupby("method")["split"].nunique()
    done = [name for name, n_splits in wanted.items() if arrived.get(name) == n_splits]
    if not done:
        return None
    splits = table.pivot(index=["metric", "split"], columns="method", values="value")[done]
    means = {METRICS[name].heading: splits.loc[name].mean() for name in metrics}
    shown = pd.DataFrame(means).rename_axis("Method").reset_index()
    elements.table(shown.style.format(precision=3, na_rep="–"), key="verdict", alt=alt)
    return splits if len(done) == len(wanted) else None
