"""From a data set's columns to the matrix that a method learns from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from mlcore.arrays import Floats, Matrix, dense
from mlcore.data.columns.rows import Rows
from mlcore.data.dataset import Dataset
from mlcore.data.errors import counted, listing
from mlcore.features.text import Kind, Vocabulary
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as

TextForm = Literal["sparse", "words", "dense"]

# The most terms that each column of text gives.
MOST_TERMS: dict[TextForm, dict[Kind, int]] = {
    "sparse": {"words": 50_000, "characters": 50_000},
    "words": {"words": 2_000},
    "dense": {"words": 10_000, "characters": 10_000},
}
N_COMPONENTS = 100
# About how many terms each character of a text brings.
_TERMS_PER_CHARACTER = {"words": 0.3, "characters": 2.5}


def encoded_size(data: Dataset, text: TextForm) -> tuple[float, float]:
    """Before any fit, roughly how many columns a method gets, and how many values in a row."""
    width, stored = float(data.n_features), data.X.size / data.n_rows
    if data.texts and text == "dense":
        return width + N_COMPONENTS, width + N_COMPONENTS
    for texts in data.texts.values():
        length = np.mean([len(own) for own in texts[:: 1 + len(texts) // 200]])
        for kind, most in MOST_TERMS[text].items():
            terms = min(most, 1 + length * _TERMS_PER_CHARACTER[kind])
            width, stored = width + min(most, terms * data.n_rows**0.6), stored + terms
    return width, max(stored, 1 / data.n_rows)


@saved_as("column-encoder")
class ColumnEncoder(BaseEstimator):
    """The first step of every pipeline, fitted on a split's training rows.

    Numbers and categories pass as they were read: each method imputes and scales in its own way.
    Text follows them as TF-IDF.

    Parameters
    ----------
    text : {"sparse", "words", "dense"}
        Words, pairs of words and runs of letters; only the commonest words and pairs; or a few
        dense components, by truncated SVD.
    """

    vocabularies_: Sequence[Vocabulary] = ()
    # Components x terms.
    components_: Floats | None = None

    def __init__(self, text: TextForm = "sparse") -> None:
        self.text = text

    def fit(self, X: Dataset, y: Any = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Dataset, y: Any = None) -> Matrix:
        if not X.texts:
            return X.X
        learned = []
        for column, texts in X.texts.items():
            for kind, most in MOST_TERMS[self.text].items():
                stop_if_cancelled()
                learned.append(Vocabulary.learn(column, kind, texts, most))
        found = [pair for pair in learned if pair]
        self.vocabularies_ = [vocabulary for vocabulary, _ in found]
        if not found:
            if X.n_features:
                return X.X
            raise ValueError(f"No training row has a word in {listing(X.texts)}; fill in the text.")
        terms = sparse.hstack([block for _, block in found], format="csr")
        if self.text == "dense":
            from sklearn.utils.extmath import randomized_svd

            count = min(N_COMPONENTS, *terms.shape)
            _, strengths, components = randomized_svd(terms, count, n_iter=4, random_state=0)
            # Past the matrix's rank there is only rounding, which scaling would blow up.
            self.components_ = components[strengths > 1e-6 * strengths[0]].astype(np.float32)
        return self._beside(X.X, terms)

    def transform(self, X: Dataset | Rows) -> Matrix:
        if not self.vocabularies_:
            return X.X
        blocks = [own.transform(X.columns.texts[own.column]) for own in self.vocabularies_]
        return self._beside(X.X, sparse.hstack(blocks, format="csr"))

    def _beside(self, given: Matrix, terms: Matrix) -> Matrix:
        if self.components_ is not None:
            return np.hstack([dense(given), terms @ self.components_.T])
        X = sparse.hstack([sparse.csr_matrix(given), terms], "csr") if given.shape[1] else terms
        X.sort_indices()
        return X

    @property
    def n_text_columns(self) -> int:
        if self.components_ is not None:
            return len(self.components_)
        return sum(len(vocabulary.terms) for vocabulary in self.vocabularies_)

    def scaled_columns(self, data: Dataset) -> range:
        """Those that a method must not scale again. Trees, which get "words", do not mind."""
        count = 0 if self.text == "words" else self.n_text_columns
        return range(data.n_features, data.n_features + count)

    def text_names(self) -> list[str]:
        """Of the columns that follow the data's own features. A component has its top words."""
        names = [name for vocabulary in self.vocabularies_ for name in vocabulary.names]
        if self.components_ is None:
            return names
        terms = np.array([term for own in self.vocabularies_ for term in own.terms], dtype=object)
        is_word = np.concatenate([[v.kind == "words"] * len(v.terms) for v in self.vocabularies_])
        top = np.argsort(-np.abs(self.components_[:, is_word]), axis=1)[:, :3]
        words = terms[is_word][top]
        return [f"text {number}: {', '.join(own)}" for number, own in enumerate(words, 1)]

    def encoded(self, data: Dataset) -> Dataset:
        """For looking inside a model: ``X`` and ``feature_names`` as its method sees them."""
        if not self.vocabularies_:
            return data
        names, columns = data.feature_names + self.text_names(), replace(data.columns, texts={})
        return replace(data, X=self.transform(data), feature_names=names, columns=columns)

    @property
    def notes_(self) -> list[str]:
        if self.components_ is not None:
            return [
                "This method needs few, dense columns, so the text was reduced to "
                f"{counted(self.n_text_columns, 'component')} (truncated SVD of the training rows)."
            ]
        if self.vocabularies_ and self.text == "words":
            return [
                "This method needs few columns, so it sees only the words and pairs of words that "
                f"are commonest in the training rows, up to {MOST_TERMS['words']['words']:,}."
            ]
        return []
