"""The leak check: reasons why a score may be better than new rows would give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.data.caching import per_dataset
from mlcore.data.columns.encoding import group_codes
from mlcore.data.columns.guessing import has_telling_name, is_named
from mlcore.data.dataset import Dataset
from mlcore.evaluation.copies import FEWEST_THAT_FLATTER, equal_rows, same_inputs
from mlcore.evaluation.splits import Split, make_protocol
from mlcore.wording import counted, listing, quoted

# A feature gives a label away if it gets no more rows wrong than this share of the rarer side.
_MOST_WRONG = 0.02
_FEWEST_ON_A_SIDE = 20
_MOST_ROWS = 20_000
# Fewer values than this are kinds of row, which new rows will share.
_FEWEST_CLUSTERS = 10
# The share of the labels' variance that lies between a column's values, beyond chance.
_CLUSTERED = 0.1
_MOST_NAMED = 5


@dataclass(frozen=True)
class Leak:
    """``column`` is the one at fault."""

    kind: Literal["duplicates", "giveaway", "id", "clusters"]
    message: str
    column: str | None = None


def find_leaks(data: Dataset, splits: Sequence[Split] | None = None) -> list[Leak]:
    """What may flatter a score on ``splits``; by default on the test file, or on five folds."""
    if data.n_rows < 5:
        return []
    if splits is None:
        splits = make_protocol().settled([data]).splits(data, 0)
    return [*_duplicates(data, splits), *_leaking_columns(data), *_clusters(data, splits)]


def leak_notes(data: Dataset, splits: Sequence[Split]) -> list[str]:
    return [f"Possible leak: {leak.message}" for leak in find_leaks(data, splits)]


def _duplicates(data: Dataset, splits: Sequence[Split]) -> Iterator[Leak]:
    twins = _twins(data)
    count = sum(int(np.isin(twins[test], twins[train]).sum()) for train, test in splits)
    total = sum(len(split.test) for split in splits)
    if count and count >= FEWEST_THAT_FLATTER * total:
        yield Leak(
            "duplicates",
            f"{count / total:.0%} of the test rows repeat a training row, in features and "
            "labels. That is honest only if new rows will repeat the old ones as often.",
        )


def _clusters(data: Dataset, splits: Sequence[Split]) -> Iterator[Leak]:
    for name, (codes, share) in _clustering(data).items():
        shared = np.concatenate([np.isin(codes[test], codes[train]) for train, test in splits])
        if shared.mean() >= 0.1:
            is_group = data.column_with("group") == name
            advice = "split by group" if is_group else "give it the role group"
            yield Leak(
                "clusters",
                f"Rows with the same {quoted(name)} have like labels (it explains {share:.0%} "
                f"of their variance), and {shared.mean():.0%} of the test rows share theirs "
                f"with a training row. If new rows will have new values, {advice}.",
                name,
            )


@per_dataset
def _leaking_columns(data: Dataset) -> list[Leak]:
    return [*_giveaways(data)][:_MOST_NAMED] + [*_ids(data)][:_MOST_NAMED]


@per_dataset
def _twins(data: Dataset) -> Integers:
    """A number for each row, which equal rows share."""
    labels = equal_rows(np.packbits(data.Y == 1, axis=1))
    return same_inputs(data) * data.n_rows + labels


@per_dataset
def _categories(data: Dataset) -> dict[str, Integers]:
    names = [c.name for c in data.features if len(c.categories) > 2 and not c.separator]
    return {name: group_codes(data.cells(name)) for name in names}


def _giveaways(data: Dataset) -> Iterator[Leak]:
    rows = np.sort(np.random.RandomState(0).permutation(data.n_rows)[:_MOST_ROWS])
    Y = data.Y[rows]
    rarer = np.minimum((Y == 1).sum(axis=0), (Y == 0).sum(axis=0))
    labels = np.flatnonzero(rarer >= _FEWEST_ON_A_SIDE)
    if not len(labels) or not data.n_features:
        return
    Y, allowed = Y[:, labels], _MOST_WRONG * rarer[labels]
    telling: dict[int, str] = {}
    for name, codes in _categories(data).items():
        yes, no = _by_value(codes[rows], Y)
        # With a few rows to each value, any column would seem to tell.
        if len(yes) * _FEWEST_ON_A_SIDE <= len(rows):
            wrong = np.minimum(yes, no).sum(axis=0)
            telling |= dict.fromkeys(np.flatnonzero(wrong <= allowed).tolist(), name)
    X = _filled(data.X[rows])
    for at, features in enumerate(_most_correlated(X, Y)):
        for feature in features:
            if _fewest_wrong(dense(X[:, [feature]]).ravel(), Y[:, at]) <= allowed[at]:
                telling.setdefault(at, data.feature_names[feature])
    told: dict[str, list[str]] = {}
    for at, name in sorted(telling.items()):
        told.setdefault(name, []).append(data.label_names[labels[at]])
    for number, (name, names) in enumerate(told.items(), 1):
        more = ""
        if number == _MOST_NAMED < len(told):
            more = f" The same goes for {counted(len(told) - number, 'more feature')}."
        yield Leak(
            "giveaway",
            f"{quoted(name)} alone all but gives away {listing(names)}. Ignore it unless it is "
            f"known before the labels are.{more}",
            name,
        )


def _ids(data: Dataset) -> Iterator[Leak]:
    X = data.X
    if data.n_rows < _FEWEST_ON_A_SIDE:
        return
    names = [name for name, codes in _categories(data).items() if codes.max() >= 0.8 * len(codes)]
    filled = np.asarray((X != 0).sum(axis=0)).ravel()
    full = np.flatnonzero(filled >= 0.9 * data.n_rows)
    first = dense(X[:_FEWEST_ON_A_SIDE][:, full])
    for column in full[(first == first.round()).all(axis=0)]:
        values, name = dense(X[:, [column]]).ravel(), data.feature_names[column]
        if len(np.unique(values)) < 0.95 * len(values):
            continue
        steps = np.diff(values[: data.n_train])
        is_count = np.ptp(values) < 1.2 * len(values) or abs(np.sign(steps).mean()) > 0.98
        if is_count or is_named(name, "id", "key"):
            names.append(name)
    for name in names:
        yield Leak(
            "id",
            f"{quoted(name)} is a feature, but looks like an identifier: nearly every row has "
            "a value of its own. If it only names or orders the rows, give it the role id.",
            name,
        )


@per_dataset
def _clustering(data: Dataset) -> dict[str, tuple[Integers, float]]:
    found = {}
    names = [c.name for c in data.columns if c.role in ("id", "group", "ignore")]
    names += [c.name for c in data.features if has_telling_name(c.name)]
    for name in dict.fromkeys([*_categories(data), *(n for n in names if n in data.written)]):
        codes = group_codes(data.cells(name))
        if _FEWEST_CLUSTERS <= codes.max() + 1 <= 0.75 * data.n_rows:
            share = _explained(codes, data.Y)
            # Chance alone moves the share by about this much.
            noise = np.sqrt(2 * codes.max()) / (data.n_rows - codes.max())
            if share >= max(_CLUSTERED, 3 * noise):
                found[name] = codes, share
    return dict(sorted(found.items(), key=lambda item: -item[1][1])[:_MOST_NAMED])


def _by_value(codes: Integers, Y: Labels) -> tuple[Floats, Floats]:
    """Values x labels: how many rows say yes, and how many say no."""
    members = sparse.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    yes, unknown = (dense(members @ sparse.csr_matrix(cells)) for cells in (Y == 1, np.isnan(Y)))
    return yes, np.bincount(codes)[:, None] - yes - unknown


def _explained(codes: Integers, Y: Labels) -> float:
    """The adjusted R² of all the labels on the values."""
    yes, no = _by_value(codes, Y)
    within, overall = _variance(yes, no), _variance(yes.sum(axis=0), no.sum(axis=0))
    return 1 - within / overall if within is not None and overall else 0.0


def _variance(yes: Floats, no: Floats) -> float | None:
    """Of the answers about the mean of their own cell. None if no cell has two answers."""
    known = np.maximum(yes + no, 1)
    freedom = (known - 1).sum()
    return float((yes * no / known).sum() / freedom) if freedom else None


def _filled(X: Matrix) -> Matrix:
    """With 0 for a missing value, and by columns if it is sparse."""
    if not sparse.issparse(X):
        return np.nan_to_num(X)
    X = X.tocsc()
    X.data = np.nan_to_num(X.data)
    return X


def _most_correlated(X: Matrix, Y: Labels) -> Iterator[Any]:
    """For each label, up to two features that go with it closely enough to be worth a sort."""
    means = np.asarray(X.mean(axis=0)).ravel()
    if sparse.issparse(X):
        variances = np.asarray(X.power(2).mean(axis=0)).ravel() - means**2
    else:
        variances = X.var(axis=0)
    spreads = np.sqrt(np.where(variances > 0, variances, np.inf))
    for start in range(0, Y.shape[1], 32):
        part = Y[:, start : start + 32].astype(float)
        centred = np.nan_to_num((part - np.nanmean(part, axis=0)) / np.nanstd(part, axis=0))
        centred /= (~np.isnan(part)).sum(axis=0)
        for own in np.abs(X.T @ centred).T / spreads:
            close = np.flatnonzero(own > 0.3)
            yield close[np.argsort(-own[close])[:2]]


def _fewest_wrong(values: Floats, y: Labels) -> int:
    """Of the best rule that says yes on one side of a cut."""
    places = np.unique(values, return_inverse=True)[1]
    yes, no = np.bincount(places, y == 1).cumsum(), np.bincount(places, y == 0).cumsum()
    wrong = yes + no[-1] - no
    return int(min(wrong.min(), yes[-1] + no[-1] - wrong.max()))
