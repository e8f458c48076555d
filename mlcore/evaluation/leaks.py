"""The leak check: reasons why a score may be better than new rows would give."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary, proxy

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Labels, Matrix, dense
from mlcore.data.columns.roles import is_named_like_a_key
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, listing, quoted
from mlcore.data.formats.table import loosely
from mlcore.data.roles import column_codes
from mlcore.evaluation.splits import Protocol, Split

_FEWEST_DUPLICATES = 0.01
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
    """``column`` is the one at fault. For "clusters", ``plan_grouping`` measures the harm."""

    kind: Literal["duplicates", "giveaway", "id", "clusters"]
    message: str
    column: str | None = None


def find_leaks(data: Dataset, splits: Sequence[Split] | None = None) -> list[Leak]:
    """What may flatter a score on ``splits``; by default on the test file, or on five folds."""
    if data.n_rows < 5:
        return []
    if splits is None:
        splits = Protocol("given" if data.n_train else "folds").suited_to(data).splits(data, 0)
    if data not in _studies:
        _studies[data] = _Study(proxy(data))
    study = _studies[data]
    return [*study.duplicates(splits), *study.columns, *study.clusters(splits)]


def leak_notes(data: Dataset, splits: Sequence[Split]) -> list[str]:
    return [f"Possible leak: {leak.message}" for leak in find_leaks(data, splits)]


@dataclass
class _Study:
    """All that does not depend on the splits, worked out once."""

    data: Dataset

    def duplicates(self, splits: Sequence[Split]) -> Iterator[Leak]:
        twins = self._twins
        count = sum(int(np.isin(twins[test], twins[train]).sum()) for train, test in splits)
        total = sum(len(split.test) for split in splits)
        if count and count >= _FEWEST_DUPLICATES * total:
            yield Leak(
                "duplicates",
                f"{count / total:.0%} of the test rows repeat a training row, in features and "
                "labels. If they are copies and not separate cases, remove them.",
            )

    def clusters(self, splits: Sequence[Split]) -> Iterator[Leak]:
        for name, (codes, share) in self._clustering.items():
            shared = np.concatenate([np.isin(codes[test], codes[train]) for train, test in splits])
            if shared.mean() >= 0.1:
                is_group = self.data.schema and self.data.schema.group == name
                advice = "split by group" if is_group else "give it the role group"
                yield Leak(
                    "clusters",
                    f"Rows with the same {quoted(name)} have like labels (it explains {share:.0%} "
                    f"of their variance), and {shared.mean():.0%} of the test rows share theirs "
                    f"with a training row. If new rows will have new values, {advice}.",
                    name,
                )

    @cached_property
    def columns(self) -> list[Leak]:
        return [*self._giveaways()][:_MOST_NAMED] + [*self._ids()][:_MOST_NAMED]

    @cached_property
    def _twins(self) -> Integers:
        """A number for each row, which equal rows share."""
        data, X = self.data, self.data.X
        if sparse.issparse(X):
            ends = zip(X.indptr, X.indptr[1:], strict=False)
            rows = (X.indices[a:b].tobytes() + X.data[a:b].tobytes() for a, b in ends)
        else:
            rows = (row.tobytes() for row in X)
        # Rows whose text differs are no copies, even if it is not learned from.
        unused = [name for name, guess in data.columns.guesses.items() if guess.role == "text"]
        written = data.texts | {n: data.identifiers[n] for n in unused if n in data.identifiers}
        texts = (map(loosely, own) for own in written.values())
        keys = zip(rows, map(bytes, np.packbits(data.Y > 0, axis=1)), *texts, strict=True)
        return np.fromiter(map(hash, keys), np.int64, data.n_rows)

    @cached_property
    def _categories(self) -> dict[str, Integers]:
        features = self.data.schema.features if self.data.schema else ()
        names = [
            f.name for f in features if len(f.categories) > 2 and f.name in self.data.columns.values
        ]
        return {name: column_codes(self.data, name) for name in names}

    def _giveaways(self) -> Iterator[Leak]:
        data = self.data
        rows = np.sort(np.random.RandomState(0).permutation(data.n_rows)[:_MOST_ROWS])
        Y = data.Y[rows]
        rarer = np.minimum(Y.sum(axis=0), len(Y) - Y.sum(axis=0))
        labels = np.flatnonzero(rarer >= _FEWEST_ON_A_SIDE)
        if not len(labels) or not data.n_features:
            return
        Y, allowed = Y[:, labels], _MOST_WRONG * rarer[labels]
        telling: dict[int, str] = {}
        for name, codes in self._categories.items():
            sizes, positives = _by_value(codes[rows], Y)
            # With a few rows to each value, any column would seem to tell.
            if len(sizes) * _FEWEST_ON_A_SIDE <= len(rows):
                wrong = np.minimum(positives, sizes[:, None] - positives).sum(axis=0)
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
            more = len(told) - number if number == _MOST_NAMED else 0
            yield Leak(
                "giveaway",
                f"{quoted(name)} alone all but gives away {listing(names)}. Ignore it unless it is "
                "known before the labels are."
                + f" The same goes for {counted(more, 'more feature')}."
                * bool(more),
                name,
            )

    def _ids(self) -> Iterator[Leak]:
        data, X = self.data, self.data.X
        if data.n_rows < _FEWEST_ON_A_SIDE:
            return
        names = [
            name for name, codes in self._categories.items() if codes.max() >= 0.8 * len(codes)
        ]
        filled = np.asarray((X != 0).sum(axis=0)).ravel()
        full = np.flatnonzero(filled >= 0.9 * data.n_rows)
        first = dense(X[:_FEWEST_ON_A_SIDE][:, full])
        for column in full[(first == first.round()).all(axis=0)]:
            values, name = dense(X[:, [column]]).ravel(), data.feature_names[column]
            if len(np.unique(values)) < 0.95 * len(values):
                continue
            steps = np.diff(values[: data.n_train])
            is_count = np.ptp(values) < 1.2 * len(values) or abs(np.sign(steps).mean()) > 0.98
            if is_count or is_named_like_a_key(name):
                names.append(name)
        for name in names:
            yield Leak(
                "id",
                f"{quoted(name)} is a feature, but looks like an identifier: nearly every row has "
                "a value of its own. If it only names or orders the rows, give it the role id.",
                name,
            )

    @cached_property
    def _clustering(self) -> dict[str, tuple[Integers, float]]:
        data, found = self.data, {}
        guessed = data.columns.guesses
        for name in dict.fromkeys([*data.columns.values, *guessed]):
            role = guessed[name].role if name in guessed else data.columns.roles.get(name)
            if role in ("text", "time", "number"):
                continue
            codes = column_codes(data, name)
            if _FEWEST_CLUSTERS <= codes.max() + 1 <= 0.75 * data.n_rows:
                share = _explained(codes, data.Y)
                # Chance alone moves the share by about this much.
                noise = np.sqrt(2 * codes.max()) / (data.n_rows - codes.max())
                if share >= max(_CLUSTERED, 3 * noise):
                    found[name] = codes, share
        return dict(sorted(found.items(), key=lambda item: -item[1][1])[:_MOST_NAMED])


_studies: WeakKeyDictionary[Dataset, _Study] = WeakKeyDictionary()


def _by_value(codes: Integers, Y: Labels) -> tuple[Integers, Floats]:
    """Each value's number of rows, and of positives for each label."""
    members = sparse.csr_matrix((np.ones(len(codes)), (codes, np.arange(len(codes)))))
    return np.bincount(codes), dense(members @ sparse.csr_matrix(Y))


def _explained(codes: Integers, Y: Labels) -> float:
    """The adjusted R² of all the labels on the values."""
    sizes, positives = _by_value(codes, Y)
    within = (positives - positives**2 / sizes[:, None]).sum() / (len(Y) - len(sizes))
    totals = positives.sum(axis=0)
    overall = (totals - totals**2 / len(Y)).sum() / (len(Y) - 1)
    return float(1 - within / overall) if overall else 0.0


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
        centred = (part - part.mean(axis=0)) / part.std(axis=0)
        for own in np.abs(X.T @ centred / len(Y)).T / spreads:
            close = np.flatnonzero(own > 0.3)
            yield close[np.argsort(-own[close])[:2]]


def _fewest_wrong(values: Floats, y: Labels) -> int:
    """Of the best rule that says yes on one side of a cut."""
    places = np.unique(values, return_inverse=True)[1]
    wrong = np.bincount(places, y).cumsum() + (1 - y).sum() - np.bincount(places, 1 - y).cumsum()
    return int(min(wrong.min(), len(y) - wrong.max()))
