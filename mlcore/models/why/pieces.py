"""An encoded row, cut into what its owner would call its parts: columns and words."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from mlcore.arrays import Floats, Integers, Matrix, dense
from mlcore.data.columns.rows import Rows
from mlcore.data.columns.schema import Feature, Schema
from mlcore.data.dataset import Dataset
from mlcore.features.encoder import ColumnEncoder
from mlcore.models.why.words import word_shares


@dataclass(frozen=True, eq=False)
class Pieces:
    """The pieces are the schema's features, and then the row's distinct words.

    Attributes
    ----------
    X : the row as the estimator takes it.
    owners : the feature of each of the columns that come before the text.
    words : pairs of a text column and a word in it.
    shares : words x terms, each word's share of each term.
    text : words x the encoded columns of text. Its rows add up to those of ``X``.
    """

    X: Matrix
    features: tuple[Feature, ...]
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
        if not feature.categories:
            return f"{own[0]:.6g}" if own[0] % 1 else f"{own[0]:.15g}"
        if len(feature.categories) == 2:
            return feature.categories[int(own[0])]
        return feature.categories[own.argmax()] if own.any() else "a new value"


def summed(places: Integers, amounts: Floats, size: int) -> Floats:
    """``size`` totals, to which each amount is added at its place."""
    return np.bincount(places, amounts, size).astype(np.float64)


def cut(
    schema: Schema, encoder: ColumnEncoder, rows: Dataset | Rows, chosen: Integers
) -> Iterator[Pieces]:
    """The ``chosen`` rows, each in pieces."""
    taken = Rows(
        rows.X[chosen], None, np.zeros(len(chosen), bool), {}, [], rows.columns.take(chosen)
    )
    X, texts, vocabularies = encoder.transform(taken), taken.columns.texts, encoder.vocabularies_
    widths = [len(feature.encoded_names) for feature in schema.features]
    owners = np.repeat(np.arange(len(widths)), np.array(widths, dtype=int))
    starts = np.cumsum([0, *(len(vocabulary.terms) for vocabulary in vocabularies)])
    if encoder.components_ is None:
        terms = sparse.csr_matrix(X[:, len(owners) :])
    else:
        terms = sparse.hstack([own.transform(texts[own.column]) for own in vocabularies], "csr")
    for row in range(len(chosen)):
        present = terms[row].indices
        found: dict[tuple[str, str], dict[int, float]] = {}
        for own, start, end in zip(vocabularies, starts, starts[1:], strict=False):
            known = {
                own.terms[at - start]: at for at in present[(present >= start) & (present < end)]
            }
            for word, part in word_shares(texts[own.column][row], own.kind, known).items():
                found[own.column, word] = found.get((own.column, word), {}) | part
        shares = sparse.lil_matrix((len(found), starts[-1]))
        for at, part in enumerate(found.values()):
            shares[at, list(part)] = list(part.values())
        text = shares.tocsr().multiply(terms[row]).tocsr() if found else shares.tocsr()
        if encoder.components_ is not None:
            text = sparse.csr_matrix(text @ encoder.components_.T)
        yield Pieces(X[[row]], schema.features, owners, list(found), shares.tocsr(), text)
