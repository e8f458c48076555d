"""From a table's columns to the matrix that a method learns from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from mlcore.arrays import Labels, Matrix, dense
from mlcore.data.building import frame_dataset, input_names
from mlcore.data.columns.cells import Cells
from mlcore.data.columns.column import Column
from mlcore.data.columns.encoding import Block, category_marks, encode, read_texts
from mlcore.data.dataset import Dataset
from mlcore.features.contacts import is_contact
from mlcore.features.text import FEWEST_PRIVATE_ROWS, Components, Kind, Vocabulary
from mlcore.features.vectors import Meaning, SentenceVectors
from mlcore.parallel import stop_if_cancelled
from mlcore.savable import saved_as
from mlcore.wording import counted, listing

TextForm = Literal["sparse", "words", "dense"]
# One way to turn the text columns into numbers, with its ``names`` and its ``transform``.
TextBlock = Vocabulary | Components | SentenceVectors
# A dict is one row, by column name.
AnyRows: TypeAlias = Dataset | pd.DataFrame | Mapping[str, Any] | Sequence[Mapping[str, Any]]

# The most terms that each column of text gives.
MOST_TERMS: dict[TextForm, dict[Kind, int]] = {
    "sparse": {"words": 50_000, "characters": 50_000},
    "words": {"words": 2_000},
    "dense": {"words": 10_000, "characters": 10_000},
}
N_COMPONENTS = 100
# Raise it when text or categories are encoded in another way.
_REVISION = 2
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


def encoding_key(data: Dataset, text: TextForm) -> list[Any]:
    """What the encoding of a fit depends on beside the data's fingerprint, as plain values."""
    key: list[Any] = [text, _REVISION] if data.texts else []
    if text == "words":
        key += ["telling" for c in data.columns if c.role == "text" and not c.fixed]
    features = enumerate(data.features)
    return key + [[at, len(c.categories), c.separator] for at, c in features if c.is_learned]


