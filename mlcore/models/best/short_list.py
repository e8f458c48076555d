"""Which recipes enter a race, and which settings its leaders try."""

import json
from collections.abc import Iterator, Mapping

from mlcore.data.dataset import Dataset
from mlcore.engine.recipe import Recipe
from mlcore.engine.tuning import Tune
from mlcore.engine.units import Trial
from mlcore.evaluation.metrics import Metric
from mlcore.methods.registry import DECISION_PARAMETERS, Setting

# The same method at a third and at an eighth of the cost, for when time is short.
_LIGHTER: list[Setting] = [{"n_trees": 50, "n_folds": 3}, {"n_trees": 30, "n_folds": 2}]
# With more rows than this, sentence vectors add little to the words, and take long.
_FEW_TEXTS = 5000


def short_list(
    data: Dataset,
    metric: Metric,
    descriptions: Mapping[str, str] | None = None,
    sentence_model: str | None = None,
) -> list[list[Recipe]]:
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
    if data.texts and (data.n_train or data.n_rows) <= _FEW_TEXTS:
        meaning = {"text": "both"}
        if descriptions:
            meaning["descriptions"] = json.dumps(descriptions)
        if sentence_model:
            meaning["sentence_model"] = sentence_model
        entrants.insert(1, ("Kernel ridge, with sentence vectors", "kernel-ridge", [meaning]))
    if metric.name == "subset_accuracy":
        entrants.insert(2, ("LP", "lp", [{}]))
    if data.n_labels < 3:
        entrants = [entrant for entrant in entrants if entrant[1] != "lc-rakel"]
    return [[Recipe(name, setting, title) for setting in forms] for title, name, forms in entrants]


def neighbours(trial: Trial) -> Iterator[Setting]:
    """Its setting with one number moved a step up or down, within the space of ``tune=``."""
    method, n_labels = trial.method, trial.data.n_labels
    now = method.defaults(n_labels) | dict(trial.setting)
    held = {name: now[name] for name in ("learner", *DECISION_PARAMETERS) if name in now}
    for name, offered in Tune().space(method, held, n_labels).items():
        if not isinstance(now[name], str | bool | None):
            values: list = sorted({now[name], *offered})
            at = values.index(now[name])
            steps = values[max(at - 1, 0) : at] + values[at + 1 : at + 2]
            yield from ({**trial.setting, name: step} for step in steps)
