"""The one space of settings that every kind of tuning searches (docs/how-to/tuning.md).

``tune=`` draws from it before any fit, so that the settings of one inner fold share their work, go
to a cluster together and resume from the store.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Annotated

import numpy as np
from pydantic import Field, StrictInt, with_config

from mlcore.evaluation.metrics import Metric
from mlcore.methods.registry import Method, Parameter, Setting, Value

# Raise it when other candidates are drawn, or they are judged in another way.
TUNING_REVISION = 1

# The values that each parameter may take, its default first.
Space = Mapping[str, Sequence[Value]]


@with_config(extra="forbid")
@dataclass(frozen=True)
class Tune:
    """Fit up to ``trials`` settings on the inner folds, and keep the best by ``metric``.

    ``parameters`` are those to vary, if not the usual ones.
    """

    metric: str = "micro_f1"
    trials: Annotated[StrictInt, Field(ge=1, le=1000)] = 20
    parameters: tuple[str, ...] = ()

    def free(self, method: Method, held: Setting) -> list[Parameter]:
        """The method's parameters that apply and are not ``held``."""
        any_learner = "learner" in self.parameters
        applying = method.parameters if any_learner else method.parameters_for(held)
        return [p for p in applying if p.name not in held]

    def varied(self, method: Method, held: Setting) -> list[Parameter]:
        """Of the free ones: those that were named, or the main ones and the learner's numbers."""
        free = self.free(method, held)
        if self.parameters:
            return [p for p in free if p.name in self.parameters]
        return [p for p in free if p.main or (p.learners and not isinstance(p.default, str))]

    def space(self, method: Method, held: Setting, n_labels: int) -> Space:
        """Each varied parameter's default, and then the other values of its sweep."""
        return {
            p.name: list(dict.fromkeys([p.default_for(n_labels), *p.sweep_for(n_labels)]))
            for p in self.varied(method, held)
        }


@dataclass(frozen=True)
class Choice:
    """The varied parameters' chosen values, with their inner score and that of the defaults."""

    setting: Setting
    score: float
    default_score: float
    tried: int


def draw(space: Space, count: int, seed: int) -> list[Setting]:
    """The defaults, and then other settings at random. A larger count keeps the earlier ones."""
    sizes = [len(values) for values in space.values()]
    drawn = {(0,) * len(space): None}
    random = np.random.RandomState(seed)
    while len(drawn) < min(count, prod(sizes)):
        drawn[tuple(random.randint(size) for size in sizes)] = None
    return [
        {name: space[name][at] for name, at in zip(space, places, strict=True)} for places in drawn
    ]


def why_idle(method: Method, name: str, rule: str, metric: Metric) -> str | None:
    """Why this parameter cannot help the metric, if it only turns scores into answers."""
    if name not in method.deciding:
        return None
    if metric.uses_ranking:
        return f"{metric.title} looks at the scores, and uses no threshold."
    return None if rule == "fixed" else "The threshold rule learns its own thresholds."
