"""``train_model``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mlcore.api.arguments import DataLike, MethodLike, plain, request, several
from mlcore.checks import check_number
from mlcore.engine.fitting import fit_trial
from mlcore.engine.recipe import Recipe
from mlcore.engine.store import ResultStore
from mlcore.engine.units import Trial
from mlcore.evaluation.judging import AUTO
from mlcore.evaluation.metrics import KNOWN_METRICS, Metric
from mlcore.evaluation.splits import MAX_SEED
from mlcore.evaluation.thresholds import RULES
from mlcore.experiments.experiment_file import one_of
from mlcore.experiments.preparation import checked_recipes
from mlcore.methods.registry import DECISION_PARAMETERS, Setting
from mlcore.models.folds import final_split
from mlcore.models.trained import TrainedModel
from mlcore.models.training import model_for_use
from mlcore.parallel import limited_threads

DEFAULT_METRIC = "micro_f1"


def train_model(
    data: DataLike,
    method: MethodLike,
    setting: Setting | None = None,
    *,
    threshold_rule: str = AUTO,
    metric: str | None = None,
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
    threshold_rule : {"auto", "fixed", "cardinality", "per-label"}
        How scores become yes or no. With "auto", inner folds turn the scores into probabilities
        and choose the thresholds, unless you set a threshold or bring an outside estimator.
        Otherwise the scores are the method's own, and "fixed" is its own threshold.
    metric : str, optional
        What "auto" makes best. By default it is the metric of ``"tune"``, or else micro-F1.
    thresholds : float or list of float, optional
        In place of a rule: the method's own score from which to say yes, for all labels or each.
    split_by : {"group", "time", "copies", "row"}, optional
        As for ``compare``. Here it rules the inner folds.
    seed : int
        Seeds the method, and the inner folds.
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
    rule = one_of("threshold_rule", threshold_rule, [AUTO, *RULES], "rule")
    asked = request(data, method, threshold_rule=None if rule == AUTO else rule, seed=seed)
    (entry,), (rows,), given = asked.experiment.methods, asked.datasets, dict(setting or {})
    if entry.sweep:
        raise ValueError("A model has one setting; leave out sweep, and give settings.")
    if entry.estimator:
        entry, given = replace(entry, settings={**entry.settings, **given}), {}
    experiment = replace(asked.experiment, methods=[entry])
    (recipe,) = checked_recipes(experiment, [rows], asked.estimators)
    given = {recipe.declared.parameter(name).name: value for name, value in given.items()}
    recipe = replace(experiment.applied_to(recipe), settings={**recipe.settings, **given})
    trial = recipe.trial(rows, final_split(rows, split_by), int(seed), private=True)
    if thresholds is not None:
        trial = _with_cutoffs(trial, plain(thresholds))
    goal = chosen_metric(metric or (recipe.tune.metric if recipe.tune else DEFAULT_METRIC))
    with limited_threads(n_jobs):
        if rule == AUTO and not _sets_a_threshold(entry, trial, asked.estimators):
            model = model_for_use(trial, goal, ResultStore())
        else:
            model = TrainedModel.of(fit_trial(trial, ResultStore()))
    if recipe.tune:
        model.about["tuned"] = {"metric": recipe.tune.metric, "trials": recipe.tune.trials}
    return model


def chosen_metric(name: str) -> Metric:
    return KNOWN_METRICS[one_of("metric", name, KNOWN_METRICS, "metric")]


def _sets_a_threshold(entry: Recipe, trial: Trial, estimators: Mapping[str, Any]) -> bool:
    """An outside estimator's own ``predict`` counts as one, as it may hold any rule."""
    if trial.cutoffs or entry.threshold_rule or entry.cutoff is not None:
        return True
    given = {*trial.setting, *entry.settings}
    for estimator in estimators.values():
        own = {
            name: value for name, value in vars(estimator).items() if name in DECISION_PARAMETERS
        }
        # The class holds the defaults.
        given.update(name for name in own if own[name] != getattr(type(estimator), name, None))
    return trial.units[0].predicts or not given.isdisjoint(DECISION_PARAMETERS)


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
