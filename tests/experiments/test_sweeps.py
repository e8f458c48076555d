import numpy as np
import pandas as pd

from mlcore.experiments.sweeps import summarise


def test_a_summary_leaves_out_missing_values_and_gives_one_split_no_deviation():
    results = pd.DataFrame({"k": [3, 3, 3, 2], "metric": "micro_f1", "value": [1, 3, np.nan, 5]})
    figures = summarise(results, ["k"])[["k", "mean", "sd", "splits"]]
    np.testing.assert_allclose(figures, [[3, 2, 2**0.5, 2], [2, 5, np.nan, 1]])
