import numpy as np
import pandas as pd

from mlcore.data.sources.library import load_named
from mlcore.engine.recipe import Recipe
from mlcore.evaluation.splits import Protocol
from mlcore.experiments.sweeps import plan_curve, summarise
from mlcore.methods.registry import METHODS


def test_a_summary_leaves_out_missing_values_and_gives_one_split_no_deviation():
    results = pd.DataFrame({"k": [3, 3, 3, 2], "metric": "micro_f1", "value": [1, 3, np.nan, 5]})
    figures = summarise(results, ["k"])[["k", "mean", "sd", "splits"]]
    np.testing.assert_allclose(figures, [[3, 2, 2**0.5, 2], [2, 5, np.nan, 1]])


def test_a_method_without_the_parameter_is_fitted_once_for_the_whole_curve():
    for method, n_fits in {"rakel": 4, "br": 2}.items():
        plan = load_named("photos"), Recipe(method, METHODS[method]), Protocol("folds", 2), 0
        trials = plan_curve(*plan, "labelset_size", [2, 3])
        assert sorted(trial.tags["labelset_size"] for trial in trials) == [2, 2, 3, 3]
        assert len({trial.key for trial in trials}) == n_fits
