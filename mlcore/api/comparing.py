"""``compare`` and ``sweep``."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from mlcore.api.arguments import DataLike, MethodLike, plain, request, with_keys
from mlcore.api.comparison import Comparison, Sweep
from mlcore.experiments.experiment_file import Mistake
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
    convention: str = "default",
    hierarchy: bool = True,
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
        ``{"estimator": model, "name": "Mine"}``. In the dict, ``"learner"`` names its base
        learner, ``"paper": True`` takes the setting that is closest to its paper, and ``"tune"``
        is as below.
    folds : int, optional
        Cross-validate on all the rows, a test file's among them. By default a set is scored on its
        test file, and one that has none by five folds.
    repeats : int, optional
        Split at random this many times, in place of folds. With ``folds``, deal them this often.
    test_share : float, optional
        With ``repeats``, the share of the rows that is held out; 0.5 by default.
    given_test : bool
        Refuse a set without a test file. With ``folds``, such a set is cross-validated.
    stratified : bool
        Keep each label's frequency alike across the folds or repeats.
    split_by : {"group", "time", "copies", "row"}, optional
        Keep the rows of a group together, train on the past alone, keep copies of a row together,
        or part any rows. By default, the first that the data has. Inner folds obey it too.
    seed : int
        Seeds the splits and every method.
    threshold_rule : {"fixed", "cardinality", "per-label"}
        How scores become yes or no. The last two are learned within each split's training rows.
    metrics : list of str, optional
        Their names; the usual twelve by default.
    convention : {"default", "mulan"}
        By default, macro-F1 leaves out a label that is neither true nor predicted, and a ranking
        metric leaves out a row with no true label. Mulan counts both.
    hierarchy : bool
        Whether a label may not outrank its parent, where the training labels never do. In a
        method's dict, ``"hierarchy"`` turns that on or off for every label.
    tune : str or dict, optional
        Tune every method within each split's training rows, with the same budget: a metric's
        name, or a dict such as ``{"metric": "micro_f1", "trials": 20}``. An estimator joins
        with the values to try, as in ``{"estimator": model, "space": {"C": [0.1, 1, 10]}}``.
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
        convention=convention,
        hierarchy=hierarchy,
        tune=tune,
        title=title,
        description=description,
    )
    with limited_threads(n_jobs):
        return Comparison(asked, asked.run(_warn, progress))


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
    asked = request(data, with_keys(method, sweep=plain(values)), **{"title": "Sweep", **options})
    (whole,) = asked.experiment.methods
    grid = {name: list({repr(v): v for v in tried}.values()) for name, tried in whole.sweep.items()}
    held = whole.without(*grid)
    # A file's entry varies each parameter alone, so a grid takes an entry for each of its rows.
    first, *others = grid
    rows = [dict(zip(others, at, strict=True)) for at in product(*(grid[name] for name in others))]
    entries = [
        replace(
            held,
            name=held.name and " ".join([held.name, *(f"{k}={v}" for k, v in row.items())]),
            settings={**held.settings, **row},
            sweep={first: grid[first]},
        )
        for row in rows
    ]
    asked = replace(asked, experiment=replace(asked.experiment, methods=entries))
    with limited_threads(n_jobs):
        return Sweep(asked, asked.run(_warn, progress), held.column, list(grid))


def _warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        # Past Request.run and the public function, to the user's own line.
        warnings.warn(sentence, stacklevel=4)
