"""What the Tune page's views conclude: a headline, and a line of detail."""

from collections.abc import Sequence
from itertools import groupby

from mlcore.data.errors import counted
from mlcore.evaluation.differences import BETTER, CANNOT_TELL, WORSE
from mlcore.evaluation.metrics import Metric
from mlcore.evaluation.ties import BEHIND, BEST, TIED, UNFINISHED, Placing
from mlcore.experiments.search import Verdict
from mlcore.plots.parameter_grid import Cell
from mlcore.plots.sweep import Curve, value_text

_FLATTERS = "It was chosen on the rows that scored it, so its score flatters."
_ONE_SPLIT = "One split cannot tell a gain from noise; cross-validation can."


def of_sweep(curves: Sequence[Curve], placed: Placing, metric: Metric) -> tuple[str, str]:
    """Your setting is the first of ``placed``."""
    standing, own = placed.standings[0], f"{metric.title} {placed.means[0]:.3f}"
    if placed.top is None or UNFINISHED in placed.standings:
        return unfinished(placed)
    gain = abs(placed.means[placed.top] - placed.means[0])
    best = next(
        f"{curve.parameter.short} = {value_text(curve.values[curve.settings.index(placed.top)])}"
        for curve in curves
        if placed.top in curve.settings
    )
    if standing == BEST:
        return f"Your setting beats every other here: {own}.", _FLATTERS
    if standing == BEHIND:
        return f"{best} beats your setting by {gain:.3f} in {metric.title}.", _FLATTERS
    if standing != TIED:
        found = f"{best} scores {gain:.3f} better" if gain >= 0.0005 else "none scores better"
        return f"Your setting has {own}; {found}.", _ONE_SPLIT * (len(placed.means) > 1)
    worse = [text for curve in curves if (text := _worse_values(curve, placed))]
    if not worse:
        return f"All these settings tie, near {own}.", "No gap is larger than the splits' noise."
    return f"Your setting ties with the best: {own}.", f"What does worse: {'; '.join(worse)}."


def of_curve(name: str, curve: Curve, placed: Placing, metric: Metric) -> tuple[str, str]:
    """Of the first of several curves."""
    if placed.top is None or UNFINISHED in placed.standings:
        return unfinished(placed)
    best = f"{curve.parameter.short} = {value_text(curve.values[placed.top])}"
    if BEST in placed.standings:
        return f"{name}: {best} has the best {metric.title}.", _FLATTERS
    if TIED not in placed.standings:
        return f"{name}: {best} scores best in {metric.title}.", _ONE_SPLIT
    if worse := _worse_values(curve, placed):
        return f"{name}: {metric.title} is worse at {worse}.", "The other values tie."
    return f"{name}: all values of {curve.parameter.short} tie in {metric.title}.", ""


def _worse_values(curve: Curve, placed: Placing) -> str:
    pairs = zip(curve.values, curve.settings, strict=True)
    runs = [
        [value_text(value) for value, _ in run]
        for behind, run in groupby(pairs, lambda pair: placed.standings[pair[1]] == BEHIND)
        if behind
    ]
    ordered = not isinstance(curve.default, str)
    texts = [f"{r[0]} to {r[-1]}" if len(r) > 2 and ordered else ", ".join(r) for r in runs]
    return f"{curve.parameter.short} = {', '.join(texts)}" if runs else ""


def unfinished(placed: Placing) -> tuple[str, str]:
    done = sum(standing != UNFINISHED for standing in placed.standings)
    total = counted(len(placed.means), "setting")
    return f"No answer yet: {done} of {total} scored.", "What lacks some splits is not ranked."


def of_heatmap(cells: Sequence[Cell], names: Sequence[str], metric: Metric) -> tuple[str, str]:
    """``cells`` are all finished."""
    words, worse = [cell.word for cell in cells], sum(cell.word == WORSE for cell in cells)
    tally = f"Of {counted(len(cells), 'setting')}, better: {words.count(BETTER)}; worse: {worse}."
    top = max(range(len(cells)), key=lambda at: (words[at] == BETTER, cells[at].gain))
    gain = f"{cells[top].gain:.3f} in {metric.title}"
    if BETTER in words:
        return f"{names[top]} beats the default by {gain}.", f"{tally} {_FLATTERS}"
    if CANNOT_TELL in words and cells[top].gain > 0:
        return f"{names[top]} scores above the default by {gain}.", _ONE_SPLIT
    if CANNOT_TELL in words:
        return "No setting here scores above the default.", _ONE_SPLIT
    if worse:
        return "Nothing here beats the default, and some settings do worse.", tally
    return "All these settings tie with the default.", "No gap is larger than the splits' noise."


def of_search(verdict: Verdict, metric: Metric) -> tuple[str, str]:
    promised = metric.gain(verdict.chosen.score - verdict.default.score)
    gain = metric.gain(verdict.chosen_test - verdict.default_test)
    flattery = metric.gain(verdict.chosen.score - verdict.chosen_test)
    detail = f"Tuning promised {promised + 0:+.3f} over the default. Its score " + (
        f"flattered by {flattery:.3f}." if flattery > 0 else "did not flatter."
    )
    if abs(gain) < 0.0005:
        return "On held-out rows, the search's choice ties with the default.", detail
    side = "better" if gain > 0 else "worse"
    return (
        f"On held-out rows, the choice scores {abs(gain):.3f} {side} than the default.",
        f"{detail} One split cannot tell such a gap from noise.",
    )
