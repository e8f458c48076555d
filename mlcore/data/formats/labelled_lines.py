"""Files with a row on each line, and its labels in front: LIBSVM and fastText."""

import io
import re
from collections.abc import Sequence

import numpy as np

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Column, Hints, Table, list_text, string_column

_LABELS, _TEXT = "labels", "text"
_PREFIX = "__label__"
_FASTTEXT = re.compile(rf"(?<!\S){_PREFIX}[^\s;]+")
# The labels, then index:value pairs.
_FRONT = re.compile(r"\s*+((?:[^\s:,]++(?:, *+|(?!\S)))*+)")
_PAIRS = re.compile(r"(?:\s*+(?:\d++|qid):[\w.+-]++)*+\s*+")
_SIZES = re.compile(r"\s*(\d{1,12})\s+(\d{1,12})\s+(\d{1,12})\s*")
_FEATURE = re.compile(r"feature (\d+)")


def is_fasttext(sample: list[str]) -> bool:
    labelled = [bool(_FASTTEXT.search(line)) for line in sample]
    is_table = len(sample) > 1 and not labelled[0] and bool(re.search("[,;\t]", sample[0]))
    return sum(labelled) > len(sample) / 2 and not is_table


def read_fasttext(source: Source, text_name: str = _TEXT) -> Table:
    """Also new rows that are only a text on each line."""
    lines, texts, tags = [], [], []
    for number, line in enumerate(source.lines(), 1):
        if line.strip():
            lines.append(number)
            limits.ROWS.check(len(lines), source.name)
            tags.append([tag[len(_PREFIX) :].rstrip(",") for tag in _FASTTEXT.findall(line)])
            texts.append(_FASTTEXT.sub("", line).strip())
    parts = [string_column(text_name, texts)]
    if any(tags):
        parts.append(string_column(_LABELS, [list_text(own) for own in tags]))
    values = np.column_stack([codes for _, codes in parts])
    table = Table(source.name, [column for column, _ in parts], values, np.array(lines))
    table.label_columns, table.separator = (_LABELS,) * any(tags), "\n"
    how = "fastText: labels and a text" if any(tags) else "a text"
    table.notes.append(f"{source.name} was read as {how} on each line.")
    return table


def is_libsvm(sample: list[str]) -> bool:
    rows = [line.partition("#")[0] for line in sample]
    pairs = [_parted(row)[1] for row in rows if row.strip() and not _SIZES.fullmatch(row)]
    n_fitting = sum(bool(rest and _PAIRS.fullmatch(rest)) for rest in pairs)
    # A faulty line among good ones is reported as one of LIBSVM.
    starts_well = bool(pairs and _PAIRS.fullmatch(pairs[0]))
    return starts_well and n_fitting > max(sum(map(bool, pairs)) / 2, len(pairs) / 4)


def read_libsvm(source: Source, hints: Hints) -> Table:
    """A feature is named by its index as written, so that no file of a set is shifted."""
    from scipy.sparse import csc_matrix, hstack
    from sklearn.datasets import load_svmlight_file

    file = source.name
    sizes, lines, tags, pairs = _scan(source)
    try:
        X, _ = load_svmlight_file(pairs, zero_based=True)
    except (ValueError, OverflowError) as error:
        line = lines[pairs.getvalue().count(b"\n", 0, pairs.tell()) - 1]
        raise DatasetError(
            f"{file}, line {line}: this is not a LIBSVM row ({str(error)[:100]}). Write the labels "
            "with commas, then index:value pairs with rising indices: 0,3 1:0.5 7:2."
        ) from None
    limits.FEATURES.check(X.shape[1] - 1, file)
    found = {tag for own in tags for tag in own}
    first = 0 if (X.indices == 0).any() else 1
    indices: Sequence[int] = range(first, X.shape[1])
    declared = _in_order(found)
    if sizes:
        n_rows, n_features, n_labels = sizes
        indices = (
            range(1, n_features + 1) if first and X.shape[1] > n_features else range(n_features)
        )
        declared = [str(n) for n in range(n_labels)]
        if not found.issubset(declared):
            declared = [str(n + 1) for n in range(n_labels)]
        if n_rows != len(lines) or X.shape[1] > indices.stop or not found.issubset(declared):
            raise DatasetError(
                f"The first line of {file} declares {counted(n_rows, 'row')}, "
                f"{counted(n_features, 'feature')} and {counted(n_labels, 'label')}, but it has "
                f"{counted(len(lines), 'row')}, indices up to {X.shape[1] - 1:,} and "
                f"{counted(len(found), 'label')}. If it is not cut short, correct that line."
            )
    notes = [f"{file} was read as LIBSVM: labels, then index:value pairs."]
    trained = [int(match[1]) for name in hints.inputs if (match := _FEATURE.fullmatch(name))]
    if trained and len(trained) == len(hints.inputs):
        indices = trained
        if n_unseen := len(np.setdiff1d(X.indices, indices)):
            notes.append(f"Left out {counted(n_unseen, 'feature')} of {file} that training lacks.")
    X.resize(len(lines), max(X.shape[1], max(indices, default=0) + 1))
    column, codes = string_column(_LABELS, [list_text(own) if found else "" for own in tags])
    values = hstack([X.tocsc()[:, list(indices)], csc_matrix(codes[:, None])], format="csc")
    columns = [*(Column(f"feature {index}", "number") for index in indices), column]
    table = Table(file, columns, values, np.array(lines), notes=notes)
    table.label_columns, table.tags = (_LABELS,), tuple(declared)
    return table


def _scan(source: Source) -> tuple[list[int], list[int], list[list[str]], io.BytesIO]:
    """The declared sizes if any, each row's line and labels, and the rows without their labels."""
    sizes: list[int] = []
    lines: list[int] = []
    tags, pairs, n_values = [], io.BytesIO(), 0
    for number, text in enumerate(source.lines(), 1):
        row = text.partition("#")[0]
        if not lines and not sizes and (declared := _SIZES.fullmatch(row)):
            sizes = list(map(int, declared.groups()))
            for limit, size in zip(
                (limits.ROWS, limits.FEATURES, limits.LABELS), sizes, strict=True
            ):
                limit.check(size, source.name)
        # Where the rows are counted, an empty line is one with neither labels nor values.
        elif row.strip() or (sizes and len(lines) < sizes[0] and row.startswith(" ")):
            front, rest = _parted(row)
            lines.append(number)
            tags.append([_tag(tag) for part in front.split(",") if (tag := part.strip())])
            limits.ROWS.check(len(lines), source.name)
            limits.CELLS.check(n_values := n_values + rest.count(":"), source.name)
            pairs.write(f"0 {rest}\n".encode())
    pairs.seek(0)
    return sizes, lines, tags, pairs


def _parted(row: str) -> tuple[str, str]:
    front = _FRONT.match(row)
    assert front is not None
    return front[1], row[front.end() :].strip()


def _tag(text: str) -> str:
    """+1 and 1.0 are 1."""
    return whole[1] if (whole := re.fullmatch(r"\+?(-?\d+)(\.0*)?", text)) else text


def _in_order(tags: set[str]) -> list[str]:
    are_numbers = all(re.fullmatch(r"-?[0-9]{1,18}", tag) for tag in tags)
    return sorted(tags, key=int) if are_numbers else sorted(tags)
