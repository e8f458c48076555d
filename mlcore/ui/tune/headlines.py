"""What the Tune page's views conclude: a headline, and a line of detail."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from mlcore.api.plans import why_idle
from mlcore.api.tuning import Tuning
from mlcore.evaluation.differences import BETTER, TOO_CLOSE, WORSE, Difference
from mlcore.evaluation.metrics import Metric
from mlcore.experiments.results import Results
from mlcore.experiments.sweeps import placed_together
from mlcore.methods.registry import Parameter
from mlcore.plots.sweep import Curve, value_text
from mlcore.ui.tune.panel import TuneSetup
from mlcore.wording import counted

Answer = tuple[str, str]


def unfinished(setup: TuneSetup, found: Results) -> Answer:
    if found.notes["failed"]:
        return "No answer: some settings failed.", "Choose another range under Details."
    n_planned = len(found.experiment.methods) * setup.protocol.n_splits
    if found.values["metric"].eq(setup.metric.name).sum() == n_planned:
        return f"{setup.metric.title} is undefined on these rows.", "Choose another metric."
    detail = "Settings are ranked once all their splits have finished."
    own = placed_together(found, [setup.entry()], setup.metric)
    if own.top is not None:
        detail += f" Your own setting has {setup.metric.title} {own.means[0]:.3f}."
    return "No answer yet.", detail


def no_effect(setup: TuneSetup, parameter: Parameter) -> Answer:
    """Of a parameter whose values all gave the very same scores."""
    why = why_idle(setup.method, parameter.name, setup.rule, setup.metric)
    return f"{parameter.short} has no effect here.", why or "Every value gives the same score."


def of_sweep(curves: Sequence[Curve], idle: Sequence[Answer], own: float, metric: Metric) -> Answer:
    """Of finished curves. ``idle`` tells of those with no effect, and ``own`` is your score."""
    score = f"Your setting has {metric.title} {own:.3f}."
    if not curves:
        return "This method has no setting to tune.", score
    if len(idle) == len(curves):
        return _of_idle(idle)
    gaps: dict[str, Difference] = {}
    worse = []
    for curve in curves:
        yours = curve.settings[curve.values.index(curve.current)]
        line = [curve.placed.difference(setting, yours) for setting in curve.settings]
        worse += _runs(curve, [gap.word == WORSE for gap in line])
        gaps |= {
            f"{curve.parameter.short} = {value_text(value)}": gap
            for value, gap in zip(curve.values, line, strict=True)
            if value != curve.current
        }
    headline, reason = _against("your setting", gaps, metric)
    losses = f"Clearly worse: {'; '.join(worse)}." if worse else ""
    details = [score, losses, reason, *(told for told, _ in idle)]
    return headline, " ".join(filter(None, details))


def of_heatmap(gaps: Mapping[str, Difference], idle: Sequence[Answer], metric: Metric) -> Answer:
    """From each other setting's gap to the default. ``idle`` is as for ``of_sweep``."""
    if len(idle) == 2:
        return _of_idle(idle)
    words = [gap.word for gap in gaps.values()]
    headline, reason = _against("the default", gaps, metric)
    better, worse = words.count(BETTER), words.count(WORSE)
    tally = f"Clearly better: {better} of {len(gaps)}. Clearly worse: {worse}."
    details = [tally, reason, *(told for told, _ in idle)]
    return headline, " ".join(filter(None, details))


def _of_idle(idle: Sequence[Answer]) -> Answer:
    return " ".join(headline for headline, _ in idle), idle[0][1]


def _against(usual: str, gaps: Mapping[str, Difference], metric: Metric) -> Answer:
    """What the settings' gaps to the ``usual`` one show, and a word on those that are not clear."""
    words = {gap.word for gap in gaps.values()}
    gains = {name: abs(gap.mean) for name, gap in gaps.items() if gap.word == BETTER}
    ties = counted(sum(gap.word == TOO_CLOSE for gap in gaps.values()), "other setting")
    rest = f"Too close to call: {ties}." if TOO_CLOSE in words else ""
    if gains:
        best = max(gains, key=gains.__getitem__)
        return f"{best} beats {usual} by {gains[best]:.3f} in {metric.title}.", rest
    if words == {WORSE}:
        return f"{usual.capitalize()} beats every other setting here.", rest
    if WORSE in words:
        return f"Nothing here is clearly better than {usual}, and some are worse.", rest
    if words == {TOO_CLOSE}:
        return f"These settings tie with {usual}.", "On these splits, every gap could be luck."
    return "These settings cannot be ranked.", "The splits are too few to tell a gain from luck."


def _runs(curve: Curve, chosen: Sequence[bool]) -> list[str]:
    """The chosen values, as in ``t = 0.1, 0.7 to 0.9``; or no text if there are none."""
    texts = []
    for is_chosen, pairs in groupby(zip(curve.values, chosen, strict=True), lambda pair: pair[1]):
        run = [value_text(value) for value, _ in pairs]
        is_range = len(run) > 2 and not isinstance(curve.default, str)
        if is_chosen:
            texts.append(f"{run[0]} to {run[-1]}" if is_range else ", ".join(run))
    return [f"{curve.parameter.short} = {', '.join(texts)}"] if texts else []


def of_search(tuning: Tuning, metric: Metric) -> Answer:
    gap = f"{abs(tuning.test_score - tuning.default_score):.3f}"
    found = {
        BETTER: f"beats the default by {gap}",
        WORSE: f"is worse than the default by {gap}",
        TOO_CLOSE: "ties with the default",
    }.get(tuning.verdict, "cannot be compared with the default")
    return (
        f"On held-out rows, the search's choice {found}.",
        f"Its {metric.title} is {tuning.test_score:.3f}. The default gets "
        f"{tuning.default_score:.3f}, and no model at all gets {tuning.baseline_score:.3f}.",
    )
