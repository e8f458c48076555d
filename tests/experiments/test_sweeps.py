import math

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mlcore.experiments.sweeps import summarise, summarise_one

SCORES = st.floats(0, 100) | st.just(math.nan)


@given(st.lists(st.fixed_dictionaries({"coverage": SCORES, "micro_f1": SCORES}), min_size=1))
def test_one_settings_summary_agrees_with_that_of_a_sweep(splits):
    results = pd.DataFrame(splits).melt(var_name="metric").assign(method="ours")
    expected, found = summarise(results, ["method"]), summarise_one(splits)
    assert list(found) == list(expected["metric"])
    np.testing.assert_allclose(list(found.values()), expected[["mean", "sd"]], atol=1e-9)


def test_no_splits_give_no_metrics():
    assert summarise_one([]) == {}
