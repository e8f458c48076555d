"""``train_model``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mlcore.api.arguments import DataLike, MethodLike, plain, request, several
from mlcore.checks import check_number
from mlcore.engine.fitting import fit_trial
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial
from mlcore.evaluation.splits import MAX_SEED
from mlcore.experiments.preparation import checked_recipes
from mlcore.methods.registry import Setting
from mlcore.models.trained import TrainedModel, final_split
from mlcore.parallel import limited_threads


def train_model(
    data: DataLike,
    method: MethodLike,
    setting: Setting | None = None,
    *,
    threshold_rule: str = "fixed",
    thresholds: float | Sequence[float] | None = None,
    split_by: str | None = None,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> TrainedModel:
    """Fit a method on every row of ``data`` that is not from a test file.

    Parameters
    ----------
    data : Dataset, name or path
        One data set.
    method : name, dict or estimator
        As one of ``compare``'s methods. An estimator of your own predicts like any other, but
        can be saved only if all of it is built in. With ``"tune"`` in a dict, inner folds choose
        the setting, which is then in the model's ``about``.
    setting : dict, optional
        Values for the method's parameters; the others keep their defaults.
    threshold_rule : {"fixed", "cardinality", "per-label"}
        How scores become yes or no.
    thresholds : float or list of float, optional
        In place of a rule: the score from which to say yes, for all labels or for each.
    split_by : {"group", "time", "row"}, optional
        As for ``compare``. Here it rules the inner folds.
    seed : int
        Seeds the method, and the inner folds of a learned rule.
    n_jobs : int
        The most threads to use; -1 is one for each core.

    Examples
    --------
    >>> import mlcore
    >>> model = mlcore.train_model("photos", "lc-rakel", {"labelset_size": 2})
    >>> model.about["rows"]
    400
    """
    check_number("seed", seed, 0, MAX_SEED, whole=True)
    if len(several(data)) != 1 or len(several(method)) != 1:
        raise ValueError("train_model takes one data set and one method; call it once for each.")
    if not isinstance(setting, Mapping | None):
        raise ValueError(f"setting is {setting!r:.60}; give a dict, as in {{'labelset_size': 4}}.")
    asked = request(data, method, threshold_rule=threshold_rule, seed=seed)
    (entry,), (rows,), given = asked.experiment.methods, asked.datasets, dict(setting or {})
    if entry.sweep:
        raise ValueError("A model has one setting; leave out sweep, and give settings.")
    if entry.estimator:
        entry, given = replace(entry, settings=entry.settings | given), {}
    experiment = replace(asked.experiment, methods=[entry])
    (recipe,) = checked_recipes(experiment, [rows], asked.estimators)
    given = {recipe.method.parameter(name).name: value for name, value in given.items()}
    whole = {**recipe.setting, **given}
    split = final_split(rows, split_by)
    trial = Trial(
        rows, recipe.method, whole, split, int(seed), recipe.rule, {}, recipe.hierarchy, recipe.tune
    )
    if thresholds is not None:
        trial = _with_cutoffs(trial, plain(thresholds))
    with limited_threads(n_jobs):
        model = TrainedModel.of(fit_trial(trial, ResultStore()))
    if recipe.tune:
        model.about["tuned"] = {"metric": recipe.tune.metric, "trials": recipe.tune.trials}
    return model


def _with_cutoffs(trial: Trial, thresholds: Any) -> Trial:
    cutoffs, n_labels = several(thresholds), trial.data.n_labels
    if trial.rule != "fixed":
        raise ValueError(f"thresholds are given, and the rule {trial.rule!r} too; choose one.")
    if len(cutoffs) not in (1, n_labels):
        raise ValueError(
            f"thresholds has {len(cutoffs)} values; give one, or one for each of {n_labels} labels."
        )
    for cutoff in cutoffs:
        check_number("thresholds", cutoff, -1e30, 1e30)
    return replace(trial, cutoffs=tuple(map(float, cutoffs)))
