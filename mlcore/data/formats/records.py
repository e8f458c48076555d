"""Rows that may hold lists and objects: JSON, as annotation tools export it, and Parquet."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.types import infer_dtype

from mlcore.data import limits
from mlcore.data.columns.cells import as_text, loosely
from mlcore.data.columns.tags import ticked
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.sheet import TAGS_NAME, Hints, Sheet, from_frame
from mlcore.data.formats.source import Source, reading_as
from mlcore.wording import listing

_NEXT_VALUE = re.compile(r"[^\s,]")
_DTYPES: dict[str, Any] = {
    "integer": "Int64",
    "floating": "Float64",
    "mixed-integer-float": "Float64",
    "boolean": "boolean",
}
# What Label Studio and Prodigy note about the labelling, by a key that tells their exports.
_BOOKKEEPING = {
    "annotation_id": "annotator annotation_id created_at updated_at lead_time",
    **dict.fromkeys(
        ("_task_hash", "_input_hash"),
        "_input_hash _task_hash _view_id _timestamp _annotator_id _session_id options "
        "config answer",
    ),
}


def bookkeeping(names: list[str]) -> dict[str, str]:
    """The columns in which a tagging tool describes the tagging, as reasons to set them aside."""
    noted = {name for key, own in _BOOKKEEPING.items() if key in names for name in own.split()}
    return {name: "It is the tagging tool's own note." for name in names if name in noted}


def read_json(source: Source, hints: Hints) -> Iterator[Sheet]:
    file = source.name
    if hints.in_chunks and re.match(r"\{.*\}\s*\n\{", source.start(limits.MEGABYTE)):
        for block in source.blocks(limits.MEGABYTE):
            documents = list(_documents(file, block.content.decode(), block.numbers.start))
            yield _json_sheet(file, documents, "line", hints)
        return
    source.check_size(limits.JSON)
    text = source.start(-1)
    limits.JSON_PARTS.check(text.count("{") + text.count("["), file)
    limits.JSON_VALUES.check(text.count(","), file)
    documents, unit = list(_documents(file, text, 1)), "line"
    if len(documents) == 1:
        documents, unit = list(enumerate(_rows_of(documents[0][1], hints), 1)), "row"
    yield _json_sheet(file, documents, unit, hints)


def read_parquet(source: Source, hints: Hints) -> Iterator[Sheet]:
    from pyarrow.parquet import ParquetFile

    file, n_rows, size, waiting = source.name, 0, 0, []
    with source.open() as stream, reading_as("Parquet", file):
        parquet = ParquetFile(stream, pre_buffer=False)
        if not hints.in_chunks:
            _check_declared(file, parquet.metadata)
        for batch in parquet.iter_batches(2048, use_threads=False):
            waiting.append(batch)
            n_rows, size = n_rows + len(batch), size + batch.nbytes
            # A value that is stored once may stand in every row, so rows are weighed as they come.
            limits.UNPACKED.check(size / limits.MEGABYTE, file)
            if hints.in_chunks or n_rows == parquet.metadata.num_rows:
                yield _parquet_sheet(file, pa.Table.from_batches(waiting), n_rows, hints)
                size, waiting = 0, []


def _parquet_sheet(file: str, table: Any, end: int, hints: Hints) -> Sheet:
    """``end`` counts the file's rows up to the table's last."""
    table.validate(full=True)
    frame = table.to_pandas(maps_as_pydicts="lossy", use_threads=False)
    if isinstance(frame.index, pd.RangeIndex):
        frame.index += end - len(frame)
    sheet = _flat_sheet(file, frame, "row", hints)
    # Hugging Face's datasets library keeps the names of label numbers.
    with suppress(KeyError, TypeError, ValueError, AttributeError, IndexError, RecursionError):
        about = json.loads(table.schema.metadata[b"huggingface"])
        for name, kind in about["info"]["features"].items():
            kind = kind[0] if isinstance(kind, list) else kind.get("feature", kind)
            if "names" in kind:
                sheet.tag_names[name] = list(map(str, kind["names"]))
    return sheet


def _check_declared(file: str, metadata: Any) -> None:
    limits.ROWS.check(metadata.num_rows, file)
    limits.FEATURES.check(metadata.num_columns - limits.LABELS.most, file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    limits.CELLS.check(sum(chunk.num_values for chunk in chunks), file)
    limits.UNPACKED.check(sum(c.total_uncompressed_size for c in chunks) / limits.MEGABYTE, file)


def _documents(file: str, text: str, first_line: int) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line that it starts on."""
    decoder, line, start, end = json.JSONDecoder(strict=False), first_line, 0, 0
    while found := _NEXT_VALUE.search(text, end):
        line, start = line + text.count("\n", start, found.start()), found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply, or a number is too long")
            line += text.count("\n", start, getattr(error, "pos", start))
            raise DatasetError(
                f"{file}, line {line}: this is not valid JSON ({cause}). "
                "It may be cut short. Names and texts go in double quotes, and JSON has no "
                "comments, no ``` lines and no comma before a closing bracket."
            ) from None
        yield line, value


