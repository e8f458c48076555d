"""Label cells that name their labels: a column of tags, or several that are slots for them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.columns import tags as cell_tags
from mlcore.data.columns.cells import MISSING, as_text, same_tag, truth
from mlcore.data.columns.schema import Schema
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.sheet import Mask, Sheet
from mlcore.data.labels.answers import NO, UNKNOWN, YES, Answers, meaning_of, vector_width
from mlcore.wording import applying, listing, quoted

_NO_TAG = ("none", "no tag", "no tags", "no label", "none of these", "none of the above", "-")
_LONGEST_WORD = 40
_SAMPLE = 2500


def with_tag_form(sheet: Sheet, schema: Schema, separator: str | None) -> Schema:
    """With the form of the cells, and their separator unless that is given."""
    columns, literally = schema.label_columns, "tags" in schema.skip_rules
    if sheet.tags and columns == sheet.label_columns:
        return replace(schema, labels=sheet.tags, form="tags")
    sample = _sample(pd.concat(map(sheet.column, columns)), schema)
    if all(truth(cell) is not None for cell in sample):
        what = "a single label, not a column of tags" if sample else "empty"
        raise DatasetError(
            f"{listing(columns)} in {sheet.file} is {what}. Choose two or more label columns, or "
            "one of tags."
        )
    said = f"The labels are the tags in {listing(columns)}"
    width = vector_width(sample, dict(schema.label_values)) if len(columns) == 1 else 0
    limits.LABELS.check(width, sheet.file)
    if width:
        sheet.notes.append(
            f"Each cell of {quoted(columns[0])} is a vector with a place for each of {width:,} "
            "labels, counted from 0. A value above one half is yes."
        )
        return replace(schema, labels=tuple(map(str, range(width))), form="vector")
    objects = [own for own in map(cell_tags.nested, sample) if isinstance(own, dict)]
    plain = [cell for cell in sample if not cell_tags.LIST.fullmatch(cell)]
    # Beside {"choices": [...]}, and in one of several slots, a bare cell is one tag.
    is_bare = objects or len(columns) > 1
    if not separator:
        separator = "\n" if is_bare else cell_tags.likely_separator(plain, literally=literally)
    if _are_scores(objects) or (not literally and _list_all_names(plain, separator)):
        sheet.notes.append(f"{said}, each with a value. True or above one half is yes.")
        return replace(schema, form="scores", tag_separator=separator)
    how = cell_tags.DESCRIPTIONS.get(separator, f"split at {quoted(separator)}")
    sheet.notes.append(f"{said}, {how}." if plain and not is_bare else f"{said}.")
    return replace(schema, form="tags", tag_separator=separator)


def _sample(cells: pd.Series, schema: Schema) -> list[str]:
    """Different cells that are no gaps, and among them some with a separator, however rare."""

    def spread(own: pd.Series) -> pd.Series:
        return own.iloc[:: 1 + len(own) // _SAMPLE]

    def filled(own: pd.Series) -> pd.Series:
        texts = as_text(own)
        return texts[~texts.isin([*MISSING, *_given_meanings(texts, schema)])]

    sample = filled(spread(cells))
    if sample.str.contains("[,;|]").sum() < _SAMPLE / 10:
        texts = filled(cells)
        sample = pd.concat([spread(texts), spread(texts[texts.str.contains(r"[^\w-]")])])
    return sample.unique().tolist()


def _are_scores(objects: list[dict[object, object]]) -> bool:
    """Whether dicts also name the labels that a row lacks, as spaCy's do."""
    values = (value for own in objects for value in own.values())
    scores = {0 if value is None else cell_tags.score(value) for value in values}
    have_same_keys = len(objects) > 1 and len({frozenset(own) for own in objects}) == 1
    return bool(scores) and None not in scores and (0 in scores or have_same_keys)


def _list_all_names(cells: list[str], separator: str) -> bool:
    """Whether every cell has the same several names, each with a value: frost-1;pests-0."""
    tags = (tag for cell in cells for tag in cell_tags.split_tags(cell, separator))
    if not all(map(cell_tags.NAME_AND_VALUE.fullmatch, tags)):
        return False
    rows = [cell_tags.named_values(cell, separator) for cell in cells]
    have_same_names = len({frozenset(row) for row in rows}) == 1 and len(rows[0]) > 1
    return have_same_names and any(0 in row.values() for row in rows)


