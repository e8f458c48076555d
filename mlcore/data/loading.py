"""Loading a data set, or new rows, from a file, a name or a DataFrame."""

import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mlcore.data.assembly import assemble, load_bundle
from mlcore.data.columns.labels import conformed, hints_for
from mlcore.data.columns.rows import Rows, encode_rows
from mlcore.data.columns.schema import Schema
from mlcore.data.dataset import Dataset
from mlcore.data.errors import DatasetError, listing
from mlcore.data.formats.bundle import bundle_at, single_file
from mlcore.data.formats.reading import read_table
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import Hints, Table, column_name
from mlcore.data.options import LabelChoice, ReadingOptions, names_a_file
from mlcore.data.sources.library import is_named, known_names, named_files, named_options

if TYPE_CHECKING:
    import pandas as pd

FileOrFrame: TypeAlias = "str | PathLike[str] | pd.DataFrame"

_LABELS = (
    "a list of column names, the name of one column of tags, n or -n for the first or last n "
    "columns, or the path of an XML list or of a second file. Labels in an array or a DataFrame "
    "must first be joined to the table as columns"
)
_TABLE = "a path or a DataFrame. Wrap an array in pandas.DataFrame, and save an open file first"


def load_dataset(
    path: FileOrFrame,
    labels: LabelChoice | Iterable[Any] = None,
    *,
    test: "FileOrFrame | None" = None,
    ignore: Iterable[Any] = (),
    encoding: str | None = None,
    name: str | None = None,
    columns: Mapping[Any, str] | None = None,
    tag_separator: str | None = None,
    label_values: Mapping[Any, str] | None = None,
    header: bool | int | None = None,
    label_names: str | PathLike[str] | Iterable[Any] | None = None,
    test_labels: str | PathLike[str] | None = None,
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
        A list of column names; the name of one column of tags; n for the first n columns or -n
        for the last n; or the path of a Mulan XML list, or of a second file that holds the labels.
        None looks beside a file for an XML list whose stem begins the file's name, then for what
        the file itself says, such as MEKA's ``-C``.
    test : str, Path or DataFrame, optional
        Test rows. They follow the first ``n_train`` rows, and are encoded like them.
    ignore : list of str, optional
        Columns not to learn from.
    encoding : str, optional
        The text encoding, if the guess is wrong.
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

    Returns
    -------
    Dataset
        Its ``notes`` say whatever was guessed, dropped or converted.

    Raises
    ------
    DatasetError
        If the input cannot be used.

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
    for argument, text in (("encoding", encoding), ("name", name)):
        if not isinstance(text, str | None):
            raise _wrong(argument, text, "text")
    if isinstance(labels, PathLike):
        labels = Path(labels)
    elif isinstance(labels, bool) or not isinstance(labels, str | Integral | Source | None):
        labels = _names("labels", labels, _LABELS)
    ignored = [ignore] if isinstance(ignore, str) else ignore
    ignored = [] if ignore is None else _names("ignore", ignored, "a list of column names")
    choice: Any = labels
    if isinstance(label_names, str | PathLike):
        named: Any = _path("label_names", label_names, "a path")
    else:
        named = None if label_names is None else _names("label_names", label_names, "a list")
    options = ReadingOptions(
        choice,
        ignored,
        encoding,
        _keyed(columns),
        tag_separator,
        _keyed(label_values),
        header,
        named,
        None if test_labels is None else _path("test_labels", test_labels, "a path"),
    )
    read_test = None if test is None else partial(_table, test, "test", encoding)
    if _is_frame(path):
        read = partial(_table, path, "path", encoding)
        return assemble(name or "DataFrame", read, read_test, options)
    file = _path("path", path, f"the name of a set, {_TABLE}")
    if isinstance(path, str) and not _is_file(file):
        if not is_named(path):
            raise DatasetError(
                f"There is no file at {str(file)[:300]}. Check the path, or name a data set: "
                f"{listing(known_names(), 30)}."
            )
        bundle, name = named_files(path, encoding), name or path
        options = named_options(path, options)
    else:
        bundle = bundle_at(file, encoding, find_list=labels is None)
        if isinstance(labels, str) and names_a_file(labels) and not _is_file(Path(labels)):
            nearby = file.parent / labels
            options = replace(options, labels=nearby) if _is_file(nearby) else options
    data = load_bundle(bundle, options, read_test)
    return replace(data, name=name or data.name)


def load_rows(file: "FileOrFrame | Source", schema: Schema, *, encoding: str | None = None) -> Rows:
    """Read new rows, with or without labels, and encode them as the training rows were.

    Every row of a DataFrame is kept, so that the answers line up with it.
    """
    table = conformed(
        _table(file, "The new rows", encoding, hints_for(schema)), schema, keep_rows=True
    )
    rows = encode_rows(table, schema, "new")
    return replace(rows, notes=table.notes + rows.notes)


def _table(given: Any, argument: str, encoding: str | None, hints: Hints) -> Table:
    if _is_frame(given):
        from mlcore.data.formats.frame import read_frame

        file = "the test DataFrame" if argument == "test" else "the DataFrame"
        return read_frame(given, file, keep_blank_rows=argument not in ("path", "test"))
    if not isinstance(given, Source):
        given = Source.from_path(_path(argument, given, _TABLE))
    return read_table(single_file(given, encoding), hints)


def _is_frame(given: object) -> bool:
    """Whoever has a DataFrame has imported pandas, and nobody else should wait for that."""
    return isinstance(given, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def _is_file(path: Path) -> bool:
    with suppress(OSError):
        return path.is_file()
    return False


def _path(argument: str, given: Any, wanted: str) -> Path:
    if not isinstance(given, str | PathLike):
        raise _wrong(argument, given, wanted)
    with suppress(RuntimeError):  # ~nobody has no home.
        return Path(given).expanduser()
    return Path(given)


def _names(argument: str, given: Any, wanted: str) -> list[str]:
    is_flat = isinstance(given, Iterable) and getattr(given, "ndim", 1) == 1
    if not is_flat or isinstance(given, Mapping | bytes):
        raise _wrong(argument, given, wanted)
    keys = list(given)
    if any(isinstance(key, Iterable) and not isinstance(key, str | tuple) for key in keys):
        raise _wrong(argument, given, wanted)
    return [key if isinstance(key, str) else column_name(key) for key in keys]


def _keyed(given: Any) -> Any:
    """A dict with its keys as text. Anything else is for ``ReadingOptions`` to refuse."""
    if not isinstance(given, Mapping):
        return {} if given is None else given
    return {key if isinstance(key, str) else column_name(key): own for key, own in given.items()}


def _wrong(argument: str, given: object, wanted: str) -> DatasetError:
    return DatasetError(f"{argument} cannot be this {type(given).__name__}. Give {wanted}.")
