"""One column of text as TF-IDF columns, by scikit-learn."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from mlcore.arrays import Floats, Matrix
from mlcore.data.columns.roles import UNSPACED
from mlcore.data.formats.table import loosely
from mlcore.savable import saved_as

Kind = Literal["words", "characters"]

# Not \w, which would break Indian scripts at their vowel signs, and lose emoji.
WORD = rf"[{UNSPACED}]|[^\s!-/:-@\[-`{{-~¡«»¿\u2000-\u206f\u3000-\u303f{UNSPACED}]+"
# Saved models depend on these: other options need another kind.
_OPTIONS: dict[Kind, dict[str, Any]] = {
    "words": {"token_pattern": WORD, "ngram_range": (1, 2)},
    "characters": {"analyzer": "char_wb", "ngram_range": (2, 4)},
}
# From this many rows, a term that only one of them has is left out.
_MANY_ROWS = 200


@saved_as("vocabulary")
@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The terms of a column's training rows, each with its inverse document frequency."""

    column: str
    kind: Kind
    terms: list[str]
    idf: Floats

    @classmethod
    def learn(cls, column: str, kind: Kind, texts: Any, most: int) -> tuple[Self, Matrix] | None:
        """With the training rows' matrix. None if they have no term."""
        for fewest in (2, 1) if len(texts) >= _MANY_ROWS else (1,):
            vectorizer = _vectorizer(kind, min_df=fewest, max_features=most)
            try:
                X = vectorizer.fit_transform(texts)
            except ValueError:
                continue
            return cls(
                column, kind, vectorizer.get_feature_names_out().tolist(), vectorizer.idf_
            ), X
        return None

    def transform(self, texts: Any) -> Matrix:
        vectorizer = _vectorizer(self.kind, vocabulary=self.terms)
        vectorizer.idf_ = self.idf
        return vectorizer.transform(texts)

    @property
    def names(self) -> list[str]:
        """``body: refund`` for a word, and ``body: [_ref]`` for letters; _ is a word's end."""
        if self.kind == "words":
            return [f"{self.column}: {term}" for term in self.terms]
        return [f"{self.column}: [{term.replace(' ', '_')}]" for term in self.terms]


def _vectorizer(kind: Kind, **options: Any) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer

    return TfidfVectorizer(
        preprocessor=loosely, sublinear_tf=True, dtype=np.float64, **_OPTIONS[kind], **options
    )
