"""Rows that may hold lists and objects: JSON, as annotation tools export it, and Parquet."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from mlcore.data import limits
from mlcore.data.errors import DatasetError, counted, listing
from mlcore.data.formats.frame import read_frame
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import TAGS_NAME, Hints, Table, loosely

Record = dict[str, Any]

_BETWEEN = re.compile(r"[\s,]*")
_DTYPES: dict[str, Any] = {
    "integer": "Int64",
    "floating": "Float64",
    "mixed-integer-float": "Float64",
    "boolean": "boolean",
}
_DEEPEST = 4
_PARQUET_BATCH_ROWS = 1024
# What Label Studio and Prodigy note about the labelling, by a key that tells their exports.
_BOOKKEEPING = {
    "annotation_id": "annotator annotation_id created_at updated_at lead_time",
    "_task_hash": "_input_hash _task_hash _view_id _timestamp _annotator_id _session_id options "
    "config answer",
}


def read_json(source: Source, hints: Hints) -> Table:
    file = source.name
    limits.JSON.check(source.megabytes(), file)
    text = source.text()
    limits.JSON_PARTS.check(text.count("{") + text.count("["), file)
    limits.CELLS.check(text.count(","), file)
    documents = list(_documents(file, text))
    if not documents:
        raise DatasetError(f"{file} is empty. Choose a file with rows.")
    lines, rows, unit = [line for line, _ in documents], [row for _, row in documents], "line"
    if len(rows) == 1:
        rows, unit = _rows_of(rows[0], hints), "row"
        lines = list(range(1, len(rows) + 1))
    limits.ROWS.check(len(rows), file)
    records = [
        _record(f"{file}, {unit} {line}", row) for line, row in zip(lines, rows, strict=True)
    ]
    notes: list[str] = []
    chosen: list[str] = []
    if records and all(map(_is_task, records)):
        records, chosen = _label_studio(file, records, notes)
    for record in records:
        if "_task_hash" in record and record.get("answer", "accept") != "accept":
            record["accept"] = "?"
    names = dict.fromkeys(name for record in records for name in record)
    limits.CELLS.check(len(names) * len(records), file)
    columns = {name: [record.get(name) for record in records] for name in names}
    noted = [n for key, own in _BOOKKEEPING.items() if key in names for n in own.split()]
    table = _table(file, columns, pd.Index(lines), hints, notes, unit, noted)
    if chosen := chosen or [name for name in ("cats",) if name in table.positions]:
        table.label_columns = tuple(chosen) if len(chosen) == 1 else ()
    return table


def read_parquet(source: Source, hints: Hints) -> Table:
    import pyarrow as pa
    import pyarrow.parquet as pq

    file = source.name
    with source.open() as stream:
        content = stream.read()
    try:
        parquet = pq.ParquetFile(pa.BufferReader(content))
        _check_declared(file, parquet.metadata)
        # A value that is stored once may stand in every row, so the rows are weighed as they come.
        batches, size = [], 0
        for batch in parquet.iter_batches(_PARQUET_BATCH_ROWS, use_threads=False):
            limits.UNPACKED.check((size := size + batch.nbytes) / limits.MEGABYTE, file)
            batches.append(batch)
        stored = pa.Table.from_batches(batches, parquet.schema_arrow)
        stored.validate(full=True)
        frame = stored.to_pandas(maps_as_pydicts="lossy", use_threads=False)
    except DatasetError:
        raise
    # Damage to the metadata that pandas keeps there can surface as any error.
    except Exception as error:
        raise DatasetError(
            f"{file} cannot be read as Parquet ({str(error)[:100]}). It may be damaged or cut "
            "short: save or download it again."
        ) from error
    columns = {name: own.tolist() if own.dtype == object else own for name, own in frame.items()}
    table = _table(file, columns, frame.index, hints, [], "row", [])
    table.tag_names = _class_names(stored.schema.metadata or {})
    return table


def _check_declared(file: str, metadata: Any) -> None:
    limits.ROWS.check(metadata.num_rows, file)
    limits.FEATURES.check(metadata.num_columns - limits.LABELS.most, file)
    limits.CELLS.check(metadata.num_rows * metadata.num_columns, file)
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [group.column(at) for group in groups for at in range(group.num_columns)]
    limits.CELLS.check(sum(chunk.num_values for chunk in chunks), file)
    limits.UNPACKED.check(sum(c.total_uncompressed_size for c in chunks) / limits.MEGABYTE, file)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """By column, the names that Hugging Face's datasets library keeps for label numbers."""
    found = {}
    with suppress(KeyError, TypeError, ValueError, AttributeError, IndexError, RecursionError):
        for name, kind in json.loads(metadata[b"huggingface"])["info"]["features"].items():
            kind = kind[0] if isinstance(kind, list) else kind.get("feature", kind)
            if "names" in kind:
                found[name] = list(map(str, kind["names"]))
    return found


def _documents(file: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the text, with the line that it starts on."""
    decoder, line, counted_to, end = json.JSONDecoder(strict=False), 1, 0, 0
    while (gap := _BETWEEN.match(text, end)) and (start := gap.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "it is nested too deeply, or a number is too long")
            raise DatasetError(
                f"{file}, line {getattr(error, 'lineno', line)}: this is not valid JSON ({cause}). "
                "It may be cut short. Names and texts go in double quotes, and JSON has no "
                "comments, no ``` lines and no comma before a closing bracket."
            ) from None
        yield line, value


def _rows_of(document: Any, hints: Hints) -> list[Any]:
    """The rows of a file's only value: a list, a list under a key, or one of pandas' layouts."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        return [document]
    names, rows = document.get("columns"), document.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _all(rows, list):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    parts = list(document.values())
    if _all(parts, dict):
        is_by_column = all(key.isdigit() for key in parts[0])
        if not is_by_column:
            return [{"id": key} | row for key, row in document.items()]
        limits.CELLS.check(len(parts) * len(parts[0]), "The JSON file")
        return [{name: own.get(key) for name, own in document.items()} for key in parts[0]]
    if _all(parts, list) and len(parts) > 1 and len(set(map(len, parts))) == 1:
        return [dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True)]
    lists = [part for part in parts if isinstance(part, list) and _all(part, dict)]
    is_a_row = any(name in document for name in hints.inputs) or _is_task(document)
    return lists[0] if len(lists) == 1 and not is_a_row else [document]


