"""Reasons to doubt a tuning result, each as a sentence."""

from collections.abc import Sequence

from mlcore.evaluation.differences import CANNOT_TELL, TOO_CLOSE, Difference
from mlcore.evaluation.metrics import Metric
from mlcore.methods.registry import Parameter, Value


def edge_caution(
    parameter: Parameter, best: Value, tried: Sequence[Value], n_labels: int
) -> list[str]:
    """``tried`` is the range that was open, in order."""
    if isinstance(best, str | bool) or len(tried) < 2 or best not in (tried[0], tried[-1]):
        return []
    offered = parameter.values_for(n_labels)
    advice = (
        "The slider ends there too."
        if best in (offered[0], offered[-1])
        else "A better value may lie beyond it."
    )
    return [f"The best {parameter.short}, {best}, is at the edge of the range. {advice}"]


def noise_caution(metric: Metric, over_default: Difference) -> list[str]:
    gain = metric.gain(over_default.mean)
    if not gain > 1e-12:
        return []
    size = f"{gain:.3f} in {metric.title}" if gain >= 0.0005 else f"under 0.001 in {metric.title}"
    return {
        TOO_CLOSE: [f"The gain over the default, {size}, is within the noise between splits."],
        CANNOT_TELL: [f"One split cannot tell whether the gain of {size} is noise."],
    }.get(over_default.word, [])


def baseline_caution(metric: Metric, value: float, baseline: float) -> list[str]:
    if not metric.gain(value) <= metric.gain(baseline):
        return []
    return [
        f"The model does not beat the baseline: its {metric.title} is {value:.3f}, and giving each "
        f"label's usual answer scores {baseline:.3f}."
    ]
