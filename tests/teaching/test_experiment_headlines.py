"""On scores made to have a gain, a tie and a loss, Tune and Compare say each."""

import numpy as np
import pandas as pd
import pytest

from mlcore.evaluation.differences import BEHIND, BEST, TIED, UNTESTED, placing
from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.ranking import Context, standings
from mlcore.evaluation.splits import Protocol
from mlcore.methods.registry import METHODS
from mlcore.plots.scoreboard import board_reading, scoreboard
from mlcore.plots.sweep import Curve
from mlcore.reports.verdicts import board_verdict
from mlcore.ui.tune import headlines

F1, LOSS, FOLDS = METRICS["micro_f1"], METRICS["hamming_loss"], Protocol()
K = METHODS["lc-rakel"].parameter("labelset_size")


def scores(*means, splits=5):
    return np.array(means)[:, None] + np.random.default_rng(0).normal(
        0, 0.005, (len(means), splits)
    )


def placed(values, metric=F1):
    return placing(values, np.ones(len(values), bool), metric, FOLDS)


def standings_of(values, metric=F1):
    methods = list("ABCD"[: len(values)])
    rows = pd.DataFrame(values.T, columns=methods).melt(var_name="method", ignore_index=False)
    rows = rows.reset_index(names="split").assign(dataset="x")
    return standings(rows, metric, pd.Series({"x": values.shape[1]}), methods, Context(""), FOLDS)


@pytest.mark.parametrize(
    ("means", "splits", "sweep", "heatmap", "board"),
    [
        (
            (0.7, 0.8, 0.7),
            5,
            "k = 2 beats your setting by 0.10",
            "B beats the default",
            "B is clearly the best",
        ),
        (
            (0.7, 0.7, 0.7),
            5,
            "These settings tie",
            "These settings tie",
            "Too close to call",
        ),
        (
            (0.8, 0.7, 0.7),
            5,
            "Your setting beats every other",
            "The default beats every other",
            "A is clearly the best on Micro-F1",
        ),
        (
            (0.8, 0.8, 0.7),
            5,
            "Clearly worse: k = 4. Too close to call: 1 other setting.",
            "some are worse",
            "but not clearly. Clearly beaten on Micro-F1: C.",
        ),
        ((0.7, 0.8, 0.7), 1, "too few to tell", "too few to tell", "One split cannot tell"),
    ],
)
def test_each_view_says_what_the_scores_were_made_to_show(means, splits, sweep, heatmap, board):
    for metric, values in (
        (F1, scores(*means, splits=splits)),
        (LOSS, 1 - scores(*means, splits=splits)),
    ):
        found = placed(values, metric)
        gaps = {"B": found.difference(1, 0), "C": found.difference(2, 0)}
        curve = Curve(K, [2, 3, 4], found, [1, 0, 2], 3, 3)
        assert sweep in " ".join(headlines.of_sweep([curve], [], 0.7, metric))
        assert heatmap in " ".join(headlines.of_heatmap(gaps, [], metric))
        per_metric = [standings_of(values, metric)]
        told = " ".join(board_verdict(per_metric))
        assert board.replace("Micro-F1", metric.title) in told
        drawn, reading = scoreboard(per_metric), board_reading(per_metric)
        assert ("★" in drawn, 'class="leading"' in drawn) == ("★" in reading, "Bold" in reading)


def test_a_noisy_setting_hides_no_clear_loss_and_never_leads_the_headline():
    best = scores(0.8)[0]
    wild = best - 0.3 + np.array([-0.3, 0.3, 0, -0.3, 0.3])
    values = np.array([best, best - 0.001, wild, best - 0.2])
    found = placed(values)
    assert found.standings == [TIED, BEHIND, TIED, BEHIND]
    assert found.band == (found.means[0], found.means[0])
    assert board_verdict([standings_of(values)])[0].startswith("A scores best")
    assert placed(scores(0.8)).standings == [UNTESTED]


def test_among_equals_a_star_is_rare():
    noise = np.random.default_rng(0).normal(size=(300, 4, 5))
    assert np.mean([BEST in placed(values).standings for values in noise]) <= 0.05