def _rows_of(document: Any, hints: Hints) -> list[Any]:
    """The rows of a file's only value: a list, a list under a key, or one of pandas' layouts."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    names, rows, parts = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and _all(rows, list):
        return [dict(zip(map(str, names), row, strict=False)) for row in document["data"]]
    is_counted = _all(parts, dict) and all(map(str.isdigit, parts[0]))
    if is_counted or (_all(parts, dict) and not document.keys().isdisjoint(hints.names)):
        limits.JSON_VALUES.check(len(parts) * len(parts[0]), "The JSON file")
        columns = document if is_counted else {"id": {key: key for key in parts[0]}} | document
        return [{name: own.get(key) for name, own in columns.items()} for key in parts[0]]
    if _all(parts, dict):
        return [{"id": key} | row for key, row in document.items()]
    if _all(parts, list) and len(parts) > 1 and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if _all(part, dict)]
    is_a_row = any(name in document for name in hints.inputs) or _is_task(document)
    return lists[0] if len(lists) == 1 and not is_a_row else [document]


def _all(values: Any, kind: type) -> bool:
    """Whether it is a list with values, all of this kind."""
    return isinstance(values, list) and bool(values) and all(isinstance(v, kind) for v in values)


def _json_sheet(file: str, rows: list[tuple[int, Any]], unit: str, hints: Hints) -> Sheet:
    """``rows`` are JSON values, each with its number in that ``unit``."""
    records = [_record(f"{file}, {unit} {line}", row, hints) for line, row in rows]
    are_tasks = bool(records) and all(map(_is_task, records))
    records, chosen, notes = _label_studio(file, records) if are_tasks else (records, [], [])
    names = list(dict.fromkeys(chain.from_iterable(records)))
    limits.JSON_VALUES.check(len(names) * len(records), file)
    columns = {name: [record.get(name) for record in records] for name in names}
    frame = pd.DataFrame(columns, [line for line, _ in rows], dtype=object)
    sheet = _flat_sheet(file, frame, unit, hints)
    sheet.is_json, sheet.notes = True, notes + sheet.notes
    # Prodigy's lines that have only an input hash belong to the rule for repeated lines.
    if "repeats" not in hints.skip_rules or {"annotation_id", "_task_hash"} & set(names):
        sheet.aside = bookkeeping(sheet.names)
    chosen = chosen or [name for name in sheet.names if name == "cats"]
    sheet.label_columns = tuple(chosen) if len(chosen) == 1 else ()
    return sheet


def _record(place: str, row: Any, hints: Hints) -> dict[str, Any]:
    match row:
        # These answers of Prodigy's leave the chosen options in doubt. Where a line has none, its
        # answer is a verdict, for the rule on repeated lines.
        case {"_task_hash": _, "answer": "reject" | "ignore"} if (
            "accept" in row or "repeats" in hints.skip_rules
        ):
            return row | {"accept": "?"}
        case dict():
            return row
        case [str() as text, dict() as annotations]:  # spaCy's training pairs
            return {"text": text, **annotations}
    raise DatasetError(
        f'{place}: a row must be an object, such as {{"text": "...", "labels": ["a", "b"]}}.'
    )


def _is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def _label_studio(file: str, tasks: list[Any]) -> tuple[list[Any], list[str], list[str]]:
    """A row for each task, the columns that hold its choices, and notes."""
    with reading_as("Label Studio's export", file, "Export it again, as JSON or JSON-MIN."):
        done = [[a for a in task["annotations"] if not a.get("was_cancelled")] for task in tasks]
        votes = [Counter(chain.from_iterable(map(_choices, own))) for own in done]
    names = list(dict.fromkeys(name for own in votes for name, _ in own))
    limits.JSON_VALUES.check(len(names) * len(tasks), file)
    records = []
    for task, annotations, counts in zip(tasks, done, votes, strict=True):
        agreed = sorted(choice for choice, n in counts.items() if n > len(annotations) / 2)
        tags = {name: [tag for own, tag in agreed if tag and own == name] for name in names}
        chosen = tags if annotations else dict.fromkeys(names, "?")
        records.append({"id": task.get("id"), **task["data"], **chosen})
    notes = [f"{file} was read as Label Studio's export: each task's data and its choices."]
    if any(len(annotations) > 1 for annotations in done):
        notes.append(Caution("Of several annotations of a task, more than half must agree."))
    return records, names, notes


def _choices(annotation: dict[str, Any]) -> list[tuple[str, str]]:
    """Pairs of a question and a chosen tag. An empty tag stands for the question itself."""
    found = (
        (str(own["from_name"]), ticked(own.get("value", {})))
        for own in annotation["result"]
        if "from_name" in own
    )
    pairs = ((name, tag) for name, tags in found if tags is not None for tag in ("", *tags))
    return list(dict.fromkeys(pairs))


def _flat_sheet(file: str, frame: pd.DataFrame, unit: str, hints: Hints) -> Sheet:
    """The frame's columns of objects may hold any of Python's values, also nested ones."""
    wanted, noted = set(map(loosely, hints.names)), bookkeeping(list(frame.columns))
    kept, left_out = {}, []
    with reading_as("a table of plain values", file):
        for whole, cells in frame.items():
            if cells.dtype != object:
                kept[whole] = cells.reset_index(drop=True)
                continue
            for name, values in _spread(file, str(whole), cells.tolist(), wanted):
                is_void = all(map(_is_void, values)) and not TAGS_NAME.fullmatch(name)
                if loosely(name) not in wanted and (is_void or (whole in noted and name != whole)):
                    left_out.append(name)
                else:
                    kept[name] = _series(values)
                limits.CELLS.check(len(kept) * len(frame), file)
    sheet = from_frame(pd.DataFrame(kept, range(len(frame))).set_axis(frame.index), file, unit)
    if left_out:
        sheet.notes.append(f"Left out of {file}, being empty or binary: {listing(left_out)}.")
    return sheet


def _series(values: list[Any]) -> pd.Series:
    """Numbers, truths and Parquet's arrays keep their type. All else is text."""
    series = pd.Series(values, dtype=object)
    with suppress(KeyError, OverflowError, TypeError):
        return series.astype(_DTYPES[infer_dtype(series)])
    return series if any(isinstance(v, np.ndarray) for v in values[:100]) else as_text(series)


def _is_void(value: Any) -> bool:
    is_empty = hasattr(value, "__len__") and not isinstance(value, str) and len(value) == 0
    return value is None or is_empty or isinstance(value, bytes)


def _spread(
    file: str, name: str, cells: list[Any], wanted: set[str], most_levels: int = 4
) -> Iterator[tuple[str, list[Any]]]:
    """A column of objects as one column for each key, such as meta.source, unless they are tags."""
    objects = [cell for cell in cells if cell is not None]
    keys = dict.fromkeys(key for own in objects for key in own) if _all(objects, dict) else {}
    is_tags = loosely(name) in wanted or TAGS_NAME.fullmatch(name) or "choices" in keys
    is_entered = any(own.startswith(f"{loosely(name)}.") for own in wanted) if keys else False
    if not keys or (is_tags and not is_entered) or not most_levels:
        yield name, cells
        return
    limits.JSON_VALUES.check(len(keys) * len(cells), file)
    for key in keys:
        inner = [cell.get(key) if cell else None for cell in cells]
        yield from _spread(file, f"{name}.{key}", inner, wanted, most_levels - 1)
