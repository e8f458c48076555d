"""An encoded row, cut into what its owner would call its parts: columns and words."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.data.columns.column import Column
from mlcore.data.dataset import Dataset
from mlcore.features.encoder import ColumnEncoder
from mlcore.models.why.words import vector_shares, word_shares, words_of


@dataclass(frozen=True, eq=False)
class Pieces:
    """The pieces are the encoder's features, and then the row's distinct words.

    Attributes
    ----------
    X : the row as the estimator takes it.
    owners : the feature of each of the columns that come before the text.
    words : pairs of a text column and a word in it.
    shares : words x terms, each word's share of each term.
    text : words x the encoded columns of text. Its rows add up to those of ``X``.
    """

    X: Matrix
    features: tuple[Column, ...]
    owners: Integers
    words: list[tuple[str, str]]
    shares: Matrix
    text: Matrix

    @property
    def values(self) -> Floats:
        """Of the columns that come before the text."""
        return dense(self.X[:, : len(self.owners)]).ravel()

    def by_feature(self, amounts: Floats) -> Floats:
        return summed(self.owners, amounts[: len(self.owners)], len(self.features))

    def cell(self, at: int) -> str:
        """What the row has for a feature, in words."""
        feature, own = self.features[at], self.values[self.owners == at]
        if np.isnan(own).all():
            return "missing"
        if feature.width:
            return f"{feature.width:,} numbers"
        if feature.role == "number":
            return f"{own[0]:.6g}" if own[0] % 1 else f"{own[0]:.15g}"
        if feature.is_binary:
            return feature.categories[int(own[0])]
        return ", ".join(compress(feature.categories, own)) or "a new value"


def summed(places: Integers, amounts: Floats, size: int) -> Floats:
    """``size`` totals, to which each amount is added at its place."""
    return np.bincount(places, amounts, size).astype(np.float64)


def cut(encoder: ColumnEncoder, rows: Dataset, chosen: Integers) -> Iterator[Pieces]:
    """The ``chosen`` rows, each in pieces."""
    distinct, places = np.unique(chosen, return_inverse=True)
    taken, features, vocabularies = rows.take(distinct), encoder.features_, encoder.vocabularies_
    X, texts = encoder.transform(taken), taken.texts
    widths = [len(feature.encoded_names) for feature in features]
    owners = np.repeat(np.arange(len(widths)), np.array(widths, dtype=int))
    starts = np.cumsum([0, *(len(vocabulary.terms) for vocabulary in vocabularies)])
    if encoder.components_ is None:
        terms = sparse.csr_matrix(X[:, len(owners) : len(owners) + starts[-1]])
    else:
        terms = sparse.hstack([own.transform(texts) for own in vocabularies], "csr")
    for row in places.tolist():
        present = terms[row].indices
        found: dict[tuple[str, str], dict[int, float]] = {}
        for own, start, end in zip(vocabularies, starts, starts[1:], strict=False):
            known = {
                own.terms[at - start]: at for at in present[(present >= start) & (present < end)]
            }
            for word, part in word_shares(texts[own.column][row], own.kind, known).items():
                found[own.column, word] = found.get((own.column, word), {}) | part
        if encoder.vectors_:
            cells = {column: texts[column][row] for column in encoder.vectors_.columns}
            found = {word: {} for word in words_of(cells)} | found
        shares = sparse.lil_matrix((len(found), starts[-1]))
        for at, part in enumerate(found.values()):
            shares[at, list(part)] = list(part.values())
        text = shares.tocsr().multiply(terms[row]).tocsr() if found else shares.tocsr()
        if encoder.components_ is not None:
            text = sparse.csr_matrix(text @ encoder.components_.weights.T)
        if encoder.vectors_:
            text = sparse.hstack([text, vector_shares(encoder.vectors_, cells, list(found))], "csr")
        yield Pieces(X[[row]], features, owners, list(found), shares.tocsr(), text)