def read_tags(sheet: Sheet, schema: Schema, columns: Sequence[str]) -> tuple[Answers, Mask, Schema]:
    """The answers, the rows that say nothing, and the schema with any further tags at its end."""
    cells = pd.concat(map(sheet.texts, columns))
    usual = dict.fromkeys(MISSING[1:], "unknown")
    if "tags" not in schema.skip_rules:
        usual |= dict.fromkeys(cells[cells.str.lower().isin(_NO_TAG)].unique(), "no")
    given = _given_meanings(cells, schema)
    is_word = cells.isin([*usual, *given])
    tags, values = _entries(cells[~is_word], schema)
    # A word such as NA or none is a tag if it also stands beside others, or among other codes.
    known = {*tags.cat.categories.tolist(), *schema.labels} - {"?"}
    if known and all(tag.isupper() for tag in known):
        known.add("NA")
    words = cells[is_word]
    meanings = words.map(usual | dict.fromkeys(known, "yes") | given)
    lone = words[meanings == "yes"]
    if len(lone):
        tags = pd.concat([tags, lone]).astype("category")
        values = np.r_[values, np.full(len(lone), YES)]

    places, schema = _places(sheet, tags, schema)
    limits.LABEL_CELLS.check(sheet.n_rows * len(schema.labels), sheet.file)
    Y = np.zeros((sheet.n_rows, len(schema.labels)), np.int8)
    is_blank = np.ones(sheet.n_rows, bool)
    is_blank[tags.index] = is_blank[words.index[meanings == "no"]] = False
    Y[words.index[is_blank[words.index]]] = UNKNOWN
    is_blank[words.index] = False
    # Beside names that are given a no, one that is left out has not been judged.
    if (values == NO).any() and "partial" not in schema.skip_rules:
        Y[tags.index.unique()] = UNKNOWN
    is_stated = (places >= 0) & (values != UNKNOWN)
    Y[tags.index[is_stated], places[is_stated]] = values[is_stated]
    return Y, is_blank, schema


def _given_meanings(cells: pd.Series, schema: Schema) -> dict[str, str]:
    """The whole cells, other than an empty one, that the user gave a meaning."""
    meanings = {text: meaning for text, meaning in schema.label_values if text}
    longest = max([_LONGEST_WORD, *map(len, meanings)])
    short = cells[cells.str.len().between(1, longest)].unique() if meanings else []
    found = {cell: meaning_of(cell, meanings) for cell in short}
    return {cell: meaning for cell, meaning in found.items() if meaning}


def _entries(cells: pd.Series, schema: Schema) -> tuple[pd.Series, Answers]:
    """Each tag as a category under its row's position, and the answer for each."""
    separator = schema.tag_separator
    if schema.form == "tags":
        tags = cell_tags.all_tags(cells, separator, literally="tags" in schema.skip_rules)
        return tags, np.full(len(tags), YES, np.int8)
    parsed = {cell: [*cell_tags.named_values(cell, separator).items()] for cell in cells.unique()}
    pairs = cells.astype(object).map(parsed).explode().dropna()
    tags = pd.Series([name for name, _ in pairs], pairs.index, "category")
    scores = np.array([cell_tags.score(value) for _, value in pairs], float)
    return tags, np.where(np.isnan(scores), UNKNOWN, scores > 0.5).astype(np.int8)


def _places(sheet: Sheet, tags: pd.Series, schema: Schema) -> tuple[np.ndarray, Schema]:
    """Each tag's place among the labels, or -1. A new one comes in its commonest spelling."""
    codes, found = tags.cat.codes.to_numpy(), tags.cat.categories
    limits.LABELS.check(len(found) / 4, sheet.file)
    counts = dict(zip(found.tolist(), np.bincount(codes), strict=True))
    fold = str if "tags" in schema.skip_rules else same_tag
    exact = {tag: at for own in (schema.labels, schema.codes) for at, tag in enumerate(own)}
    loose = {fold(tag): at for tag, at in exact.items()}
    commonest = {fold(tag): tag for tag in sorted(counts, key=lambda tag: (counts[tag], tag))}
    new = sorted(tag for key, tag in commonest.items() if key not in loose)
    may_add = not schema.labels or "test-tags" not in schema.skip_rules
    fate = "count as labels that it never has" if may_add else "were left out"
    lacked = Caution(f"Tags in {sheet.file} that training lacks {fate}: {listing(new)}.")
    sheet.notes += applying({lacked: new}) if schema.labels else _spelling_notes(new, list(counts))
    if may_add:
        loose |= {fold(tag): at for at, tag in enumerate(new, len(schema.labels))}
        codes_too = (*schema.codes, *new) if schema.codes else ()
        schema = replace(schema, labels=(*schema.labels, *new), codes=codes_too)
    limits.LABELS.check(len(schema.labels), sheet.file)
    places = [exact.get(tag, loose.get(fold(tag), -1)) for tag in counts]
    return np.array(places, int)[codes], schema


def _spelling_notes(tags: list[str], spellings: list[str]) -> list[str]:
    remarks = {
        "were read in their commonest spelling": sorted(set(spellings) - set(tags)),
        "hold a separator, but were kept whole": [t for t in tags if set(t) & set(",;|\n")],
    }
    return [f"These tags {remark}: {listing(own)}." for remark, own in remarks.items() if own]
