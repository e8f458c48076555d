"""Labels that are in a second file."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mlcore.data import limits
from mlcore.data.columns.cells import list_text, match_names
from mlcore.data.columns.tags import all_tags
from mlcore.data.errors import Caution, DatasetError
from mlcore.data.formats.delimited import fit
from mlcore.data.formats.reading import first_lines, read_sheet
from mlcore.data.formats.sheet import TAGS_NAME, Hints, Origin, Sheet, numbered_names
from mlcore.data.formats.source import Source
from mlcore.data.labels.answers import is_yes_no
from mlcore.data.labels.choice import propose_labels
from mlcore.wording import applying, counted, listing, quoted

_TEXT_FILE = re.compile(r"\.(txt|csv|tsv|labels?)(\.(gz|bz2|xz))?$", re.IGNORECASE)
_WITH_LABELS = "It came with the labels, and may give them away."


def with_label_file(sheet: Sheet, source: Source, *, is_borrowed: bool = False) -> Sheet:
    """Joined on a column that both have, or else row by row.

    ``is_borrowed`` says that the file was given for the training rows, and may not cover these.
    """
    labels = _label_sheet(source, sheet.n_rows)
    shared = {} if labels.is_unnamed else match_names(sheet.names, labels.names)
    names = [name for name in labels.names if name not in shared and name != "(index)"]
    if not names:
        raise DatasetError(
            f"{labels.file} has no column that {sheet.file} lacks. Give the file of the labels, "
            "or name the label columns."
        )
    limits.LABEL_CELLS.check(sheet.n_rows * len(names), labels.file)
    key = next((own for own in shared if sheet.texts(shared[own]).is_unique), None)
    cells = pd.DataFrame({name: labels.texts(name) for name in names})
    if key is not None:
        cells = _by_key(labels, cells, key).reindex(sheet.texts(shared[key]))
    n_absent = cells[names[0]].isna().sum()
    are_alike = (labels.texts(own).equals(sheet.texts(name)) for own, name in shared.items())
    are_in_order = not key and not is_borrowed and len(cells) == sheet.n_rows and all(are_alike)
    if not (are_in_order or (key and (is_borrowed or n_absent < sheet.n_rows))):
        raise DatasetError(
            f"The {counted(labels.n_rows, 'row')} of {labels.file} do not line up with the "
            f"{sheet.n_rows:,} of {sheet.file}. Give both the same rows in the same order, or the "
            "same ids under the same name. A test file's own labels are given as test_labels."
        )
    both = [own for own in shared if own != key and is_yes_no(labels, own)]
    remarks = {
        f"The labels are in {labels.file}, joined on {quoted(key or '')}.": key,
        Caution(f"The labels are in {labels.file}, matched row by row, in order."): not key,
        f"{labels.file} lacks {counted(n_absent, 'row')}, whose labels are unknown.": n_absent,
        f"Not taken as labels, as {sheet.file} has them too: {listing(both)}.": both,
    }
    words = [n for n in names if not cells[n].dropna().str.fullmatch(r"[-\d.?]*").all()]
    has_others = len(names) > 1 and not all(is_yes_no(labels, name) for name in words)
    chosen = [name for name in propose_labels(labels) if name in names] if has_others else names
    return replace(
        sheet,
        frame=sheet.frame.drop(columns=names, errors="ignore").join(
            cells.fillna("?").reset_index(drop=True)
        ),
        order=list(dict.fromkeys([*sheet.order, *names])) if sheet.order else [],
        notes=[*sheet.notes, *labels.notes, *applying(remarks)],
        gap=labels.gap and sheet.gap,
        aside=sheet.aside | dict.fromkeys(names, _WITH_LABELS),
        label_columns=tuple(chosen or names),
        tags=(),
        hierarchy=(),
    )


def _label_sheet(source: Source, n_rows: int) -> Sheet:
    sample = first_lines(source) if _TEXT_FILE.search(source.name) else []
    if sample:
        limits.LINES.check(source.sizes.n_lines, source.name)
        lines = [line.strip() for _, line in source.lines()]
        has_header = len(lines) > n_rows and bool(TAGS_NAME.fullmatch(lines[0].strip('"')))
        is_table = any(fit(sample, mark)[0] == 1 for mark in "\t;|, ")
        # Else each line is one row's tags.
        if has_header or not (is_table or any(lines[n_rows:])):
            name = lines.pop(0).strip('"') if has_header else "labels"
            cells = [re.sub(r'^"(.*)"$', r"\1", line).replace('""', '"') for line in lines]
            frame = pd.DataFrame({name: cells if any(cells[n_rows:]) else cells[:n_rows]})
            return Sheet(frame, [Origin(source.name, np.arange(len(frame)) + 1)])
    sheet = read_sheet(source, Hints(inputs=("labels",)))
    if not sheet.is_unnamed:
        return sheet
    # A matrix may have a column for each row.
    if sheet.gap and sheet.n_rows != n_rows == len(sheet.names):
        frame = pd.DataFrame(sheet.block.matrix.toarray() if sheet.block else sheet.frame.values).T
        sheet = replace(sheet, frame=frame, block=None, order=[])
    names = numbered_names(len(sheet.names), "label")
    return sheet.renamed(dict(zip(sheet.names, names, strict=True)))


def _by_key(labels: Sheet, cells: pd.DataFrame, key: str) -> pd.DataFrame:
    """The cells under their keys. A key may repeat with a tag in each row."""
    cells = cells.set_axis(labels.texts(key))
    if cells.index.is_unique:
        return cells
    if cells.shape[1] > 1:
        complaint = "is there twice. Keep one row for each, or one column of tags."
        raise labels.fault(key, cells.index.duplicated(), complaint)
    written = cells.iloc[:, 0]
    lists = all_tags(written[written != "?"], "\n").astype("str").groupby(level=0).agg(list_text)
    return lists.combine_first(written[~written.index.duplicated()]).to_frame(written.name)
