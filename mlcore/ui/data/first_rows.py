"""A table's first rows as they were written, beside the tags that were understood."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import streamlit as st

from mlcore.data.columns.cells import cell_texts
from mlcore.data.dataset import Dataset
from mlcore.data.formats.sheet import Origin, place_of
from mlcore.plots.markup import Markup, join, sheet, tag
from mlcore.ui.shell import elements

MOST_ROWS = 5
_MOST_COLUMNS, _MOST_TAGS, _MOST_CHARACTERS = 3, 6, 200
_STYLE = """
.first-rows {width: 100%; table-layout: fixed; border-collapse: collapse; margin: 0 0 .3rem}
.first-rows :is(th, td) {padding: .25rem .5rem; border-bottom: 1px solid var(--line);
  text-align: left; overflow: hidden; white-space: nowrap; text-overflow: ellipsis}
.first-rows tr > :first-child {width: 3.6rem; color: var(--muted)}
.first-rows .text {width: 38%}
.first-rows .tags {width: 32%; white-space: normal; background: var(--panel)}
.first-rows .tags span {display: inline-block; max-width: 100%; margin: 1px 3px 1px 0;
  padding: 0 .5rem; border-radius: .6rem; background: var(--accent-soft); overflow-wrap: anywhere}
.first-rows i {color: var(--muted)}
@container (max-width: 620px) {
  .first-rows .extra {display: none}
  .first-rows :is(.text, .tags) {width: auto}
}"""


def show(table: Markup, key: str) -> None:
    with st.container(key=f"table-{key}"):
        elements.drawing(table, key=key, alt="The first rows, and the tags that were understood")


def tagged_rows(data: Dataset) -> Markup:
    """The first and the last row without a tag are among them, as those are easily misread."""
    blank = np.union1d(data.untagged_positions, data.positions[~(data.Y == 1).any(axis=1)])
    first = np.union1d(data.untagged_positions, data.positions)
    rows = np.sort(pd.unique(np.r_[blank[:1], blank[-1:], first[:MOST_ROWS]])[:MOST_ROWS])
    written = [column for column in data.columns if column.name in data.written]
    labels = [column.name for column in written if column.role == "label"]
    others = sorted((c for c in written if c.role != "label"), key=lambda c: c.role != "text")
    names = [column.name for column in others[:_MOST_COLUMNS]]
    cells = data.written.iloc[rows][names + labels if len(labels) == 1 else names]
    if data.block and not names:
        features = np.array([name for name in data.block.places if data.roles.get(name) != "label"])
        marks = data.block.matrix[rows][:, [data.block.places[name] for name in features]]
        present = [", ".join(features[row.indices]) for row in marks]
        cells = cells.assign(**{"Columns that are not 0": present})
    return _table(cells, rows, data.origins, [_tags(data, row) for row in rows], bool(data.texts))


def plain_rows(frame: pd.DataFrame, origins: Sequence[Origin]) -> Markup:
    """Of a table whose labels are not yet known."""
    cells = frame.iloc[:MOST_ROWS, : 2 * _MOST_COLUMNS]
    return _table(cells, range(len(cells)), origins, [], has_text=False)


def _tags(data: Dataset, position: int) -> Markup:
    marks = data.Y[data.positions == position].ravel()
    if not len(marks):
        return tag("i", "not tagged yet")
    names = [data.label_names[label] for label in np.flatnonzero(marks == 1)]
    counts = {"more": len(names) - _MOST_TAGS, "unknown": int(np.isnan(marks).sum())}
    rest = ", ".join(f"{count:,} {word}" for word, count in counts.items() if count > 0)
    chips = (join(tag("span", name), " ") for name in names[:_MOST_TAGS])
    return join(chips, tag("i", rest if names or rest else "no tag"))


def _table(
    cells: pd.DataFrame,
    rows: Sequence[int] | np.ndarray,
    origins: Sequence[Origin],
    tags: list[Markup],
    has_text: bool,
) -> Markup:
    def line(kind: str, number: str, texts: Sequence[str], last: object) -> Markup:
        looks = ["text" if has_text else None, *["extra"] * len(texts)]
        own = (
            tag(kind, text[:_MOST_CHARACTERS], class_=look)
            for text, look in zip(texts, looks, strict=False)
        )
        return tag("tr", tag(kind, number), own, tag(kind, last, class_="tags") if tags else None)

    columns = [cell_texts(cells[name]) for name in cells]
    lines = [line("th", origins[0].unit.title(), list(cells), "Tags understood")]
    for at, row in enumerate(rows):
        number = place_of(origins, row).rpartition(" ")[2]
        lines.append(line("td", number, [own[at] for own in columns], tags and tags[at]))
    return join(sheet(_STYLE), tag("table", lines, class_="first-rows"))
