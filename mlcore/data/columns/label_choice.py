"""Which columns hold the labels."""

import re
from collections.abc import Sequence
from itertools import compress, takewhile
from numbers import Integral
from pathlib import Path

from mlcore.data.errors import DatasetError, counted, listing, quoted
from mlcore.data.formats.label_list import read_label_list
from mlcore.data.formats.source import Source
from mlcore.data.formats.table import TAGS_NAME, Table, loosely
from mlcore.data.options import LabelChoice, names_a_file

_MEKA_OPTION = re.compile(r"(?:^|[\s:])-C\s*([+-]?[0-9]{1,9})\b")
_LABEL_NAME = re.compile(r"(label|class|tag|target|y)[\W_\d]", re.I)


class LabelsNeeded(DatasetError):
    """Nothing says which columns are the labels. ``proposal`` is a likely choice, or empty."""

    def __init__(self, message: str, proposal: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.proposal = list(proposal)


def parse_labels(text: str | None) -> LabelChoice:
    """The ``labels`` argument that a typed option stands for: a count, a path or column names."""
    if text is not None and re.fullmatch(r"\s*[+-]?[0-9]{1,9}\s*", text):
        return int(text)
    if text is None or names_a_file(text) or "," not in text:
        return text
    return [name.strip() for name in text.split(",") if name.strip()]


def label_columns(
    table: Table, choice: LabelChoice, notes: list[str]
) -> tuple[list[str], Sequence[tuple[str, str]]]:
    """The chosen columns in the file's order, and any hierarchy. A single one holds tags."""
    if isinstance(choice, Path) or (isinstance(choice, str) and choice.lower().endswith(".xml")):
        choice = Source.from_path(Path(choice))
    if isinstance(choice, Source):
        notes.append(f"The labels are those listed in {choice.name}.")
        names, hierarchy = read_label_list(choice)
        own = match_names(table, names)
        chosen = find_columns(table, names, f"{choice.name} lists")
        return chosen, [(own[child], own[parent]) for child, parent in hierarchy]
    if table.label_columns and choice in (None, table.label_variable):
        return list(table.label_columns), table.hierarchy
    return _chosen(table, choice, notes), table.hierarchy


def has_labels(table: Table, choice: LabelChoice) -> bool:
    """Whether the choice needs no columns but the table's own."""
    if choice is None:
        return bool(table.label_columns or _MEKA_OPTION.search(table.relation))
    names = [choice] if isinstance(choice, str) else choice
    return not isinstance(names, Sequence) or bool(match_names(table, names))


def _chosen(table: Table, choice: int | str | Sequence[str] | None, notes: list[str]) -> list[str]:
    if choice is None:
        option = _MEKA_OPTION.search(table.relation)
        if option is None:
            raise _labels_needed(table)
        count = int(option[1])
        notes.append(
            f"The labels are the {'first' if count > 0 else 'last'} "
            f"{counted(abs(count), 'column')}, as -C {count} in the relation's name says."
        )
        if "weka.filters" in table.relation:
            notes.append(
                "A Weka filter has rewritten this file, so -C may no longer be true. Check the "
                "labels, and give an XML list or the columns if they are wrong."
            )
        return _at_an_end(table, count)
    if isinstance(choice, Integral | int):
        return _at_an_end(table, int(choice))
    return find_columns(
        table, [choice] if isinstance(choice, str) else choice, "The labels include"
    )


def find_columns(table: Table, names: Sequence[str], who_says: str) -> list[str]:
    """The table's own spelling of these names, in the file's order."""
    found = match_names(table, names)
    if absent := [name for name in names if name not in found]:
        raise DatasetError(
            f"{who_says} {listing(map(str, absent))}, but {table.file} has no such column. Its "
            f"columns are {listing(table.positions, 12)}."
        )
    return sorted(set(found.values()), key=table.positions.__getitem__)


def match_names(table: Table, names: Sequence[str]) -> dict[str, str]:
    """Each name's column: spelled the same, or else the only one that differs in case or spaces."""
    found = {name: name for name in names if name in table.positions}
    if len(found) < len(names):
        loose: dict[str, list[str]] = {}
        for name in table.positions.keys() - found.keys():
            loose.setdefault(loosely(name), []).append(name)
        for name in names:
            if name not in found and len(loose.get(loosely(str(name)), [])) == 1:
                found[name] = loose.pop(loosely(str(name)))[0]
    return found


def propose_labels(table: Table) -> list[str]:
    """A column of tags; or yes/no columns: those named so, the longer run at an end, or all."""
    if table.label_columns:
        return list(table.label_columns)
    columns = [column for column in table.columns if not table.is_empty(column.name)]
    names = [column.name for column in columns]
    yes_no = [table.is_yes_no(name) for name in names]
    first, last = [*yes_no, False].index(False), [*reversed(yes_no), False].index(False)
    others = [column for column, likely in zip(columns, yes_no, strict=True) if not likely]
    named = [column for column in others if TAGS_NAME.fullmatch(column.name)]
    parted = [c for c in others if any(re.search(r"[,;|]|><", text) for text in c.categories)]
    # Prose has commas too.
    parted.sort(key=lambda column: all(len(t.split()) < 8 for t in column.categories[:100]))
    if tags := [column.name for column in named if column in parted]:
        return tags[-1:]
    likely = list(compress(names, yes_no))
    if 2 <= len(called := list(filter(_LABEL_NAME.match, likely))) < len(names):
        return called
    if first > max(last, 1):
        likely = _declared_alike(table, names[:first])
    elif last >= 2:
        likely = _declared_alike(table, names[::-1][:last])[::-1]
    if 2 <= len(likely) < len(names):
        return likely
    return [column.name for column in named or parted][-1:]


def _declared_alike(table: Table, run: list[str]) -> list[str]:
    """The start of a run, up to where ARFF's {0,1} gives way to {YES,NO} or numeric, say."""
    if table.cells is not None:
        return run
    values = set(table.column(run[0]).categories)
    alike = list(takewhile(lambda name: set(table.column(name).categories) == values, run))
    return alike if len(alike) >= 2 else run


def _at_an_end(table: Table, count: int) -> list[str]:
    names = [name for name in table.positions if name not in table.index]
    if not 0 < abs(count) < len(names):
        raise DatasetError(
            f"{count} cannot be the number of labels: {table.file} has "
            f"{counted(len(names), 'column')}. Give n for the first n or -n for the last n, and "
            "leave at least one feature."
        )
    return names[:count] if count > 0 else names[count:]


def _labels_needed(table: Table) -> LabelsNeeded:
    proposal = propose_labels(table)
    if len(proposal) == 1:
        hint = f" The column {quoted(proposal[0])} looks like tags."
    else:
        hint = f" The likely ones are {listing(proposal, 12)}." if proposal else ""
    return LabelsNeeded(
        f"Nothing says which columns of {table.file} are the labels.{hint} Give a Mulan XML list, "
        "the columns' names, their number (n for the first n, -n for the last n), one column "
        "of tags, or a second file.",
        proposal,
    )
