"""Which columns hold the labels."""

import re
from collections.abc import Sequence
from itertools import takewhile

from mlcore.data.columns.cells import as_text, match_names
from mlcore.data.columns.guessing import is_named
from mlcore.data.errors import Caution, DatasetError, Question
from mlcore.data.formats.label_list import read_label_list
from mlcore.data.formats.sheet import TAGS_NAME, Sheet
from mlcore.data.formats.source import Source
from mlcore.data.labels.answers import is_yes_no
from mlcore.data.options import LabelChoice, names_a_file
from mlcore.wording import applying, counted, listing

_MEKA_OPTION = re.compile(r"(?:^|[\s:])-C\s*([+-]?[0-9]{1,9})\b")
_SAMPLE_ROWS = 1000
_PROSE_WORDS = 8


class LabelsNeeded(Question):
    """Nothing says which columns are the labels. Its one choice, if any, has the likely ones."""


def parse_labels(text: str | None) -> LabelChoice:
    """The ``labels`` argument that a typed option stands for: a count, a path or column names."""
    if text is not None and re.fullmatch(r"\s*[+-]?[0-9]{1,9}\s*", text):
        return int(text)
    if text is None or names_a_file(text) or "," not in text:
        return text
    return [name.strip() for name in text.split(",") if name.strip()]


def label_columns(sheet: Sheet, choice: LabelChoice) -> tuple[list[str], Sequence[tuple[str, str]]]:
    """The chosen columns in the file's order, and pairs of a label and its parent."""
    if isinstance(choice, Source):
        sheet.notes.append(f"The labels are those listed in {choice.name}.")
        names, hierarchy = read_label_list(choice)
        chosen, own = sheet.find(names, f"{choice.name} lists"), match_names(sheet.names, names)
        return chosen, [(own[child], own[parent]) for child, parent in hierarchy]
    if sheet.label_columns and choice in (None, sheet.relation):
        return list(sheet.label_columns), sheet.hierarchy
    if isinstance(choice, str | Sequence):
        return sheet.find(_named_columns(sheet, choice), "The labels include"), sheet.hierarchy
    count = choice if isinstance(choice, int) else _meka_count(sheet)
    return _at_an_end(sheet, count), sheet.hierarchy


def _named_columns(sheet: Sheet, choice: str | Sequence[str]) -> list[str]:
    """The columns that these names stand for. A stem such as Q4 stands for Q4_1, Q4_2 and so on."""
    names = with_groups(sheet, [choice] if isinstance(choice, str) else choice)
    if len(names) != 1 or match_names(sheet.names, names):
        return names
    # Q4_2_TEXT holds what was typed beside the option Q4_2.
    option = re.compile(rf"(?i){re.escape(names[0])} ?([_/:\[(]|- ).*(?<!_text)")
    options = list(filter(option.fullmatch, sheet.names))
    return options if len(options) > 1 else names


def with_groups(sheet: Sheet, names: Sequence[str]) -> list[str]:
    """With all the columns of a name that several share, such as a question's."""
    found = match_names(sheet.groups, names)
    return [own for name in names for own in sheet.groups.get(found.get(name, name), [name])]


def has_labels(sheet: Sheet, choice: LabelChoice) -> bool:
    """Whether the choice needs no columns but the sheet's own."""
    if isinstance(choice, str | Sequence):
        return bool(match_names(sheet.names, _named_columns(sheet, choice)))
    return bool(choice is not None or sheet.label_columns or _MEKA_OPTION.search(sheet.relation))


def _meka_count(sheet: Sheet) -> int:
    option = _MEKA_OPTION.search(sheet.relation)
    if option is None:
        proposal = propose_labels(sheet)
        hints = {
            f" The likely ones are {listing(proposal, 12)}.": len(proposal) > 1,
            f" The column {listing(proposal)} looks like tags.": len(proposal) == 1,
        }
        raise LabelsNeeded(
            f"Nothing says which columns of {sheet.file} are the labels.{''.join(applying(hints))} "
            "As labels, give a Mulan XML list, the columns' names, their number (n for the first "
            "n, -n for the last n), one column of tags, or a second file.",
            {listing(proposal, 4): {"labels": proposal}} if proposal else {},
        )
    count = int(option[1])
    remarks = {
        f"The labels are the {'first' if count > 0 else 'last'} {counted(abs(count), 'column')}, "
        f"as -C {count} in the relation's name says.": True,
        Caution(
            "A Weka filter has rewritten this file, so -C may no longer be true. Check the "
            "labels, and give an XML list or the columns if they are wrong."
        ): "weka.filters" in sheet.relation,
    }
    sheet.notes += applying(remarks)
    return count


def _at_an_end(sheet: Sheet, count: int) -> list[str]:
    names = [name for name in sheet.names if name not in sheet.index and name not in sheet.aside]
    if not 0 < abs(count) < len(names):
        raise DatasetError(
            f"{count} cannot be the number of labels: {sheet.file} has "
            f"{counted(len(names), 'column')}. Give n for the first n or -n for the last n, and "
            "leave at least one feature."
        )
    return names[:count] if count > 0 else names[count:]


def propose_labels(sheet: Sheet) -> list[str]:
    """A column of tags; or yes/no columns: those named so, the longer run at an end, or all."""
    if sheet.label_columns:
        return list(sheet.label_columns)
    words = [name for name, dtype in sheet.frame.dtypes.items() if dtype.kind == "O"]
    samples = {name: as_text(sheet.frame[name].iloc[:_SAMPLE_ROWS]) for name in words}
    names = [n for n in sheet.names if n not in samples or (samples[n] != "").any()]
    yes_no = {name: None for name in names if is_yes_no(sheet, name)}
    others = [name for name in words if name not in yes_no and name not in sheet.aside]
    named = list(filter(TAGS_NAME.fullmatch, others))
    parted = [n for n in others if samples[n].str.contains(r"[;|]|><|\D,|,\D|,.*,").any()]
    # Prose has commas too.
    parted.sort(key=lambda name: samples[name].str.count(r"\S+").max() < _PROSE_WORDS)
    tags = [name for name in named if name in parted or name in sheet.groups]
    first, last = (list(takewhile(yes_no.__contains__, own)) for own in (names, names[::-1]))
    run = first if len(first) > len(last) else last
    # In ARFF, the labels end where {0,1} gives way to {YES,NO} or numeric, say.
    kinds = {name: set(sheet.declared.get(name, ())) for name in run}
    alike = list(takewhile(lambda name: kinds[name] == kinds[run[0]], run))
    called = [name for name in yes_no if is_named(name, "label")]
    likely = [set(own) for own in (called, alike, run, yes_no) if 2 <= len(own) < len(names)]
    if likely and not tags:
        return [name for name in names if name in likely[0]]
    return (tags or named or parted)[-1:] or max(sheet.groups.values(), key=len, default=[])