def _all(values: list[Any], kind: type) -> bool:
    return bool(values) and all(isinstance(value, kind) for value in values)


def _record(place: str, row: Any) -> Record:
    match row:
        case dict():
            return row
        case [str() as text, dict() as annotations]:  # spaCy's training pairs
            return {"text": text, **annotations}
    raise DatasetError(
        f'{place}: a row must be an object, such as {{"text": "...", "labels": ["a", "b"]}}.'
    )


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and isinstance(record.get("annotations"), list)


def _label_studio(
    file: str, tasks: list[Record], notes: list[str]
) -> tuple[list[Record], list[str]]:
    """A row for each task, and the columns that hold its choices."""
    try:
        votes = [
            [_choices(a) for a in t["annotations"] if not a.get("was_cancelled")] for t in tasks
        ]
    except (KeyError, TypeError, AttributeError):
        raise DatasetError(
            f"{file} looks like Label Studio's export, but an annotation has no result with a "
            "value. Export it again, as JSON or JSON-MIN."
        ) from None
    names = list(dict.fromkeys(name for own in votes for vote in own for name in vote))
    limits.CELLS.check(len(names) * len(tasks), file)
    records = []
    for task, own in zip(tasks, votes, strict=True):
        record = {"id": task.get("id")} | task["data"]
        for name in names:
            counts = Counter(tag for vote in own for tag in vote.get(name, ()))
            record[name] = sorted(t for t, n in counts.items() if n > len(own) / 2) if own else "?"
        records.append(record)
    notes.append(f"{file} was read as Label Studio's export: each task's data and its choices.")
    if n_shared := sum(len(own) > 1 for own in votes):
        notes.append(
            f"With several annotations, as in {counted(n_shared, 'task')}, a choice counts if "
            "more than half of them have it."
        )
    return records, names


def _choices(annotation: Record) -> dict[str, set[str]]:
    chosen: dict[str, set[str]] = {}
    for result in annotation["result"]:
        value = result.get("value", {})
        for key in value:
            if key in ("choices", "taxonomy") or key.endswith("labels"):
                tags = ("/".join(t) if isinstance(t, list) else str(t) for t in value[key])
                chosen.setdefault(str(result["from_name"]), set()).update(tags)
    return chosen


def _table(
    file: str,
    columns: dict[Any, Any],
    index: pd.Index,
    hints: Hints,
    notes: list[str],
    unit: str,
    noted: list[str],
) -> Table:
    """``columns`` has lists of Python's values, or Series. ``noted`` ones are bookkeeping."""
    wanted = set(map(loosely, hints.names))
    kept: dict[str, Any] = {}
    left_out = []
    for whole, cells in columns.items():
        if not isinstance(cells, list):
            kept[whole] = cells.array
            continue
        for name, values in _spread(file, str(whole), cells, wanted):
            limits.CELLS.check(len(kept) * len(index), file)
            is_void = all(map(_is_void, values)) and not TAGS_NAME.fullmatch(name)
            if loosely(name) not in wanted and (whole in noted or is_void):
                left_out.append(name)
                continue
            series = pd.Series(values, dtype=object)
            if dtype := _DTYPES.get(infer_dtype(series)):
                with suppress(OverflowError, TypeError):
                    series = series.astype(dtype)
            kept[name] = series.array
    if left_out:
        notes.append(
            f"Left out of {file}, being empty, binary or a tool's own notes: {listing(left_out)}."
        )
    try:
        frame = pd.DataFrame({n: pd.Series(a, dtype=a.dtype) for n, a in kept.items()})
        table = read_frame(frame.set_axis(index) if kept else frame, file, unit=unit)
    except RecursionError:
        raise DatasetError(f"{file} is nested too deeply. Give each row plain values.") from None
    table.notes[:0] = notes
    return table


def _is_void(value: Any) -> bool:
    is_empty = hasattr(value, "__len__") and not isinstance(value, str) and len(value) == 0
    return value is None or is_empty or isinstance(value, bytes)


def _spread(
    file: str, name: str, cells: list[Any], wanted: set[str], depth: int = 0
) -> Iterator[tuple[str, list[Any]]]:
    """A column of objects as one column for each key, such as meta.source, unless they are tags."""
    objects = [cell for cell in cells if cell is not None]
    keys = dict.fromkeys(key for own in objects for key in own) if _all(objects, dict) else {}
    is_tags = loosely(name) in wanted or TAGS_NAME.fullmatch(name) or "choices" in keys
    is_entered = any(own.startswith(f"{loosely(name)}.") for own in wanted) if keys else False
    if not keys or (is_tags and not is_entered) or depth == _DEEPEST:
        yield name, cells
        return
    limits.CELLS.check(len(keys) * len(cells), file)
    for key in keys:
        inner = [cell.get(key) if cell else None for cell in cells]
        yield from _spread(file, f"{name}.{key}", inner, wanted, depth + 1)
