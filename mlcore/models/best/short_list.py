"""Which recipes enter a race, and which settings its leaders try."""

from collections.abc import Iterator

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe
from mlcore.engine.tuning import Tune
from mlcore.engine.units import Trial
from mlcore.evaluation.metrics import Metric
from mlcore.methods.registry import DECISION_PARAMETERS, METHODS, Setting

# The same method at a third and at an eighth of the cost, for when time is short.
_LIGHTER: list[Setting] = [{"n_trees": 50, "n_folds": 3}, {"n_trees": 30, "n_folds": 2}]


def short_list(data: Dataset, metric: Metric) -> list[list[Recipe]]:
    """Each entrant's forms, from the best to the quickest.

    A quick entrant comes first, so that there soon is a model. The others follow by their promise.
    """
    entrants: list[tuple[str, str, list[Setting]]] = [
        # TF-IDF values are small, so their weights need more room.
        ("BR, logistic", "br", [{"learner": "logistic", "cost": 4.0 if data.texts else 1.0}]),
        ("Cross-fitted MLL-BCT", "mll-bct-cross-fitted", [{}, *_LIGHTER]),
        ("ECC", "ecc", [{}]),
        ("Extra trees", "extra-trees", [{}, {"n_trees": 50}]),
        ("LC-RAKEL", "lc-rakel", [{}]),
    ]
    if data.texts:
        entrants.insert(1, ("BR, SVM", "br", [{}]))
    if metric.name == "subset_accuracy":
        entrants.insert(2, ("LP", "lp", [{}]))
    if data.n_labels < 3:
        entrants = [entrant for entrant in entrants if entrant[1] != "lc-rakel"]
    return [
        [Recipe(title, METHODS[name], setting) for setting in forms]
        for title, name, forms in entrants
    ]


def neighbours(trial: Trial) -> Iterator[Setting]:
    """Its setting with one parameter moved a step along its sweep, up or down."""
    method, n_labels = trial.method, trial.data.n_labels
    now = method.defaults(n_labels) | dict(trial.setting)
    held = {name: now[name] for name in ("learner", *DECISION_PARAMETERS) if name in now}
    for parameter in Tune().varied(method, held):
        value = now[parameter.name]
        if isinstance(value, str | bool) or value is None:
            continue
        values: list = list(parameter.sweep_for(n_labels))
        steps = [v for v in values if v < value][-1:] + [v for v in values if v > value][:1]
        yield from ({**trial.setting, parameter.name: step} for step in steps)
