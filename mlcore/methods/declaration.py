"""How a method is declared. Sliders, sweeps, options and the reference page are made from this."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from mlcore.arrays import Floats, Labels, Matrix

Value: TypeAlias = bool | int | float | str | None
Setting: TypeAlias = Mapping[str, Value]

# These act on a model's scores, so changing them never causes a fit.
DECISION_PARAMETERS = ("threshold", "strict")
_TRUTH = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}


class Cutoff(NamedTuple):
    """The score at which a label is predicted. If ``strict``, a score must exceed it.

    If it is not ``exact``, only the estimator's own ``predict`` can tell.
    """

    score: float = 0.5
    strict: bool = False
    exact: bool = True

    def apply(self, scores: Floats) -> Labels:
        return (scores > self.score if self.strict else scores >= self.score).astype(np.int64)


@dataclass(frozen=True)
class Span:
    """Evenly spaced numbers, both ends included. Whole numbers if all three are."""

    low: float
    high: float
    step: float = 1

    def values(self) -> tuple[Value, ...]:
        count = int((self.high - self.low) / self.step + 1e-9) + 1
        return tuple(round(self.low + i * self.step, 10) for i in range(count))


def powers(base: float, low: int, high: int) -> tuple[Value, ...]:
    return tuple(base**exponent for exponent in range(low, high + 1))


Domain: TypeAlias = Span | tuple[Value, ...]
# A range may depend on the number of labels.
DomainRule: TypeAlias = Domain | Callable[[int], Domain]


@dataclass(frozen=True)
class Parameter:
    """One tunable argument of an estimator.

    Attributes
    ----------
    default : the estimator's own default.
    domain : what its slider offers. The estimator may accept more, and does the checking.
    sweep : the values of the default sweep; all of ``domain`` if None.
    symbol : the paper's letter.
    automatic : the number that a default of None stands for, given the number of labels.
    main : shown at once, not under "More settings".
    learners : the values of the parameter ``learner`` under which it has an effect; all if empty.
    """

    name: str
    title: str
    help: str
    default: Value
    domain: DomainRule
    sweep: DomainRule | None = None
    symbol: str = ""
    automatic: Callable[[int], Value] | None = None
    main: bool = True
    learners: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        is_new = self.symbol and self.symbol not in self.title.split()
        return f"{self.title} ({self.symbol})" if is_new else self.title

    @property
    def short(self) -> str:
        return self.symbol or self.title.lower()

    def domain_for(self, n_labels: int) -> Domain:
        return self.domain(n_labels) if callable(self.domain) else self.domain

    def values_for(self, n_labels: int) -> tuple[Value, ...]:
        return _values(self.domain, n_labels)

    def sweep_for(self, n_labels: int) -> tuple[Value, ...]:
        return _values(self.sweep or self.domain, n_labels)

    def default_for(self, n_labels: int) -> Value:
        return self.automatic(n_labels) if self.automatic else self.default

    def parse(self, text: str) -> Value:
        """A value as typed on a command line or in an address. The estimator checks its range."""
        example, word = self.default_for(2), text.strip().lower()
        if word == "none" and self.default is None:
            return None
        if isinstance(example, str):
            return word if self.domain else text.strip()
        try:
            if isinstance(example, bool):
                return _TRUTH[word]
            number = float(word)
        except (KeyError, ValueError):
            wanted = "yes or no" if isinstance(example, bool) else f"a number, such as {example}"
            raise ValueError(f"{self.name} is {text!r}; give {wanted}.") from None
        return int(number) if isinstance(example, int) and number.is_integer() else number


def _values(rule: DomainRule, n_labels: int) -> tuple[Value, ...]:
    domain = rule(n_labels) if callable(rule) else rule
    return domain.values() if isinstance(domain, Span) else domain


# Every method takes these. They go to the encoder, and do nothing on data without text.
TEXT_PARAMETERS = {
    parameter.name: parameter
    for parameter in (
        Parameter(
            "text",
            "Text",
            "Learn from a text's words, from a pretrained model's vector of its meaning, or both.",
            default="words",
            domain=("words", "sentences", "both"),
        ),
        Parameter("sentence_model", "Sentence model", "A folder, or a Hugging Face name.", "", ()),
        Parameter("descriptions", "Descriptions", "JSON: what labels mean, by name.", "", ()),
    )
}


@dataclass(frozen=True)
class Cost:
    """Roughly what a fit and its scores cost. ``python -m benchmarks.costs`` measures it.

    Attributes
    ----------
    seconds : CPU time at the defaults, on 1,000 training rows of 100 features with 10 labels.
    powers : how the time grows with the rows, the features, a row's stored values and the labels.
    effort : parameters to which the time is proportional.
    nested : a parameter whose smaller values come free with the fit of a larger one.
    memory : the fewest bytes that one thread's fit takes beside the data, given the training
        labels, the number of features and the setting. ``python -m benchmarks.memory`` checks it.
    instead : given all of X and Y, the training rows' number and the setting, the seconds of a
        fit for which the powers do not hold; or else None.
    """

    seconds: float = 1.0
    powers: tuple[float, float, float, float] = (1, 0, 0.5, 1)
    effort: tuple[str, ...] = ()
    nested: str | None = None
    memory: Callable[[Labels, int, Any], float] | None = None
    instead: Callable[[Matrix, Labels, int, Any], float | None] | None = None


# What BR costs with each base learner. The other methods keep their ratio to BR.
LEARNER_COSTS = {
    "svm": Cost(0.11),
    "logistic": Cost(0.31, (1, 0, 0, 0.8)),
    "random-forest": Cost(10.0, (1, 0, 0, 0.8), ("n_trees",)),
    "xgboost": Cost(4.9, (1, 0, 0.7, 0.8), ("n_trees",)),
}


@dataclass(frozen=True)
class Method:
    """One entry of the registry.

    Attributes
    ----------
    estimator : its class, or a function that makes one.
    revision : raise it whenever the scores change, so that stored results are not reused.
    deciding : the parameters that only turn its scores into answers.
    paper : the setting that is closest to its paper, where the defaults are not.
    order : its place in lists of methods. Without one, it comes last.
    text : the form in which it gets text: all of the sparse TF-IDF, only the telling words, or a
        few dense components.
    takes_hints : with sentence vectors, its estimator is ``hinted`` by the labels' names.
    """

    name: str
    title: str
    summary: str
    estimator: Callable[..., Any]
    parameters: tuple[Parameter, ...] = ()
    revision: int = 1
    deciding: tuple[str, ...] = DECISION_PARAMETERS
    cost: Cost = field(default_factory=Cost)
    order: int = 1000
    text: Literal["sparse", "words", "dense"] = "sparse"
    paper: Setting = field(default_factory=dict)
    takes_hints: bool = False

    def parameter(self, name: str) -> Parameter:
        for parameter in (*self.parameters, *TEXT_PARAMETERS.values()):
            if parameter.name == name:
                return parameter
        known = ", ".join(parameter.name for parameter in self.parameters) or "none"
        raise ValueError(f"{self.name} has no parameter {name!r}; its parameters are: {known}.")

    def parameters_for(self, setting: Setting) -> tuple[Parameter, ...]:
        """Those that have an effect with the base learner of ``setting``."""
        usual = next((p.default for p in self.parameters if p.name == "learner"), None)
        learner = setting.get("learner") or usual
        return tuple(p for p in self.parameters if not p.learners or learner in p.learners)

    def in_effect(self, setting: Setting) -> dict[str, Value]:
        """``setting`` without the parameters of other base learners."""
        idle = {p.name for p in self.parameters} - {p.name for p in self.parameters_for(setting)}
        return {name: value for name, value in setting.items() if name not in idle}

    def cost_for(self, setting: Setting) -> Cost:
        """``cost``, or what the method costs with another base learner than the SVM."""
        svm = LEARNER_COSTS["svm"]
        other = LEARNER_COSTS.get(str(setting.get("learner")), svm)
        if other is svm:
            return self.cost
        seconds = other.seconds * self.cost.seconds / svm.seconds
        return Cost(seconds, other.powers, self.cost.effort + other.effort, self.cost.nested)

    def defaults(self, n_labels: int) -> dict[str, Value]:
        return {parameter.name: parameter.default_for(n_labels) for parameter in self.parameters}

    def describe(self, setting: Setting, n_labels: int) -> str:
        """The title, with whatever differs from the defaults: ``LC-RAKEL (k = 4)``."""
        defaults = self.defaults(n_labels) | {"text": "words"}
        letters = {parameter.name: parameter.short for parameter in self.parameters}
        changed = [
            f"{letters.get(name, name)} = {value}"
            for name, value in self.in_effect(setting).items()
            if value is not None and value != defaults.get(name)
        ]
        return f"{self.title} ({', '.join(changed)})" if changed else self.title

    def cutoff(self, setting: Setting | None = None) -> Cutoff:
        """When the estimator says yes under ``setting``."""
        # The base learner decides whether the scores are margins or probabilities.
        names = (*DECISION_PARAMETERS, "learner", "estimator")
        deciding = {name: value for name, value in (setting or {}).items() if name in names}
        return self._make(deciding).cutoff

    def _make(self, setting: Setting) -> Any:
        if setting.get("text") not in (None, *TEXT_PARAMETERS["text"].values_for(2)):
            raise ValueError(f"text is {setting['text']!r}; choose 'words', 'sentences' or 'both'.")
        own = {name: value for name, value in setting.items() if name not in TEXT_PARAMETERS}
        return self.estimator(**own)

    def build(self, setting: Setting | None = None, seed: int = 0, n_jobs: int = -1) -> Any:
        """An unfitted estimator."""
        model = self._make(setting or {})
        offered = model.get_params()
        running = {"random_state": seed, "n_jobs": n_jobs}
        return model.set_params(**{key: value for key, value in running.items() if key in offered})