@saved_as("column-encoder")
class ColumnEncoder(TransformerMixin, BaseEstimator):
    """The first step of every pipeline. It learns only from the rows that it is fitted on.

    Numbers pass as they are, as each method imputes and scales in its own way. Categories become
    0/1 columns, and text follows as TF-IDF. The columns of a DataFrame get their roles as they
    would from ``load_dataset``.

    Parameters
    ----------
    text : {"sparse", "words", "dense"}
        Words, pairs of words and runs of letters; only the words and pairs that say most about
        the labels; or a few dense components, by truncated SVD.
    private : bool
        Keep no contact details, and no word or category that only one or two rows have.
    meaning : Meaning, optional
        The text also becomes sentence vectors, which are the last columns.

    Attributes
    ----------
    columns_ : every column of the table, with the categories of the training rows.
    blocks_ : what turns the text into the columns that follow.
    """

    blocks_: list[TextBlock]

    def __init__(
        self, text: TextForm = "sparse", private: bool = False, meaning: Meaning | None = None
    ) -> None:
        self.text = text
        self.private = private
        self.meaning = meaning

    def fit(self, X: Dataset | pd.DataFrame, y: Labels | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Dataset | pd.DataFrame, y: Labels | None = None) -> Matrix:
        data = X if isinstance(X, Dataset) else frame_dataset(X, y)
        is_listed = any(column.is_feature for column in data.columns)
        columns = data.columns if is_listed else (*data.features, *data.columns)
        self.columns_ = tuple(self._fitted(data, column) for column in columns)
        self.is_sparse_ = sparse.issparse(data.X)
        self.blocks_ = []
        parts: list[Matrix] = []
        if not self.meaning or self.meaning.with_words:
            self.blocks_, parts = self._text_blocks(data, data.Y if y is None else np.asarray(y))
        if self.meaning and data.texts:
            self.blocks_.append(SentenceVectors.learn(data.texts, self.meaning))
            parts.append(self.blocks_[-1].transform(data.texts))
        given = self._given(data)
        if not parts and not given.shape[1]:
            inputs = listing(column.name for column in self.columns_ if column.is_input)
            rows = (
                f"{FEWEST_PRIVATE_ROWS} training rows share" if self.private else "training row has"
            )
            raise ValueError(f"No {rows} a word or a value in {inputs}; give more rows with one.")
        return self._joined(given, parts)

    def transform(self, X: AnyRows) -> Matrix:
        """Rows x encoded columns. The rows need the columns that were learned from, by name."""
        if isinstance(X, Dataset):
            given, texts = self._given(X), X.texts
        else:
            cells, n_rows = _cells_by_name(X, self.columns_)
            given = encode(cells, self.features_, n_rows, self.is_sparse_)
            texts = {name: read_texts(cells(name)) for name in self.text_columns_}
        return self._joined(given, [block.transform(texts) for block in self.blocks_])

    def _fitted(self, data: Dataset, column: Column) -> Column:
        """The column with only the categories that these rows may teach."""
        is_sifted = self.private and column.role == "category" and not column.is_plain
        # A reason may quote one of its cells.
        column = replace(column, reason="") if "“" in column.reason else column
        if not column.is_learned and not is_sifted:
            return column
        codes, marks = category_marks(data.cells(column.name), column)
        counts = np.bincount(codes, minlength=len(marks)) @ (marks == 1)
        kept = compress(column.categories, counts >= (FEWEST_PRIVATE_ROWS if is_sifted else 1))
        allowed = tuple(own for own in kept if not (is_sifted and is_contact(own)))
        return replace(column, categories=allowed)

    def _text_blocks(self, data: Dataset, Y: Labels) -> tuple[list[TextBlock], list[Matrix]]:
        """The fitted blocks, and each one's matrix of the training rows."""
        vocabularies, parts = [], []
        for column in (own for own in data.columns if own.role == "text"):
            labels = Y if self.text == "words" and not column.fixed else None
            for kind, most in MOST_TERMS[self.text].items():
                stop_if_cancelled()
                texts = data.texts[column.name]
                learned = Vocabulary.learn(column.name, kind, texts, most, labels, self.private)
                if learned:
                    vocabularies.append(learned[0])
                    parts.append(learned[1])
        if self.text == "dense" and vocabularies:
            block, part = Components.learn(vocabularies, sparse.hstack(parts, "csr"), N_COMPONENTS)
            return [block], [part]
        return list(vocabularies), parts

    def _given(self, data: Dataset) -> Matrix:
        """The numbers and categories. Those that ``data.X`` has encoded alike are copied."""
        if data.features == self.features_ and sparse.issparse(data.X) == self.is_sparse_:
            return data.X
        fitted = {column.name: column.categories for column in self.features_}
        starts = accumulate((len(column.encoded_names) for column in data.features), initial=0)
        places = {
            column.name: start
            for column, start in zip(data.features, starts, strict=False)
            if fitted.get(column.name) == column.categories
        }
        ready = Block(data.X, places)
        return encode(data.cells, self.features_, data.n_rows, self.is_sparse_, ready)

    def _joined(self, given: Matrix, parts: list[Matrix]) -> Matrix:
        if not parts:
            return given
        if not any(map(sparse.issparse, parts)):
            return np.hstack([dense(given), *parts])
        X = sparse.hstack([sparse.csr_matrix(own) for own in (given, *parts) if own.shape[1]])
        X.sort_indices()
        return X

    @property
    def features_(self) -> tuple[Column, ...]:
        """The numbers and categories. Their encoded columns come first."""
        return tuple(column for column in self.columns_ if column.is_feature)

    @property
    def text_columns_(self) -> list[str]:
        return [column.name for column in self.columns_ if column.role == "text"]

    @property
    def components_(self) -> Components | None:
        return next((block for block in self.blocks_ if isinstance(block, Components)), None)

    @property
    def vectors_(self) -> SentenceVectors | None:
        return next((block for block in self.blocks_ if isinstance(block, SentenceVectors)), None)

    @property
    def vocabularies_(self) -> Sequence[Vocabulary]:
        if self.components_:
            return self.components_.vocabularies
        return [block for block in self.blocks_ if isinstance(block, Vocabulary)]

    @property
    def n_given_columns(self) -> int:
        """How many encoded columns come before those of the text."""
        return sum(len(column.encoded_names) for column in self.features_)

    def get_feature_names_out(self, input_features: Any = None) -> Any:
        names = [name for column in self.features_ for name in column.encoded_names]
        return np.array(names + [name for own in self.blocks_ for name in own.names], dtype=object)

    def scaled_columns(self) -> range:
        """Those that a method must not scale again. Trees, which get "words", do not mind."""
        if self.text == "words" or not self.blocks_:
            return range(0)
        return range(self.n_given_columns, len(self.get_feature_names_out()))

    def encoded(self, data: Dataset) -> Dataset:
        """For looking inside a model: ``X`` and ``feature_names`` as its method sees them."""
        if not self.blocks_ and data.features == self.features_:
            return data
        others = (c for c in data.columns if not c.is_feature)
        columns = tuple(replace(c, role="id") if c.role == "text" else c for c in others)
        names = self.get_feature_names_out().tolist()
        return replace(data, X=self.transform(data), feature_names=names, columns=columns)

    @property
    def notes_(self) -> list[str]:
        if self.components_:
            count = counted(len(self.components_.weights), "component")
            return [
                f"This method needs few, dense columns, so the text was reduced to {count} "
                "(truncated SVD of the training rows)."
            ]
        if self.vocabularies_ and self.text == "words":
            is_fixed = any(column.fixed for column in self.columns_ if column.role == "text")
            chosen = "are commonest" if is_fixed else "say most about the labels"
            return [
                "This method needs few columns, so it sees only the words and pairs of words that "
                f"{chosen} in the training rows, up to {MOST_TERMS['words']['words']:,}."
            ]
        return []


def _cells_by_name(rows: Any, columns: Sequence[Column]) -> tuple[Callable[[str], Cells], int]:
    """A function that gives a column's cells, and the number of rows."""
    inputs = [column for column in columns if column.is_input]
    if isinstance(rows, pd.DataFrame):
        table = rows.rename(columns=str)
        found = input_names(list(table.columns), inputs, "The DataFrame")
        return lambda name: table[found[name]], len(table)
    # Making a DataFrame would take longer than all the rest does for one row.
    records = [rows] if isinstance(rows, Mapping) else rows
    found = input_names(list({key: 0 for row in records for key in row}), inputs, "The row")

    def cells(name: str) -> Cells:
        return np.fromiter((row.get(found[name]) for row in records), object, len(records))

    return cells, len(records)
