"""On scores made to have a gain, a tie and a loss, Tune and Compare say each."""

import numpy as np
import pytest

from mlcore.evaluation.metrics import METRICS
from mlcore.evaluation.splits import Protocol
from mlcore.evaluation.ties import BEHIND, BEST, TIED, UNTESTED, on_splits, placing
from mlcore.experiments.search import Candidate, Verdict
from mlcore.methods.registry import METHODS
from mlcore.plots.parameter_grid import Cell
from mlcore.plots.scoreboard import Line, board_reading, scoreboard
from mlcore.plots.sweep import Curve
from mlcore.reports.verdicts import board_verdict
from mlcore.ui.tune import headlines

F1, LOSS, FOLDS = METRICS["micro_f1"], METRICS["hamming_loss"], Protocol()
K = Curve(METHODS["lc-rakel"].parameter("labelset_size"), [2, 3, 4], [1, 0, 2], 3, 3)


def scores(*means, splits=5):
    return np.array(means)[:, None] + np.random.default_rng(0).normal(
        0, 0.005, (len(means), splits)
    )


def placed(values, metric=F1):
    return placing(values, np.ones(len(values), bool), metric, FOLDS)


@pytest.mark.parametrize(
    ("means", "splits", "sweep", "heatmap", "board"),
    [
        (
            (0.7, 0.8, 0.7),
            5,
            "k = 2 beats your setting by 0.10",
            "B beats the default",
            "B is best",
        ),
        (
            (0.7, 0.7, 0.7),
            5,
            "All these settings tie",
            "All these settings tie",
            "Too close to call",
        ),
        ((0.8, 0.7, 0.7), 5, "Your setting beats every other", "do worse", "A is best on Micro-F1"),
        ((0.8, 0.8, 0.7), 5, "does worse: k = 4.", "do worse", "A and B are each best or tied"),
        ((0.7, 0.8, 0.7), 1, *["One split cannot tell"] * 3),
    ],
)
def test_each_view_says_what_the_scores_were_made_to_show(means, splits, sweep, heatmap, board):
    for metric, values in (
        (F1, scores(*means, splits=splits)),
        (LOSS, 1 - scores(*means, splits=splits)),
    ):
        found = placed(values, metric)
        gaps = [on_splits(row, values[0], metric, FOLDS) for row in values]
        cells = [Cell(0, metric.gain(gap.mean), gap.word) for gap in gaps]
        assert sweep in " ".join(headlines.of_sweep([K], found, metric))
        assert heatmap in " ".join(headlines.of_heatmap(cells, "ABC", metric))
        lines = [Line(metric, [found])]
        told = " ".join(board_verdict(list("ABC"), lines))
        assert board.replace("Micro-F1", metric.title) in told
        drawn, reading = scoreboard("ABC", lines), board_reading(lines)
        assert ("★" in drawn, 'class="leading"' in drawn) == ("★" in reading, "Bold" in reading)


@pytest.mark.parametrize(("tested", "said"), [(0.8, "better"), (0.7, "ties"), (0.6, "worse")])
def test_a_search_is_judged_on_held_out_rows(tested, said):
    verdict = Verdict(Candidate({}, 0.9, 0), Candidate({}, 0.7, 0), tested, 0.7, 0, [])
    assert said in headlines.of_search(verdict, F1)[0]


def test_a_better_mean_never_stands_behind_a_worse_one():
    best = scores(0.8)[0]
    wild = best - 0.02 + np.array([-0.1, 0.1, 0, -0.1, 0.1])
    found = placed(np.array([best, best - 0.001, wild, best - 0.2]))
    assert found.standings == [TIED, TIED, TIED, BEHIND]
    assert placed(scores(0.8)).standings == [UNTESTED]


def test_among_equals_a_star_is_rare():
    noise = np.random.default_rng(0).normal(size=(300, 4, 5))
    assert np.mean([BEST in placed(values).standings for values in noise]) <= 0.05
