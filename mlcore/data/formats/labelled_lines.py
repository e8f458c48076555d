"""Files with a row on each line, and its labels in front: LIBSVM and fastText."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.columns.cells import list_text
from mlcore.data.errors import DatasetError
from mlcore.data.formats.sheet import Hints, Origin, Sheet, named_block
from mlcore.data.formats.source import Source
from mlcore.wording import counted

_FASTTEXT = re.compile(r"(?<!\S)__label__([^\s;]+)")
# The labels, and then what should be index:value pairs.
_LIBSVM = re.compile(r"\s*+((?:[^\s:,]++(?:, *+|(?!\S)))*+)\s*+(.*)")
_PAIRS = re.compile(r"(?:\s*+(?:\d++|qid):[\w.+-]++)*+\s*+")
_SIZES = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s*(?:#|$)")


def is_fasttext(sample: list[str]) -> bool:
    labelled = [bool(_FASTTEXT.search(line)) for line in sample]
    is_table = len(sample) > 1 and not labelled[0] and bool(re.search("[,;\t]", sample[0]))
    return sum(labelled) > len(sample) / 2 and not is_table


def read_fasttext(source: Source, text_name: str = "text") -> Iterator[Sheet]:
    """Also new rows that are only a text on each line."""
    has_labels = False
    for block in source.blocks(limits.MEGABYTE):
        batch = {number: line for number, line in block.numbered() if line.strip()}
        tags = [[tag.rstrip(",") for tag in _FASTTEXT.findall(line)] for line in batch.values()]
        has_labels = has_labels or any(tags)
        texts = {text_name: [_FASTTEXT.sub("", line).strip() for line in batch.values()]}
        labels = {"labels": list(map(list_text, tags))} if has_labels else {}
        how = "fastText: labels and a text" if has_labels else "a text"
        yield Sheet(
            pd.DataFrame(texts | labels, dtype="str"),
            [Origin(source.name, np.array(list(batch)))],
            [f"{source.name} was read as {how} on each line."],
            declared={text_name: "string"},
            separator="\n",
            label_columns=tuple(labels),
        )


def is_libsvm(sample: list[str]) -> bool:
    rows = [_parted(line) for line in sample if not _SIZES.match(line)]
    pairs = [rest for front, rest in rows if front or rest]
    n_fitting = sum(bool(rest and _PAIRS.fullmatch(rest)) for rest in pairs)
    # A faulty line among good ones is reported as one of LIBSVM.
    starts_well = bool(pairs and _PAIRS.fullmatch(pairs[0]))
    return starts_well and n_fitting > max(sum(map(bool, pairs)) / 2, len(pairs) / 4)


def read_libsvm(source: Source, hints: Hints) -> Iterator[Sheet]:
    """A feature is named by its index as written, so that no file of a set is shifted."""
    from sklearn.datasets import load_svmlight_file

    file, (sizes, tags, pairs) = source.name, _scan(source)
    try:
        X, _ = load_svmlight_file(pairs, zero_based=True)
    except (ValueError, OverflowError) as error:
        line = list(tags)[pairs.getvalue().count(b"\n", 0, pairs.tell()) - 1]
        raise DatasetError(
            f"{file}, line {line}: this is not a LIBSVM row ({str(error)[:100]}). Write the labels "
            "with commas, then index:value pairs with rising indices: 0,3 1:0.5 7:2."
        ) from None
    found, first = set().union(*tags.values()), int(X.indices.all())
    are_numbers = all(re.fullmatch(r"-?[0-9]{1,18}", tag) for tag in found)
    indices, declared = range(first, X.shape[1]), sorted(found, key=int if are_numbers else str)
    if sizes:
        n_rows, n_features, n_labels = sizes
        first = int(first and X.shape[1] > n_features)
        first_label = int(str(n_labels) in found)
        indices = range(first, first + n_features)
        declared = [str(first_label + n) for n in range(n_labels)]
        if n_rows != len(tags) or X.shape[1] > indices.stop or not found.issubset(declared):
            raise DatasetError(
                f"The first line of {file} declares {counted(n_rows, 'row')}, "
                f"{counted(n_features, 'feature')} and {counted(n_labels, 'label')}, but it has "
                f"{counted(len(tags), 'row')}, indices up to {X.shape[1] - 1:,} and "
                f"{counted(len(found), 'label')}. If it is not cut short, correct that line."
            )
    limits.FEATURES.check(len(indices), file)
    kept, notes = list(indices), [f"{file} was read as LIBSVM: labels, then index:value pairs."]
    if hints.inputs and all(re.fullmatch(r"feature \d+", name) for name in hints.inputs):
        kept = [int(name.removeprefix("feature ")) for name in hints.inputs]
    n_unseen = len(np.setdiff1d(X.indices, kept))
    if n_unseen:
        notes.append(f"Left out {counted(n_unseen, 'feature')} of {file} that training lacks.")
    X.resize(len(tags), max(X.shape[1], max(kept, default=0) + 1))
    names = [f"feature {index}" for index in kept]
    yield Sheet(
        pd.DataFrame({"labels": [list_text(own) if found else "?" for own in tags.values()]}),
        [Origin(file, np.array(list(tags)))],
        notes,
        named_block(X[:, kept], names),
        [*names, "labels"],
        label_columns=("labels",),
        tags=tuple(declared),
    )


def _scan(source: Source) -> tuple[list[int], dict[int, list[str]], io.BytesIO]:
    """The declared sizes if any, the labels by line, and the rows without their labels."""
    sizes: list[int] = []
    tags: dict[int, list[str]] = {}
    pairs, n_values = io.BytesIO(), 0
    for number, line in source.lines():
        front, rest = _parted(line)
        if not tags and not sizes and _SIZES.match(line):
            sizes = [int(size) for size in line.partition("#")[0].split()]
            limits.LABELS.check(sizes[2], source.name)
        # Where the rows are counted, an empty line is one with neither labels nor values.
        elif front or rest or (sizes and len(tags) < sizes[0] and line.startswith(" ")):
            # +1 and 1.0 are 1.
            written = front.replace(",", " ").split()
            tags[number] = [re.sub(r"^\+?(-?\d+)(\.0*)?$", r"\1", tag) for tag in written]
            limits.ROWS.check(len(tags), source.name)
            n_values += rest.count(":")
            limits.CELLS.check(n_values, source.name)
            pairs.write(f"0 {rest}\n".encode())
    pairs.seek(0)
    return sizes, tags, pairs


def _parted(line: str) -> tuple[str, str]:
    """A line's labels, and its index:value pairs."""
    return _LIBSVM.findall(line.partition("#")[0])[0]
