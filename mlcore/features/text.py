"""Text as TF-IDF columns, by scikit-learn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.utils.extmath import randomized_svd

from mlcore.arrays import Floats, Integers, Labels, Matrix
from mlcore.data.columns.cells import UNSPACED, loosely
from mlcore.features.contacts import without_contacts
from mlcore.savable import saved_as

Kind = Literal["words", "characters"]
# By column name, each row's text.
Texts = Mapping[str, Any]

# Not \w, which would break Indian scripts at their vowel signs, and lose emoji.
WORD = rf"[{UNSPACED}]|[^\s!-/:-@\[-`{{-~¡«»¿\u2000-\u206f\u3000-\u303f{UNSPACED}]+"
# Saved models depend on these: other options need another kind.
_OPTIONS: dict[Kind, dict[str, Any]] = {
    "words": {"token_pattern": WORD, "ngram_range": (1, 2)},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 4)},
}
# From this many rows, a term that only one of them has is left out.
_MANY_ROWS = 200
# A word or a category of fewer training rows could tell who is among them.
FEWEST_PRIVATE_ROWS = 3


@saved_as("vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms of a column's training rows, each with its inverse document frequency.

    If ``private``, contact details are taken out of each text before it is cut into terms.
    """

    column: str
    kind: Kind
    terms: list[str]
    idf: Floats
    private: bool

    @classmethod
    def learn(
        cls, column: str, kind: Kind, texts: Any, most: int, Y: Labels | None, private: bool
    ) -> tuple[Self, Matrix] | None:
        """With the training rows' matrix. None if they have no term.

        It keeps the ``most`` terms that say most about ``Y``, or without ``Y`` the commonest.
        """
        usual = (2, 1) if len(texts) >= _MANY_ROWS else (1,)
        for fewest in (FEWEST_PRIVATE_ROWS,) if private else usual:
            limit = most if Y is None else None
            counter = CountVectorizer(min_df=fewest, max_features=limit, **_options(kind, private))
            try:
                counts = counter.fit_transform(texts)
            except ValueError:
                continue
            terms = counter.get_feature_names_out()
            if Y is not None and len(terms) > most:
                kept = _most_telling(counts, Y, most)
                counts, terms = counts[:, kept], terms[kept]
            weigher = TfidfTransformer(sublinear_tf=True).fit(counts)
            vocabulary = cls(column, kind, terms.tolist(), weigher.idf_, private)
            return vocabulary, weigher.transform(counts, copy=False)
        return None

    def transform(self, texts: Texts) -> Matrix:
        cleaned = list(map(without_contacts if self.private else loosely, texts[self.column]))
        if self.kind == "words":
            return self._weigher.transform(self._counter.transform(cleaned))
        # No run of letters reaches past a space, so each distinct word need be cut up only once.
        rows = [text.split() for text in cleaned]
        places: dict[str, int] = {}
        found = [places.setdefault(word, len(places)) for row in rows for word in row]
        starts = np.cumsum([0, *map(len, rows)])
        words = sparse.csr_matrix((np.ones(len(found)), found, starts), (len(rows), len(places)))
        return self._weigher.transform((words @ self._counter.transform(places)).sorted_indices())

    @cached_property
    def _counter(self) -> CountVectorizer:
        """For texts that are cleaned already."""
        options = _OPTIONS[self.kind]
        return CountVectorizer(vocabulary=self.terms, lowercase=False, dtype=np.float64, **options)

    @cached_property
    def _weigher(self) -> TfidfTransformer:
        weigher = TfidfTransformer(sublinear_tf=True)
        weigher.idf_ = self.idf
        return weigher

    @property
    def names(self) -> list[str]:
        """``body: refund`` for a word, and ``body: [_ref]`` for letters; _ is a word's end."""
        if self.kind == "words":
            return [f"{self.column}: {term}" for term in self.terms]
        return [f"{self.column}: [{term.replace(' ', '_')}]" for term in self.terms]


@saved_as("text-components")
@dataclass(frozen=True, eq=False)
class Components:
    """The terms of some vocabularies as a few dense columns. ``weights`` is components x terms."""

    vocabularies: Sequence[Vocabulary]
    weights: Floats

    @classmethod
    def learn(cls, vocabularies: list[Vocabulary], terms: Matrix, most: int) -> tuple[Self, Matrix]:
        """By truncated SVD of the training rows' ``terms``. With those rows' components."""
        count = min(most, *terms.shape)
        _, strengths, weights = randomized_svd(terms, count, n_iter=4, random_state=0)
        # Past the matrix's rank there is only rounding, which scaling would blow up.
        weights = weights[strengths > 1e-6 * strengths[0]].astype(np.float32)
        return cls(vocabularies, weights), terms @ weights.T

    def transform(self, texts: Texts) -> Matrix:
        terms = sparse.hstack([own.transform(texts) for own in self.vocabularies], format="csr")
        return terms @ self._by_term

    @cached_property
    def _by_term(self) -> Floats:
        """SciPy would make this copy for every product."""
        return np.ascontiguousarray(self.weights.T, dtype=np.float64)

    @property
    def names(self) -> list[str]:
        """Each component's number, and its three strongest words."""
        terms = np.array([term for own in self.vocabularies for term in own.terms], dtype=object)
        is_word = np.array([own.kind == "words" for own in self.vocabularies for _ in own.terms])
        top = np.argsort(-np.abs(self.weights[:, is_word]), axis=1)[:, :3]
        words = terms[is_word][top]
        return [f"text {number}: {', '.join(own)}" for number, own in enumerate(words, 1)]


def _options(kind: Kind, private: bool) -> dict[str, Any]:
    preprocessor = without_contacts if private else loosely
    return {"preprocessor": preprocessor, "dtype": np.float64, **_OPTIONS[kind]}


def _most_telling(counts: Matrix, Y: Labels, most: int) -> Integers:
    """The terms whose rows have some label most surprisingly often, by Poisson deviance."""
    has_term, has_label = (counts > 0).astype(np.float32), sparse.csr_matrix(Y == 1, dtype="f4")
    n_with_term = np.asarray(has_term.sum(axis=0)).ravel()
    shares = np.asarray(has_label.mean(axis=0)).ravel()
    both = (has_term.T @ has_label).tocoo()
    expected = n_with_term[both.row] * shares[both.col]
    observed = np.maximum(both.data, expected)
    surprise = np.zeros(counts.shape[1])
    np.maximum.at(surprise, both.row, observed * np.log(observed / expected) - observed + expected)
    return np.sort(np.lexsort((-n_with_term, -surprise))[:most])
