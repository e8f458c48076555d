"""A table's text as sentence vectors, for the encoder."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from mlcore.arrays import Floats
from mlcore.features.sentences import SentenceModel, sentence_model
from mlcore.savable import saved_as

# Words and letters have a length of 1 each, so this gives meaning as much weight as both.
_LENGTH = np.sqrt(2)


@saved_as("meaning")
class Meaning(NamedTuple):
    """How an encoder is to use a sentence model: with the words or alone, and with which hints."""

    model_name: str
    with_words: bool = True
    descriptions: tuple[str, ...] = ()


def joined_texts(texts: Mapping[str, Any]) -> list[str]:
    """Each row's text columns as one text."""
    return [" ".join(filter(None, cells)) for cells in zip(*texts.values(), strict=True)]


@saved_as("sentence-vectors")
@dataclass(frozen=True, eq=False)
class SentenceVectors:
    """Each row's vector less the training rows' mean, and then a hint for each description.

    A hint is near 0, unless the text is nearer to that description than most training rows are.
    """

    columns: list[str]
    model: SentenceModel
    centre: Floats
    descriptions: list[str]
    # Dimensions x descriptions, scaled to give standard scores.
    directions: Floats

    @classmethod
    def learn(cls, texts: Mapping[str, Any], meaning: Meaning) -> Self:
        model, descriptions = sentence_model(meaning.model_name), meaning.descriptions
        vectors = model.encode(joined_texts(texts))
        directions = model.encode(descriptions).reshape(len(descriptions), vectors.shape[1]).T
        if len(descriptions) > 2:
            # What all the descriptions share says nothing of any one.
            directions = directions - directions.mean(axis=1, keepdims=True)
        spreads = np.maximum((vectors @ directions).std(axis=0), 1e-3)
        centre = vectors.mean(axis=0)
        return cls(list(texts), model, centre, list(descriptions), directions / spreads)

    def transform(self, texts: Mapping[str, Any]) -> Floats:
        vectors = self.model.encode(joined_texts({name: texts[name] for name in self.columns}))
        centred = vectors.reshape(-1, len(self.centre)).astype(float) - self.centre
        lengths = np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-3)
        hints = np.logaddexp(0, 2 * (centred @ self.directions - 1))
        return np.hstack([_LENGTH * centred / lengths, hints])

    @property
    def names(self) -> list[str]:
        dimensions = [f"meaning {number}" for number in range(1, len(self.centre) + 1)]
        return dimensions + [f"meaning like: {words}" for words in self.descriptions]
