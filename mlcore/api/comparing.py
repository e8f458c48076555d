"""``compare`` and ``sweep``."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from mlcore.api.arguments import DataLike, MethodLike, Request, plain, request
from mlcore.api.comparison import Comparison, Sweep
from mlcore.engine.progress import run_with_progress
from mlcore.engine.store import ResultStore
from mlcore.engine.units import TrialResult
from mlcore.experiments.experiment import Variant
from mlcore.experiments.experiment_file import Mistake
from mlcore.experiments.results import failures
from mlcore.parallel import limited_threads


def compare(
    data: DataLike | Sequence[DataLike],
    methods: MethodLike | Sequence[MethodLike],
    *,
    folds: int | None = None,
    repeats: int | None = None,
    test_share: float | None = None,
    given_test: bool = False,
    stratified: bool = False,
    split_by: str | None = None,
    seed: int = 0,
    threshold_rule: str = "fixed",
    metrics: Sequence[str] | None = None,
    tune: str | Mapping[str, Any] | None = None,
    title: str | None = None,
    description: str | None = None,
    n_jobs: int | None = -1,
    progress: bool | None = None,
) -> Comparison:
    """Score methods on the same splits of one or more data sets.

    Finished fits go into the result store, so a second call fits only what is new. A method that
    fails gives a warning and loses no other.

    Parameters
    ----------
    data : Dataset, name or path, or a list of them
        A dict like a data set's table in an experiment file will do too.
    methods : list of names, dicts or estimators
        A dict is like a method's table in an experiment file, such as
        ``{"method": "lc-rakel", "settings": {"labelset_size": 4}}``. An estimator is any
        scikit-learn classifier or pipeline that takes a 0/1 matrix of labels; to name it, write
        ``{"estimator": model, "name": "Mine"}``. With ``"hierarchy": True`` in the dict, no label
        outranks its parent. ``"learner"`` names its base learner, ``"paper": True`` takes the
        setting that is closest to its paper, and ``"tune"`` is as below.
    folds : int, optional
        Cross-validate. Five folds are the default protocol.
    repeats : int, optional
        Split at random this many times, in place of folds. With ``folds``, deal them this often.
    test_share : float, optional
        With ``repeats``, the share of the rows that is held out; 0.5 by default.
    given_test : bool
        Score on each set's own test file, in place of folds.
    stratified : bool
        Keep each label's frequency alike across the folds or repeats.
    split_by : {"group", "time", "row"}, optional
        Keep the rows of a group together, train on the past alone, or do neither. By default, the
        data's group column decides, or else its time column. Every inner fold obeys it too.
    seed : int
        Seeds the splits and every method.
    threshold_rule : {"fixed", "cardinality", "per-label"}
        How scores become yes or no. The last two are learned within each split's training rows.
    metrics : list of str, optional
        Their names; the usual twelve by default.
    tune : str or dict, optional
        Tune every built-in method within each split's training rows, with the same budget: a
        metric's name, or a dict such as ``{"metric": "micro_f1", "trials": 20}``.
    title, description : str, optional
        For the report of a saved run.
    n_jobs : int
        The most threads to use; -1 is one for each core.
    progress : bool, optional
        Whether to show a progress bar. By default only long work has one.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.compare("photos", ["br", "majority"], folds=2, metrics=["micro_f1"])
    >>> result.frame().groupby("method")["value"].mean().round(2).to_dict()
    {'br': 0.92, 'majority': 0.0}
    """
    asked = request(
        data,
        methods,
        folds=folds,
        repeats=repeats,
        test_share=test_share,
        given_test=given_test,
        stratified=stratified,
        split_by=split_by,
        seed=seed,
        threshold_rule=threshold_rule,
        metrics=metrics,
        tune=tune,
        title=title,
        description=description,
    )
    return Comparison(asked, _run(asked, n_jobs, progress))


def sweep(
    data: DataLike | Sequence[DataLike],
    method: MethodLike,
    values: Mapping[str, Iterable[Any]],
    *,
    n_jobs: int | None = -1,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Score one method at several values of its parameters, sharing fits where it can.

    Parameters
    ----------
    data : Dataset, name or path, or a list of them
        As for ``compare``.
    method : name, dict or estimator
        As one of ``compare``'s methods. A dict's ``settings`` hold the other parameters.
    values : dict
        The values to try, by a parameter's name or the paper's letter. With several parameters,
        every combination is tried.
    n_jobs, progress, **options
        As for ``compare``: ``folds``, ``seed``, ``metrics`` and the rest.

    Examples
    --------
    >>> import mlcore
    >>> result = mlcore.sweep("photos", "lc-rakel", {"labelset_size": [2, 3]}, folds=2)
    >>> list(result.frame().columns)
    ['dataset', 'method', 'labelset_size', 'split', 'metric', 'value']
    """
    if isinstance(method, list | tuple):
        raise Mistake("method", "it is a list; sweep one method, or use compare for several.")
    if not isinstance(values, Mapping) or not values:
        raise Mistake("values", f"it is {values!r:.60}; write as in {{'labelset_size': [2, 3]}}.")
    key = "estimator" if not isinstance(method, str) or ":" in method else "method"
    entry = dict(method) if isinstance(method, Mapping) else {key: method}
    asked = request(data, entry | {"sweep": plain(values)}, **{"title": "Sweep", **options})
    (whole,) = asked.experiment.methods
    grid = {name: list({repr(v): v for v in tried}.values()) for name, tried in whole.sweep.items()}
    held = replace(whole, settings={k: v for k, v in whole.settings.items() if k not in grid})
    # A file's entry varies each parameter alone, so a grid takes an entry for each of its rows.
    first, *others = grid
    rows = [dict(zip(others, at, strict=True)) for at in product(*map(grid.get, others))]  # type: ignore[arg-type]
    entries = [
        replace(
            held,
            name=held.name and " ".join([held.name, *(f"{k}={v}" for k, v in row.items())]),
            settings=held.settings | row,
            sweep={first: grid[first]},
        )
        for row in rows
    ]
    asked = replace(asked, experiment=replace(asked.experiment, methods=entries))
    name = Variant(held, held.settings).name
    return Sweep(asked, _run(asked, n_jobs, progress), name, list(grid))


def _run(asked: Request, n_jobs: int | None, progress: bool | None) -> list[TrialResult]:
    store = ResultStore()
    with limited_threads(n_jobs):
        outcomes = run_with_progress(asked.trials(), store, progress=progress)
    failed = failures(outcomes)
    if all(outcome.error is not None for outcome in outcomes):
        raise ValueError(" ".join(failed))
    for sentence in filter(None, [*failed, store.problem]):
        warnings.warn(sentence, stacklevel=3)
    return outcomes
