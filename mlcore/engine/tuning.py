"""Which settings a method tries when it is tuned within a split (docs/how-to/fair-comparison.md).

They are drawn before any fit, so that those of one inner fold share their work, go to a cluster
together and resume from the store.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from mlcore.methods.registry import DECISION_PARAMETERS, Method, Parameter, Setting, Value

# Raise it when other candidates are drawn, or they are judged in another way.
TUNING_REVISION = 1


@dataclass(frozen=True)
class Tune:
    """Fit up to ``trials`` settings on the inner folds, and keep the best by ``metric``.

    ``parameters`` are those to vary, if not the usual ones.
    """

    metric: str = "micro_f1"
    trials: int = 20
    parameters: Sequence[str] = ()

    def varied(self, method: Method, held: Setting) -> list[Parameter]:
        """Of those that apply and are not ``held``: the main ones, and the learner's numbers."""
        free = [p for p in method.parameters_for(held) if p.name not in held]
        if self.parameters:
            return [p for p in free if p.name in self.parameters]
        return [p for p in free if p.main or (p.learners and not isinstance(p.default, str))]

    def draw(self, method: Method, held: Setting, n_labels: int, seed: int) -> list[Setting]:
        """The defaults, and then others at random. More trials keep the earlier ones."""
        fitted = [p for p in self.varied(method, held) if p.name not in DECISION_PARAMETERS]
        offered = [default_first(p, n_labels) for p in fitted]
        drawn = {(0,) * len(fitted): None}
        random = np.random.RandomState(seed)
        while len(drawn) < min(self.trials, prod(map(len, offered))):
            drawn[tuple(random.randint(len(values)) for values in offered)] = None
        return [
            {p.name: values[at] for p, values, at in zip(fitted, offered, places, strict=True)}
            for places in drawn
        ]


@dataclass(frozen=True)
class Choice:
    """The varied parameters' chosen values, with their inner score and that of the defaults."""

    setting: Setting
    score: float
    default_score: float
    tried: int


def default_first(parameter: Parameter, n_labels: int) -> list[Value]:
    return list(dict.fromkeys([parameter.default_for(n_labels), *parameter.sweep_for(n_labels)]))
