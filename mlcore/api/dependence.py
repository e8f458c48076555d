"""``label_dependence``, and what it gives."""

from dataclasses import replace
from typing import Any

import pandas as pd

from mlcore.api.arguments import DataLike, request, several
from mlcore.api.display import Shown
from mlcore.engine.store import ResultStore
from mlcore.experiments.dependence import PROTOCOL, Question, headline, training_rows
from mlcore.parallel import limited_threads


class Dependence(Shown):
    """Whether modelling label dependence helps. ``mlcore.label_dependence`` makes one.

    Attributes
    ----------
    answers : dict
        "yes", "no" or "cannot tell", by metric. No means that no gain was shown.
    notes : list of str
        What was run.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.label_dependence(mlcore.load_dataset("photos").sample(60), folds=2)
    >>> result.frame()["reason"][0]
    'too close to call'
    """

    def __init__(self, asked: Question, answers: pd.DataFrame) -> None:
        self._answers, self.notes = answers, [asked.describe()]
        self.answers: dict[str, str] = dict(zip(answers["metric"], answers["answer"], strict=True))

    def frame(self) -> pd.DataFrame:
        """A row for each metric: the answer, its reason, the better rival's interval, the means."""
        return self._answers.copy()

    def _shown(self) -> tuple[str, pd.DataFrame]:
        shown = ["answer", "reason", "br", "cc", "lp", "low", "high"]
        return headline(self._answers), self._answers.set_index("metric")[shown]


def label_dependence(
    data: DataLike,
    *,
    learner: str = "svm",
    folds: int | None = None,
    repeats: int | None = None,
    split_by: str | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> Dependence:
    """Does modelling label dependence help on this data? BR against a chain and labelsets.

    All have the same learner, and thresholds that are tuned for each metric. A gain counts only if
    it is beyond noise, and BR over random forests does not match it.

    Parameters
    ----------
    data : Dataset, name or path
        One data set. Of a set with a test file, only the training rows are used.
    learner : {"svm", "logistic", "random-forest", "xgboost"}
        Every method's base learner.
    folds, repeats : int, optional
        As for ``compare``. By default, five folds are dealt twice.
    split_by, seed, n_jobs
        As for ``compare``.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.label_dependence(mlcore.load_dataset("photos").sample(60), folds=2)
    >>> result.answers["subset_accuracy"]
    'no'
    """
    asked = question(data, learner, folds=folds, repeats=repeats, split_by=split_by, seed=seed)
    with limited_threads(n_jobs):
        return Dependence(asked, asked.answer(ResultStore()))


def question(data: DataLike, learner: str, **keys: Any) -> Question:
    """``keys`` are an experiment file's."""
    if len(several(data)) != 1:
        raise ValueError("label_dependence takes one data set; call it once for each.")
    asked = request(data, {"method": "br", "learner": learner}, **keys)
    rows, experiment = training_rows(asked.datasets[0]), asked.experiment
    protocol = experiment.protocol
    if keys.get("folds") is None and keys.get("repeats") is None:
        protocol = replace(PROTOCOL, split_by=protocol.split_by).suited_to(rows)
    learner = experiment.methods[0].settings.get("learner", "svm")
    return Question(rows, learner, protocol, experiment.seed)
