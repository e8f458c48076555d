import math
from types import SimpleNamespace

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from mlcore.engine.recipe import results_table
from mlcore.engine.units import TrialResult
from mlcore.experiments.sweeps import summarise, summarise_one, summarise_outcomes

SCORES = st.floats(0, 100) | st.just(math.nan)
# A failed trial has none.
METRICS = st.fixed_dictionaries({"coverage": SCORES, "micro_f1": SCORES}) | st.just({})


@given(st.lists(st.tuples(st.sampled_from([3, 2, 10]), METRICS), max_size=12))
def test_the_quick_summary_agrees_with_that_of_the_table(scored):
    scored = [(3, {"coverage": 1.0, "micro_f1": 0.5}), *scored]
    outcomes = [TrialResult(SimpleNamespace(tags={"series": "ours", "k": k}), m) for k, m in scored]
    pd.testing.assert_frame_equal(
        summarise_outcomes(outcomes, ["series", "k"]),
        summarise(results_table(outcomes), ["series", "k"]),
        atol=1e-9,
    )


def test_no_splits_give_no_metrics():
    assert summarise_one([]) == {}
