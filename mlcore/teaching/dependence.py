"""What it costs to ignore that labels depend on each other, measured on the toy photos."""

from collections.abc import Sequence

import pandas as pd

from mlcore.evaluation.metrics import set_metrics
from mlcore.methods.registry import METHODS
from mlcore.teaching.toy_data import toy_photos

N_LABELS, N_TRAIN, N_TEST = 4, 300, 1500
_NOISE = 0.1


def dependence_scores(correlations: Sequence[float], seed: int) -> pd.DataFrame:
    """``correlation``, ``method`` and the set metrics of BR, CC and LP on held-out rows."""
    rows = []
    for correlation in correlations:
        data = toy_photos(
            correlation=correlation,
            noise=_NOISE,
            n_rows=N_TRAIN + N_TEST,
            n_labels=N_LABELS,
            seed=seed,
        )
        for method in (METHODS["br"], METHODS["cc"], METHODS["lp"]):
            model = method.build(n_jobs=1).fit(data.X[:N_TRAIN], data.Y[:N_TRAIN])
            scores = set_metrics(data.Y[N_TRAIN:], model.predict(data.X[N_TRAIN:]))
            rows.append({"correlation": correlation, "method": method.title, **scores})
    return pd.DataFrame(rows)
