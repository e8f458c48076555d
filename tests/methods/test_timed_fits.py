"""The benchmarks that compare accuracy score a method as the lab does."""

import pytest

from benchmarks.timed_fits import PROTOCOL, Registered, mean_results
from mlcore import compare


def test_a_tied_vote_counts_as_in_a_comparison(tmp_path):
    settings = {"yes": {"n_models": 8}, "no": {"n_models": 8, "strict": True}}
    timed = mean_results(
        ["photos"], {name: Registered("rakel", own) for name, own in settings.items()}, tmp_path
    )["micro_f1"].loc["photos"]
    methods = [{"method": "rakel", "name": name, "settings": own} for name, own in settings.items()]
    compared = compare("photos", methods, repeats=PROTOCOL.count).summary().loc["photos"]
    assert timed["yes"] != timed["no"]
    assert timed.to_dict() == pytest.approx(compared.loc["micro_f1"].to_dict())
