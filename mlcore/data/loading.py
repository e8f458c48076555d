"""Loading a data set, or new rows, from a file, a name or a DataFrame."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias, cast

import pandas as pd
from pandas.api.types import is_hashable, is_integer, is_list_like

from mlcore.data.assembly import Table, conformed, hints_for, load_bundle, read_table
from mlcore.data.building import new_rows
from mlcore.data.columns.column import Column
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError
from mlcore.data.formats.bundle import Bundle, bundle_at, single_file
from mlcore.data.formats.reading import read_chunks
from mlcore.data.formats.sheet import Hints, column_name
from mlcore.data.formats.source import Encoding, Source
from mlcore.data.options import LabelChoice, ReadingOptions, names_a_file
from mlcore.data.sources.library import known_names, named_files
from mlcore.wording import listing

FileOrFrame: TypeAlias = str | os.PathLike[str] | pd.DataFrame

# Unlike Path's own method, this takes a name that is too long for a file.
_is_file = os.path.isfile


def load_dataset(
    path: FileOrFrame,
    labels: LabelChoice | Iterable[Any] = None,
    *,
    test: FileOrFrame | None = None,
    ignore: Iterable[Any] = (),
    encoding: str | list[str] | None = None,
    name: str | None = None,
    columns: Mapping[Any, str] | None = None,
    tag_separator: str | None = None,
    label_values: Mapping[Any, str] | None = None,
    header: bool | int | None = None,
    label_names: str | os.PathLike[str] | Iterable[Any] | None = None,
    test_labels: str | os.PathLike[str] | None = None,
    sheet: str | int | list[str] | None = None,
    skip_rules: Sequence[str] = (),
    simple_columns: bool = False,
) -> Dataset:
    """Load a data set from a file, by its name, or from a DataFrame.

    Parameters
    ----------
    path : str, Path or DataFrame
        An ARFF, CSV, TSV, xlsx, JSON, Parquet, LIBSVM, fastText, MATLAB or NumPy file, plain or
        packed. If there is no such file, the name of a
        sample (``"photos"``), of a set in ``MLCORE_DATA``, or of a benchmark set (``"emotions"``),
        which is downloaded once. A DataFrame is not changed, and its index is kept as an
        identifier if it has a name.
    labels : list, str, int or Path, optional
        A list of column names; the name of a column of tags or of a survey question; n for the
        first n columns or -n for the last n; or the path of a Mulan XML list, or of a second file.
        None looks beside a file for an XML list whose stem begins the file's name, then for what
        the file itself says, such as MEKA's ``-C``.
    test : str, Path or DataFrame, optional
        Test rows. They follow the first ``n_train`` rows, and are encoded like them.
    ignore : list of str, optional
        Columns not to learn from.
    encoding : str or list of str, optional
        The text encoding, if the guess is wrong, or several to choose among.
    name : str, optional
        What tables and figures call the set. By default, the file's name or "DataFrame".
    columns : dict, optional
        By column name, its role: number, category, text, id, group, time or ignore.
    tag_separator : str, optional
        What stands between two tags, if the guess is wrong.
    label_values : dict, optional
        By a label cell's text, its meaning: yes, no or unknown. Such as ``{"-1": "unknown"}``.
    header : int or bool, optional
        The line that names the columns, counted from 1, or False if none does.
    label_names : list of str, str or Path, optional
        The names of labels that the file only numbers, or a text file with one on each line.
    test_labels : str or Path, optional
        The labels of ``test``, if they are in a file of their own.
    sheet : str, list of str or int, optional
        A workbook's sheet, several with the same columns, or n for the nth that holds a table.
    skip_rules : list of str, optional
        Rules to read without: blanks, header, partial, repeats, tags or test-tags.
    simple_columns : bool, optional
        Guess only numbers and categories, and text if nothing else is left. List the categories
        once, from the whole training file, and give tree methods the commonest words.

    Returns
    -------
    Dataset
        Its ``notes`` say whatever was guessed, dropped or converted.

    Raises
    ------
    DatasetError
        If the input cannot be used, or can be read in two ways. The message gives the way out.

    Examples
    --------
    >>> import pandas as pd
    >>> from mlcore import load_dataset
    >>> load_dataset("photos").name
    'photos'
    >>> walks = pd.DataFrame({"km": [3.5, 12.0], "tags": [["lake"], ["hill", "lake"]]})
    >>> load_dataset(walks, labels="tags").Y.tolist()
    [[0, 1], [1, 1]]
    """
    if not isinstance(name, str | None):
        raise DatasetError(f"name cannot be this {type(name).__name__}. Give text.")
    options = ReadingOptions(
        labels=_plain(labels),
        ignore=_plain([ignore] if isinstance(ignore, str) else [] if ignore is None else ignore),
        encoding=encoding,
        columns={} if columns is None else _plain(columns),
        tag_separator=tag_separator,
        label_values={} if label_values is None else _plain(label_values),
        header=header,
        label_names=_plain(Path(label_names) if isinstance(label_names, str) else label_names),
        test_labels=_plain(Path(test_labels) if isinstance(test_labels, str) else test_labels),
        simple_columns=bool(simple_columns) or None,
        sheet=sheet,
        skip_rules=_plain(skip_rules),
    )
    if isinstance(path, pd.DataFrame):
        # ``load_bundle`` takes a DataFrame in the place of a file.
        bundle = Bundle(cast(Source, path))
    elif isinstance(path, str) and not _is_file(_path("path", path)):
        if path not in known_names():
            raise DatasetError(
                f"There is no file at {path[:300]}. Check the path, or name a data set: "
                f"{listing(known_names(), 30)}."
            )
        bundle, options = named_files(path, options)
        name = name or path
    else:
        bundle = bundle_at(_path("path", path), encoding, find_list=labels is None)
        if isinstance(labels, str) and names_a_file(labels) and not _is_file(labels):
            nearby = _path("path", path).parent / labels
            options = replace(options, labels=nearby if _is_file(nearby) else labels)
    if test is not None:
        bundle = replace(bundle, test=cast(Source, _table("test", test, encoding)))
    data = load_bundle(bundle, options)
    return replace(data, name=name or data.name)


def load_rows(
    file: FileOrFrame | Source,
    schema: Schema,
    columns: Sequence[Column],
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Dataset:
    """Read new rows, with or without labels, as the training rows were read.

    Every row is kept, so that the answers line up with the table. Tags that training lacks come
    after its labels.
    """
    hints = _hints(schema, columns, ReadingOptions(encoding=encoding, sheet=sheet))
    rows = read_table(_table("The new rows", file, encoding), hints)
    return new_rows(conformed(rows, schema, hints), schema, columns)


def row_chunks(
    file: FileOrFrame | Source,
    schema: Schema,
    columns: Sequence[Column],
    *,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> Iterator[Dataset]:
    """As ``load_rows``, a few thousand rows of a file at a time. There may be any number."""
    hints = _hints(schema, columns, ReadingOptions(encoding=encoding, sheet=sheet))
    table = _table("The new rows", file, encoding)
    chunks = read_chunks(table, hints) if isinstance(table, Source) else [read_table(table, hints)]
    for chunk in chunks:
        yield new_rows(conformed(chunk, schema, hints), schema, columns)


def _hints(schema: Schema, columns: Sequence[Column], options: ReadingOptions) -> Hints:
    inputs = [column for column in columns if column.is_input]
    others = [column.name for column in columns if not column.is_input]
    hints = hints_for(schema, [column.name for column in inputs], others)
    return replace(hints, sheet=options.sheet, only_text=[c.role for c in inputs] == ["text"])


def _table(argument: str, given: Any, encoding: Encoding) -> Table:
    if isinstance(given, pd.DataFrame):
        return given
    source = given if isinstance(given, Source) else Source.from_path(_path(argument, given))
    return single_file(source, encoding)


def _path(argument: str, given: Any) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise DatasetError(
            f"{argument} cannot be this {type(given).__name__}. Give a path or a DataFrame. Wrap "
            "an array in pandas.DataFrame, and save an open file first."
        )
    # Unlike Path's own method, this leaves ~nobody as it is.
    return Path(os.path.expanduser(given))  # noqa: PTH111


def _plain(given: Any) -> Any:
    """An argument in plain types, with names as text. ``ReadingOptions`` refuses what is wrong."""
    if isinstance(given, os.PathLike):
        return _path("", given)
    if isinstance(given, Mapping):
        return dict(zip(_plain(list(given)), given.values(), strict=True))
    if is_list_like(given) and getattr(given, "ndim", 1) == 1:
        # A DataFrame's column may have any key that can be hashed.
        return [column_name(k) if is_hashable(k) and not isinstance(k, str) else k for k in given]
    return int(given) if is_integer(given) else given
